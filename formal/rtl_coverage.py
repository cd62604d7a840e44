"""Measures the benches' line and toggle coverage of the RTL with Verilator.

A point counts once for all instances and builds of its module. Everything starts from zero here,
since a random start would pass for toggles. The exit status is 1 if a target is missed.
"""

import os
import re
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import instrumented
from dead_bits import is_dead, live_bits
from exclusions import EXCLUSIONS, Exclusion

from isocore.machine.multipliers import Multiplier
from isocore.machine.multipliers.wide import Wide

BENCHES = (
    "sim/test_system.py::test_programs",
    "sim/test_core.py::test_core[small]",
    "sim/test_top.py",
    "sim/test_serial.py",
)
TARGETS = {"line": 100, "toggle": 95}
FOLDER_VARIABLE = "ISOCORE_COVERAGE"
# The width takes in every signal but large ROMs and RAMs.
OPTIONS = (
    *("--coverage-line", "--coverage-toggle", "--coverage-max-width", "4000"),
    *("--x-assign", "0", "--x-initial", "0"),
    "-DSYNTHESIS",  # assertions and their counters are no part of the hardware
)
WRITER = f"""module isocore_coverage;
  final $c("Verilated::threadContextp()->coveragep()->write(",
           "std::string(std::getenv(\\"{FOLDER_VARIABLE}\\")) + std::getenv(\\"RUN_ID\\"));");
endmodule
"""


class Point(NamedTuple):
    kind: str  # line, which takes in both ways of each branch, or toggle
    module: str
    line: int
    column: int
    name: str  # of the branch, or of the bit and its direction


class Measured(NamedTuple):
    hits: Counter[Point]
    wide: dict[Multiplier, int]  # the wide multipliers that were built, and their most lanes


def _multiplier(package: str) -> tuple[Multiplier, int]:
    """The multiplier and the lane count of a build, from its isocore_config_pkg."""
    found = re.findall(r"(\w+) = (\d+'h)?(\w+);", package)
    value = {name: int(digits, 16 if is_hex else 10) for name, is_hex, digits in found}
    names = ("Modulus", "Modulus", "GuardBits", "Width", "Digits", "DigitBits", "LaneLatency")
    prime, modulus, guard_bits, width, digits, digit_bits, latency = (value[n] for n in names)
    kind = Wide(
        *(prime, modulus, guard_bits, width, digits, digit_bits, latency, digits, 0),
        row_bits=value["RowBits"],
        limb_bits=value["LimbBits"],
        zero_bits=value["ZeroBits"],
        dsp_stages=value["DspStages"],
        logic_stages=value["LogicStages"],
        lazy="AdderReduces = 1'b0" in package,
        fp2=value["Halves"] == 2,
    )
    return kind, value["Lanes"]


def read(paths: Iterable[Path]) -> Counter[Point]:
    hits: Counter[Point] = Counter()
    for path in paths:
        for key, count in re.findall(r"^C '\x01(.*)' (\d+)$", path.read_text(), re.MULTILINE):
            fields = dict(field.split("\x02") for field in key.split("\x01"))
            module = Path(fields["f"]).stem
            if module in instrumented.RTL:
                kind = "toggle" if fields["t"] == "toggle" else "line"
                point = Point(kind, module, int(fields["l"]), int(fields["n"]), fields["o"])
                hits[point] += int(count)
    return hits


def measure() -> Measured:
    wide: dict[Multiplier, int] = {}

    def with_writer(files: dict[str, bytes], top: str) -> dict[str, bytes]:
        package = files["rtl/isocore_config_pkg.sv"].decode()
        if f'"{Wide.kind}"' in package:
            kind, lanes = _multiplier(package)
            wide[kind] = max(lanes, wide.get(kind, 0))
        bound = f"{WRITER}bind {top} isocore_coverage u_coverage ();\n"
        return files | {"coverage.sv": bound.encode()}

    with tempfile.TemporaryDirectory() as folder, instrumented.simulators(with_writer, OPTIONS):
        os.environ[FOLDER_VARIABLE] = folder + os.sep
        for bench in BENCHES:
            print(f"running {bench}", file=sys.stderr)
            instrumented.require(bench)
        return Measured(read(Path(folder).iterdir()), wide)


def _matching(exclusion: Exclusion, points: Iterable[Point]) -> set[Point]:
    own = [p for p in points if (p.module, p.kind) == (exclusion.module, exclusion.kind)]
    if exclusion.kind == "toggle":
        return {point for point in own if re.match(exclusion.pattern, point.name)}
    source = instrumented.SOURCES[exclusion.module]
    found = re.search(exclusion.pattern, source)
    first, last = (source.count("\n", 0, at) + 1 for at in (found.span() if found else (0, 0)))
    return {point for point in own if first <= point.line <= last}


def excluded(measured: Measured) -> set[Point]:
    hits, live = measured.hits, live_bits(measured.wide)
    unreachable = {point for point in hits if is_dead(live, point.module, point.name)}
    others: set[Point] = set()
    for exclusion in EXCLUSIONS:
        if not (matching := _matching(exclusion, hits)):
            raise SystemExit(f"nothing in {exclusion.module} matches {exclusion.pattern!r}")
        (unreachable if exclusion.unreachable else others).update(matching)
    if wrong := sorted(point for point in unreachable if hits[point]):
        raise SystemExit(f"{len(wrong)} points were reached that should not be: {wrong[:5]}")
    return unreachable | others


def report(measured: Measured) -> bool:
    """Prints what was missed and the figures. True if both targets are met."""
    hits, left_out = measured.hits, excluded(measured)
    missed = [point for point in sorted(hits) if not hits[point] and point not in left_out]
    places = Counter((*point[:3], re.sub(r"\[\d+\]|:.*", "", point.name)) for point in missed)
    for (kind, module, line, name), count in places.items():
        print(f"{module}.sv:{line}: {name} misses {count} {kind} points")
    absent = {name for name in instrumented.RTL if not name.endswith("_pkg")}
    absent -= {point.module for point in hits}
    for module in sorted(absent):
        print(f"{module}.sv is in no bench")

    print("\n| Kind | Points | Excluded | Reached | Coverage |\n|---|--:|--:|--:|--:|")
    met = not absent
    for kind, target in TARGETS.items():
        points, dropped, lost = (sum(p.kind == kind for p in s) for s in (hits, left_out, missed))
        reached = points - dropped - lost
        share = 100 * reached / (points - dropped)
        print(f"| {kind.title()} | {points:,} | {dropped:,} | {reached:,} | {share:.1f}% |")
        met &= share >= target
    reached = sum(bool(count) for point, count in hits.items() if point.kind == "toggle")
    print(f"\nWith nothing excluded, {reached:,} toggle points are reached.")
    return met


if __name__ == "__main__":
    sys.exit(not report(measure()))
