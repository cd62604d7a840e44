"""The primes of SIDH and eSIDH."""

import math
from dataclasses import dataclass
from typing import Any

from isocore.host.errors import InputError
from isocore.params.bases import alice_basis, bob_basis
from isocore.params.family import MAX_CHAIN_BITS, Params, product_less_one, require_prime

MIN_E2 = 4
MIN_E3 = 2


@dataclass(frozen=True)
class SidhPrime(Params):
    """p + 1 = 2^e2 * 3^e3 * 5^e5 * cofactor, where only eSIDH has an e5."""

    name: str
    p: int
    e2: int
    e3: int
    e5: int
    cofactor: int

    @property
    def bob_factors(self) -> dict[int, int]:
        """Each prime of Bob's degree, and its exponent."""
        return {3: self.e3} | ({5: self.e5} if self.e5 else {})

    @property
    def factors(self) -> dict[int, int]:
        """The same for both sides together."""
        return {2: self.e2} | self.bob_factors

    @property
    def bob_degree(self) -> int:
        return int(3**self.e3 * 5**self.e5)

    @property
    def alice_key_bits(self) -> int:
        return self.e2

    @property
    def bob_key_bits(self) -> int:
        return self.bob_degree.bit_length() - 1

    @property
    def public_key_bytes(self) -> int:
        """Three elements of Fp2."""
        return 6 * self.element_bytes

    @property
    def formula(self) -> str:
        powers = (f"{prime}^{exponent}" for prime, exponent in self.factors.items())
        return product_less_one([*powers, self.cofactor])

    @property
    def purpose(self) -> str:
        return "eSIDH" if self.e5 else "SIDH"

    def definition(self) -> dict[str, Any]:
        exponents = {f"e{prime}": exponent for prime, exponent in self.factors.items()}
        return exponents | {"cofactor": self.cofactor}

    def summary(self) -> dict[str, Any]:
        return super().summary() | self.definition()

    def details(self) -> dict[str, Any]:
        details = super().details()
        details |= {"ska_bits": self.alice_key_bits, "skb_bits": self.bob_key_bits}
        details |= {"pk_bytes": self.public_key_bytes, "ss_bytes": 2 * self.element_bytes}
        for side, basis in (("A", alice_basis(self)), ("B", bob_basis(self))):
            for point, x in zip("PQR", basis, strict=True):
                details[f"x{point}{side}"] = [hex(part) for part in x]
        return details


def sidh_prime(
    e2: int, e3: int, cofactor: int = 1, name: str | None = None, e5: int = 0
) -> SidhPrime:
    if e2 < MIN_E2 or e3 < MIN_E3:
        raise InputError(f"SIDH needs e2 >= {MIN_E2} and e3 >= {MIN_E3}, not {e2} and {e3}")
    if e5 < 0 or e5 == 1:
        raise InputError(f"eSIDH needs e5 >= 2, not {e5}")
    if max(e2, e3, e5, cofactor.bit_length()) > MAX_CHAIN_BITS:
        raise InputError(f"this prime would be past the limit of {MAX_CHAIN_BITS} bits")
    smooth = 30 if e5 else 6
    if cofactor < 1 or math.gcd(cofactor, smooth) != 1:
        raise InputError(f"the cofactor must be positive and prime to {smooth}, not {cofactor}")
    p = 2**e2 * 3**e3 * 5**e5 * cofactor - 1
    params = SidhPrime(name or f"p{p.bit_length()}", p, e2, e3, e5, cofactor)
    require_prime(params, MAX_CHAIN_BITS)
    return params
