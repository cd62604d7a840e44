"""The t-test, as SVG."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from isocore.host.errors import InputError
from isocore.host.files import replacing
from isocore.reports import plots
from isocore.reports.leakage.assess import CAVEAT, Leakage
from isocore.run.toggles import Signal

COLUMNS = 500
LINES_NAMED = 5
LINEAR_UP_TO = 10


def _panel(axes: Axes, title: str, found: Leakage) -> None:
    starts = np.arange(0, len(found.t), -(-len(found.t) // COLUMNS))
    peaks = np.maximum.reduceat(abs(found.t), starts)
    for signal in Signal:
        axes.plot(starts + found.cycles.start, peaks[:, signal], label=signal.label, linewidth=0.8)
    axes.axhline(found.threshold, color="black", linestyle="--", linewidth=1, label="threshold")
    axes.set_yscale("symlog", linthresh=LINEAR_UP_TO)
    axes.yaxis.set_major_formatter("{x:,.0f}")
    axes.set(xlabel="Cycle", ylabel="|t|", xlim=(found.cycles.start, found.cycles.stop))
    axes.grid(color="0.9")
    named, others = found.leaks[:LINES_NAMED], len(found.leaks) - LINES_NAMED
    verdict = f"Leaks: {', '.join(named)}" if named else "No sample passes the threshold"
    verdict += f", and {others} more" if others > 0 else ""
    axes.set_title(f"{title}, {found.traces:,} traces\n{verdict}", loc="left", fontsize=9)


def draw(panels: Mapping[str, Leakage]) -> str:
    """One panel for each title, all on one scale."""

    def paint(figure: Figure) -> None:
        column = figure.subplots(len(panels), sharey=True, squeeze=False)[:, 0]
        for axes, (title, found) in zip(column, panels.items(), strict=True):
            _panel(axes, title, found)
        top = max(max(found.max_t, found.threshold, LINEAR_UP_TO) for found in panels.values())
        column[0].set_ylim(0, 1.3 * top)
        figure.legend(handles=column[0].get_lines(), loc="outside right upper", fontsize=8)
        figure.supxlabel(CAVEAT, fontsize=8)

    return plots.svg((10, 0.5 + 3 * len(panels)), paint)


@contextmanager
def plotting(path: Path | None) -> Iterator[Callable[[Mapping[str, Leakage]], object]]:
    """Refuses an unusable path at once, before any trace is recorded."""
    if path is None:
        yield lambda panels: None
        return
    if path.suffix.lower() != ".svg":
        raise InputError(f"the name of the plot must end in .svg: {path}")
    with replacing(path) as scratch:
        yield lambda panels: scratch.write_text(draw(panels), encoding="utf-8")
