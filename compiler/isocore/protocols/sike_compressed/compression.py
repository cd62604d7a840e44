"""From a walk to the coefficients of a fixed basis's images, in the basis that a hint names.

Since T(phi(P), R) = T(P, dual(R)), the hinted basis is pulled back, and every pairing is with a
fixed point. With g = T(P, Q), the logarithms of T(P, R2), 1 / T(P, R1), T(Q, R2) and 1 / T(Q, R1)
are the coefficients of P and then of Q in R1 and R2, each times one and the same unit.
"""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.chains.chain import Walk
from isocore.chains.techniques import Techniques
from isocore.curves import Point, affine
from isocore.curves.batches import call
from isocore.lang import Bit, Fp2, parameters, select
from isocore.params.bases import START_A, Basis, Pair
from isocore.params.compressed import Conventions
from isocore.protocols.sike_compressed import duals
from isocore.protocols.sike_compressed.formats import PublicKey
from isocore.torsion import bases
from isocore.torsion.ahead import ahead, pair
from isocore.torsion.digits import fixed_logarithms
from isocore.torsion.lifts import Lifted, difference, lift, partner
from isocore.torsion.pairings import pairings, tabled_pairings
from isocore.torsion.residues import Residue, Ring

# Two ternary places in a digit double the table. Past this size they gain under 1% of the cycles.
MOST_DIGIT_TABLE_BITS = 1 << 19


class _Fixed(NamedTuple):
    """The basis that is paired with, on the curve with this A."""

    a: int
    basis: Basis
    y: Pair | None = None  # of P, if its sign matters


def window(ring: Ring, prime_bits: int, techniques: Techniques) -> int:
    """For 2, two bits take no more ROM than one, and three gain next to nothing."""
    fits = techniques.tables and 4 * ring.exponent * prime_bits <= MOST_DIGIT_TABLE_BITS
    return 2 if ring.prime == 2 or fits else 1


def _points(basis: Basis) -> list[Point]:
    return [Point(Fp2(*x), Fp2(1)) for x in basis]


@ahead
def _whole(fixed: _Fixed, ring: Ring) -> tuple[list[tuple[Pair, Pair]], Pair]:
    """P and Q, each as x and y, and T(P, Q)."""
    a, (x, q, gap) = Fp2(fixed.a), _points(fixed.basis)
    p = Lifted(*x, Fp2(*fixed.y)) if fixed.y else lift([x], a)[0]
    whole = [(pair(r.x / r.z), pair(r.y / r.z.square())) for r in (p, partner(p, q, gap, a))]
    return whole, pair(pairings([x], [q], [[gap]], a, ring.prime, ring.exponent)[0][0])


def _coefficients(
    pulled: Sequence[Point], fixed: _Fixed, ring: Ring, techniques: Techniques
) -> list[Residue]:
    """Times a unit, from R1, R2 and R1 - R2 on the fixed curve."""
    a, (whole, base) = Fp2(fixed.a), _whole(fixed, ring)
    [first] = lift(pulled[:1], a)
    rs = [first, call(partner, first, pulled[1], pulled[2], a)]
    ps = [Lifted(Fp2(*x), Fp2(1), Fp2(*y)) for x, y in whole]
    given = [r.point for r in rs], [[call(difference, p, r, a) for r in rs] for p in ps]
    if techniques.tables:
        paired = tabled_pairings([x for x, _ in whole], *given, fixed.a, ring.prime, ring.exponent)
    else:
        paired = pairings([p.point for p in ps], *given, a, ring.prime, ring.exponent)
    values = [value for one, two in paired for value in (two, one.conjugate())]
    width = window(ring, parameters().bits, techniques)
    return fixed_logarithms(values, base, ring, width, techniques)


@ahead
def _on_real_curve(basis: Basis) -> Basis:
    return Basis(*map(pair, affine([duals.to_real_curve(point) for point in _points(basis)])))


def compressed_key(
    walk: Walk, a: Fp2, conventions: Conventions, ring: Ring, techniques: Techniques
) -> tuple[PublicKey, Bit]:
    """For the static key's walk, which ends on `a`. The bit says whether a basis was found."""
    hints, is_found = bases.odd_hints(a)
    basis, _ = bases.odd_basis(a, hints)
    pulled = map(duals.to_real_curve, duals.through_even(walk, basis, conventions.even))
    fixed = _Fixed(0, _on_real_curve(conventions.odd))
    a0, b0, a1, b1 = _coefficients(list(pulled), fixed, ring, techniques)
    is_swapped = ~a0.is_unit()
    unit, other = select(is_swapped, (b0, a0), (a0, b0))
    inverse = unit.inverse()
    return PublicKey([t * inverse for t in (other, a1, b1)], a, hints, is_swapped), is_found


def ciphertext_scalars(
    walk: Walk, basis: list[Point], conventions: Conventions, ring: Ring, techniques: Techniques
) -> list[Residue]:
    """For a basis on the last curve of the ephemeral walk.

    The library takes a y from the z that the first point arrives with, and so from the very
    formulas and strategy of the walk. Its sign is the ciphertext's. Only factors in Fp may differ.
    """
    fixed = _Fixed(START_A, conventions.even, conventions.y)
    scalars = _coefficients(duals.through_odd(walk, basis), fixed, ring, techniques)
    a0, b0, a1, b1 = scalars
    inverse = (a0 * b1 - a1 * b0).inverse()
    return [scalar * inverse for scalar in scalars]
