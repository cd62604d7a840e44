"""The design flags as a caller gives them, and the recipe that they come to."""

import operator
import os
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, fields
from numbers import Real
from pathlib import Path
from typing import Any

from isocore.chains.techniques import Techniques
from isocore.design.folder import Build
from isocore.design.program_file import DECLARATIONS, ProgramFile
from isocore.design.recipe import Recipe, among
from isocore.design.strategy_file import read_strategies
from isocore.design.unused import flag, without_unused
from isocore.host.errors import InputError, unknown
from isocore.host.files import from_home
from isocore.ir.signature import Exchange
from isocore.lang.operations import Operation
from isocore.machine.cores import CoreOptions, usual_core
from isocore.machine.noise import DEFAULT_ENTROPY, Noise
from isocore.params import parameter_file
from isocore.params.primes import CsidhPrime, built_in, with_bound
from isocore.protocols.catalog import default_protocols
from isocore.strategy.planning import METHODS

Source = str | os.PathLike[str]

_RECIPE_OPTIONS = ("effort", "prefix", "degree", "loadable")
_HARDWARE_OPTIONS = {field.name for field in fields(CoreOptions)} - {"harden"} | {
    "prefix",
    "loadable",
    "random",
    "entropy",
}


@dataclass(frozen=True)
class Options:
    """Every design flag under its keyword. None is a flag that was not given."""

    core: str | None = None
    multipliers: int | None = None
    protocol: str | Sequence[str] | None = None
    program: Source | Sequence[object] | None = None
    degree: int | None = None
    bound: int | None = None
    harden: bool | None = None
    digit_bits: int | None = None
    lane_dsp: int | None = None
    tile: str | tuple[int, int] | None = None
    deep: bool | None = None
    serial_hash: bool | None = None
    fp2: bool | None = None
    inverter: bool | None = None
    registers: int | None = None
    rom_words: int | None = None
    prefix: str | None = None
    loadable: bool | None = None
    onto: Source | None = None
    random: bool | None = None
    entropy: float | None = None
    strategy: Source | Sequence[Source] | None = None
    batch: int | None = None
    overlap: bool | None = None
    lag: int | None = None
    tables: bool | None = None
    multiples: bool | None = None
    odd_power: bool | None = None
    pairing: bool | None = None
    method: str | None = None
    index_system: str | None = None
    effort: int | None = None

    def __post_init__(self) -> None:
        """Checks each value's type, and keeps it in one form. The recipe checks the ranges."""
        for field in fields(self):
            if (value := getattr(self, field.name)) is not None:
                convert, wanted = _BY_NAME.get(field.name) or _BY_TYPE[field.type]
                try:
                    object.__setattr__(self, field.name, convert(value))
                except TypeError:
                    found = type(value).__name__
                    raise InputError(
                        f"{flag(field.name)} must be {wanted}, not this {found}"
                    ) from None

    @staticmethod
    def from_keywords(keywords: Mapping[str, Any]) -> "Options":
        names = [field.name for field in fields(Options)]
        for name in keywords:
            if name not in names:
                raise unknown("option", name, names)
        return Options(**keywords)

    @property
    def given(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if value is not None}

    def recipe(self, source: Source, operation: str = "") -> Recipe:
        """For a built-in name or a parameter file. `operation` picks the default protocol."""
        return recipes([(self, source)], operation)[0]

    def design(self, source: Source, operation: str = "") -> Recipe | Build:
        """As `recipe`, but the source may be a build folder, which no flag can change."""
        name = _source_name(source)
        if built_in(name) or not from_home(name).is_dir():
            return self.recipe(name, operation)
        built = Build(from_home(name))
        for option in self._differing(built) if self.given else ():
            raise InputError(f"{name} is already built, so {flag(option)} cannot change it")
        return built

    def _differing(self, built: Build) -> list[str]:
        """The options that ask for anything but what the folder already is."""
        recipe = built.recipe(with_program=False)
        found = {"loadable": False, "random": False} | recipe.settings
        found |= {
            "protocol": recipe.protocols or ("none",),
            "bound": recipe.params.bound if isinstance(recipe.params, CsidhPrime) else None,
            "strategy": None if recipe.techniques.given else (recipe.techniques.strategy,),
        }
        return [name for name, value in self.given.items() if found.get(name) != value]

    def _techniques(self) -> Techniques:
        named = self.given.get("strategy", ())
        files = [from_home(name) for name in named if _is_strategy_file(name)]
        methods = {name for name in named if not _is_strategy_file(name)}
        if len(methods) > 1:
            raise InputError(f"--strategy takes one method, not {' and '.join(sorted(methods))}")
        method = min(methods, default=Techniques.strategy)
        chosen: dict[str, Any] = {"strategy": method, "given": read_strategies(files)}
        return Techniques(**among(Techniques, self.given) | chosen)

    def _asked(self, source: Source, operation: str) -> Recipe:
        """The recipe with every flag in it, whether the design has a use for it or not."""
        given = self.given
        params = parameter_file.load(_source_name(source))
        base = None if self.onto is None else Build(from_home(_path(self.onto)))
        if base:
            given |= self._hardware_of(base, params.p)
        if self.bound is not None:
            params = with_bound(params, self.bound)
        if operation == "isogeny" and self.degree is None and self.program is None:
            raise InputError("the operation isogeny needs --degree, an odd divisor of p + 1")
        core = CoreOptions(**among(CoreOptions, {"core": usual_core(params)} | given))
        techniques = self._techniques()
        program = given.get("program", ())
        file = ProgramFile.read(program) if isinstance(program, Path) else None
        protocols = given.get("protocol")
        if not protocols:
            needed = _built_in_part(operation, file.loaded.declarations if file else program)
            protocols = default_protocols(params, needed, self.degree)
        return Recipe(
            params,
            core,
            techniques,
            protocols=protocols,
            program_file=file,
            declarations=() if file else program,
            onto=base.base() if base else None,
            noise=base.image.hardware.noise if base else self._noise(),
            **{name: given[name] for name in _RECIPE_OPTIONS if name in given},
        )

    def _noise(self) -> Noise | None:
        if not self.random and self.entropy is not None:
            raise InputError("--entropy would change nothing: it is for --random")
        return Noise.design(self.given.get("entropy", DEFAULT_ENTROPY)) if self.random else None

    def _hardware_of(self, base: Build, p: int) -> dict[str, Any]:
        """The options that `--onto` settles."""
        if not base.record.recipe.loadable:
            raise InputError(f"--onto needs a build made with --loadable, and {self.onto} is none")
        if base.params.p != p:
            raise InputError(f"{self.onto} is hardware for another prime, {base.params.name}")
        settled = {name: getattr(base.record.recipe, name) for name in _HARDWARE_OPTIONS}
        for name, value in self.given.items():
            if settled.get(name, value) != value:
                raise InputError(f"{self.onto} is already built, so {flag(name)} cannot change it")
        return settled


