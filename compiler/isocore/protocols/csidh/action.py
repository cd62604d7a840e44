"""The group action in constant time, for every key space.

A round takes a point of the curve and one of its twist (Onuki et al., 2019), and tries one isogeny
for each slot that still owes one. With random points a try fails one time in its degree. A coin
makes that the rate of the slot's least degree, whichever was chosen (Banegas et al., 2021). With
points of full order nothing fails, so one round does it all (Campos et al., 2025).
"""

import math
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from operator import mul
from typing import NamedTuple, TypeVar

from isocore.chains.techniques import Techniques
from isocore.curves import Curve, Point, affine
from isocore.curves.batches import joined
from isocore.curves.odd_degree import Method, candidates, fastest
from isocore.curves.secret_multiples import Multiplication, multiply_together
from isocore.curves.velu import curve_powers, secret_powers
from isocore.lang import Bit, Bytes, Fp, declassify, repeat_while, select, shake256, when
from isocore.lang.context import active
from isocore.lang.control import Public
from isocore.lang.sheets import Number, Sheet, as_number, total
from isocore.params.primes import CsidhPrime
from isocore.protocols.csidh.keys import Key, Reading, Slot, chosen
from isocore.protocols.csidh.points import Clearing, by_side, elligator, ladder_cycles
from isocore.strategy.mixed import Costs, Leaf, Tree, forest, one_tree

TYPICAL_POINTS = 4
LEAST_TREE_DEGREE = 1000  # below it, remainder trees lose to plain evaluations
MOST_COIN_BYTES = 8
CROWDED = 1.5  # the time of two ladders side by side, over that of one
# A random point whose order should be this large all but never has a small one.
SURELY_LARGE_BITS = 160
OWED = "an isogeny is owed"

State = TypeVar("State")
# The curve, the waiting points, and what the slot owes if that is counted.
_Step = tuple[Curve, list[Point], dict[int, Fp]]


class _Walk(NamedTuple):
    curve: Curve
    randomness: Fp
    owed: list[Fp]  # by each slot; this depends on the points and coins alone


def agreement(degree: int, least: int, bits: int) -> int:
    """A coin of so many bits agrees below this, which makes up for the degree's rarer failures."""
    return (degree * (least - 1) << bits) // (least * (degree - 1))


