"""The schema of manifest.json, and the migration from earlier formats.

These models are the stored format. The compiler's own classes may change; these change only with
the format's number. The machine's part is in hardware_record.py.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeInt,
    PositiveInt,
    ValidationError,
    model_validator,
)

from isocore.design import hardware_record
from isocore.emit.prefix import require_prefix
from isocore.host.errors import InputError
from isocore.host.files import read_text
from isocore.ir.signature import Exchange, Form, Input, Round, Signature
from isocore.lang.drawing import MOST_DRAWS
from isocore.lang.operations import MAX_INPUT_BYTES, NAME
from isocore.machine.cores import MAX_ROM_WORDS
from isocore.machine.image import Image
from isocore.machine.noise import WINDOW, Noise
from isocore.params import parameter_file
from isocore.params.key_space import Batch, KeyForm

FORMAT = 2
MAX_BYTES = 1 << 26


def _inside_folder(name: str) -> str:
    path = PurePosixPath(name)
    if not path.parts or path.is_absolute() or ".." in path.parts or "\0" in name:
        raise ValueError("it must be a path inside the build folder")
    return name


Name = Annotated[str, Field(pattern=f"^{NAME.pattern}$")]
Digest = Annotated[str, Field(pattern="^[0-9a-f]{16}$")]
FileName = Annotated[str, AfterValidator(_inside_folder)]


class _Record(BaseModel):
    model_config = ConfigDict(strict=True, frozen=True, extra="forbid", defer_build=True)


class Settings(_Record):
    """The design options by their keywords. None is the core's default."""

    core: str
    multipliers: int | None
    digit_bits: int | None
    lane_dsp: int | None = None
    tile: tuple[int, int]
    registers: int | None
    rom_words: int | None
    harden: bool
    deep: bool | None
    serial_hash: bool | None
    fp2: bool | None
    inverter: bool | None
    strategy: str
    given: tuple[tuple[tuple[Literal["mul", "eval"], NonNegativeInt, NonNegativeInt], ...], ...]
    batch: int
    overlap: bool
    lag: int
    tables: bool | None
    multiples: bool
    odd_power: bool
    pairing: bool
    method: str
    index_system: str
    effort: int
    prefix: str
    degree: int | None
    loadable: bool = False
    onto: Digest | None = None  # of the hardware's files, if an earlier build made them
    random: bool = False
    entropy: float | None = None


class RecipeRecord(Settings):
    params: dict[str, Any]  # as in a parameter file, whose reader checks it
    protocols: tuple[Name, ...]
    program: str | None  # the name of its file
    listed_program: bool  # it was a list made in Python, so it has no file


class InputRecord(_Record):
    name: str
    form: Form
    size: NonNegativeInt
    bits: NonNegativeInt
    parts: tuple["InputRecord", ...]
    bound: NonNegativeInt
    batches: tuple[tuple[PositiveInt, NonNegativeInt], ...] = ()  # if none, one for each exponent

    @model_validator(mode="after")
    def _fits_its_size(self) -> Self:
        if (self.form == "message") != (self.size == 0):
            raise ValueError("a message has the size 0, and nothing else has")
        if self.form == "key" and (self.bits + 7) // 8 != self.size:
            raise ValueError("its bits do not fill its size")
        if self.parts and sum(part.size for part in self.parts) != self.size:
            raise ValueError("its parts do not add up to its size")
        space = self.spec().key_space
        if bool(space) != (self.form in get_args(KeyForm)):
            raise ValueError("a key of the CSIDH family has batches, and nothing else has")
        if space and space.key_bytes != self.size:
            raise ValueError("its batches do not fill its size")
        return self

    def spec(self) -> Input:
        parts = tuple(part.spec() for part in self.parts)
        singles = [(1, self.bound)] * min(self.size, MAX_INPUT_BYTES) * (self.form == "exponents")
        batches = tuple(Batch(*batch) for batch in self.batches or singles)
        return Input(self.name, self.form, self.size, self.bits, parts, self.bound, batches)


class IsogenyRecord(_Record):
    degree: PositiveInt
    method: str
    i: NonNegativeInt
    j: NonNegativeInt
    k: NonNegativeInt
    parts: NonNegativeInt | None
    points: NonNegativeInt
    estimated_cycles: NonNegativeInt


class OperationRecord(_Record):
    name: Name
    cycles: PositiveInt | None  # if it branches: those of an accepted run, if one was made
    products: NonNegativeInt
    sums: NonNegativeInt
    instructions: NonNegativeInt
    branches: bool
    declassified: tuple[str, ...]
    rejections: tuple[str, ...]
    isogenies: tuple[IsogenyRecord, ...]
    inputs: tuple[InputRecord, ...]
    outputs: dict[Name, NonNegativeInt]  # each one's size
    draws: dict[str, bool] = {}  # the inputs that the core can draw, and whether it releases each

    @model_validator(mode="after")
    def _has_its_cycles(self) -> Self:
        if self.cycles is None and not self.branches:
            raise ValueError("only an operation that branches may lack its cycles")
        if len(self.draws) > MOST_DRAWS or self.draws.keys() - {spec.name for spec in self.inputs}:
            raise ValueError("what it draws is not among its inputs")
        return self

    def signature(self) -> Signature:
        return Signature(self.name, tuple(record.spec() for record in self.inputs), self.outputs)


class RoundRecord(_Record):
    operation: Name
    names: dict[str, str]


