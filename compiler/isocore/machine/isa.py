"""The instruction set: the one source for the encoder, the model, the RTL and the manual."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, IntEnum, StrEnum, auto
from functools import cached_property
from typing import Any, NamedTuple

from isocore.machine.lazy import OFFSETS

BOUND_AT_ONCE = 3  # pointers set by one `bind`
TRANSFER_CYCLES = 2  # the least that an instruction which may jump can take
SERIAL_ROUND_STEPS = 3 * 64  # three passes over the slices
START_CYCLES = 2  # from start to the issue of the entry table's instruction


class Op(IntEnum):
    """Stored ROMs hold these numbers, so they never change. Their order means nothing."""

    NOP = 0
    ADD = 1
    SUB = 2
    MUL = 3
    SELECT = 4
    CONST = 5
    ZERO = 6
    LOGIC = 7
    DECLASSIFY = 8
    BIND = 9
    CALL = 10
    RETURN = 11
    LOOP = 12
    NEXT = 13
    JUMP = 14
    BRANCH = 15
    HALT = 16
    SEEK = 17
    SPAN = 18
    LOAD = 19
    STORE = 20
    BIT = 21
    FILL = 22
    COPY = 23
    COPY_IF = 24
    XOR = 25
    AND = 26
    DIFFER = 27
    CLEAR = 28
    ABSORB = 29
    PERMUTE = 30
    SQUEEZE = 31
    UNTIL = 32
    MOVE = 33
    AWAIT = 34
    MUL2 = 35
    SQUARE2 = 36
    MUL_EACH = 37
    PAIR = 38
    INVERT = 39
    LEGENDRE = 40
    TRIM = 41


class Status(IntEnum):
    """How an operation ended."""

    OK = 0
    REJECTED = 1
    UNKNOWN_OPERATION = 2
    ZEROIZED = 3
    FAULT = 4
    MISSING_INPUT = 5
    BAD_ROM = 6
    MORE = 7  # it waits for a piece of its message


class Indexing(IntEnum):
    """What `bit` does with the innermost loop's index."""

    FIXED = 0
    UP = 1
    DOWN = 2


class Moving(IntEnum):
    """What `move` does with the innermost loop's index."""

    FROM_UP = 0
    FROM_DOWN = 1
    TO_UP = 2


class UnitName(StrEnum):
    """Core.units gives each one's count and timing."""

    SEQUENCER = auto()
    ADDER = auto()
    CONSTANTS = auto()
    MULTIPLIER = auto()
    FEEDER = auto()  # on an Fp2-wide core, every product passes it on its way to a lane
    HALVES = auto()
    INVERTER = auto()
    TRIMMER = auto()
    FLAGS = auto()
    PUBLIC = auto()
    BYTES = auto()


class Result(Enum):
    """Where an instruction's result goes. All results for registers share one write port."""

    REGISTER = auto()
    FLAG = auto()
    PUBLIC = auto()


class Steps(NamedTuple):
    """The cycles that an instruction spends in its unit, on top of the unit's own latency."""

    fixed: int = 0
    per_byte: int = 0  # for each byte of the span
    elements: int = 0  # times the bytes of an element
    permutations: int = 0  # times the steps of Keccak-f
    halvings: int = 0  # times those that end an inversion


@dataclass(frozen=True)
class OpSpec:
    op: Op
    unit: UnitName
    fields: str  # capital D, A and B are registers; f, d, a, b and imm are plain
    effect: str
    writes: Result | None = None
    steps: Steps = Steps()  # noqa: RUF009
    jumps: bool = False  # whether it may
    hashes: bool = False  # whether it needs the hash unit
    is_setting: bool = False  # it only sets a register of its unit, for the next instruction
    fp2: bool = False  # whether only an Fp2-wide core has it
    products: int = 0  # in Fp; each takes a lane
    lead: int = 0  # the cycles from its operands to the first of those

    @cached_property
    def operands(self) -> tuple[str, ...]:
        return tuple(self.fields.split())

    @cached_property
    def reads(self) -> tuple[str, ...]:
        """The fields of an Instruction that name the registers which it reads."""
        return tuple(name.lower() for name in self.operands if name in ("A", "B"))


