"""Gives every string of bytes its place in the buffer."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from isocore.ir.graph import Region, Statement, Trace, Value, walk
from isocore.ir.ops import IsOdd, Join, NextPiece, Slice

FREE_BYTES = 4096  # one block RAM, so reusing space within it would save nothing


class _Part(NamedTuple):
    """Where a string lies: within one that has scratch space of its own, or at a fixed address."""

    owner: Value | None
    offset: int

    def past(self, size: int) -> "_Part":
        return _Part(self.owner, self.offset + size)


def _lifetimes(trace: Trace, parts: Mapping[Value, _Part]) -> dict[Value, list[int]]:
    """The first and the last step at which each owner's space matters, in order of the first."""
    lives: dict[Value, list[int]] = {}
    steps = count()

    def touch(values: tuple[Value, ...], step: int) -> Iterator[Value]:
        for value in values:
            if value in parts and (owner := parts[value].owner):
                lives.setdefault(owner, [step, step])[1] = step
                yield owner

    def visit(body: list[Statement]) -> set[Value]:
        touched = set[Value]()
        for statement in body:
            step = next(steps)
            if isinstance(statement, Value):
                touched.update(touch((statement, *statement.args), step))
            elif isinstance(statement, Region):
                inside = visit(statement.body)
                # What comes from before a loop is needed again by its next pass.
                older = tuple(owner for owner in inside if lives[owner][0] < step)
                touched.update(touch(older, next(steps)))
        return touched

    visit(trace.body).update(touch((trace.output,), next(steps)))
    return lives


def _reusing(lives: Mapping[Value, list[int]], start: int) -> dict[Value, int]:
    """Each owner takes the lowest gap among those that are still needed."""
    bases: dict[Value, int] = {}
    live: list[Value] = []  # by address
    for owner, (first, _) in lives.items():
        live = [other for other in live if lives[other][1] >= first]
        base, place = start, 0
        while place < len(live) and bases[live[place]] < base + owner.size:
            base, place = bases[live[place]] + live[place].size, place + 1
        bases[owner] = base
        live.insert(place, owner)
    return bases


def place_strings(
    trace: Trace, output_start: int, element_bytes: int
) -> tuple[dict[Value, int], int]:
    """Each string's address, and the buffer's size.

    A string that is part of the output, or of a longer string, is made in place there. The host
    writes a message's pieces over the other inputs, so those then get a place of their own.
    In a large buffer, a string may take the place of those that are no longer needed.
    """
    values = [step for step in walk(trace.body) if isinstance(step, Value)]
    strings = [value for value in values if value.kind == "bytes"]
    addresses = {value: 0 for value in strings if isinstance(value.op, NextPiece)}
    end = output_start + trace.output.size
    addresses[trace.inputs] = end if trace.message else 0
    end += trace.inputs.size if trace.message else 0
    # An element is stored for its lowest bit. That is read at once, so one place serves them all.
    if parities := [value for value in values if isinstance(value.op, IsOdd)]:
        addresses |= dict.fromkeys(parities, end)
        end += element_bytes

    parts = {value: _Part(None, address) for value, address in addresses.items()}

    def suggest(value: Value, part: _Part) -> None:
        if not isinstance(value.op, Slice):
            parts.setdefault(value, part)

    suggest(trace.output, _Part(None, output_start))
    scratch, bases = end, dict[Value, int]()
    for value in reversed(strings):
        if not isinstance(value.op, Slice) and value not in parts:
            parts[value], bases[value] = _Part(value, 0), end
            end += value.size
        if isinstance(value.op, Join):
            place = parts[value]
            for piece in value.args:
                suggest(piece, place)
                place = place.past(piece.size)
    for value in strings:
        if isinstance(value.op, Slice):
            parts[value] = parts[value.args[0]].past(value.op.start)
    if end >= FREE_BYTES:
        bases = _reusing(_lifetimes(trace, parts), scratch)
        end = max((base + owner.size for owner, base in bases.items()), default=scratch)
    return {v: offset + (bases[owner] if owner else 0) for v, (owner, offset) in parts.items()}, end
