"""Pairings, logarithms and bases as programs call them, with their arguments checked."""

from collections.abc import Sequence
from typing import Any

from isocore.chains.public import techniques_for
from isocore.curves import Point
from isocore.lang import Bit, Fp, Fp2
from isocore.lang.context import ProgramError
from isocore.lang.fp2 import require_extension
from isocore.params.bases import Pair
from isocore.torsion import bases
from isocore.torsion.circle import has_order, root_of_unity
from isocore.torsion.digits import WIDEST_WINDOWS, digit_count, fixed_logarithms
from isocore.torsion.lifts import curve_at
from isocore.torsion.orders import cofactor
from isocore.torsion.pairings import pairings
from isocore.torsion.residues import Residue, Ring

MOST_LOGARITHMS = 8


def _element(given: object, role: str) -> Fp2:
    require_extension()
    if not isinstance(given, Fp2 | Fp | int):
        raise ProgramError(f"{role} must be an element of Fp2, not this {type(given).__name__}")
    return given if isinstance(given, Fp2) else Fp2(given)


def _list(given: Any, role: str, least: int, most: int) -> list[Any]:
    if type(given) not in (list, tuple) or not least <= len(given) <= most:
        wanted = least if least == most else f"{least} to {most}"
        raise ProgramError(f"{role} must be a list of {wanted} items")
    return list(given)


def _point(given: object, role: str) -> Point:
    x, z = given if isinstance(given, Point) else (given, 1)
    return Point(_element(x, role), _element(z, role))


def tate(points: Sequence[Point | Fp2], a: Fp2 | int, prime: int, exponent: int) -> Fp2:
    """The reduced Tate pairing T(P, R), from P, R and P - R. P has order prime^exponent."""
    cofactor(prime, exponent)
    p, r, gap = (_point(x, "each of tate's points") for x in _list(points, "tate's points", 3, 3))
    value: Fp2 = pairings([p], [r], [[gap]], _element(a, "tate's a"), prime, exponent)[0][0]
    return value


def logarithms(
    values: Sequence[Fp2], base: Fp2 | Pair, prime: int, exponent: int, window: int = 2
) -> list[Residue]:
    """To a base of order prime^exponent. One that is no constant costs one more, and an inverse."""
    cofactor(prime, exponent)
    given = _list(values, "logarithms' values", 1, MOST_LOGARITHMS)
    given = [_element(value, "each of logarithms' values") for value in given]
    if not (isinstance(window, int) and 1 <= window <= WIDEST_WINDOWS[prime]):
        raise ProgramError(f"the window must be from 1 to {WIDEST_WINDOWS[prime]}, not {window!r}")
    ring, techniques = Ring(prime, exponent), techniques_for(digit_count(exponent, window))
    if isinstance(base, tuple) and len(base) == 2 and all(isinstance(n, int) for n in base):
        if not has_order(base, prime, exponent):
            raise ProgramError(f"the base must have order {prime}^{exponent}, and norm 1")
        return fixed_logarithms(given, base, ring, window, techniques)
    given.append(_element(base, "logarithms' base"))
    *found, own = fixed_logarithms(given, root_of_unity(prime, exponent), ring, window, techniques)
    inverse = own.inverse()
    return [logarithm * inverse for logarithm in found]


def torsion_basis(a: Fp2 | int, prime: int, exponent: int) -> tuple[list[Point], Bit]:
    """P, Q and P - Q of order prime^exponent, and whether the search found them."""
    scalar, a = cofactor(prime, exponent), _element(a, "torsion_basis's a")
    if prime == 2:
        hint, is_found = bases.even_hint(a)
        p, gap, q = bases.even_basis(a, hint)  # so Q lies above (0, 0)
    else:
        hints, is_found = bases.odd_hints(a)
        (p, q, gap), _ = bases.odd_basis(a, hints)
    return bases.times([p, q, gap], scalar, curve_at(a)), is_found