class ExchangeRecord(_Record):
    name: Name
    rounds: Annotated[tuple[RoundRecord, ...], Field(min_length=1)]
    agree: tuple[str, ...]

    def exchange(self) -> Exchange:
        rounds = tuple(Round(step.operation, step.names) for step in self.rounds)
        return Exchange(self.name, rounds, self.agree)


class RoutineRecord(_Record):
    name: str
    cycles: NonNegativeInt
    calls: NonNegativeInt
    lower_bound: NonNegativeInt
    products: NonNegativeInt
    sums: NonNegativeInt


class NoiseRecord(_Record):
    entropy: float
    samples: Annotated[int, Field(ge=WINDOW, le=1 << 18, multiple_of=WINDOW)]
    repeat_cutoff: PositiveInt
    share_cutoff: PositiveInt


class Used(_Record):
    registers: NonNegativeInt
    rom_words: PositiveInt


class Manifest(_Record):
    format: Literal[2]
    isocore: str
    build_id: Digest
    recipe: RecipeRecord
    core: dict[str, Any]
    encoding: dict[str, Any]
    sizes: dict[str, Any]
    used: Used
    operations: tuple[OperationRecord, ...]
    exchanges: tuple[ExchangeRecord, ...]
    routines: tuple[RoutineRecord, ...]
    rom_tags: tuple[NonNegativeInt, NonNegativeInt] | None  # the images' last words, if tagged
    boot_words: Annotated[int, Field(ge=0, le=MAX_ROM_WORDS)] = 0  # if it is loadable
    program_id: Digest | None = None
    noise: NoiseRecord | None = None
    files: dict[FileName, Digest]  # as the build wrote them

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        names = [entry.name for entry in self.operations]
        if len({*names, *(e.name for e in self.exchanges)}) < len(names) + len(self.exchanges):
            raise ValueError("two operations or exchanges have one name")
        if not all(step.operation in names for e in self.exchanges for step in e.rounds):
            raise ValueError("an exchange has a round that is no operation of the build")
        marks = self.recipe.loadable, self.boot_words, self.program_id
        if any(marks) != all(marks):
            raise ValueError("a loadable build has a boot ROM and a program id, and no other has")
        return self

    def image(self, words: Sequence[int] = (), constants: Sequence[int] = ()) -> Image:
        image = hardware_record.read(dict(self), words, constants)
        noise = Noise(**dict(self.noise)) if self.noise else None
        hardware = replace(image.hardware, boot_words=self.boot_words, noise=noise)
        return replace(image, hardware=hardware)

    def text(self) -> str:
        return self.model_dump_json(indent=1) + "\n"


def _validated(fields: dict[str, Any]) -> Manifest:
    """A user's names may hold half a UTF-16 pair, which no UTF-8 file can."""
    text = json.dumps(fields, ensure_ascii=False).encode(errors="replace")
    return Manifest.model_validate_json(text)


def _from_format_1(old: dict[str, Any]) -> dict[str, Any]:
    """Format 1 had no tags, nested its options, and counted each branch's body once."""
    recipe = dict(old["recipe"])
    core, techniques = recipe.pop("core"), recipe.pop("techniques")
    core |= {"fp2": False, "inverter": False}
    return old | {
        "format": 2,
        **hardware_record.describe(hardware_record.read(old, (), ())),
        "rom_tags": None,
        "recipe": recipe | core | techniques | {"listed_program": False},
        "operations": [
            o
            | {
                "instructions": o["products"] + o["sums"],
                "cycles": None if o["branches"] else o["cycles"],
            }
            for o in old["operations"]
        ],
    }


def _require_fitting_machine(manifest: Manifest) -> None:
    image = manifest.image()
    sizes = image.sizes
    if image.core.multiplier.prime != parameter_file.from_table(manifest.recipe.params).p:
        raise ValueError("its parameters and its multiplier have different primes")
    if len(manifest.operations) != sizes.operations:
        raise ValueError(f"it lists {len(manifest.operations)} of {sizes.operations} operations")
    for operation in manifest.operations:
        inputs, outputs = sum(spec.size for spec in operation.inputs), operation.outputs.values()
        if inputs > sizes.input_bytes or sizes.input_bytes + sum(outputs) > sizes.buffer_bytes:
            raise ValueError(f"the inputs and outputs of {operation.name} overflow the buffer")


def _problem(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        return f"{place}: {first['msg']}".removeprefix(": ").replace("Value error, ", "")
    return f"it lacks the key {error}" if isinstance(error, KeyError) else str(error)


def made(fields: dict[str, Any]) -> Manifest:
    """For a new build. A program's declarations may hold anything, so they are checked too."""
    try:
        return _validated(fields)
    except (ValueError, TypeError) as error:
        raise InputError(f"the program has a wrong declaration: {_problem(error)}") from None


def read(path: Path) -> Manifest:
    text = read_text(path, "the manifest", MAX_BYTES)
    try:
        fields = json.loads(text)
        number = fields["format"]
        if not (type(number) is int and number > FORMAT):
            manifest = _validated(_from_format_1(fields) if number == 1 else fields)
            require_prefix(manifest.recipe.prefix)
            _require_fitting_machine(manifest)
            return manifest
    except (InputError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise InputError(f"{path} is damaged, or not isocore's: {_problem(error)}") from None
    raise InputError(f"{path} has a newer format than this isocore reads; upgrade")
