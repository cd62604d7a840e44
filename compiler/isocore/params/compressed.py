"""What SIKE with compressed keys fixes beside the prime."""

import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from isocore.params.bases import Basis, Pair, alice_basis, bob_basis
from isocore.params.sidh import SidhPrime


class Conventions(NamedTuple):
    even: Basis
    odd: Basis
    hash_bits: int  # of the ephemeral key, before it is tripled
    # These two decide the ciphertext's sign. Without them, isocore's own rules do.
    y: Pair | None = None  # of the even basis's P
    strategy: tuple[int, ...] = ()  # the splits of the ephemeral walk, in the order of their use


@cache
def conventions(params: SidhPrime) -> Conventions:
    """Microsoft's for its four primes. Any other prime has plain SIKE's bases."""
    sets = tomllib.loads(files(__package__).joinpath("compressed.toml").read_text()).values()
    for known in sets:
        if (known["e2"], known["e3"]) == (params.e2, params.e3):
            pairs = {k: (int(v[0], 16), int(v[1], 16)) for k, v in known.items() if k[0] in "xy"}
            even, odd = (Basis(*(pairs[f"x{point}{side}"] for point in "PQR")) for side in "AB")
            return Conventions(even, odd, known["r_bits"], pairs["yPA"], tuple(known["strategy3"]))
    return Conventions(alice_basis(params), bob_basis(params), params.bob_key_bits - 2)
