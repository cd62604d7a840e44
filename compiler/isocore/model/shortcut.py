"""Routines as plain Python functions, so that the model need not time each call afresh."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from isocore.machine.image import Image
from isocore.machine.isa import Indirect, Op, Operand


@dataclass(frozen=True)
class Shortcut:
    run: Callable[[list[Any], Sequence[Any]], None]  # takes the registers and the pointers
    returns: int  # cycles from the routine's first instruction to the caller's next
    reach: dict[int, int]  # registers that each pointer covers
    written: frozenset[int]  # the pointers that it writes through
    temporaries: int
    first_uses: dict[Operand, int]  # the cycle in which each operand is first read or written
    unfinished: list[tuple[Operand, int]]  # results that land after the return, and their cycles
    holding: list[tuple[Op, int]]  # the instructions that still hold a unit then, and their cycles
    issued: Counter[Op]

    def is_safe(self, pointers: Sequence[Any]) -> bool:
        """Whether nothing that it writes has a second name, which could hide a hazard."""
        end = written_end = self.temporaries
        for base, pointer in sorted((pointers[pointer], pointer) for pointer in self.reach):
            if base < (end if pointer in self.written else written_end):
                return False
            end = max(end, base + self.reach[pointer])
            written_end = end if pointer in self.written else written_end
        return True

    def waits_for(self, late: Mapping[int, int], pointers: Sequence[Any]) -> bool:
        """Whether it leaves these registers alone until their cycles, and returns after all."""
        landed = max(late.values(), default=0)
        for operand, cycle in self.first_uses.items():
            if cycle >= landed:
                break
            register = operand if isinstance(operand, int) else pointers[operand[0]] + operand[1]
            if late.get(register, 0) > cycle:
                return False
        return landed <= self.returns


def _name(operand: Operand) -> str:
    return f"r[{operand}]" if isinstance(operand, int) else f"r[p{operand[0]} + {operand[1]}]"


def shortcut(
    image: Image, start: int, arithmetic: dict[Op, str], names: dict[str, Any]
) -> Shortcut | None:
    """None unless it is copies, sums and products that wait for their operands."""
    expressions = arithmetic | {Op.SELECT: "{a}"}
    lines: list[str] = []
    ready: dict[Operand, int] = {}
    used: dict[Operand, int] = {}
    issues: list[tuple[Op, int]] = []
    clock = 0
    for op, d, a, b, f, _, idle in image.instructions[start:]:
        if op is Op.RETURN:
            clock += 1 + idle
            break
        if op not in expressions or max(ready.get(a, 0), ready.get(b, 0)) > clock:
            return None
        if op is Op.SELECT and a != b:
            return None
        issues.append((op, clock))
        lines.append(f"{_name(d)} = " + expressions[op].format(a=_name(a), b=_name(b), f=f))
        ready[d] = clock + image.core.latency(op)
        for operand in (d, a, b):
            used.setdefault(operand, clock)
        clock += 1 + idle
    reach = {o.pointer: o.offset + 1 for o in sorted(o for o in used if isinstance(o, Indirect))}
    body = [*(f"p{pointer} = pointers[{pointer}]" for pointer in reach), *lines, "return"]
    scope = dict(names)
    exec("def run(r, pointers):\n " + "\n ".join(body), scope)
    return Shortcut(
        scope["run"],
        clock,
        reach,
        frozenset(o.pointer for o in ready if isinstance(o, Indirect)),
        1 + max((o for o in used if isinstance(o, int)), default=-1),
        used,
        [(operand, cycle) for operand, cycle in ready.items() if cycle > clock],
        [(op, cycle) for op, cycle in issues if cycle + image.core.hold(op) > clock],
        Counter(op for op, _ in issues),
    )
