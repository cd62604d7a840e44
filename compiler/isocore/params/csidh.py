"""The primes of the CSIDH family, which have many small odd degrees."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import gmpy2

from isocore.host.errors import InputError, unknown
from isocore.params.family import MAX_BITS, Params, product_less_one, require_prime
from isocore.params.key_space import Batch, KeyForm, KeySpace

MAX_DEGREE = 400_000  # of one isogeny
MAX_ACTION_DEGREE = 4096  # of the many in the action
MAX_BOUND = 127  # an exponent is one signed byte
MAX_SLOT_DEGREES = 256  # a slot names its degree in one byte
DEFAULT_BOUND = 5
LEAST_E2 = 2
MOST_SHOWN_DEGREES = 5
POINT_SEED_BYTES = 8


class Variant(NamedTuple):
    title: str
    form: KeyForm
    keys: tuple[str, ...]  # of a parameter file, that only this scheme has


SCHEMES = {
    "csidh": Variant("CSIDH", "exponents", ("bound",)),
    "ctidh": Variant("CTIDH", "exponents", ("batches", "bounds")),
    "dctidh": Variant("dCTIDH", "slots", ("batches", "bounds", "negations")),
    "sqale": Variant("SQALE", "signs", ("key_degrees",)),
}


class Negation(NamedTuple):
    """A key whose slot `cause` has the direction minus means the opposite in these later slots."""

    cause: int
    first: int
    last: int


@dataclass(frozen=True)
class CsidhPrime(Params):
    """p + 1 = 2^e2 * cofactor * the product of the degrees, which ascend."""

    name: str
    p: int
    scheme: str
    key_space: KeySpace
    degrees: tuple[int, ...]
    e2: int
    cofactor: int
    bound: int  # the largest size of an exponent
    negations: tuple[Negation, ...] = ()

    @property
    def is_deterministic(self) -> bool:
        """Whether a public key names the points that the action uses."""
        return self.key_space.form == "slots"

    @property
    def curve_bytes(self) -> int:
        """A curve fills whole 64-bit words."""
        return (self.bits + 63) // 64 * 8

    @property
    def public_key_bytes(self) -> int:
        return self.curve_bytes + POINT_SEED_BYTES * self.is_deterministic

    @property
    def key_degrees(self) -> tuple[int, ...]:
        """Those that a key may use."""
        return tuple(self.degrees[k] for run, bound in self.key_space.runs() if bound for k in run)

    @property
    def suits_action(self) -> bool:
        return self.key_degrees[-1] <= MAX_ACTION_DEGREE

    @property
    def works_in_fp2(self) -> bool:
        return False

    @property
    def formula(self) -> str:
        shown: Sequence[int | str] = self.degrees
        if len(shown) > MOST_SHOWN_DEGREES:
            shown = [*shown[:2], "...", shown[-1]]
        twos = 4 if self.e2 == LEAST_E2 else f"2^{self.e2}"
        return product_less_one([twos, *shown, self.cofactor])

    @property
    def purpose(self) -> str:
        return SCHEMES[self.scheme].title if self.suits_action else "isogeny"

    def definition(self) -> dict[str, Any]:
        sizes, bounds = map(list, zip(*self.key_space.batches, strict=True))
        negations = [list(negation) for negation in self.negations]
        known = {"bound": self.bound, "batches": sizes, "bounds": bounds, "negations": negations}
        known["key_degrees"] = len(self.key_degrees)
        table: dict[str, Any] = {} if self.scheme == "csidh" else {"scheme": self.scheme}
        table |= {} if self.e2 == LEAST_E2 else {"e2": self.e2}
        own = {key: known[key] for key in SCHEMES[self.scheme].keys if known[key]}
        return table | {"degrees": list(self.degrees), **own, "cofactor": self.cofactor}

    def summary(self) -> dict[str, Any]:
        shape = {"degrees": self.degrees, "bound": self.bound, "scheme": self.scheme, "e2": self.e2}
        given = {k: tuple(v) if isinstance(v, list) else v for k, v in self.definition().items()}
        return super().summary() | given | shape

    def details(self) -> dict[str, Any]:
        space = self.key_space
        return super().details() | {
            "sk_bytes": space.key_bytes,
            "pk_bytes": self.public_key_bytes,
            "isogenies": space.slots,
            "key_space_bits": round(math.log2(space.key_count), 2),
        }

    def odd_primes(self) -> Counter[int]:
        """Of p + 1, with their exponents. Those past the largest degree allowed are left out."""
        found, rest, prime = Counter(self.degrees), self.cofactor, 3
        while prime <= min(rest, MAX_DEGREE):
            rest, count = gmpy2.remove(rest, prime)
            found[prime] += count
            prime = int(gmpy2.next_prime(prime))
        return +found


def _checked_degrees(degrees: Sequence[int]) -> tuple[int, ...]:
    if not degrees or sum(degree.bit_length() - 1 for degree in degrees) > MAX_BITS:
        raise InputError(f"give some degrees, whose product has at most {MAX_BITS} bits")
    for degree, times in Counter(degrees).items():
        if not (3 <= degree <= MAX_DEGREE and gmpy2.is_prime(degree)):
            raise InputError(f"each degree must be an odd prime to {MAX_DEGREE}, not {degree}")
        if times > 1:
            raise InputError(f"the degree {degree} is given twice")
    return tuple(sorted(degrees))


def _singles(count: int, bound: int) -> list[Batch]:
    if not 1 <= bound <= MAX_BOUND:
        raise InputError(f"the bound must be from 1 to {MAX_BOUND}, not {bound}")
    return [Batch(1, bound)] * count


def _signs(count: int, key_degrees: int) -> list[Batch]:
    if not 1 <= key_degrees <= count:
        raise InputError(f"'key_degrees' must be from 1 to {count}, not {key_degrees}")
    rest = [Batch(count - key_degrees, 0)] if key_degrees < count else []
    return _singles(key_degrees, 1) + rest


def _batches(count: int, sizes: Sequence[int], bounds: Sequence[int]) -> list[Batch]:
    if min(sizes, default=0) < 1 or sum(sizes) != count:
        raise InputError(f"'batches' must be positive sizes that add up to the {count} degrees")
    if len(bounds) != len(sizes):
        raise InputError(f"'bounds' must have one number for each of the {len(sizes)} batches")
    if min(bounds) < 0 or not 1 <= max(bounds) <= MAX_BOUND:
        raise InputError(f"'bounds' must be from 0 to {MAX_BOUND}, and not all 0")
    return list(map(Batch, sizes, bounds))


def _require_slots(params: CsidhPrime) -> None:
    """What dCTIDH's keys and its validation need."""
    space, odd_part = params.key_space, params.p + 1 >> params.e2
    if len(params.degrees) > MAX_SLOT_DEGREES:
        raise InputError(f"'degrees' may be at most {MAX_SLOT_DEGREES} for dctidh")
    if any(bound > size for size, bound in space.batches):
        raise InputError("'bounds' count slots in dctidh, so none may be past its batch's size")
    if not all(0 <= cause < first <= last < space.slots for cause, first, last in params.negations):
        raise InputError(f"'negations' must be ascending numbers of the {space.slots} slots")
    if math.prod(prime**count for prime, count in params.odd_primes().items()) != odd_part:
        raise InputError(f"'cofactor' may have no prime factor past {MAX_DEGREE} for dctidh")
    if odd_part**2 <= 16 * params.p:
        raise InputError("'e2' is too large for dctidh: the odd part of p + 1 must pass 4 sqrt(p)")


