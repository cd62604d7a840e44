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


def scales(seed: Bytes | None, purpose: str) -> list[Fp2]:
    """The z-coordinates of three points: ones, or random numbers that are never zero."""
    if seed is None:
        return [Fp2(1)] * 3
    size = 6 * parameters().element_bytes
    drawn = public_key_from(shake256(size, seed, Bytes(purpose.encode())))
    return [Fp2(_never_zero(z.re), z.im) for z in drawn]


def curve_scale(seed: Bytes, purpose: str) -> Fp:
    """A random factor for both constants of a curve. It lies in Fp, so real constants stay real."""
    drawn = shake256(parameters().element_bytes, seed, Bytes(f"{purpose} curve".encode()))
    return _never_zero(Fp.from_bytes(drawn))


def projective(xs: Sequence[Fp2], zs: Sequence[Fp2]) -> list[Point]:
    return [Point(x * z, z) for x, z in zip(xs, zs, strict=True)]
