"""The square-root Vélu formulas (Bernstein, De Feo, Leroux and Smith, 2020), on any index system.

Half of the kernel is I + J, I - J and a rest K. The factors of i + j and i - j together are
quadratic in y = (x_i - z_i) / (x_i + z_i), so their product over J is one polynomial E, which is
evaluated at each point of I. A point's two products are E(y) and E(-y), and the curve's two are
even in y. So every polynomial that is evaluated is one in y^2, of degree |J| at most.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from operator import add
from typing import NamedTuple

from isocore.curves.batches import Vector, call, chunks, cut, each, joined
from isocore.curves.montgomery import Curve, Element, Point
from isocore.curves.multiples import Multiples
from isocore.curves.polynomials import Arithmetic, reciprocal
from isocore.curves.velu import Products, Surplus, Target, absorb, fold, with_surplus

LEAVES = 8  # of a subtree that is one routine
POINTS_AT_ONCE = 6
TARGETS_AT_ONCE = 3


@dataclass(frozen=True)
class IndexSystem:
    """J has `baby` odd numbers. I is dealt into `parts`, each with a resultant of its own.

    One part is the sequential system; more are the parallel one of Chávez-Saab, Ortega and
    Pizarro-Madariaga. With None, each point is a part, so its resultant is a plain evaluation.
    """

    baby: int
    parts: int | None

    def sets(self, degree: int) -> tuple[range, range, range]:
        """I, J and K. Up to sign, the odd numbers past I + J are the even ones of K."""
        step = 4 * self.baby
        covered = (degree - 1) // step * step
        return (
            range(step // 2, covered, step),
            range(1, step // 2, 2),
            range(2, degree - covered, 2),
        )


class _Relation(NamedTuple):
    """The y of i + j and i - j have the product (gamma + alpha y^2) / (alpha + beta y^2), and
    their sum is sigma y over the same."""

    alpha: Element
    beta: Element
    gamma: Element
    sigma: Element


def relation(point: Point, curve: Curve) -> _Relation:
    minus, plus = point.x - point.z, point.x + point.z
    a, d, gap = curve.a24, curve.a24 - curve.c24, minus.square() - plus.square()
    alpha = a * plus.square() - d * minus.square()
    return _Relation(alpha, d * gap, a * gap, (2 * curve.c24) * (minus * plus))


def baby_products(
    relations: list[_Relation], targets: list[Target], arithmetic: Arithmetic
) -> list[Vector]:
    """Two polynomials in y^2 for the curve, and one in y for each point."""
    factors: list[Sequence[Sequence[Element]]] = []
    for target in targets:
        if target is None:
            factors.append([(r.alpha, r.beta) for r in relations])
            factors.append([(r.gamma, r.alpha) for r in relations])
            continue
        minus, plus = target.x - target.z, target.x + target.z
        low, high, mixed = minus.square(), plus.square(), minus * plus
        quadratics = []
        for alpha, beta, gamma, sigma in relations:
            shared = alpha * (low + high)
            quadratics.append(
                (shared + (gamma - alpha) * high, mixed * sigma, shared + (beta - alpha) * low)
            )
        factors.append(quadratics)
    return [arithmetic.total(run) for run in factors]


def _subtrees(items: Sequence[Element]) -> list[list[Element]]:
    """The least power of two of runs that have at most LEAVES items each."""
    runs = -(-len(items) // LEAVES)
    return cut(items, 2 ** (runs - 1).bit_length())


def _polynomials(
    relations: list[_Relation], targets: list[Target], arithmetic: Arithmetic
) -> list[Vector]:
    """Two polynomials in y^2 for each target."""
    leaves = [call(baby_products, run, targets, arithmetic) for run in _subtrees(relations)]
    roots = (tree[0] for tree in arithmetic.trees(list(zip(*leaves, strict=True)))[-1])
    found = []
    for target in targets:
        root = next(roots)
        if target is None:
            found += [root, next(roots)]
        else:  # E(y) is its even terms, plus y times its odd ones
            found += [Vector(*root[::2]), Vector(*root[1::2])]
    return found


def _factors(
    is_curve: bool, minus: Element, plus: Element, first: Element, second: Element
) -> Products:
    """A target's two factors at y = minus / plus, from its two polynomials' values there."""
    if is_curve:
        return Products(first, second)
    even, odd = plus * first, minus * second
    return Products(even + odd, even - odd)


def _paired(terms: Sequence[Element], pairs: int) -> list[Element]:
    """Appends the part of Winograd's inner product that depends on one side alone."""
    products = [terms[2 * k] * terms[2 * k + 1] for k in range(pairs)]
    return [*terms, joined(products, add) if pairs else 0 * terms[0]]


def _inner(row: Sequence[Element], column: Sequence[Element], pairs: int) -> Element:
    """Winograd's, which takes one product for two terms."""
    terms = [(row[k] + column[k + 1]) * (row[k + 1] + column[k]) for k in range(0, 2 * pairs, 2)]
    terms += [row[k] * column[k] for k in range(2 * pairs, len(row) - 1)]
    return joined(terms, add) - (row[-1] + column[-1]) if pairs else joined(terms, add)


