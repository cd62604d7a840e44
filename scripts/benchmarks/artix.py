"""Builds placed and routed on the Artix-7 200T."""

import re
from functools import cache
from operator import attrgetter
from typing import Any

from benchmarks.common import ROOT, ROUTED, cycles, table
from isocore import build
from isocore.host.files import write_text
from isocore.reports import plots
from isocore.synth.xc7 import RoutedReport

TWO_LANES: dict[str, Any] = {"name": "p434", "protocol": "sike", "multipliers": 2}
SIKE: dict[str, dict[str, Any]] = {
    "p434 --multipliers 2": TWO_LANES,
    "p434": {"name": "p434", "protocol": "sike"},
    "p434 --core turbo": {"name": "p434", "protocol": "sike", "core": "turbo"},
    "p751": {"name": "p751", "protocol": "sike"},
    "p751 --core turbo --multipliers 4": {
        "name": "p751",
        "protocol": "sike",
        "core": "turbo",
        "multipliers": 4,
    },
}
SQISIGN: dict[str, dict[str, Any]] = {
    "sqisign1": {"name": "sqisign1"},
    "sqisign1 --core fast": {"name": "sqisign1", "core": "fast"},
}
SIDH: dict[str, dict[str, Any]] = {
    "--multipliers 2": {"name": "p434", "multipliers": 2},
    "--core classic --multipliers 8": {"name": "p434", "core": "classic", "multipliers": 8},
}
PLOT = "time-dsp.svg"
SEEDS, WORST_PATHS = (1, 2, 3), 8


@cache
def _routed(name: str, seed: int = 1, **options: Any) -> tuple[int, RoutedReport]:
    core = build(name, **options)
    report = core.synthesise("xc7", route=True, seed=seed)
    assert isinstance(report, RoutedReport)
    return cycles(core), report


def routed_figures(design: dict[str, Any], seed: int = 1) -> tuple[object, ...]:
    count, report = _routed(seed=seed, **design)
    clock = f"{report.fmax_mhz:.1f}", f"**{count / report.fmax_mhz / 1000:.2f}**"
    return count, *clock, report.dsp, report.lut, report.ff, report.bram


def sike() -> str:
    rows = ((f"`{flags}`", *routed_figures(design)) for flags, design in SIKE.items())
    return table(("SIKE encaps + decaps", *ROUTED), rows)


def sidh() -> str:
    rows = ((f"`{flags}`", *routed_figures(design)) for flags, design in SIDH.items())
    return table(("SIDH exchange at p434", *ROUTED), rows)


def seeds() -> str:
    def row(seed: int) -> tuple[object, ...]:
        violations = _routed(seed=seed, **TWO_LANES)[1].hold_violations
        return (
            seed,
            *routed_figures(TWO_LANES, seed)[1:3],
            sum(kind.endpoints for kind in violations),
        )

    return table(("Seed", *ROUTED[1:3], "Hold violations"), map(row, SEEDS))


def paths() -> str:
    def short(name: str) -> str:
        return re.sub(r"\b(u_core|u_datapath|gen_\w+|u_mult(?=\.gen_wide))\.", "", name)

    worst = _routed(seed=1, **TWO_LANES)[1].worst_paths[:WORST_PATHS]
    rows = ((f"`{short(p.start)}` to `{short(p.end)}`", p.logic_ps, p.wire_ps) for p in worst)
    return table(("Path", "Logic (ps)", "Wire (ps)"), rows)


def plot() -> str:
    points = []
    for job, designs in (("SQIsign verification", SQISIGN), ("SIKE encaps + decaps", SIKE)):
        for design in designs.values():
            count, report = _routed(seed=1, **design)
            series, label = f"{job}, {report.params}", f"{report.core}, {report.multipliers}"
            time = count / report.fmax_mhz / 1000
            points.append(plots.Point(series, label, report.dsp, count, milliseconds=time))
    names = dict.fromkeys(point.series for point in points)
    looks = {name: plots.Look(f"C{k}", plots.MARKERS[k]) for k, name in enumerate(names)}
    panel = {"Routed time (ms)": attrgetter("milliseconds")}
    note = "On an Artix-7 200T. Each point is labelled with its core and its multipliers."
    write_text(ROOT / "docs" / PLOT, plots.draw(points, looks, panel, note))
    return f"![Routed time against DSP count, for fast and turbo]({PLOT})"


SECTIONS = {
    "artix-sike": sike,
    "artix-sidh": sidh,
    "artix-seeds": seeds,
    "artix-paths": paths,
    "time-dsp": plot,
}
