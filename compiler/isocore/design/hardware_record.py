"""The manifest's description of the machine: its `core`, `sizes` and `encoding`.

These models are the stored format. The compiler's own classes may change; these change only with
the format's number, and with a migration.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeInt,
    PlainSerializer,
    PositiveInt,
    field_validator,
)

from isocore.host.errors import InputError
from isocore.machine.cores import (
    KINDS,
    MAX_MULTIPLIERS,
    MAX_REGISTERS,
    MAX_ROM_WORDS,
    MIN_REGISTERS,
    Core,
)
from isocore.machine.encoding import Encoding
from isocore.machine.hardware import Hardware, Sizes
from isocore.machine.image import MAX_BUFFER_BYTES, MAX_OPERATIONS, Image
from isocore.machine.inverter import Inverter
from isocore.machine.pipeline import Pipeline
from isocore.machine.trimmer import Trimmer

# Stored as hex, since most JSON readers would round it.
LongNumber = Annotated[
    PositiveInt,
    BeforeValidator(lambda value: int(value, 16) if isinstance(value, str) else value),
    PlainSerializer(hex),
]
FieldBits = Annotated[int, Field(ge=1, le=24)]
Length = Annotated[int, Field(ge=0, le=1 << 20)]


class _Record(BaseModel):
    model_config = ConfigDict(from_attributes=True, frozen=True, defer_build=True)


class MultiplierRecord(_Record):
    kind: str
    prime: LongNumber
    modulus: LongNumber
    guard_bits: Length
    width: Length
    digits: Length
    digit_bits: Annotated[int, Field(ge=1, le=1 << 14)]
    latency: PositiveInt
    interval: PositiveInt
    dsp: NonNegativeInt
    phases: PositiveInt
    row_bits: NonNegativeInt
    limb_bits: NonNegativeInt
    zero_bits: NonNegativeInt
    dsp_stages: NonNegativeInt
    logic_stages: NonNegativeInt
    lazy: bool
    fp2: bool

    @field_validator("kind")
    @classmethod
    def _is_known(cls, kind: str) -> str:
        if kind not in KINDS:
            raise ValueError(f"this isocore knows only the kinds {', '.join(KINDS)}")
        return kind


class PipelineRecord(_Record):
    read: int
    address: int
    adder: int
    write: int
    forwarded: int
    dsp_stages: int


class InverterRecord(_Record):
    prime: LongNumber
    steps: Length
    latency: PositiveInt


class TrimmerRecord(_Record):
    steps: Length
    latency: PositiveInt


class CoreRecord(_Record):
    name: str
    multiplier: MultiplierRecord
    lanes: Annotated[int, Field(ge=1, le=MAX_MULTIPLIERS)]
    pipeline: PipelineRecord
    register_budget: PositiveInt
    rom_budget: PositiveInt
    hardened: bool
    serial_hash: bool
    inverter: InverterRecord | None
    trimmer: TrimmerRecord | None = None

    def core(self) -> Core:
        numbers = dict(self.multiplier)
        kind = KINDS[numbers.pop("kind")]
        del numbers["phases"]  # follows from the kind; it is stored for the manifest's readers
        parts = dict(self)
        parts.update(multiplier=kind(**numbers), pipeline=Pipeline(**dict(self.pipeline)))
        parts.update(inverter=self.inverter and Inverter(**dict(self.inverter)))
        parts.update(trimmer=self.trimmer and Trimmer(**dict(self.trimmer)))
        return Core(**parts)


class SizesRecord(_Record):
    registers: Annotated[int, Field(ge=MIN_REGISTERS, le=MAX_REGISTERS)]
    pointers: Length
    loop_depth: PositiveInt
    loop_bits: PositiveInt
    rom_words: Annotated[int, Field(ge=1, le=2 * MAX_ROM_WORDS)]
    constant_words: PositiveInt
    operations: Annotated[int, Field(ge=0, le=MAX_OPERATIONS)]
    input_bytes: Length
    buffer_bytes: Annotated[int, Field(ge=1, le=MAX_BUFFER_BYTES)]
    hashes: bool


class EncodingRecord(_Record):
    opcode_bits: FieldBits
    idle_bits: FieldBits
    flag_bits: FieldBits
    operand_bits: FieldBits
    pointer_bits: FieldBits


class HardwareRecord(_Record):
    core: CoreRecord
    encoding: EncodingRecord
    sizes: SizesRecord

    def hardware(self) -> Hardware:
        return Hardware(
            self.core.core(), Sizes(**dict(self.sizes)), Encoding(**dict(self.encoding))
        )


def _from_format_1(manifest: Mapping[str, Any]) -> dict[str, Any]:
    """The three parts of a format 1 manifest, as format 2 has them.

    Format 1 had one switch for the pipeline. These are the stages that its RTL has, whatever
    today's presets are.
    """
    core = dict(manifest["core"])
    if core.pop("deep"):
        pipeline = {"read": 2, "address": 1, "adder": 5, "forwarded": 0, "dsp_stages": 1}
    else:
        pipeline = {"read": 1, "address": 0, "adder": 2, "forwarded": 2, "dsp_stages": 0}
    dsp_stages = pipeline["dsp_stages"] if core["multiplier"]["kind"] == "wide" else 0
    core["inverter"] = None
    multiplier = core["multiplier"] | {"dsp_stages": dsp_stages, "lazy": False, "fp2": False}
    multiplier["logic_stages"] = 0
    return {
        "core": core | {"pipeline": pipeline | {"write": 1}, "multiplier": multiplier},
        "encoding": manifest["encoding"] | {"opcode_bits": 5},
        "sizes": manifest["sizes"],
    }


def describe(image: Image) -> dict[str, Any]:
    return HardwareRecord.model_validate(image.hardware).model_dump()


def read(manifest: Mapping[str, Any], words: Sequence[int], constants: Sequence[int]) -> Image:
    """From a manifest of either format. A damaged one raises ValueError."""
    if manifest["format"] == 1:
        manifest = _from_format_1(manifest)
    try:
        hardware = HardwareRecord.model_validate(manifest).hardware()
    except InputError as error:
        raise ValueError(error) from None
    return Image(hardware, tuple(words), tuple(constants))
