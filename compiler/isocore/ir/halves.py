"""The operations that only the twin of a graph for an Fp2-wide core has; see backend/widen.py."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

from isocore.ir import ops


class Both(NamedTuple):
    """The halves of a register."""

    low: Any
    high: Any


@dataclass(frozen=True, eq=False)
class Product(ops.Op):
    combine: Callable[[Both, Both], tuple[int, int]]

    def meaning(self, p: int, *args: Any) -> Both:
        return Both(*(half % p for half in self.combine(*args)))


@dataclass(frozen=True)
class Pair(ops.Op):
    """Takes a half from each of two registers."""

    first_is_high: bool
    second_is_high: bool

    def meaning(self, p: int, *args: Any) -> Both:
        return Both(args[0][self.first_is_high], args[1][self.second_is_high])


def _in_fp2(a: Both, b: Both) -> tuple[int, int]:
    return a.low * b.low - a.high * b.high, a.low * b.high + a.high * b.low


MUL2, SQUARE2 = Product(_in_fp2), Product(_in_fp2)  # a square's two operands are the same
MUL_EACH = Product(lambda a, b: (a.low * b.low, a.high * b.high))


def meaning(op: ops.Op, kind: ops.Kind, p: int, args: tuple[Any, ...]) -> Any:
    """A sum or a choice works on each half. Any other narrow step reads and writes low halves."""
    if isinstance(op, Product | Pair):
        return op.meaning(p, *args)

    def on(half: int) -> Any:
        return op.meaning(p, *(arg[half] if type(arg) is Both else arg for arg in args))

    low = on(0)
    if kind != "field" or type(low) is Both:
        return low
    works_on_each = op in (ops.ADD, ops.SUB) or isinstance(op, ops.Select | ops.Item)
    return Both(low, on(1) if works_on_each else 0)
