"""The built-in primes, and the types and constructors of every family."""

import re
from collections.abc import Callable
from functools import partial

import gmpy2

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


def _odd_primes(last: int) -> list[int]:
    return [n for n in range(3, last + 1, 2) if gmpy2.is_prime(n)]


# The test prime of Chávez-Saab, Ortega and Pizarro-Madariaga (2024), from their software.
# fmt: off
P1792_DEGREES = (
    19, 31, 83, 3119, 6143, 9173, 12203, 15233, 18269, 21313, 24329, 27361, 30389, 33409, 36451,
    39499, 42499, 45533, 48563, 51593, 54617, 57641, 60679, 63703, 66733, 69761, 72797, 75821,
    78853, 81883, 84913, 87943, 90971, 93997, 97039, 100057, 103087, 106121, 109141, 112181, 115201,
    118247, 121259, 124291, 127321, 130349, 133379, 136417, 139439, 142469, 145501, 148513, 151553,
    154589, 157627, 160639, 163673, 166703, 169733, 172759, 175811, 178817, 181871, 184879, 187907,
    190979, 193979, 196991, 200023, 203051, 206081, 209123, 212141, 215179, 218213, 221227, 224261,
    227299, 230327, 233347, 236377, 239417, 242441, 245471, 248509, 251519, 254557, 257591, 260609,
    263647, 266671, 269701, 272737, 275767, 278801, 281833, 284857, 287873, 290923, 293941, 296969,
    299993, 303019, 306049, 309079, 312107, 315179, 321193,
)
# fmt: on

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
    "csidh512": partial(csidh_prime, [*_odd_primes(373), 587], 5),
    "csidh1024": partial(csidh_prime, [*_odd_primes(733), 983], 2),
    "p1792": partial(csidh_prime, P1792_DEGREES, 1),
    **{f"sqisign{level}": partial(sqisign_prime, **sizes) for level, sizes in LEVELS.items()},
}


def built_in(name: str) -> Params | None:
    """The built-in set called `name`, with or without the SIKE, SIDH or eSIDH prefix."""
    key = re.sub(r"^(sike|e?sidh)|(?<=^csidh)-|(?<=^sqisign)-", "", name.lower())
    return BUILT_IN[key](name=key) if key in BUILT_IN else None
