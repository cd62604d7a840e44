"""Strategies for the CSIDH family: one isogeny for each of many slots, from a pair of points.

A node of the tree holds points whose order divides the product of its slots' degrees. It multiplies
them by each child's degrees to get the other child's points, and the right child's points are then
pushed through the left child's isogenies. A single slot needs one point; more need a pair, which
the machine multiplies side by side for much less than twice the cost. This is the dynamic
program of De Feo, Jao and Plût (2014), with each slot's own costs and its expected retries.
"""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from operator import mul
from typing import NamedTuple

MOST_RETRIES = 24  # the chance of needing more is negligible here
SPLIT_MARGIN = 3  # a run's best split is sought so far past those of the runs that are one shorter


@dataclass(frozen=True, eq=False)
class Tree:
    slots: tuple[int, ...]  # by their numbers
    children: "tuple[Tree, Tree] | None" = None
    is_joint: bool = False  # whether both children's points are made side by side

    @property
    def width(self) -> int:
        return min(2, len(self.slots))

    def nodes(self) -> Iterator["Tree"]:
        yield self
        for child in self.children or ():
            yield from child.nodes()


class Leaf(NamedTuple):
    """What the plan must know of a slot."""

    least: int  # of the degrees that it may take
    most: int
    isogenies: int
    failure: float  # the chance that one try fails
    push: float  # the cycles of one more point through its isogeny


@dataclass(frozen=True)
class Costs:
    """In cycles. Each tuple is for one bit of a scalar, on 1, 2, ... points at once."""

    sample: float  # a pair of points, with all of p + 1 cleared but the slots' degrees
    public: tuple[float, ...]
    secret: tuple[float, ...]


def _finished(leaf: Leaf, rounds: int) -> list[float]:
    """The chance that it has had all its isogenies, after 0, 1, ... rounds."""
    count, failure = leaf.isogenies, leaf.failure
    chances = (
        math.comb(count + extra - 1, extra) * (1 - failure) ** count * failure**extra
        for extra in range(rounds - count)
    )
    return [0] * count + list(accumulate(chances))


class _Best(NamedTuple):
    cycles: float
    rounds: float  # the expected number in which some slot of the run owes an isogeny
    split: int = 0
    is_joint: bool = False


class _Planner:
    """Works on runs of the slots, which it sorts so that cheap pushes come first."""

    def __init__(self, leaves: Sequence[Leaf], costs: Costs) -> None:
        self._order = sorted(range(len(leaves)), key=lambda k: leaves[k].isogenies * leaves[k].most)
        self._costs, ordered = costs, [leaves[k] for k in self._order]
        # Running totals, so that a run costs one subtraction.
        self._bits = [0.0, *accumulate(math.log2(leaf.most) for leaf in ordered)]
        self._least_bits = [0.0, *accumulate(math.log2(leaf.least) for leaf in ordered)]
        self._secrets = [0, *accumulate(leaf.least < leaf.most for leaf in ordered)]
        self._pushes = [0.0, *accumulate(leaf.isogenies * leaf.push for leaf in ordered)]
        self._best: dict[tuple[int, int], _Best] = {}
        rounds = max(leaf.isogenies for leaf in leaves) * 2 + MOST_RETRIES
        finished = [_finished(leaf, rounds) for leaf in ordered]
        for start in reversed(range(len(leaves))):
            all_finished = [1.0] * rounds
            for end in range(start + 1, len(leaves) + 1):
                all_finished = list(map(mul, all_finished, finished[end - 1]))
                self._best[start, end] = self._solve(start, end, rounds - sum(all_finished))

    def _solve(self, start: int, end: int, rounds: float) -> _Best:
        if end - start == 1:
            return _Best(0, rounds, start + 1)
        hints = self._best[start, end - 1].split, self._best[start + 1, end].split
        splits = range(
            max(start + 1, min(hints) - SPLIT_MARGIN), min(end, max(hints) + SPLIT_MARGIN)
        )
        return min(self._split(start, split, end, rounds) for split in splits)

    def _split(self, start: int, split: int, end: int, rounds: float) -> _Best:
        left, right, costs = self._best[start, split], self._best[split, end], self._costs
        left_width, right_width = min(2, split - start), min(2, end - split)
        for_left, for_right = (
            self._bits[end] - self._bits[split],
            self._bits[split] - self._bits[start],
        )
        left_is_secret = self._secrets[end] > self._secrets[split]
        right_is_secret = self._secrets[split] > self._secrets[start]
        left_bit = (costs.secret if left_is_secret else costs.public)[left_width - 1]
        right_bit = (costs.secret if right_is_secret else costs.public)[right_width - 1]
        apart = joint = left.rounds * for_left * left_bit + right.rounds * for_right * right_bit
        if left_is_secret and right_is_secret:
            shared = min(for_left, for_right)
            alone = (for_left - shared) * left_bit + (for_right - shared) * right_bit
            joint = rounds * (shared * costs.secret[left_width + right_width - 1] + alone)
        pushing = right_width * (self._pushes[split] - self._pushes[start])
        cycles = left.cycles + right.cycles + pushing + min(apart, joint)
        return _Best(cycles, rounds, split, joint < apart)

    def tree(self, start: int, end: int) -> Tree:
        slots, (_, _, split, is_joint) = tuple(self._order[start:end]), self._best[start, end]
        children = (self.tree(start, split), self.tree(split, end)) if len(slots) > 1 else None
        return Tree(slots, children, is_joint)

    def cycles(self, start: int, end: int) -> float:
        """Of all rounds of a run that has points of its own."""
        others = self._least_bits[-1] - self._least_bits[end] + self._least_bits[start]
        best = self._best[start, end]
        return best.cycles + best.rounds * (self._costs.sample + others * self._costs.public[1])


def one_tree(leaves: Sequence[Leaf], costs: Costs) -> Tree:
    return _Planner(leaves, costs).tree(0, len(leaves))


def forest(leaves: Sequence[Leaf], costs: Costs) -> list[Tree]:
    """Cuts the slots into runs, each with fresh points, for the fewest expected cycles."""
    planner = _Planner(leaves, costs)
    cheapest: list[tuple[float, list[tuple[int, int]]]] = [(0, [])]  # by the slots that they cover
    for end in range(1, len(leaves) + 1):
        cheapest.append(
            min(
                (cycles + planner.cycles(start, end), [*runs, (start, end)])
                for start, (cycles, runs) in enumerate(cheapest)
            )
        )
    return [planner.tree(*run) for run in cheapest[-1][1]]
