"""A public key: x(P), x(Q) and x(P - Q), as bytes and as points."""

from collections.abc import Sequence

from isocore.curves import Curve, Point, curve_through
from isocore.lang import Bytes, Fp, Fp2, parameters, select, shake256
from isocore.protocols.scheme import Faults


def public_key_bytes(xs: Sequence[Fp2]) -> Bytes:
    return Bytes.join(*(x.to_bytes() for x in xs))


def public_key_from(data: Bytes) -> list[Fp2]:
    size = len(data) // 3
    return [Fp2.from_bytes(data[start : start + size]) for start in range(0, len(data), size)]


def curve_of(xs: Sequence[Fp2]) -> tuple[Curve, Fp]:
    """The key's curve, and a number that is zero if that is no elliptic curve.

    The number is the norm of C (A + 2C) (A - 2C). A zero coordinate makes C zero.
    """
    curve = curve_through(*xs)
    return curve, (curve.c24 * curve.a24 * (curve.a24 - curve.c24)).norm()


def malformations(pk: Bytes, discriminant: Fp) -> Faults:
    """The faults of a key that take no ladder to find. `curve_of` gives the discriminant."""
    reduced = public_key_bytes(public_key_from(pk))
    return {
        "the public key has a coordinate that is not below p": ~reduced.equals(pk),
        "the public key has a zero x-coordinate, or its curve is singular": discriminant.is_zero(),
    }


def _never_zero(value: Fp) -> Fp:
    return select(value.is_zero(), Fp(1), value)


def _drawn(seed: Bytes, purpose: str, count: int) -> list[Fp]:
    size = parameters().element_bytes
    data = shake256(count * size, seed, Bytes(purpose.encode()))
    return [Fp.from_bytes(data[start : start + size]) for start in range(0, len(data), size)]


def _paired(parts: Sequence[Fp]) -> list[Fp2]:
    return [Fp2(_never_zero(re), im) for re, im in zip(parts[::2], parts[1::2], strict=True)]


def scales(seed: Bytes | None, purpose: str) -> list[Fp2]:
    """The z-coordinates of three points: ones, or random numbers that are never zero."""
    return [Fp2(1)] * 3 if seed is None else _paired(_drawn(seed, purpose, 6))


def scales_with_curve(seed: Bytes | None, purpose: str) -> tuple[list[Fp2], Fp | None]:
    """Those, and any factor for the curve's constants. It is in Fp, so real ones stay real."""
    if seed is None:
        return scales(seed, purpose), None
    *parts, last = _drawn(seed, purpose, 7)
    return _paired(parts), _never_zero(last)


def projective(xs: Sequence[Fp2], zs: Sequence[Fp2]) -> list[Point]:
    return [Point(x * z, z) for x, z in zip(xs, zs, strict=True)]