class _Round:
    """One pass over a tree. Without `owed`, the points have full order, and each slot owes one."""

    def __init__(
        self, action: "Action", tree: Tree, curve: Curve, owed: list[Fp] | None, coins: Bytes
    ) -> None:
        self._action, self._tree, self._slots, self.curve = action, tree, action.key.slots, curve
        self.owed = dict(zip(tree.slots, owed, strict=True)) if owed else {}
        sheet = Sheet()
        self._choices = {
            k: action.key.choice(k, self.owed.get(k, Fp(1)), sheet) for k in tree.slots
        }
        self._owes: dict[Tree, Number] = {}
        if owed:
            self._count(tree, sheet)
        sheet.store()
        self._scalars: dict[Tree | None, Number] = {}  # of a node's degrees, and of all others
        self._negatives: dict[int, Reading] = {k: c.is_negative for k, c in self._choices.items()}
        self._refusals: dict[int, Number] = {}
        if action.secret_slots(tree):
            self._choose(coins)

    def _count(self, tree: Tree, sheet: Sheet) -> Fp:
        parts = [self._count(child, sheet) for child in tree.children or ()]
        owed = total(parts or [self.owed[tree.slots[0]]])
        if tree is not self._tree:
            self._owes[tree] = sheet.reaches(
                owed, 1, sum(self._slots[k].isogenies for k in tree.slots)
            )
        return owed

    def _chosen(self, slot: int, value: Callable[[int], int]) -> Fp:
        options = (Fp(value(degree)) for degree in self._slots[slot].degrees)
        found: Fp = chosen(self._choices[slot].passes, options)
        return found

    def _choose(self, coins: Bytes) -> None:
        """Works out all that follows from the secret degrees, so that they share a few stores."""
        action, sheet, degrees, inverses = self._action, Sheet(), {}, []
        secret, size = action.secret_slots(self._tree), action.coin_bytes
        for place, slot in enumerate(secret):
            degrees[slot] = self._chosen(slot, int)
            inverses.append(self._chosen(slot, partial(pow, exp=-1, mod=action.params.p)))
            self._negatives[slot] = sheet.number(as_number(self._negatives[slot]()), 1).top
            if self.owed:
                limit = partial(agreement, least=self._slots[slot].degrees[0], bits=8 * size)
                coin = Fp.from_bytes(coins[place * size : (place + 1) * size])
                self._refusals[slot] = sheet.reaches(coin, self._chosen(slot, limit), 256**size)

        def product(tree: Tree) -> Fp:
            slot, possible = tree.slots[0], action.options(tree)
            factors = map(product, tree.children) if tree.children else None
            found: Fp = mul(*factors) if factors else degrees.get(slot, Fp(possible[0][0]))
            if action.secret_slots(tree) and (tree is not self._tree or not tree.children):
                self._scalars[tree] = sheet.number(
                    found, math.prod(map(max, possible)).bit_length()
                )
            return found

        product(self._tree)
        whole = math.prod(action.degrees_of(secret))
        largest = whole // math.prod(self._slots[slot].degrees[0] for slot in secret)
        self._scalars[None] = sheet.number(joined(inverses, mul) * whole, largest.bit_length())
        sheet.store()

    def run(self, pair: Sequence[Point]) -> None:
        action, tree, curve = self._action, self._tree, self.curve
        own, params = action.degrees_of(tree.slots), action.params
        others = sorted(set(params.degrees) - set(own))
        points = self._narrowed(tree, by_side(pair, curve))
        points = action.clear(
            points, others, action.options(tree), curve, params.cofactor << params.e2
        )
        if scalar := self._scalars.get(None):
            if action.normalises and scalar.width > max(SURELY_LARGE_BITS, params.bits // 2):
                a24, *xs = affine([Point(*curve), *points])
                curve, points = Curve(a24, Fp(1)), [Point(x, Fp(1)) for x in xs]
            [points] = multiply_together([Multiplication(points, scalar)], curve)
        self._visit(tree, points, [])

    def _if_owed(self, tree: Tree, body: Callable[[State], State], state: State) -> State:
        if tree not in self._owes:
            return body(state)
        return when(declassify(self._owes[tree].top(), OWED), body, state)

    def _narrowed(self, tree: Tree, pair: list[Point]) -> list[Point]:
        """A single slot needs only the point on its side."""
        return pair if tree.children else [select(self._negatives[tree.slots[0]](), *pair[::-1])]

    def _visit(self, tree: Tree, points: list[Point], kept: list[Point]) -> list[Point]:
        """Takes the tree's isogenies, and returns the images of the kept points."""
        if tree.children is None:
            slot = tree.slots[0]
            state = self.curve, kept, {slot: self.owed[slot]} if self.owed else {}
            self.curve, kept, owed = self._if_owed(
                tree, partial(self._try, slot, tree, points[0]), state
            )
            self.owed |= owed
            return kept
        left, right = tree.children
        for_left, for_right = self._descend(tree, left, right, points)
        images = self._visit(left, for_left, kept + for_right)
        return self._visit(right, images[len(kept) :], images[: len(kept)])

    def _descend(self, tree: Tree, left: Tree, right: Tree, pair: list[Point]) -> list[list[Point]]:
        """Each child's points: the pair, times the other child's degrees."""
        narrowed = [self._narrowed(child, pair) for child in (left, right)]

        def descend_both(points: list[list[Point]]) -> list[list[Point]]:
            scalars = self._scalars[right], self._scalars[left]
            return multiply_together(list(map(Multiplication, points, scalars)), self.curve)

        def descend(child: Tree, other: Tree, points: list[Point]) -> list[Point]:
            if scalar := self._scalars.get(other):
                return multiply_together([Multiplication(points, scalar)], self.curve)[0]
            primes = self._action.degrees_of(other.slots)
            return self._action.clear(points, primes, self._action.options(child), self.curve)

        if tree.is_joint:
            return self._if_owed(tree, descend_both, narrowed)
        return [
            self._if_owed(child, partial(descend, child, other), points)
            for child, other, points in zip((left, right), (right, left), narrowed, strict=True)
        ]

    def _try(self, slot: int, leaf: Tree, kernel: Point, state: _Step) -> _Step:
        """Takes one isogeny, real or dummy, unless the kernel is infinity or the coin refuses."""
        degrees, (passes, _, is_real) = self._slots[slot].degrees, self._choices[slot]
        method = self._action.methods[degrees]
        method.record(len(state[1]))
        # The powers run beside the test of the kernel.
        is_found = ~kernel.z.is_zero()
        if passes:
            powers = secret_powers(state[0], self._scalars[leaf])
        else:
            powers = curve_powers(state[0], degrees[0])

        def reaches(degree: int) -> Bit:
            return passes[sum(other < degree for other in degrees) - 1].top()

        def isogeny(state: _Step) -> _Step:
            curve, points, owed = state
            images = method(kernel, curve, points, powers, reaches)
            curve, points = select(is_real(), images, (curve, points)) if is_real else images
            return curve, points, {slot: owed[slot] - 1} if owed else {}

        if not self.owed:
            return isogeny(state)
        if slot in self._refusals:
            is_found &= ~self._refusals[slot].top()
        return when(declassify(is_found, "the try succeeds"), isogeny, state)


class Action:
    def __init__(
        self, params: CsidhPrime, key: Key, techniques: Techniques, hardened: bool
    ) -> None:
        self.params, self.key = params, key
        self.coin_bytes = min(MOST_COIN_BYTES, params.element_bytes - 2)
        is_sure = params.is_deterministic
        self.clear = Clearing(params.degrees[-1] if is_sure else 2**SURELY_LARGE_BITS)
        self.methods = {slot.degrees: _method(slot, techniques) for slot in key.slots}
        leaves = [self._leaf(slot, 0 if is_sure else 1 / slot.degrees[0]) for slot in key.slots]
        costs = self._costs()
        # An inversion spares two products for each point and bit, which counts only if the
        # multipliers are the limit. It would undo random factors.
        is_crowded = costs.secret[1] > CROWDED * costs.secret[0]
        self.normalises = is_crowded and active().traits.inverts and not hardened
        self._trees = [one_tree(leaves, costs)] if is_sure else forest(leaves, costs)

    def secret_slots(self, tree: Tree) -> list[int]:
        """Those that have a choice of degrees."""
        return [slot for slot in tree.slots if len(self.key.slots[slot].degrees) > 1]

    def degrees_of(self, slots: Iterable[int]) -> list[int]:
        return sorted({degree for slot in slots for degree in self.key.slots[slot].degrees})

    def options(self, tree: Tree) -> list[tuple[int, ...]]:
        return [self.key.slots[slot].degrees for slot in tree.slots]

    def _leaf(self, slot: Slot, failure: float) -> Leaf:
        method = self.methods[slot.degrees]
        extra = method.cycles(TYPICAL_POINTS) - method.cycles(2)
        push = extra / (TYPICAL_POINTS - 2) or 2 * method.degree
        return Leaf(slot.degrees[0], slot.degrees[-1], slot.isogenies, failure, push)

    def _costs(self) -> Costs:
        params, public = self.params, self.clear.cycles_per_bit
        secret = tuple(map(ladder_cycles, range(1, 5)))
        # Euler's criterion is one product deep for each bit, and a ladder is three.
        symbol = 0 if active().traits.inverts else params.bits * secret[0] / 3
        in_slots = sum(math.log2(slot.degrees[0]) for slot in self.key.slots)
        return Costs(symbol + (params.bits - in_slots) * public[1], public, secret)

    def from_points(self, curve: Curve, pair: Sequence[Point]) -> Curve:
        """The image curve, given two points of full odd order, on the curve and on its twist."""
        [tree] = self._trees
        current = _Round(self, tree, curve, None, Bytes(b""))
        current.run(pair)
        return current.curve

    def from_randomness(self, curve: Curve, randomness: Fp) -> Curve:
        owed = self.key.owed_at_first()
        for tree in self._trees:
            start = _Walk(curve, randomness, [owed[slot] for slot in tree.slots])
            curve, randomness, _ = repeat_while(partial(self._round, tree), start)
        return curve

    def _round(self, tree: Tree, walk: _Walk) -> tuple[_Walk, Public]:
        size, coins = self.params.element_bytes, self.coin_bytes * len(self.secret_slots(tree))
        stream = shake256(size + coins, walk.randomness.to_bytes())
        current = _Round(self, tree, walk.curve, walk.owed, stream[size:])
        current.run(elligator(walk.randomness, walk.curve))
        owed = list(current.owed.values())
        following = _Walk(current.curve, Fp.from_bytes(stream[:size]), owed)
        return following, declassify(~total(owed).is_zero(), OWED)


def _method(slot: Slot, techniques: Techniques) -> Method:
    least, most = slot.degrees[0], slot.degrees[-1]
    methods = candidates(
        least, techniques.method, techniques.index_system, least >= LEAST_TREE_DEGREE
    )
    return fastest([method._replace(leeway=most - least) for method in methods], TYPICAL_POINTS)
