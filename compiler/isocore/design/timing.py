"""The cycles of real, accepted runs.

The compiler's count is exact unless an operation branches. Such an operation runs on the model:
a built-in one on its own seeded sample, and a user's on the user's values.
"""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from random import Random

from isocore.design import inputs, rounds
from isocore.design.builder import own_digest
from isocore.design.folder import Build
from isocore.design.recipe import Recipe
from isocore.host import cache, progress
from isocore.host.errors import CheckError, InputError, unknown
from isocore.host.files import write_text
from isocore.ir.signature import Exchange, Input, Round
from isocore.machine.isa import Op, Status
from isocore.machine.limits import Load
from isocore.model import model
from isocore.model.interpreter import Watcher
from isocore.protocols.scheme import Sample

# By input's name, or by OPERATION.NAME where two operations need different values.
Given = Mapping[str, object]
SEED = 0


def needs_inputs(name: str) -> str:
    return f"{name} branches, so its cycles depend on its inputs: give each as NAME=VALUE"


class _Inputs:
    """Finds the inputs to time each operation and exchange with. It compiles nothing."""

    def __init__(self, design: Recipe | Build, given: Given) -> None:
        self.specs: rounds.Specs
        self.samples: Mapping[str, Sample] = {}
        if isinstance(design, Recipe):
            program = design.program
            with design.running():
                self.specs = {n: op.inputs(design.params) for n, op in program.operations.items()}
            exchanges, self.samples, built_in = program.exchanges, program.samples, program.built_in
        else:
            self.specs = {name: signature.inputs for name, signature in design.signatures.items()}
            exchanges, built_in = design.exchanges, frozenset()
            if design.protocols or design.record.recipe.degree is not None:
                program = design.recipe(with_program=False).program
                self.samples, built_in = program.samples, program.built_in
        self.exchanges = {name: Exchange(name, (Round(name),)) for name in self.specs} | exchanges
        self._wanted = {n: rounds.outside_inputs(e, self.specs) for n, e in self.exchanges.items()}
        self._own = [name for name in self.exchanges if name not in {*built_in, *self.samples}]
        self.given: dict[str, dict[str, bytes]] = {name: {} for name in self.exchanges}
        for key in sorted(given, key=lambda key: "." in str(key)):
            takers, problems = self._takers(key), []
            for name, spec in takers:
                try:
                    self.given[name][spec.name] = inputs.wire_bytes(spec, given[key], design.params)
                except InputError as error:
                    problems.append(error)
            if len(problems) == len(takers):
                raise problems[0]

    def _takers(self, key: str) -> list[tuple[str, Input]]:
        every = [(name, spec) for name in self._own for spec in self._wanted[name].values()]
        if takers := [(n, spec) for n, spec in every if key in (spec.name, f"{n}.{spec.name}")]:
            return takers
        if not every:
            raise InputError("NAME=VALUE is for your own operations; built-in ones bring their own")
        raise unknown("input", str(key), dict.fromkeys(spec.name for _, spec in every))

    def values(self, name: str, is_named: bool = False) -> dict[str, bytes] | None:
        """Secrets are drawn, as in `run`, but only for what the user names or gives values to."""
        generator = Random(SEED)
        if name in self.samples:
            return self.samples[name](generator)
        given = self.given[name]
        missing = [spec for key, spec in self._wanted[name].items() if key not in given]
        if any(not (given or is_named) or s.form not in inputs.DRAWN_FORMS for s in missing):
            return None
        return given | {spec.name: inputs.draw(spec, generator) for spec in missing}


def sample_inputs(design: Recipe | Build, given: Given | None = None) -> dict[str, bytes]:
    """The packed inputs that `measure` times, for each operation that has any."""
    found = _Inputs(design, given or {})
    return {
        name: b"".join(rounds.inputs_of(Round(name), found.specs, values).values())
        for name in found.specs
        if (values := found.values(name)) is not None
    }


def _run(
    built: Build,
    exchange: Exchange,
    specs: rounds.Specs,
    values: dict[str, bytes],
    watch: Watcher | None,
) -> Load:
    cycles, issued = 0, Counter[Op]()
    for step in exchange.rounds:
        name = step.operation
        progress.report(f"timing {name} on the model")
        packed = b"".join(rounds.inputs_of(step, specs, values).values())
        fixed, message = built.signatures[name].split(packed)
        number = list(built.signatures).index(name)
        outcome = model.run(built.image, number, fixed, None, watch, message, issued)
        if outcome.status != Status.OK:
            causes = "; or ".join(built.figures[name]["rejections"])
            raise CheckError(f"cannot time {name}, which rejected its input: {causes}".rstrip(": "))
        values = values | rounds.renamed(step, built.outputs(name, outcome.output))
        cycles += outcome.cycles or 0
    return Load.of(cycles, issued)


def _load(
    built: Build, found: _Inputs, name: str, is_named: bool, watch: Watcher | None
) -> Load | None:
    exchange = found.exchanges[name]
    figures = [built.figures[step.operation] for step in exchange.rounds]
    branches = any(entry["branches"] for entry in figures)
    counted = None if branches else Load(*(sum(f[key] for f in figures) for key in Load._fields))
    if not (branches or found.given[name]):
        return counted

    def run() -> Load | None:
        values = found.values(name, is_named)
        return counted if values is None else _run(built, exchange, found.specs, values, watch)

    def make(folder: Path) -> None:
        write_text(folder / "load.json", json.dumps(run()))

    if name in found.samples and not watch:  # these can take minutes, and hold nothing secret
        key = cache.digest(own_digest(), built.id, built.program, name)
        entry = cache.entry("cycles", key, make)
        return Load(*json.loads((entry / "load.json").read_text()))
    if found.given[name] or name in found.samples:
        return run()
    with suppress(CheckError):  # only drawn secrets were rejected, so the user's are needed
        return run()
    return None


def loads(
    design: Recipe | Build,
    built: Build,
    given: Given | None = None,
    names: Sequence[str] | None = None,
    watch: Watcher | None = None,
) -> dict[str, Load | None]:
    """The work of the named operations or exchanges, or else of every operation.

    None is for one that branches and lacks inputs. An input that is rejected is an error.
    """
    found = _Inputs(design, given or {})
    for name in names or ():
        if name not in found.exchanges:
            raise unknown("operation", name, found.exchanges)
    chosen = built.signatures if names is None else names
    return {name: _load(built, found, name, names is not None, watch) for name in chosen}


def measure(
    design: Recipe | Build,
    built: Build,
    given: Given | None = None,
    names: Sequence[str] | None = None,
    watch: Watcher | None = None,
) -> dict[str, int | None]:
    """As `loads`, for the cycles alone."""
    found = loads(design, built, given, names, watch)
    return {name: load.cycles if load else None for name, load in found.items()}