def _monomials(low: Element, high: Element, degree: int) -> list[Element]:
    """low^k * high^(degree - k) for each k, in few rounds of products."""
    if degree == 1:
        return [high, low]
    small, large = _monomials(low, high, degree // 2), _monomials(low, high, degree - degree // 2)
    return [small[k // 2] * large[k - k // 2] for k in range(degree + 1)]


def giant_column(point: Point, degree: int) -> Vector:
    """The two parts of the point's y, and then the powers of y^2 that a polynomial's row meets."""
    minus, plus = point.x - point.z, point.x + point.z
    powers = _monomials(minus.square(), plus.square(), degree)
    return Vector(minus, plus, *_paired(powers, degree // 2))


class _Rows(NamedTuple):
    """One target's two polynomials, in the form that the evaluation needs."""

    is_curve: bool
    first: Vector
    second: Vector


def baby_rows(
    relations: list[_Relation], targets: list[Target], arithmetic: Arithmetic
) -> list[_Rows]:
    polynomials = _polynomials(relations, targets, arithmetic)
    return call(_rows, polynomials, [target is None for target in targets], len(relations) // 2)


def _rows(polynomials: list[Vector], kinds: list[bool], pairs: int) -> list[_Rows]:
    rows = [Vector(*_paired(polynomial, pairs)) for polynomial in polynomials]
    return list(map(_Rows, kinds, rows[::2], rows[1::2]))


def giant_values(columns: list[Vector], sums: list[tuple[_Rows, Products]]) -> list[Products]:
    found = []
    for (is_curve, *rows), so_far in sums:
        pairs = (len(rows[0]) - 2) // 2
        factors = [
            _factors(is_curve, minus, plus, *(_inner(row, column, pairs) for row in rows))
            for minus, plus, *column in columns
        ]
        found.append(so_far.times(factors))
    return found


def _evaluated(
    giants: list[Point], relations: list[_Relation], targets: list[Target], products: list[Products]
) -> list[Products]:
    """Evaluates the polynomials at each point of I by an inner product, with no tree."""
    arithmetic, rows = Arithmetic.fastest(), []
    for group in chunks(targets, TARGETS_AT_ONCE):
        job = relations, group, arithmetic
        rows += call(baby_rows, *job) if len(relations) <= LEAVES else baby_rows(*job)
    for run in chunks(giants, POINTS_AT_ONCE):
        columns = each(giant_column, [(point, len(relations)) for point in run], POINTS_AT_ONCE)
        products = fold(giant_values, [columns], rows, products, TARGETS_AT_ONCE)
    return products


def vanishing(points: list[Point], arithmetic: Arithmetic) -> Vector:
    """The product of 1 - y^2 Z over the points, up to a constant."""
    return arithmetic.total([((p.x + p.z).square(), -(p.x - p.z).square()) for p in points])


def _leaf_values(
    points: list[Point], scaled: list[Vector], arithmetic: Arithmetic
) -> list[list[Element]]:
    """Goes down a subtree from its scaled remainders, to each polynomial's value at each point."""
    if len(points) == 1:
        return [[w[0] for w in scaled]]
    found = []
    left, right = cut(points, 2)
    for own, other in ((left, right), (right, left)):
        factor = vanishing(other, arithmetic)
        below = arithmetic.middles([(w, factor, len(own)) for w in scaled])
        found += _leaf_values(own, below, arithmetic)
    return found


def remainder_leaves(
    run: tuple[list[Point], Arithmetic], sums: list[tuple[_Rows, Products]]
) -> list[Products]:
    points, arithmetic = run
    values = _leaf_values(points, [w for (_, *pair), _ in sums for w in pair], arithmetic)
    products = []
    for k, (rows, so_far) in enumerate(sums):
        factors = [
            _factors(rows.is_curve, p.x - p.z, p.x + p.z, found[2 * k], found[2 * k + 1])
            for p, found in zip(points, values, strict=True)
        ]
        products.append(so_far.times(factors))
    return products


def _resultants(
    giants: list[Point], polynomials: list[Vector], targets: list[Target], products: list[Products]
) -> list[Products]:
    """Bernstein's scaled remainder tree. Each value gains a factor that cancels in the end."""
    arithmetic, subtrees = Arithmetic.fastest(), _subtrees(giants)
    leaves = each(vanishing, [(points, arithmetic) for points in subtrees], 4)
    *levels, (root,) = (level[0] for level in arithmetic.trees([leaves]))
    series = reciprocal(root, len(polynomials[0]), arithmetic)[0]
    # For each node of a level, the scaled remainders of all the polynomials.
    scaled = [arithmetic.middles([(polynomial, series, len(giants)) for polynomial in polynomials])]
    for nodes in reversed(levels):
        jobs = []
        for k, node in enumerate(nodes):
            parent, sibling = scaled[k // 2], nodes[k ^ 1]
            jobs += [(remainder, sibling, len(node) - 1) for remainder in parent]
        scaled = cut(arithmetic.middles(jobs), len(nodes))
    kinds = [target is None for target in targets]
    for points, own in zip(subtrees, scaled, strict=True):
        rows = list(map(_Rows, kinds, own[::2], own[1::2]))
        products = fold(remainder_leaves, [(points, arithmetic)], rows, products)
    return products


def sqrt_velu(
    system: IndexSystem,
    degree: int,
    surplus: Surplus,
    kernel: Point,
    curve: Curve,
    targets: list[Target],
    products: list[Products],
) -> list[Products]:
    giant, baby, rest = system.sets(degree)
    plan = Multiples()
    plan.want([*rest, *surplus, *(baby if giant else ())])
    plan.want(giant, unit=giant.start)
    found = plan.of(kernel, curve)
    products = absorb(with_surplus([found[n] for n in rest], surplus, found), targets, products)
    if not giant:
        return products
    relations = each(relation, [(found[n], curve) for n in baby], LEAVES)
    giants = [found[n] for n in giant]
    if system.parts is None:
        return _evaluated(giants, relations, targets, products)
    polynomials = _polynomials(relations, targets, Arithmetic.fastest())
    for part in range(min(system.parts, len(giants))):
        products = _resultants(giants[part :: system.parts], polynomials, targets, products)
    return products
