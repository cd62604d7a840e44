"""The multiplier in pieces, and square-root Vélu on SQALE-9216 beside the paper's Table 1."""

from collections.abc import Sequence
from dataclasses import astuple

from benchmarks.common import table
from isocore import build, prepare
from isocore.backend.compiler import compile_operations
from isocore.curves import Curve, Point
from isocore.curves.odd_degree import candidates, fastest
from isocore.lang import Elements, Fp, operation
from isocore.lang.operations import Operation
from isocore.machine.cores import MAX_REGISTERS, MAX_ROM_WORDS, CoreOptions, configure
from isocore.machine.isa import Op
from isocore.params.csidh import CsidhPrime
from isocore.synth.xc7 import Xc7Report

LONGEST = "sqale9216"
LANES = (
    *((f"sqale{bits}", None) for bits in (4096, 5120, 6144, 8192, 9216)),
    *((LONGEST, most) for most in (240, 90)),
)
# Table 1's totals, by the number of cores: processor cycles, and the speed-up.
PAPER = {1: (201.1e9, 1.0), 2: (115.7e9, 1.74), 4: (81.8e9, 2.46)}
DEGREES_AT_ONCE = 166  # a build holds only so many operations


def lanes() -> str:
    def row(name: str, lane_dsp: int | None) -> tuple[object, ...]:
        core = prepare(name, lane_dsp=lane_dsp).target.core
        lane, flags = core.multiplier, f"{name} --lane-dsp {lane_dsp}" if lane_dsp else name
        sizes = lane.digits, lane.digit_bits, lane.dsp
        return f"`{flags}`", *sizes, lane.interval, core.latency(Op.MUL)

    headings = "Design", "Pieces", "Bits of a piece", "DSP", "Interval", "Latency"
    return table(headings, (row(*design) for design in LANES))


def area() -> str:
    found = build(LONGEST).synthesise("xc7")
    assert isinstance(found, Xc7Report)
    rows = [(label, *astuple(unit)) for label, unit in found.units.items()]
    rows.append(("**The whole core**", found.lut, found.ff, found.dsp, found.bram))
    return table((f"Unit of `{LONGEST}`", "LUT", "Flip-flops", "DSP", "Block RAMs"), rows)


def _projective_isogeny(degree: int) -> Operation:
    @operation(f"isogeny-{degree}", given=Elements(Fp, 8))
    def isogeny(given: Sequence[Fp]) -> dict[str, list[Fp]]:
        kernel, *points = (Point(*given[k : k + 2]) for k in (0, 2, 4))
        method = fastest(candidates(degree, "sqrt-velu", "auto"), len(points))
        curve, images = method(kernel, Curve(*given[6:]), points)
        return {"image": [*curve, *images[0], *images[1]]}

    return isogeny


def _summed_cycles(params: CsidhPrime, multipliers: int) -> int:
    options = CoreOptions(multipliers=multipliers, registers=MAX_REGISTERS, rom_words=MAX_ROM_WORDS)
    core, degrees, total = configure(params, options), params.key_degrees, 0
    for first in range(0, len(degrees), DEGREES_AT_ONCE):
        operations = list(map(_projective_isogeny, degrees[first : first + DEGREES_AT_ONCE]))
        compiled = compile_operations(params, core, operations, effort=0)
        total += sum(profile.cycles for profile in compiled.profiles)
    return total


def table_1() -> str:
    params = prepare(LONGEST).params
    assert isinstance(params, CsidhPrime)
    ours = {count: _summed_cycles(params, count) for count in PAPER}
    rows = (
        (
            count,
            ours[count],
            f"{ours[1] / ours[count]:.2f}",
            round(cycles),
            f"{speed_up:.2f}",
            round(cycles / ours[count]),
        )
        for count, (cycles, speed_up) in PAPER.items()
    )
    theirs = "The paper's processor cycles", "Its speed-up", "Ratio of cycles"
    return table(("Lanes, or cores", "isocore's cycles", "Speed-up", *theirs), rows)


SECTIONS = {"long-lanes": lanes, "long-area": area, "long-table-1": table_1}
