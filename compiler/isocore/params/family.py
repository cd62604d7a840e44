"""What the primes of every family have in common."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from functools import cache
from typing import Any

import gmpy2

from isocore.host.errors import InputError

MIN_BITS = 32
MAX_BITS = 9216
MAX_CHAIN_BITS = 2048  # of the families whose strategies span half of p + 1 or more


class Params(ABC):
    """A prime p. Each family adds the shape of p + 1 that its protocols need."""

    name: str
    p: int

    # A program may read these on any prime. Outside their own family they are empty.
    e2: int = 0
    e3: int = 0
    e5: int = 0
    cofactor: int = 1
    degrees: tuple[int, ...] = ()
    bound: int = 0

    @property
    def alice_key_bits(self) -> int:
        return 0

    @property
    def bob_key_bits(self) -> int:
        return 0

    @property
    def bits(self) -> int:
        return self.p.bit_length()

    @property
    def element_bytes(self) -> int:
        """Bytes of one Fp element on the wire."""
        return (self.bits + 7) // 8

    @property
    def has_fp2(self) -> bool:
        """Fp2 is Fp[i], which is a field only if -1 has no root in Fp."""
        return self.p % 4 == 3

    @property
    def works_in_fp2(self) -> bool:
        """Whether this family's schemes do."""
        return self.has_fp2

    @property
    @abstractmethod
    def formula(self) -> str:
        """p, written so that its shape shows."""

    @property
    @abstractmethod
    def purpose(self) -> str:
        """What the prime is for, in a word."""

    @abstractmethod
    def definition(self) -> dict[str, Any]:
        """The keys of a parameter file that give this prime."""

    def summary(self) -> dict[str, Any]:
        """The prime and its shape, for a list of sets."""
        return {"name": self.name, "bits": self.bits, "p": f"{self.p:#x}"}

    def details(self) -> dict[str, Any]:
        """The summary, and what is derived from it."""
        return self.summary() | {"p_mod_4": self.p % 4, "fp_bytes": self.element_bytes}


def product_less_one(factors: Iterable[int | str]) -> str:
    return " * ".join(str(factor) for factor in factors if factor != 1) + " - 1"


def require_size(bits: int, most: int) -> None:
    if not MIN_BITS <= bits <= most:
        raise InputError(f"such a prime must have {MIN_BITS} to {most} bits, not {bits}")


@cache
def _is_prime(number: int) -> bool:
    """Baillie and PSW's test, which takes half a second on the longest."""
    return number > 0 and bool(gmpy2.is_prime(number))


def require_prime(params: Params, most_bits: int = MAX_BITS) -> None:
    require_size(params.bits, most_bits)
    if not _is_prime(params.p):
        raise InputError(f"{params.formula} is composite, not prime")
