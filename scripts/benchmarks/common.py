"""Builds and tables for the benchmarks."""

from collections.abc import Iterable, Sequence
from pathlib import Path

import isocore

ROOT = Path(__file__).parents[2]
KEMS = [(f"{name}-encaps", f"{name}-decaps") for name in ("sike", "sike-compressed")]
ROUTED = ("Cycles", "MHz", "Time (ms)", "DSP", "LUT", "Flip-flops", "Block RAMs")


def rounds(core: isocore.Core) -> Sequence[str]:
    """Those of the core's exchange, or encapsulation and decapsulation, or else its only one."""
    exchange = next(iter(core.exchanges.values()), None)
    if exchange:
        return [step.operation for step in exchange.rounds]
    return next((kem for kem in KEMS if kem[0] in core.operations), list(core.operations))


def cycles(core: isocore.Core) -> int:
    measured = core.cycles(names=list(rounds(core)))
    return sum(measured[name] or 0 for name in rounds(core))


def table(headings: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    def line(cells: Iterable[object]) -> str:
        return "| " + " | ".join(f"{c:,}" if type(c) is int else str(c) for c in cells) + " |"

    return "\n".join(
        [line(headings), "|---" + "|--:" * (len(headings) - 1) + "|", *map(line, rows)]
    )
