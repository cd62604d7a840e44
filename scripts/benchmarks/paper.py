"""`classic` beside the tables of Koziel, Azarderakhsh and Mozaffari-Kermani (2018)."""

from collections.abc import Callable
from typing import Any

from benchmarks.common import ROOT, cycles, rounds, table
from isocore import build, curves
from isocore.backend.lower import lower_routine
from isocore.backend.schedule import schedule
from isocore.curves import Curve, Point
from isocore.curves.isogenies import Kernel, Kernel4
from isocore.curves.montgomery import quadruple
from isocore.design.recipe import Recipe
from isocore.lang import Fp, Fp2, cost
from isocore.lang.context import evaluating
from isocore.lang.tracer import Library, Tracer
from isocore.machine.cores import CoreOptions, configure
from isocore.params.parameter_file import load

COUNTS = (2, 4, 6, 8, 10, 12)
TABLE_8 = {
    "p503": (3.34, 3.09, 3.00, 2.94),
    "p751": (7.46, 6.86, 6.56, 6.37),
    "p1019": (13.47, 12.45, 11.75, 11.41),
    "p1533": (30.06, 27.73, 26.00, 25.16),
}
TABLE_7 = {  # sums and products of each round
    "p503": ((23915, 42545), (24894, 48456), (23152, 39170), (26758, 45513)),
    "p751": ((37417, 66958), (39648, 76413), (36288, 61936), (42442, 71970)),
    "p1019": ((52929, 94773), (54663, 106047), (51392, 87915), (58402, 100134)),
    "p1533": ((84605, 149771), (88820, 163972), (82264, 139295), (93628, 155161)),
}

X = Fp2(2, 1)
REAL: Any = Fp(2)
POINT, CURVE = Point(X, X), Curve(X, X)
EVALUATE_3 = (curves.evaluate_3, POINT, Kernel(X, X))
EVALUATE_4 = (curves.evaluate_4, POINT, Kernel4(X, X, X))


def _ladder_step(low: Point, high: Point, difference: Point, a24: Any) -> tuple[Point, Point]:
    """On an affine curve, as in the paper."""
    return curves.double(low, Curve(a24, type(a24)(1))), curves.add(low, high, difference)


# Each routine's jobs, and the paper's cycles.
TABLE_6: dict[str, tuple[list[tuple[Any, ...]], tuple[int | str, ...]]] = {
    "Ladder step in Fp": ([(_ladder_step, *[Point(REAL, REAL)] * 3, REAL)], (621, *[485] * 5)),
    "Three-point ladder step": (
        [(_ladder_step, *[POINT] * 3, X)],
        (2137, 1167, 901, 715, 706, 685),
    ),
    "Quadruple": ([(quadruple, POINT, CURVE)], (1816, 1284, 1132, 1132, 1132, 1132)),
    "Triple": ([(curves.triple, POINT, CURVE)], (1812, 1192, 1034, 1031, 978, 978)),
    "4-isogeny": ([(curves.isogeny_4, POINT)], (590, 384, 363, 363, 363, 363)),
    "Evaluate 4": ([EVALUATE_4], (1981, 1299, 1151, 1151, 1151, 1151)),
    "Evaluate 4, 3 times": ([EVALUATE_4] * 3, (4557, 2395, 1775, 1557, 1455, 1315)),
    "Evaluate 4, 5 times": ([EVALUATE_4] * 5, (7515, 3845, 2625, 2105, 1850, 1658)),
    "Evaluate 4, 7 times": ([EVALUATE_4] * 7, (10473, 5357, 3796, 3234, 2944, 2692)),
    "Evaluate 4, 9 times": ([EVALUATE_4] * 9, (13431, 6803, 4655, 3765, 3299, "misprint")),
    "Evaluate 4, 11 times": ([EVALUATE_4] * 11, (16389, 8242, 5597, 4371, 3800, 3461)),
    "3-isogeny": ([(curves.isogeny_3, POINT)], (883, 488, 455, 424, 424, 424)),
    "Evaluate 3": ([EVALUATE_3], (1425, 1013, 830, 824, 750, 750)),
    "Evaluate 3, 3 times": ([EVALUATE_3] * 3, (3437, 1839, 1354, 1145, 1086, 965)),
    "Evaluate 3, 5 times": ([EVALUATE_3] * 5, (5681, 2933, 2017, 1596, 1371, 1192)),
    "Evaluate 3, 7 times": ([EVALUATE_3] * 7, (7925, 4094, 2880, 2409, 2167, 1996)),
    "Evaluate 3, 9 times": ([EVALUATE_3] * 9, (10169, 5178, 3517, 2852, 2456, 2327)),
    "Evaluate 3, 11 times": ([EVALUATE_3] * 11, (12413, 6301, 4265, 3322, 2801, 2500)),
    "Fp2 inversion": ([(Fp2.inverse, X)], (148958, 148556, 148404, 148310, 148310, 148310)),
}