def require_scheme(scheme: str, keys: Sequence[str] = ()) -> None:
    """`keys` are a parameter file's."""
    if scheme not in SCHEMES:
        raise unknown("scheme", scheme, SCHEMES)
    for key in keys:
        owners = [name for name, variant in SCHEMES.items() if key in variant.keys]
        if owners and scheme not in owners:
            raise InputError(f"{key!r} is for the scheme {' or '.join(owners)}, not {scheme}")


def csidh_prime(
    degrees: Sequence[int],
    bound: int = DEFAULT_BOUND,
    cofactor: int = 1,
    name: str | None = None,
    *,
    scheme: str = "csidh",
    e2: int = LEAST_E2,
    batches: Sequence[int] = (),
    bounds: Sequence[int] = (),
    key_degrees: int | None = None,
    negations: Sequence[Sequence[int]] = (),
) -> CsidhPrime:
    """The degrees may come in any order. Keys and batches take them in ascending order."""
    require_scheme(scheme)
    ascending, count = _checked_degrees(degrees), len(degrees)
    if cofactor < 1 or cofactor % 2 == 0:
        raise InputError("the cofactor must be positive and odd")
    if not LEAST_E2 <= e2 <= MAX_BITS:
        raise InputError(f"'e2' must be from {LEAST_E2} to {MAX_BITS}")
    if any(len(negation) != len(Negation._fields) for negation in negations):
        raise InputError("'negations' must be lists of three slots: a cause, a first and a last")
    if scheme == "csidh":
        runs = _singles(count, bound)
    elif scheme == "sqale":
        runs = _signs(count, count if key_degrees is None else key_degrees)
    else:
        runs = _batches(count, batches, bounds)
    p, space = (cofactor * math.prod(ascending) << e2) - 1, KeySpace(SCHEMES[scheme].form, (*runs,))
    params = CsidhPrime(
        name=name or f"{scheme}{p.bit_length()}",
        p=p,
        degrees=ascending,
        cofactor=cofactor,
        e2=e2,
        scheme=scheme,
        key_space=space,
        bound=max(batch.bound for batch in runs) if space.form == "exponents" else 1,
        negations=tuple(Negation(*negation) for negation in negations),
    )
    require_prime(params)
    if params.is_deterministic:
        _require_slots(params)
    return params


def with_bound(params: Params, bound: int) -> CsidhPrime:
    if not isinstance(params, CsidhPrime):
        raise InputError(f"a bound needs a prime given by its degrees, and {params.name} is not")
    if params.scheme != "csidh":
        title = SCHEMES[params.scheme].title
        raise InputError(f"a bound is for CSIDH's keys, and {params.name} has those of {title}")
    space = params.key_space._replace(batches=(*_singles(len(params.degrees), bound),))
    return replace(params, bound=bound, key_space=space)