def _specs() -> list[OpSpec]:
    def on(unit: UnitName, **common: Any) -> Callable[..., OpSpec]:
        return lambda op, fields, effect, **own: OpSpec(op, unit, fields, effect, **common | own)

    register, flag = Result.REGISTER, Result.FLAG
    steer, jump = on(UnitName.SEQUENCER), on(UnitName.SEQUENCER, jumps=True)
    adder, flags = on(UnitName.ADDER, writes=register), on(UnitName.FLAGS, writes=flag)
    multiplier = on(UnitName.MULTIPLIER, writes=register, products=1)
    two_products = on(UnitName.MULTIPLIER, writes=register, products=2, fp2=True)
    halves = on(UnitName.HALVES, writes=register, fp2=True)
    inverter = on(UnitName.INVERTER, writes=register)
    trimmer = on(UnitName.TRIMMER, writes=register)
    constants = on(UnitName.CONSTANTS, writes=register)
    public = on(UnitName.PUBLIC, writes=Result.PUBLIC)
    setting, move = on(UnitName.BYTES, is_setting=True), on(UnitName.BYTES)
    string = on(UnitName.BYTES, steps=Steps(per_byte=1))
    two_strings = on(UnitName.BYTES, steps=Steps(per_byte=2))
    sponge = on(UnitName.BYTES, steps=Steps(per_byte=1), hashes=True)
    return [
        steer(Op.NOP, "", "Nothing. It extends a wait."),
        adder(Op.ADD, "D A B", "D = A + B"),
        adder(Op.SUB, "D A B f", "D = A - B; a lazy core adds 2^f * p, unless f = 0"),
        multiplier(Op.MUL, "D A B", "D = A * B / R"),
        two_products(Op.MUL2, "D A B", "D = A * B / R, in Fp2", products=3),
        two_products(
            Op.SQUARE2,
            "D A B",
            "D = ((A0 + A1)(B0 - B1), 2 * A0 * B1) / R: with B = A, a square",
            lead=1,
        ),
        two_products(Op.MUL_EACH, "D A B", "D = (A0 * B0, A1 * B1) / R"),
        halves(Op.PAIR, "D A B f", "D = (a half of A, a half of B); bits 0 and 1 of f say which"),
        inverter(
            Op.INVERT,
            "D A",
            "D = the inverse of A / 2^g, times a constant; 0 for 0",
            steps=Steps(halvings=1),
        ),
        inverter(Op.LEGENDRE, "D A", "D = 0 if A / 2^g is a square, else 1"),
        trimmer(Op.TRIM, "D A", "D = 2^(g - 1) * (A / a constant, below 2p)"),
        adder(Op.SELECT, "D A B f", "D = A if flag f, else B. With A = B it copies."),
        adder(
            Op.MOVE,
            "D A f",
            "D = A. The index is added to A (f = 0), taken from it (1), or added to D (2).",
        ),
        constants(
            Op.CONST, "D f imm", "D = word imm of the constant ROM; f = 1 adds the loop index"
        ),
        flags(Op.ZERO, "f A", "flag f = every bit of A is 0"),
        flags(Op.LOGIC, "f d a b", "flag f = bit (2 * flag a + flag b) of the truth table d"),
        public(Op.DECLASSIFY, "f", "public = flag f"),
        steer(Op.BIND, "f d a b", "pointers 3f, 3f + 1, 3f + 2 = d, a, b"),
        jump(Op.CALL, "imm", "Push the next address, and go to imm."),
        jump(Op.RETURN, "", "Pop an address, and go there."),
        steer(Op.LOOP, "imm", "Open a loop whose index runs from 0 to imm."),
        jump(Op.NEXT, "imm", "Close the loop at its last index; else count, and go to imm."),
        jump(Op.UNTIL, "imm", "As `next`, but public = 1 closes the loop at any index."),
        jump(Op.JUMP, "imm", "Go to imm."),
        jump(Op.BRANCH, "f imm", "Go to imm if public = f."),
        steer(Op.HALT, "d imm", "Finish with status d, and release imm bytes of output."),
        steer(Op.AWAIT, "", "Pause with status 7, until the host has fed a piece of a message."),
        setting(Op.SEEK, "imm", "target = imm"),
        setting(Op.SPAN, "imm", "n = imm"),
        move(
            Op.LOAD,
            "D imm",
            "D = the E bytes at imm, little-endian",
            writes=register,
            steps=Steps(fixed=1, elements=1),
        ),
        move(Op.STORE, "A", "The E bytes at target = A / 2^g", steps=Steps(elements=1)),
        move(
            Op.BIT,
            "f d imm",
            "flag f = buffer bit imm; d = 1 adds the index, 2 subtracts it",
            writes=flag,
            steps=Steps(fixed=1),
        ),
        string(Op.FILL, "imm", "Each of n bytes at target = imm"),
        string(Op.COPY, "imm", "n bytes at target = those at imm"),
        two_strings(Op.COPY_IF, "f imm", "The same if flag f; else they are rewritten unchanged"),
        two_strings(Op.XOR, "imm", "n bytes at target ^= those at imm"),
        two_strings(Op.AND, "imm", "n bytes at target &= those at imm"),
        two_strings(
            Op.DIFFER, "f imm", "flag f = n bytes at target differ from those at imm", writes=flag
        ),
        sponge(Op.CLEAR, "", "The hash state = 0", steps=Steps(fixed=1)),
        sponge(Op.ABSORB, "d imm", "Shift in n bytes from imm; if d = 1, the byte imm n times"),
        sponge(Op.PERMUTE, "", "Apply Keccak-f to the hash state.", steps=Steps(permutations=1)),
        sponge(Op.SQUEEZE, "", "Shift n bytes out of the hash state, to target."),
    ]


