"""The unit that takes an element's guard bits off, as rtl/addsub/isocore_trimmer.sv builds it."""

from dataclasses import dataclass

from isocore.machine.inverter import SLICE_BITS
from isocore.machine.multipliers import Multiplier, ceil_div

STEP_BITS = 5
# Fewer doublings take no longer than the unit does, and shorter primes are only for trials.
LEAST_GUARD_BITS, LEAST_PRIME_BITS = 8, 128


@dataclass(frozen=True)
class Trimmer:
    steps: int
    latency: int  # cycles from an operand to its result, and the least between two operands

    @classmethod
    def design(cls, guard_bits: int, width: int, slice_bits: int = SLICE_BITS) -> "Trimmer":
        """Only proofs and tests have narrower slices."""
        steps = ceil_div(guard_bits, STEP_BITS)
        return cls(steps, steps + ceil_div(width, slice_bits))

    @staticmethod
    def pays(kind: Multiplier) -> bool:
        """An Fp2-wide core has no way left into the write port."""
        is_slow = kind.guard_bits >= LEAST_GUARD_BITS
        return is_slow and kind.prime.bit_length() >= LEAST_PRIME_BITS and not kind.fp2

    @property
    def divisor(self) -> int:
        return 1 << STEP_BITS * self.steps

    def result(self, a: int, p: int) -> int:
        """The RTL's very integer: a / divisor modulo p, and below 2p."""
        return (a + -a * pow(p, -1, self.divisor) % self.divisor * p) // self.divisor