def _beside(ours: int, theirs: int | str) -> str:
    return f"{ours:,} ({theirs:,})" if isinstance(theirs, int) else f"{ours:,} ({theirs})"


def routines() -> str:
    params, columns = load("p751"), []
    for count in COUNTS:
        core = configure(params, CoreOptions("classic", count))

        def measure(routine: Any, _effort: int, core: Any = core) -> int:
            return schedule(lower_routine(routine, core.multiplier), core, Recipe.effort).cycles

        with evaluating(Tracer(Library(params, measure))):
            columns.append([cost(*jobs) for jobs, _ in TABLE_6.values()])
    rows = (
        (name, *map(_beside, ours, theirs))
        for (name, (_, theirs)), ours in zip(
            TABLE_6.items(), zip(*columns, strict=True), strict=True
        )
    )
    return table(("Multipliers", *COUNTS), rows)


def counts() -> str:
    rows = []
    for name, published in TABLE_7.items():
        core = build(name, core="classic")
        figures = core.operations
        for place, kind in ((1, "products"), (0, "sums")):
            pairs = zip(rounds(core), published, strict=True)
            rows.append(
                (f"{name} {kind}", *(_beside(figures[r][kind], n[place]) for r, n in pairs))
            )
    return table(("", "Alice, round 1", "Bob, round 1", "Alice, round 2", "Bob, round 2"), rows)


def _papers_protocol(name: str, count: int) -> int:
    program = ROOT / "examples" / "koziel.py"
    return cycles(build(name, core="classic", multipliers=count, protocol="none", program=program))


def _against_table_8(measure: Callable[[str, int], int], names: tuple[str, ...]) -> str:
    def cell(name: str, count: int, theirs: float) -> str:
        return f"{measure(name, count) / 1e6:.2f} ({theirs:.2f})"

    rows = (
        (n, *(cell(n, *pair) for pair in zip(COUNTS[2:], TABLE_8[n], strict=True))) for n in names
    )
    return table(("Multipliers", *COUNTS[2:]), rows)


def exchanges() -> str:
    def measure(name: str, count: int) -> int:
        return cycles(build(name, core="classic", multipliers=count))

    return _against_table_8(measure, tuple(TABLE_8))


def own_protocol() -> str:
    return _against_table_8(_papers_protocol, ("p503", "p751"))


def unrolling() -> str:
    def first_round(**switches: Any) -> int:
        made = build("p751", **switches, core="classic", multipliers=8)
        return int(made.operations["sidh-keygen-b"]["cycles"])

    rows = (
        ("Serial (`--batch 1 --no-overlap`)", first_round(batch=1, overlap=False), "2.9 million"),
        ("Unrolled (`--batch 6 --no-overlap`)", first_round(batch=6, overlap=False), "1.9 million"),
        ("Beside multiplications (the default)", first_round(), ""),
    )
    return table(("Evaluations", "isocore", "Paper"), rows)


def speed_up() -> str:
    paper = round(TABLE_8["p751"][-1] * 1e6)
    plain = {"overlap": False, "batch": 6, "lag": 0, "tables": False, "multiples": False}
    steps = {
        "The paper": paper,
        "Formulas and machine: `classic`, evaluations unrolled as in the paper": cycles(
            build("p751", **plain, core="classic")
        ),
        "Scheduling across formulas: `classic`": cycles(build("p751", core="classic")),
        "Multiplier: `fast`": cycles(build("p751")),
    }
    rows = ((step, count, f"{paper / count:.2f}") for step, count in steps.items())
    return table(("p751 exchange", "Cycles", "Speed-up so far"), rows)


SECTIONS = {
    "routines": routines,
    "counts": counts,
    "exchanges": exchanges,
    "own-protocol": own_protocol,
    "unrolling": unrolling,
    "speed-up": speed_up,
}