SPECS = {spec.op: spec for spec in _specs()}


def ops_where(holds: Callable[[OpSpec], bool]) -> frozenset[Op]:
    return frozenset(op for op, spec in SPECS.items() if holds(spec))


TRANSFERS = ops_where(lambda spec: spec.jumps)
WRITES_REGISTER = ops_where(lambda spec: spec.writes is Result.REGISTER)
WRITES_FLAG = ops_where(lambda spec: spec.writes is Result.FLAG)
PLAIN_F = frozenset({Op.CONST, Op.MOVE, Op.PAIR, Op.BIND, Op.BRANCH})  # their f names no flag
STEERED = frozenset({Op.BRANCH, Op.UNTIL})  # by the public bit
CLOSES_LOOP = frozenset({Op.NEXT, Op.UNTIL})
SUMS = frozenset({Op.ADD, Op.SUB})  # as the figures count them; the adder also selects
PRODUCTS = ops_where(lambda spec: spec.products > 0)
HASH_OPS = ops_where(lambda spec: spec.hashes)
BYTE_OPS = ops_where(lambda spec: spec.unit is UnitName.BYTES)

# Truth tables for `logic`.
FALSE, TRUE, FIRST, NOT_FIRST, AND, OR, XOR = 0b0000, 0b1111, 0b1100, 0b0011, 0b1000, 0b1110, 0b0110


class Indirect(NamedTuple):
    """The register `offset` places after the one that a pointer names."""

    pointer: int
    offset: int

    def __str__(self) -> str:
        return f"p{self.pointer}[{self.offset}]"


Operand = int | Indirect


class Instruction(NamedTuple):
    op: Op
    d: Operand = 0
    a: Operand = 0
    b: Operand = 0
    f: int = 0
    imm: int = 0  # shares its bits with a and b
    idle: int = 0  # cycles that pass before the next instruction

    def __str__(self) -> str:
        parts = []
        for name in SPECS[self.op].operands:
            value = getattr(self, name.lower())
            if name == "f" and self.op is Op.SUB:
                if value:
                    parts.append(f"+{OFFSETS[value]}p" if value < len(OFFSETS) else "+?")
                continue
            is_register = name.isupper() and isinstance(value, int)
            is_flag = name == "f" and self.op not in PLAIN_F
            parts.append(f"{'r' if is_register else 'f' if is_flag else ''}{value}")
        return f"{self.op.name.lower():<10} {', '.join(parts)}".rstrip()
