"""Differential addition chains, for multiples by public primes.

A chain starts from the multiples (1, 2, 3). A step turns (r, s, r + s) into (r, r + s, 2r + s) or
(s, r + s, r + 2s). That is about 1.5 sums for each bit, where a ladder takes a sum and a doubling.
But each waits for the last, so chains pay only where the multipliers are the limit.

If a difference is at infinity, the result is (0 : 0), which is no point.
"""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from isocore.curves.batches import Vector, call
from isocore.curves.montgomery import Curve, Point, add, double

WINDOW = 4  # steps in one routine; each pattern has its own


class Chain(NamedTuple):
    steps: str  # "1" keeps s, and "0" keeps r
    differences: tuple[int, ...]

    def suits(self, order: int) -> bool:
        """Whether it is right for every point whose order has a factor in common with this."""
        return math.gcd(math.prod(self.differences), order) == 1


def _ending_in(r: int, s: int, longest: int) -> Chain | None:
    """Euclid's subtractions lead back from (r, s), if they are coprime."""
    steps, differences = "", []
    while s > 2 and r and len(steps) < longest:
        steps = "01"[s - r < r] + steps
        differences.append(s - r)
        r, s = sorted((r, s - r))
    return Chain(steps, tuple(differences)) if (r, s) == (1, 2) else None


@cache
def shortest(prime: int) -> Chain:
    best, longest = None, 2 * prime.bit_length()
    for r in range(prime // 2, prime // 4, -1):
        if chain := _ending_in(r, prime - r, longest):
            best, longest = chain, len(chain.steps) - 1
    assert best
    return best


def chain_steps(steps: str, rows: Vector, curve: Curve | None) -> Vector:
    """Given the curve, a row is just a point, and its chain starts here."""
    found = []
    for row in rows:
        if curve:
            twice = double(row, curve)
            row = row, twice, add(twice, row, row)
        low, high, total = row
        for step in steps:
            low, other = (high, low) if step == "1" else (low, high)
            high, total = total, add(total, low, other)
        found.append((low, high, total))
    return Vector(*found)


def by_chain(points: Sequence[Point], prime: int, curve: Curve) -> list[Point]:
    steps = shortest(prime).steps
    first = len(steps) % WINDOW
    rows = call(chain_steps, steps[:first], Vector(*points), curve)
    for start in range(first, len(steps), WINDOW):
        rows = call(chain_steps, steps[start : start + WINDOW], rows, None)
    return [total for _, _, total in rows]
