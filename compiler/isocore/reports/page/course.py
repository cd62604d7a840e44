"""Watches a run of the model: how full the multipliers and the registers are in each cycle."""

from array import array
from collections.abc import Iterator, Sequence
from itertools import accumulate, islice, pairwise
from typing import NamedTuple

from isocore.machine.image import Image
from isocore.machine.isa import Status, UnitName
from isocore.model import model

MAX_CYCLES = 20_000_000  # of a drawn run, whose memory grows with its cycles
COLUMNS = 240


def column_edges(cycles: int) -> list[int]:
    columns = min(COLUMNS, cycles)
    return [cycles * k // columns for k in range(columns + 1)]


class Level:
    """How many spans of time cover each cycle."""

    def __init__(self, cycles: int) -> None:
        self._cycles, self._changes = cycles, array("i", [0]) * (cycles + 1)

    def cover(self, start: int, end: int) -> None:
        self._changes[start] += 1
        self._changes[min(end, self._cycles)] -= 1

    def columns(self) -> Iterator[list[int]]:
        levels = accumulate(self._changes)
        for start, end in pairwise(column_edges(self._cycles)):
            yield list(islice(levels, end - start))

    def means(self) -> list[float]:
        return [sum(column) / len(column) for column in self.columns()]


class Course(NamedTuple):
    """An operation cut into columns of nearly equal length."""

    edges: list[int]  # the cycle at which each column starts, and then the end
    live_registers: list[int]  # the most in each column
    busy_percent: list[int]  # of the multipliers, on average over each column

    @property
    def peak_registers(self) -> int:
        return max(self.live_registers)


def follow(
    image: Image, entry: int, inputs: bytes, cycles: int, message: bytes = b""
) -> Course | None:
    """The course of a run of so many cycles, or None if the core rejects the inputs.

    A value is live from the issue of the instruction that writes it, up to its last read.
    """
    live, busy = Level(cycles), Level(cycles)
    written, last_read = [0] * image.sizes.registers, [0] * image.sizes.registers
    core, lanes = image.core, image.core.units[UnitName.MULTIPLIER]
    starts = {op: [use.start for use in core.uses(op) if use.unit is lanes] for op in core.ops}

    def watch(address: int, cycle: int, reads: Sequence[int], target: int | None) -> None:
        for register in reads:
            last_read[register] = cycle
        if target is not None:
            live.cover(written[target], last_read[target])
            written[target] = last_read[target] = cycle
        for start in starts.get(image.instructions[address].op, ()):
            busy.cover(cycle + start, cycle + start + lanes.interval)

    if model.run(image, entry, inputs, watch=watch, message=message).status != Status.OK:
        return None
    for start, end in zip(written, last_read, strict=True):
        live.cover(start, end)
    peaks = [max(column) for column in live.columns()]
    shares = [round(100 * mean / lanes.count) for mean in busy.means()]
    return Course(column_edges(cycles), peaks, shares)
