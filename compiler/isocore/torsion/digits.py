"""Logarithms among the roots of unity, by Pohlig and Hellman's method with signed windows.

It has the shape of an isogeny chain, and is planned as one. A multiplication raises to the power
of the radix, a leaf reads a digit, and an evaluation takes that digit out of a waiting value.

The core has no address that depends on data, so a digit picks no entry of a table. A leaf is one
of a few roots of unity, so any function of its digit is a short polynomial in the leaf itself.
The leaf gives the terms, and a table's row holds the coefficients. That is all field arithmetic.
"""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import accumulate
from operator import add, mul
from typing import Any, NamedTuple, cast

from isocore.chains.chain import Chain, Degree, Walk
from isocore.chains.techniques import Techniques
from isocore.curves.batches import Vector, joined
from isocore.lang import Fp, Fp2, parameters
from isocore.lang.context import Job
from isocore.params.bases import Pair
from isocore.torsion.ahead import ahead, number
from isocore.torsion.circle import raised
from isocore.torsion.residues import Residue, Ring

WIDEST_WINDOWS = {2: 5, 3: 3}
# A step of several logarithms fills the multipliers by itself, and each digit takes many registers.
MOST_EVALUATIONS, MOST_LAG = 2, 2

Numbers = tuple[int, ...]


class _Terms(NamedTuple):
    """Newton's polynomials in a leaf. Term k of each kind is zero for the digits from -k to k."""

    even: list[Fp]
    odd: list[Fp]


class _Window(NamedTuple):
    """Its digits are those above -radix / 2, up to radix / 2."""

    prime: int
    width: int
    nodes: Numbers  # twice the real part of the leaf, for each digit from 1 to below the largest
    weights: Numbers = ()  # of the odd terms, in the digit itself

    def terms(self, twice: Fp2) -> _Terms:
        products = list(accumulate((twice.re - node for node in self.nodes), mul, initial=Fp(1)))
        even, odd = ([factor * p for p in products] for factor in (twice.re - 2, twice.im))
        # The largest digit of an even radix has no negative, and its leaf is real.
        return _Terms(even, [*odd[:-1], even[-1]] if self.prime == 2 else odd)


def _dot(weights: Sequence[Any], terms: Sequence[Fp]) -> Fp:
    total: Fp = joined([weight * term for weight, term in zip(weights, terms, strict=True)], add)
    return total


def _fitted(terms: Sequence[Sequence[Fp]], wanted: Sequence[Fp]) -> Numbers:
    """The weights that give these values at the digits 1, 2, ..., which have these terms."""
    p, weights = parameters().p, list[int]()
    for row, value in zip(terms, wanted, strict=True):
        *earlier, own = map(number, row[: len(weights) + 1])
        weights.append((number(value) - sum(map(mul, weights, earlier))) * pow(own, -1, p) % p)
    return tuple(weights)


@ahead
def _tables(base: Pair, prime: int, exponent: int, width: int) -> tuple[_Window, list[Numbers]]:
    """The window, and for each level the weights of base^(-digit * radix^level) - 1.

    If the width does not divide the exponent, the logarithm is shifted up until it does. The first
    digit is then a multiple of `shift`, so the root of the base that level 0 needs is never taken.
    """
    radix, shift = prime**width, prime ** (-exponent % width)
    digits = range(1, radix // 2 + 1)
    leaves = [2 * Fp2(*base) ** (digit * prime ** (exponent - width)) for digit in digits]
    window = _Window(prime, width, tuple(number(leaf.re) for leaf in leaves[:-1]))
    even, odd = zip(*map(window.terms, leaves), strict=True)

    def row(factors: list[Fp2]) -> Numbers:
        return _fitted(even, [f.re - 1 for f in factors]) + _fitted(odd, [f.im for f in factors])

    inverse = Fp2(*base).conjugate()
    rows, step = (
        [row([inverse ** (digit // shift) for digit in digits])],
        inverse ** (radix // shift),
    )
    for _ in range(1, (exponent - 1) // width):
        rows.append(row([step**digit for digit in digits]))
        step **= radix
    return window._replace(weights=_fitted(odd, list(map(Fp, digits)))), rows


@cache
def _formulas(window: _Window, p: int) -> Degree:
    """A point is twice each value. A curve is each logarithm so far, over the next digit's unit."""
    down = pow(window.prime, -window.width, p)

    def raise_to_radix(values: Vector, _: Vector) -> Vector:
        for _step in range(window.width):
            values = Vector(*(raised(twice, window.prime) for twice in values))
        return values

    def read_digit(leaves: Vector, totals: Vector) -> tuple[Vector, Vector]:
        digits = Vector(*map(window.terms, leaves))
        weights = [down, *(weight * down for weight in window.weights)]
        own = (_dot(weights, [total, *d.odd]) for total, d in zip(totals, digits, strict=True))
        return Vector(*own), digits

    def remove_digit(values: Vector, digits: Vector, row: Vector) -> Vector:
        real, imaginary = row[: len(row) // 2], row[len(row) // 2 :]
        factors = (Fp2(1 + _dot(real, even), _dot(imaginary, odd)) for even, odd in digits)
        return Vector(*map(mul, values, factors))

    return Degree(raise_to_radix, read_digit, cast(Any, remove_digit))  # the chain adds the row


class _DigitChain(Chain):
    def __init__(self, rows: Sequence[Numbers], *arguments: Any) -> None:
        self._rows = rows
        super().__init__(*arguments)

    def _evaluation(self, point: Any, isogeny: Any, level: int) -> Job:
        return *super()._evaluation(point, isogeny, level), Vector(*map(Fp, self._rows[level]))


def digit_count(exponent: int, width: int) -> int:
    return -(-exponent // width)


def fixed_logarithms(
    values: Sequence[Fp2], base: Pair, ring: Ring, width: int, techniques: Techniques
) -> list[Residue]:
    """Side by side, to a base whose order is the ring's modulus, with `width` places in a digit."""
    window, rows = _tables(base, ring.prime, ring.exponent, min(width, ring.exponent))
    narrow = replace(
        techniques,
        batch=min(techniques.most_evaluations, MOST_EVALUATIONS),
        lag=min(techniques.lag, MOST_LAG),
    )
    start = Vector(*(2 * value for value in values)), Vector(*[Fp(0)] * len(values))
    length = digit_count(ring.exponent, width)
    chain = _DigitChain(rows, _formulas(window, parameters().p), length, [0], narrow, start)
    walk = Walk.starting(start[1], start[0], [])
    chain.descend([walk])
    chain.finish([walk])
    # The digits are signed, so each sum lies between -N and N.
    return [ring.reduced((total + 1) * ring.modulus, 2 * ring.modulus) for total in walk.curve]
