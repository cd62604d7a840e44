"""The primes of CSIDH, which have many small odd degrees."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import gmpy2

from isocore.host.errors import InputError
from isocore.params.family import MAX_BITS, Params, product_less_one, require_prime

MAX_DEGREE = 400_000  # of one isogeny
MAX_ACTION_DEGREE = 4096  # of the many in CSIDH's action
MAX_BOUND = 127  # an exponent is one signed byte
DEFAULT_BOUND = 5
MOST_SHOWN_DEGREES = 5


@dataclass(frozen=True)
class CsidhPrime(Params):
    """p + 1 = 4 * cofactor * the product of the degrees. No key's exponent is past the bound."""

    name: str
    p: int
    degrees: tuple[int, ...]
    bound: int
    cofactor: int

    @property
    def public_key_bytes(self) -> int:
        """A public key fills whole 64-bit words."""
        return (self.bits + 63) // 64 * 8

    @property
    def suits_action(self) -> bool:
        return self.degrees[-1] <= MAX_ACTION_DEGREE

    @property
    def works_in_fp2(self) -> bool:
        return False

    @property
    def formula(self) -> str:
        shown: Sequence[int | str] = self.degrees
        if len(shown) > MOST_SHOWN_DEGREES:
            shown = [*shown[:2], "...", shown[-1]]
        return product_less_one([4, *shown, self.cofactor])

    @property
    def purpose(self) -> str:
        return "CSIDH" if self.suits_action else "isogeny"

    def definition(self) -> dict[str, Any]:
        return {"degrees": list(self.degrees), "bound": self.bound, "cofactor": self.cofactor}

    def summary(self) -> dict[str, Any]:
        shape = {"degrees": self.degrees, "bound": self.bound, "cofactor": self.cofactor}
        return super().summary() | shape

    def details(self) -> dict[str, Any]:
        sizes = {"sk_bytes": len(self.degrees), "pk_bytes": self.public_key_bytes}
        return super().details() | sizes


def csidh_prime(
    degrees: Sequence[int], bound: int = DEFAULT_BOUND, cofactor: int = 1, name: str | None = None
) -> CsidhPrime:
    """The degrees may come in any order; a key lists their exponents in ascending order."""
    if not 1 <= len(degrees) <= MAX_BITS:
        raise InputError(f"give some degrees, whose product has at most {MAX_BITS} bits")
    for degree in degrees:
        if not (3 <= degree <= MAX_DEGREE and gmpy2.is_prime(degree)):
            raise InputError(f"each degree must be an odd prime to {MAX_DEGREE}, not {degree}")
        if degrees.count(degree) > 1:
            raise InputError(f"the degree {degree} is given twice")
    product = math.prod(degrees)
    if cofactor < 1 or math.gcd(cofactor, 2 * product) != 1:
        raise InputError("the cofactor must be positive, odd and prime to the degrees")
    p = 4 * cofactor * product - 1
    name = name or f"csidh{p.bit_length()}"
    params = CsidhPrime(name, p, tuple(sorted(degrees)), DEFAULT_BOUND, cofactor)
    require_prime(params)
    return with_bound(params, bound)


def with_bound(params: Params, bound: int) -> CsidhPrime:
    if not isinstance(params, CsidhPrime):
        raise InputError(f"a bound needs a prime given by its degrees, and {params.name} is not")
    if not 1 <= bound <= MAX_BOUND:
        raise InputError(f"the bound must be from 1 to {MAX_BOUND}, not {bound}")
    return replace(params, bound=bound)
