"""The built-in primes, and the types and constructors of every family."""

import re
from collections.abc import Callable
from functools import partial

from isocore.params import csidh_sets
from isocore.params.csidh import CsidhPrime, csidh_prime, with_bound
from isocore.params.family import MAX_BITS, Params
from isocore.params.plain import PlainPrime, plain_prime
from isocore.params.sidh import SidhPrime, sidh_prime
from isocore.params.sqisign import LEVELS, SqisignPrime, sqisign_prime

__all__ = [
    "BUILT_IN",
    "MAX_BITS",
    "CsidhPrime",
    "Params",
    "PlainPrime",
    "SidhPrime",
    "SqisignPrime",
    "built_in",
    "csidh_prime",
    "plain_prime",
    "sidh_prime",
    "sqisign_prime",
    "with_bound",
]

# The shape of p + 1, and nothing that can be derived from it.
BUILT_IN: dict[str, Callable[..., Params]] = {
    "p377": partial(sidh_prime, 191, 117),
    "p434": partial(sidh_prime, 216, 137),
    "p503": partial(sidh_prime, 250, 159),
    "p546": partial(sidh_prime, 273, 172),
    "p610": partial(sidh_prime, 305, 192),
    "p697": partial(sidh_prime, 356, 215),
    "p751": partial(sidh_prime, 372, 239),
    "p964": partial(sidh_prime, 486, 301),
    "p1019": partial(sidh_prime, 508, 319, 35),
    "p1533": partial(sidh_prime, 776, 477),
    "p443": partial(sidh_prime, 222, 73, e5=45),
    "p765": partial(sidh_prime, 388, 119, e5=81),
    **csidh_sets.SETS,
    **{f"sqisign{level}": partial(sqisign_prime, **sizes) for level, sizes in LEVELS.items()},
}


def built_in(name: str) -> Params | None:
    """The built-in set called `name`, with or without the SIKE, SIDH or eSIDH prefix."""
    key = re.sub(r"^(sike|e?sidh)|(?<=[hen])-(?=[0-9])", "", name.lower())
    return BUILT_IN[key](name=key) if key in BUILT_IN else None
