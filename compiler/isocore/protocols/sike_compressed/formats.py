"""Compressed keys and ciphertexts, as bytes and as values."""

from collections.abc import Sequence
from functools import reduce
from itertools import accumulate, pairwise
from operator import and_, or_
from typing import NamedTuple

from isocore.lang import Bit, Bytes, Fp, Fp2, select
from isocore.params.primes import SidhPrime
from isocore.protocols.scheme import Faults
from isocore.protocols.sike import message_bytes
from isocore.torsion.bases import EvenHint, OddHint
from isocore.torsion.residues import Residue, Ring, low_bits


class Sizes:
    """In bytes."""

    def __init__(self, params: SidhPrime) -> None:
        self.even, self.odd = Ring(2, params.e2), Ring(3, params.e3)
        self.message, curve = message_bytes(params), 2 * params.element_bytes
        self.pk_parts = *[self.odd.size] * 3, curve, 1, 1, 1
        self.ct_parts = *[self.even.size] * 4, curve, 1, 1, self.message
        self.pk, self.ct = sum(self.pk_parts), sum(self.ct_parts)
        self.sk = self.message + self.even.size + self.pk + curve


def _cut(data: Bytes, sizes: Sequence[int]) -> list[Bytes]:
    return [data[start:stop] for start, stop in pairwise(accumulate(sizes, initial=0))]


def _byte(value: Fp) -> Bytes:
    return value.to_bytes()[:1]


def _worth(bit: Bit, value: int) -> Fp:
    return select(bit, Fp(value), Fp(0))


class PublicKey(NamedTuple):
    scalars: list[Residue]
    a: Fp2
    hints: list[OddHint]
    is_swapped: Bit

    def to_bytes(self) -> Bytes:
        first, second = self.hints
        marked = first.number + _worth(self.is_swapped, 128)
        flips = _worth(first.flip, 1) + _worth(second.flip, 2)
        scalars = (scalar.to_bytes() for scalar in self.scalars)
        return Bytes.join(*scalars, self.a.to_bytes(), *map(_byte, (marked, second.number, flips)))

    @staticmethod
    def from_bytes(data: Bytes, sizes: Sizes) -> tuple["PublicKey", Faults]:
        """And what shows in the bytes alone to be wrong with it."""
        *numbers, curve, marked, second, flips = _cut(data, sizes.pk_parts)
        scalars, a = [Fp.from_bytes(number) for number in numbers], Fp2.from_bytes(curve)
        hints = [
            OddHint(Fp.from_bytes(number), flips.bit(place))
            for place, number in enumerate((low_bits(marked, 7), second))
        ]
        key = PublicKey([Residue(t, sizes.odd) for t in scalars], a, hints, marked.bit(7))
        in_range = [a.to_bytes().equals(curve), *(t.less_than(sizes.odd.modulus) for t in scalars)]
        spare = reduce(or_, map(flips.bit, range(2, 8)))
        return key, {
            "the public key has a number that is out of range": ~reduce(and_, in_range) | spare,
            "the public key's curve is singular": a.square().equals(4),
        }


class Ciphertext(NamedTuple):
    scalars: list[Residue]
    a: Fp2
    hint: EvenHint
    masked: Bytes

    def to_bytes(self) -> Bytes:
        hint = self.hint.is_square.to_bytes(), _byte(self.hint.place)
        scalars = (scalar.to_bytes() for scalar in self.scalars)
        return Bytes.join(*scalars, self.a.to_bytes(), *hint, self.masked)

    @staticmethod
    def from_bytes(data: Bytes, sizes: Sizes) -> "Ciphertext":
        """Spare bits are ignored and numbers are reduced, as in the library."""
        *numbers, curve, kind, place, masked = _cut(data, sizes.ct_parts)
        scalars = list(map(sizes.even.from_bytes, numbers))
        hint = EvenHint(kind.bit(0), Fp.from_bytes(place))
        return Ciphertext(scalars, Fp2.from_bytes(curve), hint, masked)
