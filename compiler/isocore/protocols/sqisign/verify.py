"""From the bytes of a key, a signature and a message to the verdict.

The challenge picks an isogeny from the key's curve. The matrix gives the kernel of a (2,2)-chain
from that isogeny's image times the auxiliary curve. The chain must end on a product, whose first
curve must hash to the challenge. Every rule is checked on the way, and none ends the run early.
"""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from isocore import curves
from isocore.chains.chain import Chain, Degree, Walk
from isocore.chains.gluing import Factor, ProductChain
from isocore.chains.sideline import Sideline
from isocore.chains.techniques import Techniques
from isocore.chains.three_point import Ladder, climb
from isocore.curves import Conditions, Curve, Point, theta
from isocore.curves.doubling import Doubling, fastest
from isocore.curves.montgomery import quadruple
from isocore.lang import Bit, Bytes, Fp2, Message, select, shake256
from isocore.params.sqisign import SqisignPrime
from isocore.protocols.sqisign.bases import Basis, Hinted, bases
from isocore.protocols.sqisign.matrix import combinations

DOMAIN = b"SQI"


class _Signature(NamedTuple):
    auxiliary: Bytes
    m00: Bytes
    m01: Bytes
    m10: Bytes
    m11: Bytes
    challenge: Bytes
    auxiliary_hint: Bytes
    challenge_hint: Bytes

    @staticmethod
    def of(params: SqisignPrime, data: Bytes) -> "_Signature":
        sizes = (
            2 * params.element_bytes,
            *[params.entry_bytes] * 4,
            params.challenge_bits // 8,
            1,
            1,
        )
        fields = []
        for size in sizes:
            fields.append(data[:size])
            data = data[size:]
        return _Signature(*fields)


def _decoded_curve(data: Bytes) -> tuple[Fp2, Bit]:
    """A, and whether it is reduced and is no singular curve's."""
    a = Fp2.from_bytes(data)
    return a, a.to_bytes().equals(data) & ~a.square().equals(4)


def _is_normal(entries: Sequence[Bytes], bits: int) -> Bit:
    """Each entry is below 2^bits, and of the matrix and its negative this is the lesser."""
    is_in_range, is_lesser = Bit(1), Bit(1)
    for entry in reversed(entries):
        for place in range(bits, 8 * len(entry)):
            is_in_range &= ~entry.bit(place)
        low_bits = Bytes((2 ** (bits - 1) - 1).to_bytes(len(entry), "little"))
        is_own_negative = (entry & low_bits).equals(Bytes(bytes(len(entry))))
        is_lesser = select(is_own_negative, is_lesser, ~entry.bit(bits - 1))
    return is_in_range & is_lesser


def _larger(a: Fp2, b: Fp2) -> Fp2:
    return select(a.less_than(b), b, a)


def _canonical(null: Point) -> tuple[Fp2, Conditions]:
    """The largest of the six values of A that the curve of this theta null point has."""
    x, z, i = null.x, null.z, Fp2(0, 1)
    fractions = []
    for pair in ((x, z), (x + z, x - z), (i * x + z, x + i * z)):
        r, s = (value.square().square() for value in pair)
        fractions.append(Point(2 * (r + s), r - s))
    largest = reduce(_larger, [_larger(a, -a) for a in curves.affine(fractions)])
    return largest, Conditions(non_zero=tuple(fraction.z for fraction in fractions))


def first_quadruple(point: Doubling, a24: Fp2) -> Doubling:
    return point.doubled(a24).doubled(a24)


def _challenge_curve(
    params: SqisignPrime,
    techniques: Techniques,
    basis: Basis,
    curve: Curve,
    challenge: Bytes,
    sideline: Sideline,
) -> tuple[Fp2, Conditions]:
    ladder = Ladder(basis, curve)
    [(kernel, _)] = climb([ladder], challenge, params.challenge_bits, loop=sideline.repeat)

    # The kernel has two bits to spare. Its last image is wanted, so it is a leaf of the plan too.
    length = walk_length(params)
    chain = Chain(Degree(quadruple, curves.isogeny_4, curves.evaluate_4), length, [0], techniques)
    walk = Walk.starting(curve, kernel, [])
    [multiple] = fastest([kernel], [curve.a24])
    for row in range(1, length):
        multiple = sideline.call(first_quadruple, multiple, curve.a24)
        walk.points[0, row] = Point(multiple.x, multiple.z)
    two = curves.double(walk.points[0, length - 1], curve)
    has_full_order = Conditions((curves.double(two, curve).z,), (*two, *basis.difference))
    chain.finish([walk])
    a, is_smooth = _canonical(walk.points[length - 1, 0])
    return a, has_full_order & is_smooth


def walk_length(params: SqisignPrime) -> int:
    return params.challenge_bits // 2 + 1


def verify(
    params: SqisignPrime, techniques: Techniques, pk: Bytes, sig: Bytes, msg: Message
) -> Bit:
    signature, bits = _Signature.of(params, sig), params.chain_length + 2
    a_key, key_is_curve = _decoded_curve(pk[:-1])
    a_auxiliary, auxiliary_is_curve = _decoded_curve(signature.auxiliary)
    is_valid = key_is_curve & auxiliary_is_curve & _is_normal(signature[1:5], bits)

    # The auxiliary curve waits for nothing, so its work fills the gaps in the key's.
    key, auxiliary = Hinted(a_key, pk[-1:]), Hinted(a_auxiliary, signature.auxiliary_hint)
    orders = params.challenge_bits + 2, bits
    (basis, (p, q, _)), is_valid = bases(params, (key, auxiliary), orders, is_valid)
    chain = ProductChain(Factor(auxiliary.curve.a24, p, q), params.chain_length, techniques)
    a, conditions = _challenge_curve(
        params, techniques, basis, key.curve, signature.challenge, chain.sideline
    )
    is_valid &= conditions.hold()

    image = Hinted(a, signature.challenge_hint)
    [basis], is_valid = bases(params, [image], [bits], is_valid)
    columns = (signature.m00, signature.m10), (signature.m01, signature.m11)
    mapped, conditions = combinations(basis, columns, bits, image.curve.a24)
    is_valid &= (conditions & Conditions(non_zero=(p.z, q.z))).hold()

    walk = chain.walk(Factor(image.curve.a24, *mapped))
    factors = theta.split(walk.curve)
    commitment, is_smooth = _canonical(factors.first)
    # The points above the last kernel need not be isotropic, so that step's check is left out.
    is_valid &= (walk.conditions[-2] & factors.conditions & is_smooth).hold()
    digest = shake256(len(signature.challenge), Bytes(DOMAIN), pk, commitment.to_bytes(), msg)
    return is_valid & digest.equals(signature.challenge)
