"""What every kind of multiplier states: its timing, and the range of the elements that it keeps."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import ClassVar, NamedTuple, Self

from isocore.machine import lazy
from isocore.params.primes import Params

# The products inside an Fp2 product take sums of two elements, and their own sum is not reduced.
FP2_OPERAND_GROWTH, FP2_PRODUCT_SHARE = 2, 4


def ceil_div(size: int, unit: int) -> int:
    return -(-size // unit)


def ones(bits: int) -> int:
    return (1 << bits) - 1


class Wanted(NamedTuple):
    """What a build asks of a multiplier. Every kind follows the first two."""

    params: Params
    digit_bits: int
    tile: tuple[int, int]  # the bits that one DSP multiplies
    dsp_stages: int
    fp2: bool = False  # asked only of a kind that `takes_fp2`
    dsp_budget: int | None = None  # for all lanes, on a core that takes as many as it can use
    lanes: int | None = None  # on such a core, if they are given
    lane_dsp: int = 740  # the most for one lane, of a kind whose size is free


class Claim(NamedTuple):
    """A value in the hardware that must stay small enough."""

    what: str
    largest: int
    limit: int  # the least value that would be too large


class Range(NamedTuple):
    guard_bits: int
    width: int
    digits: int


@dataclass(frozen=True)
class Multiplier(ABC):
    """A Montgomery multiplier for one prime. Elements stay below `bound`."""

    kind: ClassVar[str]  # picks the module in isocore_mult_bank.sv
    phases: ClassVar[int] = 1  # lane k starts only on cycles of k mod phases
    takes_tile: ClassVar[bool] = False  # whether --tile shapes it
    takes_fp2: ClassVar[bool] = False  # whether it can leave room for the sums of an Fp2 product

    prime: int
    modulus: int  # the multiple of p that the hardware reduces by
    guard_bits: int
    width: int
    digits: int
    digit_bits: int
    latency: int  # from operands in to product out
    interval: int  # between two starts of one lane
    dsp: int  # DSP-sized products in one lane

    # A kind that has no use for one of these leaves it at zero.
    row_bits: int = 0  # a DSP multiplies this many bits of a digit ...
    limb_bits: int = 0  # ... by this many bits of the other operand
    zero_bits: int = 0  # the low zero bits of p + 1 that the reduction skips
    dsp_stages: int = 0  # the first holds a DSP's product, and any more hold its operands
    logic_stages: int = 0  # of a reduction that takes no DSP
    lazy: bool = False  # whether its products are so small that the adder need not reduce
    fp2: bool = False  # whether it has that room

    @classmethod
    @abstractmethod
    def design(cls, wanted: Wanted) -> Self:
        """Works out every size and the timing, or raises InputError."""

    @property
    def bound(self) -> int:
        """The reducing adder's modulus. With a lazy one, any bits may be an element."""
        return 1 << self.width if self.lazy else self.prime << self.guard_bits

    @property
    def largest_element(self) -> int:
        """The most that the compiler lets a register hold."""
        return lazy.LARGEST * self.prime if self.lazy else self.bound

    @property
    def product_bound(self) -> int:
        """A multiple of p that every product of the machine's values is below."""
        if self.lazy:
            return lazy.PRODUCT * self.prime
        return self.bound // FP2_PRODUCT_SHARE if self.fp2 else self.bound

    @property
    def factor(self) -> int:
        """The Montgomery factor R."""
        return 1 << self.digits * self.digit_bits

    @property
    def largest_operands(self) -> list[tuple[int, int]]:
        """Two elements; or any bytes that a load brings in, and the constant that converts them."""
        loaded = ones(8 * ceil_div(self.prime.bit_length(), 8))
        most = self.bound * (FP2_OPERAND_GROWTH if self.fp2 and not self.lazy else 1) - 1
        return [(most, most), (loaded, self.prime - 1)]

    def largest_product(self, a: int, b: int) -> int:
        """For operands up to a and b. Montgomery's reduction adds less than R moduli."""
        return (a * b + (self.factor - 1) * self.modulus) // self.factor

    def inner_claims(self) -> Iterable[Claim]:
        """One for each register or sum inside this kind that could be too narrow."""
        return ()


def least_range(
    params: Params, digit_bits: int, reduction: Callable[[int], int], fp2: bool = False
) -> Range:
    """The fewest digits, and then guard bits, at which a product of two elements is an element.

    With n digits, the reduction may add up to `reduction(n)` to a * b / R.
    """
    loaded_bits = 8 * params.element_bytes
    growth, share = (FP2_OPERAND_GROWTH, FP2_PRODUCT_SHARE) if fp2 else (1, 1)
    digits = max(2, ceil_div(params.bits, digit_bits))
    while True:
        factor_bits, added = digits * digit_bits, reduction(digits)
        for guard_bits in count(max(1, (added // params.p).bit_length())):
            bound = params.p << guard_bits
            width = max((growth * bound).bit_length(), loaded_bits, digit_bits + 1)
            if width > factor_bits:
                break
            # A loaded value may be any string of bytes, but it meets only a constant below p.
            largest = max((growth * bound - 1) ** 2, params.p << loaded_bits)
            if (largest >> factor_bits) + added < bound // share:
                return Range(guard_bits, width, digits)
        digits += 1
