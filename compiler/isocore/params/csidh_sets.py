"""The built-in sets of the CSIDH family. docs/bibliography.md names the software that has each."""

from collections.abc import Callable, Sequence
from functools import partial

import gmpy2

from isocore.params.csidh import CsidhPrime, csidh_prime


def _odd_primes(last: int, *but: int) -> list[int]:
    return [n for n in range(3, last + 1, 2) if n not in but and gmpy2.is_prime(n)]


def _ctidh(
    degrees: list[int], batches: Sequence[int], bounds: Sequence[int]
) -> Callable[..., CsidhPrime]:
    return partial(csidh_prime, degrees, scheme="ctidh", batches=batches, bounds=bounds)


def _sqale(key_degrees: int, degrees: list[int]) -> Callable[..., CsidhPrime]:
    return partial(csidh_prime, degrees, scheme="sqale", key_degrees=key_degrees)


DEGREES_512, DEGREES_1024 = [*_odd_primes(373), 587], [*_odd_primes(733), 983]
BATCHES_2048 = 9, 10, 8, 8, 7, 10, 12, 11, 10, 15, 10, 9, 8, 6, 10, 13, 10, 9, 12, 13, 10, 10, 10, 1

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

# dCTIDH's library leaves some of its swaps in place, so its secret keys have these meanings.
DCTIDH_NEGATIONS = (
    (0, 9, 68),
    (8, 9, 20),
    (20, 21, 68),
    (21, 33, 68),
    (32, 33, 68),
    (33, 42, 68),
    (41, 42, 68),
)

SETS: dict[str, Callable[..., CsidhPrime]] = {
    "csidh512": partial(csidh_prime, DEGREES_512, 5),
    "csidh1024": partial(csidh_prime, DEGREES_1024, 2),
    "ctidh511": _ctidh(
        DEGREES_512,
        batches=(2, 3, 4, 4, 5, 5, 5, 5, 5, 7, 7, 8, 7, 6, 1),
        bounds=(6, 9, 11, 11, 12, 12, 12, 12, 12, 12, 12, 12, 8, 6, 1),
    ),
    "ctidh512": _ctidh(
        DEGREES_512,
        batches=(2, 3, 4, 4, 5, 5, 6, 7, 7, 8, 8, 6, 8, 1),
        bounds=(10, 14, 16, 17, 17, 17, 18, 18, 18, 18, 18, 13, 13, 1),
    ),
    "ctidh1024": _ctidh(
        DEGREES_1024,
        batches=(2, 3, 5, 4, 6, 6, 6, 6, 6, 7, 7, 7, 6, 7, 7, 5, 6, 5, 10, 3, 10, 5, 1),
        bounds=(2, 4, 5, 5, *[6] * 11, 5, 5, 3, 6, 2, 6, 2, 0),
    ),
    "ctidh2048": _ctidh(
        [*_odd_primes(1459, 5), 3413],
        batches=BATCHES_2048,
        bounds=(1, *[3] * 19, 2, 0, 2, 0),
    ),
    "dctidh2048": partial(
        csidh_prime,
        _odd_primes(1187),
        cofactor=7 * 41,
        scheme="dctidh",
        e2=387,
        batches=(18, 16, 14, 17, 15, 16, 15, 16, 17, 17, 17, 16),
        bounds=(9, 8, 7, 8, 7, 5, 5, 4, 5, 4, 4, 3),
        negations=DCTIDH_NEGATIONS,
    ),
    "sqale4096": _sqale(221, _odd_primes(2897, 1151)),
    "sqale5120": _sqale(221, [*_odd_primes(3613, 5), 4133]),
    "sqale6144": _sqale(234, _odd_primes(4339, 71, 4289)),
    "sqale8192": _sqale(332, _odd_primes(5791, 4937, 5749)),
    "sqale9216": _sqale(332, _odd_primes(6481, 263, 6373)),
    "p1792": partial(csidh_prime, P1792_DEGREES, 1),
}