def recipes(points: Sequence[tuple[Options, Source]], operation: str = "") -> list[Recipe]:
    """A recipe for each point of a sweep. A flag is refused if none of them has a use for it."""
    asked = [(options._asked(source, operation), options.given) for options, source in points]
    return without_unused(asked)


def _built_in_part(operation: str, declared: Sequence[object]) -> str:
    """The built-in operation that running `operation` needs. A user's own name needs none."""
    own = {item.name for item in declared if isinstance(item, Operation)}
    for item in declared:
        if isinstance(item, Exchange) and item.name == operation:
            return next((step.operation for step in item.rounds if step.operation not in own), "")
    return "" if operation in own else operation


def _source_name(source: object) -> str:
    try:
        return _path(source)
    except TypeError:
        raise InputError(
            f"expected a built-in name or a path, not {type(source).__name__}"
        ) from None


def _is_strategy_file(name: str) -> bool:
    return name not in METHODS and (bool(Path(name).suffix) or os.path.exists(name))  # noqa: PTH110


def _exactly(kind: type) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if not isinstance(value, kind):
            raise TypeError
        return value

    return checked


def _integer(value: Any) -> int:
    """Takes NumPy's and Sage's integers too."""
    if isinstance(value, bool):
        raise TypeError
    number = operator.index(value)
    if number.bit_length() > 64:  # far past every range, and perhaps too long to print
        raise TypeError
    return number


def _real(value: Any) -> float:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise TypeError
    return float(_integer(value) if isinstance(value, int) else value)


def _path(value: Any) -> str:
    return str(_exactly(str)(os.fspath(value)))


def _listed(value: Any) -> list[Any]:
    return list(value) if isinstance(value, list | tuple) else [value]


def _protocols(value: Any) -> tuple[str, ...]:
    names = {name for text in map(_exactly(str), _listed(value)) for name in text.split(",")}
    if "none" in names and len(names) > 1:
        raise InputError("--protocol none cannot go with another protocol")
    return tuple(sorted(names))


def _program(value: Any) -> Path | tuple[object, ...]:
    if isinstance(value, str | os.PathLike):
        return from_home(_path(value))
    listed = _listed(value)
    if not listed or not all(isinstance(item, DECLARATIONS) for item in listed):
        raise TypeError
    return tuple({id(item): item for item in listed}.values())


def _tile(value: Any) -> tuple[int, int]:
    if isinstance(value, str):
        if not (sides := re.fullmatch(r"([0-9]{1,3})x([0-9]{1,3})", value)):
            raise InputError(f"--tile must look like 24x17, not {value[:40]!r}")
        value = [int(side) for side in sides.groups()]
    numbers = [_integer(side) for side in _listed(value)]
    if len(numbers) != 2:
        raise TypeError
    return max(numbers), min(numbers)


# How a value is checked and converted, and what a message calls a right one.
_Rule = tuple[Callable[[Any], Any], str]
_BY_TYPE: dict[object, _Rule] = {
    int | None: (_integer, "an integer of at most 64 bits"),
    float | None: (_real, "a number"),
    bool | None: (_exactly(bool), "True or False"),
    str | None: (_exactly(str), "a string"),
}
_BY_NAME: dict[str, _Rule] = {
    "protocol": (_protocols, "a name, or a list of names"),
    "program": (_program, "a path, or a list of operations, exchanges and replacements"),
    "onto": (_path, "the path of a build folder"),
    "tile": (_tile, "a pair of integers, or a string like 24x17"),
    "strategy": (lambda value: tuple(map(_path, _listed(value))), "a method, a file, or a list"),
}
