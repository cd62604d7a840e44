"""A program as blocks of machine instructions that have no cycles or registers yet."""

from dataclasses import dataclass, field
from typing import NamedTuple

from isocore.ir.graph import Call, Line, Region, Value
from isocore.machine.isa import WRITES_FLAG, WRITES_REGISTER, Op


@dataclass(eq=False)
class Slot:
    """Neighbouring registers, or one flag, that hold values from one block to another."""

    size: int
    line: Line
    is_flag: bool = False
    pointer: int | None = None  # set if a routine reaches it through a pointer


class Place(NamedTuple):
    slot: Slot
    offset: int = 0


@dataclass(eq=False)
class Task:
    """One instruction. `flag` is what its f field reads; a and b are its other inputs."""

    op: Op
    line: Line
    a: "Task | Place | None" = None
    b: "Task | Place | None" = None
    flag: "Task | Place | None" = None
    d: int = 0
    imm: int = 0  # of a `sub`, a `move` or a `pair`, what its f field holds
    words: tuple[int, ...] = ()  # what a `const` reads from; imm counts from their start
    indexed: bool = False  # whether a `const` adds the loop's index
    span: int = 0  # the length that a byte operation works on
    target: Place | None = None  # where the result must go, if later blocks need it
    after: list["Task"] = field(default_factory=list)  # these issue first
    value: Value | None = None  # the source value that the result is, if any

    @property
    def inputs(self) -> list["Task | Place"]:
        return [source for source in (self.a, self.b, self.flag) if source is not None]

    @property
    def has_result(self) -> bool:
        return self.op in WRITES_REGISTER or self.op in WRITES_FLAG


@dataclass(eq=False)
class Block:
    """Straight-line code. It ends with its last issue, and the next may start before it drains."""

    name: str
    tasks: list[Task] = field(default_factory=list)
    repeats: bool = False  # whether it is a loop's whole body, and so follows itself


@dataclass(eq=False)
class Invocation:
    call: Call
    bases: list[Place]  # one for each of the routine's pointers


@dataclass(eq=False)
class Loop:
    """A region, or with no region, a rejection."""

    region: Region | None
    line: Line
    state: list[Place] = field(default_factory=list)
    bounds: list[int] = field(default_factory=list)  # of the state, on a lazy core
    lists: list[Place] = field(default_factory=list)  # the start of each that it collects
    body: list["Item"] = field(default_factory=list)


class Pause(NamedTuple):
    """The wait for a piece of a message."""

    line: Line


Item = Block | Invocation | Loop | Pause
