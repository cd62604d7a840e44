"""Area and logic delay from Yosys, each beside the cycles of the same build."""

from collections.abc import Callable
from dataclasses import astuple
from functools import cache, partial
from typing import Any, NamedTuple

from benchmarks.common import ROOT, cycles, table
from benchmarks.paper import TABLE_8
from isocore import build
from isocore.host.files import write_text
from isocore.reports import plots
from isocore.synth.xc7 import Xc7Report

HEADINGS = ("Cycles", "DSP", "LUT", "Flip-flops", "Block RAMs", "Logic delay (ps)")
COUNTS = (6, 8, 10, 12)
# The rest of the paper's Table 8: DSPs for each multiplier, then LUTs, flip-flops and block RAMs.
PUBLISHED = {
    "p503": (
        32,
        (18_820, 23_483, 28_687, 33_969),
        (24_908, 31_809, 38_701, 45_615),
        (43.5, 42, 40.5, 40),
    ),
    "p751": (
        48,
        (27_713, 34_742, 42_390, 50_084),
        (38_489, 48_688, 58_846, 69_054),
        (60.5, 58.5, 56, 54.5),
    ),
    "p1019": (
        64,
        (37_188, 46_640, 57_086, 67_432),
        (54_572, 68_364, 82_102, 95_895),
        (74, 72.5, 70.5, 68),
    ),
    "p1533": (
        96,
        (59_246, 73_438, 88_945, 104_684),
        (82_176, 102_832, 123_429, 144_127),
        (90, 89.5, 87, 85),
    ),
}
FAST = ("p503", "p751", "p1019")  # at p1533, Yosys is too slow on the multipliers' shared part
BUILDS: dict[str, dict[str, Any]] = {
    **{name: {"name": name} for name in FAST},
    "p751 --protocol sike": {"name": "p751", "protocol": "sike"},
    "p434 --protocol sike --multipliers 2": {"name": "p434", "protocol": "sike", "multipliers": 2},
    "p434 --protocol sike --core small": {"name": "p434", "protocol": "sike", "core": "small"},
    **{
        f"{name} --core classic --multipliers 2": {
            "name": name,
            "core": "classic",
            "multipliers": 2,
        }
        for name in ("p503", "p751")
    },
}
PLOT = "cycles-dsp.svg"


class Figures(NamedTuple):
    cycles: int
    dsp: int
    lut: int
    ff: int
    bram: float
    logic_delay_ps: int | str = ""


@cache
def area_of(name: str, **options: Any) -> Figures:
    made = build(name, **options)
    area = made.synthesise("xc7")
    assert isinstance(area, Xc7Report)
    return Figures(cycles(made), area.dsp, area.lut, area.ff, area.bram, area.logic_delay_ps)


def _classic(name: str, count: int) -> Figures:
    return area_of(name=name, core="classic", multipliers=count)


def _published(name: str, count: int) -> Figures:
    row, (dsp, lut, ff, bram) = COUNTS.index(count), PUBLISHED[name]
    return Figures(round(TABLE_8[name][row] * 1e6), count * dsp, lut[row], ff[row], bram[row])


def headline() -> str:
    rows = (
        ("**SIDH exchange, isocore**", *area_of(name="p751")),
        ("SIDH exchange, Koziel et al. 2018 (published)", *_published("p751", 12)),
        ("**SIKE encaps + decaps, isocore**", *area_of(name="p751", protocol="sike")),
        ("SIKE encaps + decaps, Tian et al. 2021 (published)", "about 1,450,000", *[""] * 5),
    )
    return table(("p751", *HEADINGS), rows)


def areas() -> str:
    rows = ((f"`{flags}`", *area_of(**design)) for flags, design in BUILDS.items())
    return table(("`isocore synth`", *HEADINGS), rows)


def units(name: str) -> str:
    found = build(name).synthesise("xc7").units
    rows = ((label, *astuple(area)) for label, area in found.items())
    return table((f"Unit of `{name}`", "LUT", "Flip-flops", "DSP", "Block RAMs"), rows)


def classic_areas() -> str:
    def row(name: str, count: int) -> tuple[object, ...]:
        own, paper = _classic(name, count), _published(name, count)
        beside = (f"{own[k]:,} ({paper[k]:,})" for k in range(1, 5))
        return name, count, own.cycles, *beside, own.logic_delay_ps

    rows = (row(name, count) for name in PUBLISHED for count in COUNTS)
    return table(("Prime", "Multipliers", *HEADINGS), rows)


def plot() -> str:
    points: list[plots.Point] = []
    looks = {}
    for number, name in enumerate(PUBLISHED):
        colour = f"C{number}"
        series = {
            "Koziel et al. 2018 (published)": (
                plots.Look(colour, "o", published=True),
                {count: _published(name, count) for count in COUNTS},
            ),
            "classic": (plots.Look(colour, "o"), {n: _classic(name, n) for n in COUNTS}),
        }
        if name in FAST:
            lanes = build(name).target.core.lanes
            series["fast"] = plots.Look(colour, "D"), {lanes: area_of(name=name)}
        for design, (look, rows) in series.items():
            looks[label := f"{name}, {design}"] = look
            points += (plots.Point(label, str(n), row.dsp, row.cycles) for n, row in rows.items())
    note = "Hollow points are published figures. Each point is labelled with its multipliers."
    panel = {"Cycles of an SIDH exchange, in millions": plots.millions}
    write_text(ROOT / "docs" / PLOT, plots.draw(points, looks, panel, note))
    return f"![Cycles against DSP count, for isocore and for the published design]({PLOT})"


SECTIONS: dict[str, Callable[[], str]] = {
    "headline": headline,
    "area": areas,
    "units": partial(units, "p751"),
    "turbo-units": partial(units, "sqisign1"),
    "classic-area": classic_areas,
    "cycles-dsp": plot,
}
