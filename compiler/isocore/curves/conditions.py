"""What a formula requires of its inputs, as values that must be zero and values that must not."""

from collections.abc import Iterable
from operator import mul
from typing import NamedTuple

from isocore.curves.batches import joined
from isocore.curves.montgomery import Element
from isocore.lang import Bit, Fp, Fp2, parameters
from isocore.lang.roots import least_non_square


def _zero_if_both(a: Fp, b: Fp) -> Fp:
    """A norm, so it vanishes only at (0, 0)."""
    if parameters().has_fp2:
        return a.square() + b.square()
    return a.square() - least_non_square(parameters().p) * b.square()


def _in_fp(values: Iterable[Element]) -> list[Fp]:
    return [value.norm() if isinstance(value, Fp2) else Fp(0) + value for value in values]


class Conditions(NamedTuple):
    """Field arithmetic alone gathers them, so a routine can; only `hold` needs a zero test."""

    zero: tuple[Element, ...] = ()
    non_zero: tuple[Element, ...] = ()

    def __and__(self, other: "Conditions") -> "Conditions":
        return Conditions((*self.zero, *other.zero), (*self.non_zero, *other.non_zero))

    def folded(self) -> "Conditions":
        """The same, in one element of Fp for each side."""
        zero = joined(_in_fp(self.zero or [0]), _zero_if_both)
        return Conditions((zero,), (joined(_in_fp(self.non_zero or [1]), mul),))

    def hold(self) -> Bit:
        [zero], [non_zero] = self.folded()
        is_met: Bit = zero.is_zero() & ~non_zero.is_zero()
        return is_met
