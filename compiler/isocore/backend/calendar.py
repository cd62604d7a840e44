"""The scheduler's bookings of the issue slot, the write port and the units, cycle by cycle."""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.machine.pipeline import Unit, Use

_PLUS_ONE = bytes(range(1, 256)) + b"\xff"  # a table for bytes.translate


class Need(NamedTuple):
    """What a task takes besides the issue slot."""

    lands: int | None  # the write port, so many cycles after its issue
    uses: tuple[Use, ...]


class Calendar:
    """For each need, a byte for each cycle says whether a task with that need can issue then.

    So finding a cycle is one search of a byte string, and booking it closes cycles of every need.
    With a `period`, the tasks are a loop's, and those of the passes on either side count too.
    """

    def __init__(self, needs: Sequence[Need], cycles: int, backward: bool, period: int = 0) -> None:
        # A booking closes cycles on both sides of it, so each string has a margin at both ends.
        ends = (use.start + use.hold for need in needs for use in need.uses)
        self._reach = max(0, *(lands or 0 for lands, _ in needs), *ends)
        self._margin, self._period = 2 * self._reach, period
        size = cycles + period + 2 * self._margin
        self._closed = [bytearray(size) for _ in needs]
        self._first_open = [self._margin] * len(needs)

        # Each need's closures: the string, and the distance from the booked cycle.
        self._closures = [[(closed, 0) for closed in self._closed] for _ in needs]
        for booked, closures in zip(needs, self._closures, strict=True):
            for other, closed in zip(needs, self._closed, strict=True):
                if booked.lands and other.lands and (gap := booked.lands - other.lands):
                    closures.append((closed, -gap if backward else gap))  # they would land together

        loads = {use.unit.name: _Load(use.unit, size) for need in needs for use in need.uses}
        self._spans: list[list[_Span]] = []
        for need, closed in zip(needs, self._closed, strict=True):
            self._spans.append([])
            for unit, start, hold in need.uses:
                offset = unit.interval - start - hold if backward else start
                self._spans[-1].append(loads[unit.name].span(offset, hold, closed))
        self._crowds = [_crowd(spans) for spans in self._spans]

    def book(self, need: int, earliest: int) -> int:
        """Takes the first cycle from `earliest` that is open to the need of this number."""
        start = earliest + self._margin
        if start > self._first_open[need]:
            cycle = self._closed[need].index(0, start)
        else:  # in a long block, many tasks would search the same full stretch
            cycle = self._first_open[need] = self._closed[need].index(0, self._first_open[need])
        while self._crowds[need] and not self.is_open(need, cycle - self._margin):
            cycle = self._closed[need].index(0, cycle)
        self._take(need, cycle)
        booked = cycle - self._margin
        if self._period:
            if booked < self._reach:
                self._take(need, cycle + self._period)
            if self._period - self._reach <= booked < self._period:
                self._take(need, cycle - self._period)
        return booked

    def is_open(self, need: int, cycle: int) -> bool:
        place, closed, crowd = cycle + self._margin, self._closed[need], self._crowds[need]
        if crowd and not closed[place] and not crowd.fits(place):
            closed[place] = 1
        return not closed[place]

    def _take(self, need: int, place: int) -> None:
        for closed, distance in self._closures[need]:
            closed[place + distance] = 1
        for load, offset, last_held in self._spans[need]:
            load.add(place + offset, last_held)


class _Span(NamedTuple):
    """The cycles in which a task holds one copy of a unit, counted from the cycle that it books."""

    load: "_Load"
    offset: int
    last_held: int  # counted from the offset


class _Crowd(NamedTuple):
    """Several copies of one unit that a task holds at once. Each may be free, and yet not all."""

    busy: bytearray
    first: int
    end: int
    demand: int  # a byte for each cycle; with the busy copies, it passes 127 if there are too few
    alarms: int

    def fits(self, place: int) -> bool:
        busy = int.from_bytes(self.busy[place + self.first : place + self.end], "little")
        return not busy + self.demand & self.alarms


def _crowd(spans: list[_Span]) -> _Crowd | None:
    lanes = [span for span in spans if span.load is spans[-1].load]
    if len(lanes) < 2:
        return None
    load, first = lanes[0].load, min(span.offset for span in lanes)
    end = max(span.offset + span.last_held for span in lanes) + 1
    demand = bytes(
        127 - load.copies + sum(0 <= cycle - s.offset <= s.last_held for s in lanes)
        for cycle in range(first, end)
    )
    alarms = int.from_bytes(b"\x80" * len(demand))
    return _Crowd(load.busy, first, end, int.from_bytes(demand, "little"), alarms)


class _Load:
    """How many copies of a unit are busy in each cycle. Only cycles of one phase meet."""

    def __init__(self, unit: Unit, size: int) -> None:
        self.busy, self.copies = bytearray(size), unit.count // unit.phases
        self._phases = unit.phases
        self._users: list[tuple[bytearray, int, int]] = []  # each span, with its need's string

    def span(self, offset: int, hold: int, closed: bytearray) -> _Span:
        last_held = (hold - 1) // self._phases * self._phases
        self._users.append((closed, offset, last_held))
        return _Span(self, offset, last_held)

    def add(self, start: int, last_held: int) -> None:
        phases = self._phases
        held = slice(start, start + last_held + 1, phases)
        busy = self.busy[held] = self.busy[held].translate(_PLUS_ONE)
        if self.copies in busy:
            # No task may start that would still hold a copy when all of them are busy.
            first_full = start + phases * busy.index(self.copies)
            last_full = start + phases * busy.rindex(self.copies)
            for closed, offset, reach in self._users:
                first, last = first_full - offset - reach, last_full - offset
                closed[first : last + 1 : phases] = b"\1" * ((last - first) // phases + 1)
