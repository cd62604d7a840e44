"""Turns what a sweep is asked for into its points. Bad usage fails here, before any compile."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import product

from isocore.design import timing
from isocore.design.options import Options, recipes
from isocore.design.recipe import Recipe
from isocore.design.unused import flag
from isocore.host import cache
from isocore.host.errors import InputError, unknown
from isocore.machine.cores import PRESETS
from isocore.params.parameter_file import to_table
from isocore.reports.sweep.point import ESTIMATE, Point
from isocore.reports.sweep.program import Program, helpers_of
from isocore.reports.sweep.table import Row
from isocore.run.backends import Target
from isocore.synth import flow
from isocore.synth.report import DEFAULT_SEED

MAX_POINTS = 256
TARGETS = (*flow.TARGETS, ESTIMATE)
KEMS = [(f"{name}-encaps", f"{name}-decaps") for name in ("sike", "sike-compressed")]


def _timed(recipe: Recipe, chosen: Sequence[str]) -> Sequence[str]:
    """By default the exchange, or else encapsulation plus decapsulation, or the first operation."""
    program = recipe.program
    known = [*program.exchanges, *program.operations]
    for name in chosen:
        if name not in known:
            raise unknown("operation", name, known)
    if chosen:
        return chosen
    kems = [] if program.exchanges else [kem for kem in KEMS if set(kem) <= set(known)]
    return kems[0] if kems else known[:1]


def _series(recipe: Recipe, given: Mapping[str, bytes]) -> str:
    """Equal for points that differ only in their multipliers."""
    settings = replace(recipe, core=replace(recipe.core, multipliers=None)).settings
    program = recipe.program_file.text if recipe.program_file else ""
    inputs = {name: value.hex() for name, value in given.items()}
    parts = [to_table(recipe.params), recipe.chosen_protocols, settings, program, inputs]
    # The letter keeps a spreadsheet from reading the digest as a number.
    return "s" + cache.digest(json.dumps(parts, sort_keys=True))[:12]


def _as_typed(source: str, options: Options, given: Mapping[str, bytes]) -> str:
    """Inputs may be secret, so it only names them."""
    words = [source]
    for name, value in options.given.items():
        if isinstance(value, bool):
            words.append(flag(name if value else f"no_{name}"))
        elif isinstance(value, tuple):
            words += flag(name), ("x" if name == "tile" else ",").join(map(str, value))
        else:
            words += flag(name), str(value)
    return " ".join([*words, *(f"{name}=..." for name in given)])


def _mixes(
    sources: Sequence[str], cores: Sequence[str], counts: Sequence[int], variants: int
) -> tuple[list[tuple[str, str | None, int | None]], list[str]]:
    """Every mix that can be built, and a note for each core that leaves some out."""
    for name in cores:
        if name not in PRESETS:
            raise unknown("core", name, PRESETS)
    lanes: Sequence[int | None] = counts
    named: Sequence[str | None] = cores
    mixes = list(dict.fromkeys(product(sources, named or [None], lanes or [None])))
    if (points := len(mixes) * variants) > MAX_POINTS:
        raise InputError(f"a sweep may have {MAX_POINTS} points, and this has {points}")
    odd = [(s, core, n) for s, core, n in mixes if core and n and n % PRESETS[core].kind.phases]
    if len(odd) == len(mixes):
        return mixes, []  # each is refused with its reason
    paired = dict.fromkeys(core for _, core, _ in odd)
    notes = [
        f"{core} takes even counts of multipliers, so odd ones are left out." for core in paired
    ]
    return [mix for mix in mixes if mix not in odd], notes


@dataclass(frozen=True)
class Grid:
    """Every mix of `sources`, `cores`, `counts`, `digits` and `seeds`."""

    sources: Sequence[str]
    options: Options
    cores: Sequence[str] = ()
    counts: Sequence[int] = ()
    family: str = flow.DEFAULT_TARGET
    timed: Sequence[str] = ()
    given: Mapping[str, bytes] = field(default_factory=dict)
    seconds: float | None = None
    part: str | None = None
    route: bool = False
    seeds: Sequence[int] = ()
    digits: Sequence[int] = ()  # the bits of a digit

    def _placings(self) -> list[dict[str, object]]:
        """The columns `part` and `seed` of each row that one design gets."""
        if self.family not in TARGETS:
            raise unknown("target", self.family, TARGETS)
        if self.family == ESTIMATE and self.route:
            raise InputError(f"--route does not apply to --target {ESTIMATE}")
        is_routed = self.route or self.family == "ecp5"
        if self.seeds and not is_routed:
            raise InputError("--seeds needs --route, or --target ecp5")
        least, most = flow.SEED_RANGE
        for seed in self.seeds:
            if not least <= seed <= most:
                raise InputError(f"--seeds must each be from {least} to {most}, not {seed}")
        part = None
        if self.family == "xc7":
            part = flow.xc7_part(self.part, self.route).name
        elif self.part is not None:
            raise InputError(f"--part does not apply to --target {self.family}")
        seeds = (self.seeds or [DEFAULT_SEED]) if is_routed else [None]
        return [{"part": part, "seed": seed} for seed in dict.fromkeys(seeds)]

    def _point(self, recipe: Recipe, source: str, digit_bits: int | None, to_send: bool) -> Point:
        timing.sample_inputs(recipe, self.given)  # for its checks
        timed, file = _timed(recipe, self.timed), recipe.program_file
        blank = Row(
            params=recipe.params.name,
            core=recipe.core.core,
            multipliers=Target(recipe).core.lanes,
            operation=" + ".join(timed),
            target=self.family,
            design=_as_typed(source, replace(self.options, digit_bits=digit_bits), self.given),
            series=_series(recipe, self.given),
        )
        helpers = helpers_of(file) if file and to_send else None
        program = Program(file.path, file.text, helpers) if file else None
        bare = replace(recipe, program_file=None)
        return Point(blank, bare, program, timed, self.given, self.seconds)

    def points(self, to_send: bool) -> tuple[list[Point], list[str]]:
        """And what their user should know. A point `to_send` needs no file of this machine."""
        if not self.sources:
            raise InputError("a sweep needs a built-in name or a TOML file, besides its inputs")
        placings = self._placings()
        digits: list[int | None] = list(dict.fromkeys(self.digits)) or [self.options.digit_bits]
        mixes, notes = _mixes(self.sources, self.cores, self.counts, len(placings) * len(digits))
        asked = [
            (replace(self.options, core=core, multipliers=lanes, digit_bits=bits), source)
            for bits in digits
            for source, core, lanes in mixes
        ]
        distinct: dict[object, Point] = {}  # two sources may hold one prime
        for recipe, (options, source) in zip(recipes(asked), asked, strict=True):
            point = self._point(recipe, source, options.digit_bits, to_send)
            for blank in (point.blank.model_copy(update=placing) for placing in placings):
                distinct.setdefault((blank.labels, blank.series), replace(point, blank=blank))
            notes += Target(recipe).notes
        return list(distinct.values()), list(dict.fromkeys(notes))
