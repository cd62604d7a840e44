"""The range argument that joins the multipliers' proofs, checked for each build's own numbers.

The proofs show that each step of a multiplier adds the right pieces. A product is then right if
no register is too narrow for its sum, and nothing that is cut off can be set. This works out the
largest value of each, and trusts nothing of how the sizes were chosen.
"""

from collections.abc import Iterator

from isocore.host.errors import CheckError
from isocore.machine.multipliers.base import FP2_OPERAND_GROWTH, Claim, Multiplier, ones


def _lazy_claims(kind: Multiplier) -> Iterator[Claim]:
    """What the compiler's bounds take for granted."""
    p, largest = kind.prime, kind.largest_element * (FP2_OPERAND_GROWTH if kind.fp2 else 1)
    yield Claim("the largest sum", largest, 1 << kind.width)
    yield Claim("the shift of a store", kind.guard_bits, 1)
    yield Claim("a product of sums", kind.largest_product(largest, largest), kind.product_bound)
    yield Claim("a product by 1", kind.largest_product(largest, 1), p + 1)


def claims(kind: Multiplier) -> Iterator[Claim]:
    yield Claim("the remainder modulo p of the modulus", kind.modulus % kind.prime, 1)
    if kind.lazy:
        yield from _lazy_claims(kind)
    else:
        yield Claim("the adder's bound", kind.bound, 1 << kind.width)
        yield Claim(
            "the remainder modulo p of a product's bound", kind.product_bound % kind.prime, 1
        )
    yield Claim("the digits of an operand", ones(kind.width), kind.factor)
    for a, b in kind.largest_operands:
        yield Claim("an operand", max(a, b), 1 << kind.width)
        # Every part of a product is positive, so whatever lies past its width is zero.
        limit = kind.bound if kind.lazy else kind.product_bound
        yield Claim("a product", kind.largest_product(a, b), limit)
    yield from kind.inner_claims()


def check_ranges(kind: Multiplier) -> None:
    """Raises CheckError unless every product of the machine's values fits everywhere."""
    for what, largest, limit in claims(kind):
        if largest >= limit:
            sizes = f"it can take {largest.bit_length()} bits, and must stay below {limit:#x}"
            raise CheckError(f"the range check rejects {what} of this multiplier: {sizes}")
