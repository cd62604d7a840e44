"""What a compiled program costs, as figures and as a readable listing."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from isocore.backend.blocks import Block
from isocore.backend.compiler import Compiled
from isocore.curves.odd_degree import IsogenyRecord
from isocore.ir.graph import Reject, Statement, Trace, Value, walk
from isocore.ir.ops import Declassify
from isocore.machine.isa import Op
from isocore.machine.limits import Load


def load_of(cycles: int, calls: Mapping[Block, int]) -> Load:
    issued = Counter[Op]()
    for block, times in calls.items():
        for task in block.tasks:
            issued[task.op] += times
    return Load.of(cycles, issued)


def routine_figures(compiled: Compiled) -> list[dict[str, Any]]:
    calls = sum((profile.calls for profile in compiled.profiles), Counter[Block]())
    loads = {block: load_of(0, {block: 1}) for block in compiled.blocks}
    return [
        {
            "name": block.name,
            "cycles": scheduled.schedule.cycles,
            "calls": calls[block],
            "lower_bound": scheduled.schedule.lower_bound,
            "products": loads[block].products,
            "sums": loads[block].sums,
        }
        for block, scheduled in compiled.blocks.items()
    ]


def _steps(trace: Trace) -> Iterator[Statement]:
    return walk(trace.body + (trace.onward.body if trace.onward else []))


def _names(values: Iterable[Value]) -> list[str]:
    names = (value.op.name for value in values if isinstance(value.op, Declassify))
    return list(dict.fromkeys(filter(None, names)))


def isogeny_figures(trace: Trace) -> list[dict[str, Any]]:
    """The formulas that the compiler chose for each odd degree."""
    return [
        {
            "degree": note.method.degree,
            "method": note.method.name,
            **dict(zip(("i", "j", "k", "parts"), note.method.sizes, strict=True)),
            "points": note.points,
            "estimated_cycles": note.cycles,
        }
        for note in trace.annotations
        if isinstance(note, IsogenyRecord)
    ]


def operation_figures(compiled: Compiled) -> list[dict[str, Any]]:
    return [
        {
            "name": trace.name,
            **load_of(profile.cycles, profile.calls)._asdict(),
            "branches": profile.branches,
            "declassified": _names(step for step in _steps(trace) if isinstance(step, Value)),
            "rejections": _names(s.condition for s in _steps(trace) if isinstance(s, Reject)),
            "isogenies": isogeny_figures(trace.onward or trace),
        }
        for trace, profile in zip(compiled.traces, compiled.profiles, strict=True)
    ]


def listing(compiled: Compiled) -> str:
    """Every ROM word, with its cycle since the heading above it, and its line of Python."""
    headings = {
        figures["name"]: "{name}: {cycles} cycles (lower bound {lower_bound}), {calls} calls, "
        "{products} products, {sums} sums".format(**figures)
        for figures in routine_figures(compiled)
    }
    lines = [f";\n;{'word':>6} {'cycle':>7}  instruction"]
    block, cycle = None, 0
    for address, instruction in enumerate(compiled.image.instructions):
        note = compiled.notes[address]
        if note.block != block:
            block, cycle = note.block, 0
            lines.append(f"\n; {headings.get(block, block)}")
        idle = f"+{instruction.idle}" if instruction.idle else ""
        origin = f"; {note.line}" if note.line else ""
        lines.append(f"{address:7} {cycle:7}  {instruction!s:<38}{idle:>5}  {origin}".rstrip())
        cycle += 1 + instruction.idle
    return "\n".join(lines) + "\n"
