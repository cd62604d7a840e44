"""Vélu against square-root Vélu."""

import random
import sys
from functools import cache

import matplotlib
from matplotlib.figure import Figure

from benchmarks.common import ROOT, table
from isocore import Core, build, prepare

# The tests' plain-integer reference, which shares no code with the compiler.
sys.path.append(str(ROOT / "compiler/tests"))
import odd_reference as reference  # type: ignore[import-not-found]

PAPER_SPEED_UPS = {1: "", 2: "1.74", 4: "2.54", 8: "3.44"}
PLOTTED = {
    "csidh512": (3, 7, 13, 19, 29, 37, 47, 61, 83, 127, 191, 293, 587),
    "p1792": (19, 31, 83, 3119, 12203),
}
METHODS = {"velu": "Vélu", "sqrt-velu": "√élu"}


@cache
def _isogeny(name: str, degree: int, method: str, multipliers: int | None = None) -> Core:
    return build(name, degree=degree, method=method, multipliers=multipliers)


def _cycles(built: Core) -> int:
    return int(built.operations["isogeny"]["cycles"])


def _choice(built: Core) -> str:
    [chosen] = built.operations["isogeny"]["isogenies"]
    return "{i}, {j}, {k}; {parts}".format(**chosen)


def degree_12203() -> str:
    rows, alone = [], _cycles(_isogeny("p1792", 12203, "sqrt-velu", 1))
    for count, published in PAPER_SPEED_UPS.items():
        velu, built = (_isogeny("p1792", 12203, m, None if count == 4 else count) for m in METHODS)
        work = built.operations["isogeny"]["products"] * built.target.core.multiplier.interval
        busy, speed_up = f"{work / count / _cycles(built):.0%}", f"{alone / _cycles(built):.2f}"
        rows.append(
            (count, _cycles(velu), _cycles(built), speed_up, published, busy, _choice(built))
        )
    headings = "`velu`", "`sqrt-velu`", "Speed-up", "The paper's", "Busy", "I, J, K; parts"
    return table(("Multipliers", *headings), rows)


def crossover() -> str:
    figure, found = Figure((9, 3.8), layout="constrained"), []
    for place, (name, degrees) in enumerate(PLOTTED.items(), 1):
        axes = figure.add_subplot(1, len(PLOTTED), place)
        cycles = [[_cycles(_isogeny(name, n, method)) for n in degrees] for method in METHODS]
        for label, heights in zip(METHODS.values(), cycles, strict=True):
            axes.plot(degrees, [height / 1000 for height in heights], marker=".", label=label)
        last = max(k for k in range(-1, len(degrees)) if k < 0 or cycles[0][k] <= cycles[1][k])
        axes.axvline(
            degrees[last + 1], color="0.6", linestyle=":", label="√élu is faster from here"
        )
        axes.set(title=name, xscale="log", xlabel="degree", ylabel="thousands of cycles")
        axes.legend()
        found.append(f"{degrees[last + 1]} on `{name}`")
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "isocore"}):
        figure.savefig(ROOT / "docs/crossover.svg", metadata={"Date": None, "Creator": None})
    starts = " and from ".join(found)
    return f"With four multipliers, √élu is faster at each plotted degree from {starts}."


def largest_degree() -> str:
    params, generator = prepare("p1792").params, random.Random(0)
    degree = params.degrees[-1]
    built = _isogeny("p1792", degree, "auto")
    xs = [generator.randrange(params.p) for _ in range(2)]
    kernel = reference.kernel_of(params.p, 0, degree, generator)
    answer = built.run("isogeny", {"a": 0, "kernel": kernel, "x1": xs[0], "x2": xs[1]})
    found = tuple(int.from_bytes(value, "little") for value in answer.outputs.values())
    if found != reference.isogeny(params.p, 0, degree, kernel, xs):
        sys.exit(f"the RTL and plain integers differ at degree {degree}")
    used = built.target.build.used
    headings = "Degree", "Cycles on the RTL", "I, J, K; parts", "Registers", "ROM words"
    return table(headings, [(degree, answer.cycles, _choice(built), *used.values())])


SECTIONS = {
    "degree-12203": degree_12203,
    "crossover": crossover,
    "largest-degree": largest_degree,
}
