"""Plots of cycles or time against area, as SVG."""

import io
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, NullFormatter

MARKERS = "osD^vP"
PANEL_INCHES = 4.6


class Point(NamedTuple):
    series: str
    label: str
    dsp: int
    cycles: int
    lut: int | None = None
    milliseconds: float = 0  # if it was routed


class Look(NamedTuple):
    colour: str
    marker: str
    published: bool = False  # drawn hollow, on a dashed line


def svg(inches: tuple[float, float], paint: Callable[[Figure], None]) -> str:
    """Text stays text, and equal figures give equal bytes."""
    with matplotlib.rc_context(
        {"svg.fonttype": "none", "svg.hashsalt": "isocore", "text.parse_math": False}
    ):
        figure, data = Figure(inches, layout="constrained"), io.BytesIO()
        paint(figure)
        metadata = dict.fromkeys(("Date", "Creator", "Format", "Type"))
        figure.savefig(data, format="svg", metadata=metadata)
    return data.getvalue().decode()


def millions(point: Point) -> float:
    return point.cycles / 1e6


def _panel(
    axes: Axes,
    points: Sequence[Point],
    looks: dict[str, Look],
    height: Callable[[Point], float],
    title: str,
) -> None:
    for series, look in looks.items():
        own = sorted((p for p in points if p.series == series and height(p)), key=lambda p: p.dsp)
        axes.plot(
            [point.dsp for point in own],
            [height(point) for point in own],
            label=series,
            color=look.colour,
            marker=look.marker,
            linestyle="--" if look.published else "-",
            markerfacecolor="white" if look.published else look.colour,
        )
        for point in own:
            place = (point.dsp, height(point))
            axes.annotate(point.label, place, (4, 4), textcoords="offset points", fontsize=7)
    axes.set(xscale="log", yscale="log", xlabel="DSP blocks", ylabel=title)
    axes.margins(0.1)
    axes.grid(color="0.9")
    for axis in (axes.xaxis, axes.yaxis):
        low, high = axis.get_view_interval()
        steps = (1, 2, 5) if high > 30 * low else (1, 1.5, 2, 3, 5, 7)
        axis.set_major_locator(LogLocator(subs=steps if high > 3 * low else range(1, 10)))
        axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.6g}"))
        axis.set_minor_formatter(NullFormatter())


def draw(
    points: Sequence[Point],
    looks: dict[str, Look],
    panels: Mapping[str, Callable[[Point], float]],
    note: str,
) -> str:
    """One panel for each title."""

    def paint(figure: Figure) -> None:
        for number, (title, height) in enumerate(panels.items()):
            _panel(figure.add_subplot(1, len(panels), number + 1), points, looks, height, title)
        lines = figure.axes[0].get_lines()
        figure.legend(lines, list(looks), loc="outside right upper", fontsize=8)
        figure.supxlabel(note, fontsize=8)

    size = (PANEL_INCHES * max(1.4, len(panels)) + 3, max(PANEL_INCHES, len(looks) / 4))
    return svg(size, paint)


def sweep(points: Sequence[Point]) -> str:
    names = dict.fromkeys(point.series for point in points)
    looks = {name: Look(f"C{k % 10}", MARKERS[k % len(MARKERS)]) for k, name in enumerate(names)}
    panels: dict[str, Callable[[Point], float]] = {
        "Cycles, in millions": millions,
        "Cycles times DSPs, in millions": lambda point: point.cycles * point.dsp / 1e6,
    }
    if any(point.lut for point in points):
        panels["Cycles times LUTs, in billions"] = lambda p: p.cycles * (p.lut or 0) / 1e9
    return draw(points, looks, panels, "Each point is labelled with its multipliers.")
