"""Fixed powers, with the chain chosen by what it costs on the machine."""

from collections.abc import Sequence
from functools import reduce
from operator import mul
from typing import Any

from isocore.lang.context import ProgramError, active

WINDOWS = (1, 5)
SHORT_EXPONENT_BITS = 16
MAX_EXPONENT_BITS = 1 << 15


def least_exponent(exponent: object, field_size: int) -> int:
    """The least exponent that gives the same power of every element, 0 among them."""
    if not isinstance(exponent, int) or exponent < 0:
        raise ProgramError("an exponent must be a Python integer, and not negative")
    if exponent.bit_length() > MAX_EXPONENT_BITS:
        raise ProgramError(
            f"this exponent has {exponent.bit_length()} bits, past the limit of "
            f"{MAX_EXPONENT_BITS}; reduce it modulo p - 1, or p^2 - 1 for Fp2"
        )
    return exponent and (exponent - 1) % (field_size - 1) + 1


def exponentiate(base: Any, exponent: int, window: int) -> Any:
    """Yao's right-to-left method: only the squarings wait for each other."""
    one = type(base)(1)
    buckets: dict[int, Any] = {}  # for each odd digit, the product of the squares at its places
    while exponent:
        if exponent % 2:
            digit = exponent % 2**window
            buckets[digit] = buckets[digit] * base if digit in buckets else base
            exponent -= digit
        exponent //= 2
        base = base.square()
    # The product of bucket[d]^d over odd d is (the product of all) * (suffix products)^2.
    suffixes = [one]
    for digit in range(2**window - 1, 0, -2):
        suffixes.append(suffixes[-1] * buckets.get(digit, one))
    return reduce(mul, suffixes[:-1]).square() * suffixes[-1]


def powers(bases: Sequence[Any], exponent: int) -> list[Any]:
    """Of elements of Fp, side by side, since each alone leaves the multipliers idle."""
    evaluator = active()
    exponent = least_exponent(exponent, evaluator.params.p)
    if exponent.bit_length() <= SHORT_EXPONENT_BITS:
        return [exponentiate(base, exponent, 1) for base in bases]
    choices = ([(exponentiate, base, exponent, window) for base in bases] for window in WINDOWS)
    return evaluator.call(min(choices, key=evaluator.cost))


def power(base: Any, exponent: int) -> Any:
    if isinstance(base.handle, int):
        p = active().params.p
        return type(base)(pow(base.handle, least_exponent(exponent, p), p))
    return powers([base], exponent)[0]
