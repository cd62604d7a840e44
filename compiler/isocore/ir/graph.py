"""The source graph: what a traced program means, with no registers and no cycles."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, repeat
from typing import Any, Literal, NamedTuple

from isocore.ir.ops import Kind, Op

# A region's place among those beside it, for each level of nesting.
RegionPath = tuple[int, ...]


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        return f"{self.file}:{self.number}"


@dataclass(eq=False, slots=True)
class Value:
    """One result."""

    op: Op
    kind: Kind
    line: Line
    args: tuple["Value", ...] = ()
    size: int = 0  # in bytes, if it is bytes
    scope: Any = None  # the tracer's record of where it may be used


# Values that travel together, such as the coordinates of a point.
Group = list[Value]
# The places in a group of the imaginary parts of Fp2 elements. Each follows its real part.
Highs = tuple[int, ...]


@dataclass(eq=False)
class Routine:
    """Straight-line field arithmetic that is scheduled once and called on any values."""

    name: str
    parameters: list[Group]
    body: list[Value]
    results: list[Group]
    highs: Sequence[Highs] = ()  # of each parameter, and then of each result


@dataclass(eq=False)
class Call:
    routine: Routine
    arguments: list[Group]
    results: list[Group]
    line: Line


@dataclass(eq=False)
class Region:
    """A body that turns `carried` into `updated`, starting from `initial`.

    "repeat" runs it `count` times, or if the body computes a condition, until that is 1. "while"
    runs it again while the body's condition is 1. "when" runs it once if the condition is 1, and
    else not at all.
    """

    kind: Literal["repeat", "while", "when"]
    name: str
    line: Line
    path: RegionPath
    initial: list[Group]
    carried: list[Group]
    body: list["Statement"] = field(default_factory=list)
    updated: list[Group] = field(default_factory=list)
    results: list[Group] = field(default_factory=list)
    count: int = 1
    index: Value | None = None
    condition: Value | None = None
    collected: Group = field(default_factory=list)  # what each pass of a "repeat" leaves behind
    lists: list[Group] = field(default_factory=list)  # for each of those, its value in every pass
    changes_in_place: bool = False  # whether the body's Python alters the state that it is given
    highs: Sequence[Highs] = ()  # of each group of the state
    collected_highs: Highs = ()

    @property
    def sure_passes(self) -> int:
        """For weighing its body: one, unless the count alone decides."""
        return 1 if self.condition else self.count


@dataclass(eq=False)
class Reject:
    """Ends the operation, with no output, if the condition is 1."""

    condition: Value
    line: Line


Statement = Value | Call | Region | Reject


@dataclass(eq=False)
class Trace:
    """One operation, from its packed inputs to its packed outputs."""

    name: str
    inputs: Value
    body: list[Statement]
    output: Value
    output_sizes: dict[str, int]
    annotations: list[object]  # what the program wants a report to know
    regions: list[Region]  # all that were traced, innermost first, even if nothing needs them
    message: Value | None  # the input that the host feeds in pieces
    onward: "Trace | None" = None  # an operation that goes on, with this output as its inputs


def members(groups: list[Group]) -> list[Value]:
    return [value for group in groups for value in group]


def placed(groups: list[Group]) -> list[Value]:
    """Those members of a state that need a register or a flag. A sponge stays in its unit."""
    return [value for value in members(groups) if value.kind != "sponge"]


def packed(groups: list[Group], highs: Sequence[Highs]) -> list[list[Group]]:
    """For each group, what each of its registers holds on an Fp2-wide core."""
    return [
        [group[k : k + 1 + (k + 1 in own)] for k in range(len(group)) if k not in own]
        for group, own in zip(groups, chain(highs, repeat(())), strict=False)
    ]


def walk(body: list[Statement]) -> Iterator[Statement]:
    for statement in body:
        yield statement
        if isinstance(statement, Region):
            yield from walk(statement.body)


def prune(body: list[Any], needed: set[Value]) -> list[Any]:
    """Drops the statements that nothing in `needed` depends on. Adds to `needed` as it goes."""
    kept = []
    for statement in reversed(body):
        if isinstance(statement, Value):
            if statement not in needed:
                continue
            needed.update(statement.args)
        elif isinstance(statement, Call):
            if needed.isdisjoint(members(statement.results)):
                continue
            needed.update(members(statement.arguments))
        elif isinstance(statement, Region):
            rejects = any(isinstance(inner, Reject) for inner in walk(statement.body))
            if needed.isdisjoint(members(statement.results + statement.lists)) and not rejects:
                continue
            needed.update(members(statement.initial + statement.updated), statement.collected)
            needed.update([statement.condition] if statement.condition else [])
            statement.body = prune(statement.body, needed)
        else:
            needed.add(statement.condition)
        kept.append(statement)
    return kept[::-1]
