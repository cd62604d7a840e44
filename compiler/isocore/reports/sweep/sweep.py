"""Measures many builds into one CSV file, which is whole after every row."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass, field, replace
from pathlib import Path

from isocore.host.errors import InputError
from isocore.host.files import require_replaceable, write_text
from isocore.reports.sweep import cluster, local, typeset
from isocore.reports.sweep.grid import MAX_POINTS, Grid
from isocore.reports.sweep.point import Point, require_tools
from isocore.reports.sweep.table import Row, read_table, write_table


@dataclass
class Swept:
    points: int
    rows: list[Row] = field(default_factory=list)
    plot: Path | None = None
    resumed: int = 0
    failures: dict[int, str] = field(default_factory=dict)  # by the point's place
    notes: list[str] = field(default_factory=list)

    @property
    def problem(self) -> str | None:
        if not self.failures:
            return None
        first = self.failures[min(self.failures)]
        return f"{len(self.failures)} of {self.points} points failed; the first: {first}"

    @property
    def telling_columns(self) -> list[str]:
        """Those worth a terminal's width: filled somewhere, and needed to tell rows apart."""
        hidden = {"ff", "note", "series", "build_id", "design"}
        if len({row.labels for row in self.rows}) < len(self.rows):
            hidden -= {"build_id", "design"}
        shown = (name for name in Row.model_fields if name not in hidden)
        return [name for name in shown if any(getattr(row, name) for row in self.rows)]


def _is_same_point(old: Row, new: Row) -> bool:
    """Tables of earlier releases have no series, so there only the build can tell."""
    if old.labels != new.labels:
        return False
    return old.series == new.series if old.series else old.build_id in (None, new.build_id)


def _merged(rows: Sequence[Row], new: Row, point: Point, later: Sequence[Point]) -> list[Row]:
    """`new` takes the place of its point's earlier row, unless figures would be lost.

    Another build of a built-in protocol is only out of date. A user's program may have read other
    data to make it. A row that replaces none goes before those of the `later` points, so the order
    in which points finish leaves no trace.
    """
    outdates = new.build_id is not None and not point.program
    replaced = [
        place
        for place, old in enumerate(rows)
        if _is_same_point(old, new) and (outdates or old.build_id in (None, new.build_id))
    ]
    if not replaced:
        blanks = [other.blank for other in later]
        after = (k for k, old in enumerate(rows) if any(_is_same_point(old, b) for b in blanks))
        place = next(after, len(rows))
        return [*rows[:place], new, *rows[place:]]
    first, *others = replaced
    kept = list(rows)
    kept[first] = new.model_copy(update=rows[first].model_extra)
    return [row for place, row in enumerate(kept) if place not in others]


def _with_earlier(point: Point, rows: Sequence[Row]) -> Point:
    blank = point.blank
    own = [row for row in rows if row.labels == blank.labels and row.series in (None, blank.series)]
    return replace(point, earlier=own)


def _plot(rows: Sequence[Row], path: Path) -> Path | None:
    from isocore.reports import plots  # slow to import

    legends: dict[tuple[str, str | None], str] = {}
    uses: Counter[str] = Counter()
    points = []
    for row in rows:
        if not (row.cycles and row.dsp):
            continue
        name = f"{row.params} {row.core}: {row.operation}, {row.target}"
        if (name, row.series) not in legends:
            uses[name] += 1
            apart = f" ({uses[name]}: {row.design or row.build_id})" if uses[name] > 1 else ""
            legends[name, row.series] = name + apart
        legend = legends[name, row.series]
        points.append(plots.Point(legend, str(row.multipliers), row.dsp, row.cycles, row.lut))
    if not points:
        return None
    # A design has one place on the plot, whatever its seeds and parts.
    write_text(path, plots.sweep(list(dict.fromkeys(points))))
    return path


def _require_own_files(table: Path, typeset_files: Sequence[Path]) -> None:
    """Now, and not when hours of measuring are over."""
    taken = {table.resolve(), table.with_suffix(".svg").resolve()}
    for path in typeset_files:
        if path.resolve() in taken:
            raise InputError(f"the sweep already writes {path}; give each table a file of its own")
        taken.add(path.resolve())
        require_replaceable(path)


def sweep(
    grid: Grid,
    table: Path,
    jobs: int | None = None,
    address: str | None = None,
    markdown: Path | None = None,
    latex: Path | None = None,
) -> Swept:
    """Measures every point of the grid, and keeps the table's other rows."""
    if table.suffix != ".csv":
        raise InputError(
            f"the name of the table must end in .csv: {table}; see --markdown and --latex"
        )
    forms = [
        (path, form)
        for path, form in ((markdown, typeset.markdown), (latex, typeset.latex))
        if path
    ]
    _require_own_files(table, [path for path, _ in forms])
    if jobs is not None and address is not None:
        raise InputError(
            "--jobs cannot go with --cluster, where each worker's thread takes a point"
        )
    if jobs is not None and not 1 <= jobs <= MAX_POINTS:
        raise InputError(f"--jobs must be from 1 to {MAX_POINTS}, not {jobs}")
    points, notes = grid.points(to_send=address is not None)
    rows = read_table(table)
    points = [_with_earlier(point, rows) for point in points]
    done = Swept(len(points), notes=notes)
    with ExitStack() as stack:
        if address is not None:
            outcomes = cluster.on_cluster(points, stack.enter_context(cluster.connected(address)))
        else:
            require_tools(points[0])
            outcomes = local.side_by_side(points, jobs) if jobs else local.in_turn(points)
        write_table(table, read_table(table))  # an unusable path fails now, not later
        for place, outcome in stack.enter_context(closing(outcomes)):
            point = points[place]
            done.resumed += outcome.was_known
            if outcome.failed:
                done.failures[place] = f"{point.label}: {outcome.row.note}"
            # Another sweep may have added rows while this point was measured.
            done.rows = _merged(read_table(table), outcome.row, point, points[place + 1 :])
            write_table(table, done.rows)
    done.plot = _plot(done.rows, table.with_suffix(".svg"))
    columns = done.telling_columns
    for path, form in forms:
        write_text(path, form(columns, [[getattr(r, name) for name in columns] for r in done.rows]))
    return done
