"""Lays one block's schedule out on tracks: each multiplier, the adder, and everything else."""

from typing import NamedTuple

from isocore.backend.schedule import Schedule
from isocore.machine.cores import Core
from isocore.machine.isa import SUMS, UnitName
from isocore.reports.page.charts import skyline
from isocore.reports.page.course import Level, column_edges

# In a longer block one instruction is too thin to see, so columns show each track's load.
MAX_DETAILED_CYCLES = 1500
TRACK_UNITS, BAR_UNITS = 12, 10
TRACK_HEIGHT, MOST_LANES_HEIGHT = 14, 168  # pixels


class Track(NamedTuple):
    label: str
    colour: str
    height: int
    spans: list[tuple[int, int]]  # the first cycle, and the one after the last

    def path(self, cycles: int) -> str:
        if cycles > MAX_DETAILED_CYCLES:
            return self._load(cycles)
        bars = []
        for start, end in self.spans:
            gap = min(cycles / 400, (end - start) / 5)  # a sliver keeps neighbours apart
            bars.append(f"M{start} 1h{end - start - gap:.4g}v{BAR_UNITS}H{start}z")
        return "".join(bars)

    def _load(self, cycles: int) -> str:
        load = Level(cycles)
        for start, end in self.spans:
            load.cover(start, end)
        # A column with any work in it is at least one unit high.
        heights = (max(1, round(BAR_UNITS * min(mean, 1))) if mean else 0 for mean in load.means())
        return skyline(column_edges(cycles), heights, TRACK_UNITS - 1)


def _lanes(count: int) -> list[Track]:
    """Many lanes are drawn thinner, and only as many are labelled as there is room for."""
    height = min(TRACK_HEIGHT, MOST_LANES_HEIGHT // count)
    labelled = range(0, count, -(-TRACK_HEIGHT // height))
    return [Track(f"mul {n}" if n in labelled else "", "product", height, []) for n in range(count)]


def tracks(schedule: Schedule, core: Core) -> list[Track]:
    """A schedule names no lanes, so each product goes to the first that may start it."""
    lanes = _lanes(core.units[UnitName.MULTIPLIER].count)
    adder = Track("adder", "sum", TRACK_HEIGHT, [])
    other = Track("other", "other", TRACK_HEIGHT, [])
    for cycle, task in schedule.issues:
        unit = core.unit(task.op)
        if unit.name is not UnitName.MULTIPLIER:
            track = adder if task.op in SUMS else other
            track.spans.append((cycle, cycle + core.hold(task.op, task.span)))
            continue
        for start in (cycle + use.start for use in core.uses(task.op) if use.unit is unit):
            allowed = lanes[start % unit.phases :: unit.phases]
            track = next(lane for lane in allowed if not lane.spans or lane.spans[-1][1] <= start)
            track.spans.append((start, start + unit.interval))
    return [*lanes, adder, *([other] if other.spans else [])]
