"""The constant-time inverter, as rtl/invert/ builds it. docs/inverter.md derives these numbers."""

from dataclasses import dataclass

SLICE_BITS = 48
SINGLE_CYCLES = 3  # one each to load the operand, to begin, and to take the sign


def proven_steps(bits: int) -> int:
    """Division steps from delta = 1/2 that take g to 0, for any odd f and 0 <= g <= f <= 2^bits.

    It is the least n with 9437 * bits + 1 <= 4096 * n (Bernstein and Harrison, 2023).
    """
    return 9437 * bits // 4096 + 1


def _halvings(prime: int, steps: int) -> int:
    """A step adds at most p / 2 to a cofactor's size, so the last has at most this many bits."""
    return prime.bit_length() + (steps - 1).bit_length() - 1


@dataclass(frozen=True)
class Inverter:
    prime: int
    steps: int  # of the gcd
    latency: int  # cycles from an operand to its result, and the least between two operands

    @classmethod
    def design(cls, p: int, slice_bits: int = SLICE_BITS) -> "Inverter":
        """Only proofs and tests have narrower slices."""
        if p < 3 or p % 2 == 0:
            raise ValueError(f"the inverter needs an odd prime, and {p} is not one")
        steps = proven_steps(p.bit_length())
        halvings = _halvings(p, steps)
        width = halvings + 2  # with a sign, and room for a sum
        slices = -(-width // slice_bits)
        return cls(p, steps, SINGLE_CYCLES + steps + halvings + slices)

    @property
    def halvings(self) -> int:
        return _halvings(self.prime, self.steps)

    @property
    def symbol_latency(self) -> int:
        """A Legendre symbol is known when the steps end."""
        return self.latency - self.halvings

    @property
    def scale(self) -> int:
        """The result for 1. The halvings that reduce the result also divide it."""
        return pow(2, -self.halvings, self.prime)

    def into_form(self, factor: int) -> int:
        """The word whose Montgomery product with the result for x is factor / x."""
        return factor * factor * pow(self.scale, -1, self.prime) % self.prime

    def result(self, a: int) -> int:
        """The RTL's very integer: scale / a, below p, or 0 for 0."""
        if not 0 <= a < self.prime:
            raise ValueError(f"the inverter's operand must be from 0 to p - 1, and {a} is not")
        return self.scale * pow(a, -1, self.prime) % self.prime if a else 0
