"""Integers modulo a power of 2 or 3, on a machine whose one modulus is p.

A residue is an element of Fp below the modulus N. Sums and products of those are exact until they
reach p, and a remainder is read off the element's bytes. For N = 2^e that is a mask. An odd N
divides p + 1 = N * M, so x = q N + r gives x M = r M + q modulo p, and the low bits of that are q.
"""

from dataclasses import dataclass

from isocore.lang import Bit, Bytes, Fp, Index, parameters, repeat, select
from isocore.lang.context import ProgramError
from isocore.lang.values import handle_of
from isocore.torsion.orders import cofactor, split


def low_bits(data: Bytes, bits: int) -> Bytes:
    """The number modulo 2^bits, in the fewest bytes."""
    whole, rest = divmod(bits, 8)
    if whole >= len(data) or not rest:
        return data[:whole]
    return data[:whole] + (data[whole : whole + 1] & Bytes(bytes([2**rest - 1])))


@dataclass(frozen=True)
class Ring:
    """The integers modulo prime^exponent."""

    prime: int
    exponent: int

    @property
    def modulus(self) -> int:
        return int(self.prime**self.exponent)

    @property
    def size(self) -> int:
        """Of a residue, in bytes."""
        return ((self.modulus - 1).bit_length() + 7) // 8

    def __call__(self, number: int) -> "Residue":
        if not isinstance(number, int):
            raise ProgramError(f"a Ring takes an integer, not {type(number).__name__}")
        cofactor(self.prime, self.exponent)
        return Residue(Fp(number % self.modulus), self)

    def from_bytes(self, data: Bytes) -> "Residue":
        """A little-endian number of any length."""
        handle_of(data, Bytes)
        if self.prime == 2:
            cofactor(self.prime, self.exponent)
            return Residue(Fp.from_bytes(low_bits(data, self.exponent)), self)
        if 256 ** len(data) <= self.room:
            return self.reduced(Fp.from_bytes(data), 256 ** len(data))
        return self.by_limbs(Fp(1), data)

    @property
    def room(self) -> int:
        """One step reduces any integer below this."""
        p = parameters().p
        cofactor(self.prime, self.exponent)
        return p if self.prime == 2 else min(p, self.modulus << split(p + 1)[0])

    def reduced(self, value: Fp, bound: int) -> "Residue":
        """Of an integer below `bound`, which is at most p."""
        if self.prime == 2 or bound > self.room:
            return self.from_bytes(value.to_bytes()[: ((bound - 1).bit_length() + 7) // 8])
        turned = (value * cofactor(self.prime, self.exponent)).to_bytes()
        quotient = Fp.from_bytes(low_bits(turned, ((bound - 1) // self.modulus).bit_length()))
        return Residue(value - quotient * self.modulus, self)

    def by_limbs(self, factor: Fp, data: Bytes) -> "Residue":
        """The product of a residue and a number, by Horner's rule on the longest limbs that fit."""
        size = ((self.room // (2 * self.modulus)).bit_length() - 1) // 8
        if size < 1:
            raise ProgramError(
                f"{parameters().name} leaves no room to multiply modulo {self.prime}^"
                f"{self.exponent}: 2^9 times that must be below p, and for 3 divide p + 1"
            )
        total = self(0)
        for start in reversed(range(0, len(data), size)):
            term = factor * Fp.from_bytes(data[start : start + size])
            total = self.reduced(total.value * 256**size + term, 2 * self.modulus * 256**size)
        return total


@dataclass(frozen=True, eq=False)
class Residue:
    """Python integers mix with it."""

    value: Fp  # below the modulus
    ring: Ring

    def __bool__(self) -> bool:
        return bool(self.value)

    def __eq__(self, other: object) -> bool:
        return self.value == other

    def _like(self, other: "Residue | int") -> Fp:
        own = other if isinstance(other, Residue) else self.ring(other)
        if own.ring != self.ring:
            raise ProgramError(f"these residues are of two rings: {self.ring} and {own.ring}")
        return own.value

    def __add__(self, other: "Residue | int") -> "Residue":
        return self.ring.reduced(self.value + self._like(other), 2 * self.ring.modulus)

    def __sub__(self, other: "Residue | int") -> "Residue":
        modulus = self.ring.modulus
        return self.ring.reduced(self.value + modulus - self._like(other), 2 * modulus)

    def __rsub__(self, other: int) -> "Residue":
        return self.ring(other) - self

    def __neg__(self) -> "Residue":
        return 0 - self

    def __mul__(self, other: "Residue | int") -> "Residue":
        ring, factor = self.ring, self._like(other)
        if ring.modulus**2 <= ring.room:
            return ring.reduced(self.value * factor, ring.modulus**2)
        return ring.by_limbs(factor, self.to_bytes())

    __radd__ = __add__
    __rmul__ = __mul__

    def _modulo(self, exponent: int) -> "Residue":
        return Ring(self.ring.prime, exponent).reduced(self.value, self.ring.modulus)

    def is_unit(self) -> Bit:
        if self.ring.prime == 2:
            return self.to_bytes().bit(0)
        return ~self._modulo(1).value.is_zero()

    def inverse(self) -> "Residue":
        """0 if there is none."""
        return select(self.is_unit(), self._lifted_inverse(), self.ring(0))

    def _lifted_inverse(self) -> "Residue":
        """By Newton's steps, from the unit itself, which is its own inverse modulo 2 and 3."""
        ring, modulus = self.ring, self.ring.modulus
        if ring.exponent == 1:
            return self
        if (bound := modulus * (modulus**2 + 2)) > ring.room:
            half = Residue(self._modulo(-(-ring.exponent // 2))._lifted_inverse().value, ring)
            return half * (2 - self * half)

        def newton_step(guess: Residue, _: Index) -> Residue:
            return ring.reduced(guess.value * (modulus**2 + 2 - self.value * guess.value), bound)

        return repeat((ring.exponent - 1).bit_length(), newton_step, self)

    def equals(self, other: "Residue | int") -> Bit:
        return self.value.equals(self._like(other))

    def to_bytes(self) -> Bytes:
        """Little-endian, in the ring's size."""
        return self.value.to_bytes()[: self.ring.size]
