"""The operations of the CSIDH family, with the wire formats of its authors' code."""

from functools import cache
from random import Random

from isocore.chains.techniques import Techniques
from isocore.curves import Curve
from isocore.host.errors import InputError
from isocore.lang import Bit, Bytes, Data, Exchange, Fp, Round, declassify, operation, select, when
from isocore.lang.operations import Continuation, Operation
from isocore.params.csidh import MAX_ACTION_DEGREE, POINT_SEED_BYTES
from isocore.params.primes import CsidhPrime, Params
from isocore.protocols.csidh.action import Action
from isocore.protocols.csidh.keys import read_key
from isocore.protocols.csidh.points import elligator, random_element
from isocore.protocols.csidh.validation import (
    curve_with,
    has_full_order,
    is_smooth,
    is_supersingular,
    least_seed,
)
from isocore.protocols.scheme import SEED, Offer, Request, Scheme, drawn, reject_any

SAMPLE_A = 6  # 2-isogenous to the starting curve, so supersingular for every such prime
INVALID = "the peer's key is invalid"

EXCHANGE = Exchange(
    "csidh-exchange",
    (
        Round("csidh-keygen", {"sk": "ska", "pk": "pka", "seed": "seed1"}),
        Round("csidh-keygen", {"sk": "skb", "pk": "pkb", "seed": "seed2"}),
        Round("csidh-derive", {"sk": "ska", "pk": "pkb", "ss": "ssa", "seed": "seed3"}),
        Round("csidh-derive", {"sk": "skb", "pk": "pka", "ss": "ssb", "seed": "seed4"}),
    ),
    agree=("ssa", "ssb"),
)


def _scale(params: CsidhPrime) -> int:
    """The wire holds A in Montgomery's form, times 2 to its length in bits."""
    return pow(256, params.curve_bytes, params.p)


def _fitted(data: Bytes, size: int) -> Bytes:
    return data[:size] + Bytes(bytes(max(0, size - len(data))))


def _encoded(params: CsidhPrime, a: Fp) -> Bytes:
    return _fitted((a * _scale(params)).to_bytes(), params.curve_bytes)


def _decoded(params: CsidhPrime, data: Bytes, scale: int) -> tuple[Fp, Bit]:
    """The number over the scale, and whether it was below p."""
    number = Fp.from_bytes(data[: params.element_bytes])
    return number * pow(scale, -1, params.p), _fitted(number.to_bytes(), len(data)).equals(data)


def _coefficient(curve: Curve) -> Fp:
    a: Fp = 4 * curve.a24 * curve.c24.inverse() - 2
    return a


def _action(params: CsidhPrime, sk: Bytes, techniques: Techniques, harden: bool) -> Action:
    key = read_key(params, sk)
    reject_any({"the secret key is outside its key space": ~key.is_valid()})
    return Action(params, key, techniques, harden)


def _start(a: Fp, seed: Bytes | None) -> Curve:
    """With a seed, both constants have a random factor, which the points then share."""
    if seed is None:
        return curve_with(a)
    factor = random_element(seed, Bytes(b"curve"))
    factor = select(factor.is_zero(), Fp(1), factor)
    return Curve(*(constant * factor for constant in curve_with(a)))


def _with_random_points(
    params: CsidhPrime, techniques: Techniques, harden: bool
) -> list[Operation]:
    public, start = Data(params.public_key_bytes), Bytes(bytes(params.public_key_bytes))

    @operation("csidh-derive", sk=params.key_space, pk=public, seed=SEED)
    def derive(sk: Bytes, pk: Bytes, seed: Bytes) -> dict[str, Bytes]:
        a, is_reduced = _decoded(params, pk, _scale(params))

        def validation(_: Bit) -> Bit:
            return is_reduced & is_supersingular(a, pk, seed)

        needs_validation = declassify(~pk.equals(start), "the peer's key is not zero")
        reject_any({INVALID: ~when(needs_validation, validation, Bit(1))})
        action = _action(params, sk, techniques, harden)
        # Time shows which points fail, and that depends on the walk's curves. It hides the key
        # only if nobody else can work out the points, so they depend on the key, and not on the
        # seed alone. The peer's key is there so that one seed never puts the same points on two
        # walks.
        randomness = random_element(seed, sk, pk)
        image = action.from_randomness(_start(a, seed if harden else None), randomness)
        return {"ss": _encoded(params, _coefficient(image))}

    @operation("csidh-keygen", sk=params.key_space, seed=SEED)
    def keygen(sk: Bytes, seed: Bytes) -> Continuation:
        return Continuation(derive, {"sk": sk, "pk": start, "seed": seed}, ("pk",))

    @operation("csidh-validate", pk=public, seed=SEED)
    def validate(pk: Bytes, seed: Bytes) -> dict[str, Bit]:
        a, is_reduced = _decoded(params, pk, _scale(params))
        return {"valid": is_reduced & is_supersingular(a, pk, seed)}

    return [keygen, derive, validate]


@cache
def _starting_seed(params: CsidhPrime) -> int:
    """It follows from the prime, so it is found while compiling, as SIDH's bases are."""
    search = operation("seed")(lambda: {"u": least_seed(params, Fp(0))})
    return int.from_bytes(search.evaluate(params, b"")["u"], "little")


def _deterministic(params: CsidhPrime, techniques: Techniques, harden: bool) -> list[Operation]:
    public, seeded = Data(params.public_key_bytes), {"seed": SEED} if harden else {}

    def judged(pk: Bytes) -> tuple[Fp, Fp, Bit]:
        a, is_reduced = _decoded(params, pk[: params.curve_bytes], _scale(params))
        u, is_small = _decoded(params, pk[params.curve_bytes :], 1)
        return a, u, has_full_order(params, a, u) & is_smooth(a) & is_reduced & is_small

    def image(sk: Bytes, a: Fp, u: Fp, seed: Bytes | None) -> Fp:
        action, curve = _action(params, sk, techniques, harden), _start(a, seed)
        return _coefficient(action.from_points(curve, elligator(u, curve)))

    @operation("csidh-derive", sk=params.key_space, pk=public, **seeded)
    def derive(sk: Bytes, pk: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        a, u, is_valid = judged(pk)
        reject_any({INVALID: ~is_valid})
        return {"ss": _encoded(params, image(sk, a, u, seed))}

    @operation("csidh-keygen", sk=params.key_space, **seeded)
    def keygen(sk: Bytes, seed: Bytes | None = None) -> dict[str, Bytes]:
        a = image(sk, Fp(0), Fp(_starting_seed(params)), seed)
        u = _fitted(least_seed(params, a).to_bytes(), POINT_SEED_BYTES)
        return {"pk": _encoded(params, a) + u}

    @operation("csidh-validate", pk=public)
    def validate(pk: Bytes) -> dict[str, Bit]:
        return {"valid": judged(pk)[2]}

    return [keygen, derive, validate]


def operations(params: CsidhPrime, techniques: Techniques, harden: bool = False) -> list[Operation]:
    kind = _deterministic if params.is_deterministic else _with_random_points
    return kind(params, techniques, harden)


def sample_key(params: CsidhPrime) -> dict[str, bytes]:
    """A valid public key that takes the whole validation, and no action to find."""
    if params.is_deterministic:
        number = _starting_seed(params) << 8 * params.curve_bytes
    else:
        number = SAMPLE_A * _scale(params) % params.p
    return {"pk": number.to_bytes(params.public_key_bytes, "little")}


def _suits(params: Params) -> bool:
    return isinstance(params, CsidhPrime) and params.suits_action


def _offer(request: Request) -> Offer:
    params = request.params
    if not isinstance(params, CsidhPrime):
        raise InputError(f"CSIDH needs a prime given by its degrees, and {params.name} is not")
    if not params.suits_action:
        largest = f"{params.name} has {params.key_degrees[-1]}"
        raise InputError(f"CSIDH takes degrees up to {MAX_ACTION_DEGREE}, but {largest}")
    keygen, derive, validate = operations(params, request.techniques, request.harden)

    def exchange(random: Random) -> dict[str, bytes]:
        inputs: dict[str, bytes] = {}
        for step in EXCHANGE.rounds:
            secrets = drawn(keygen, params, random)
            inputs |= {step.names[name]: value for name, value in secrets.items()}
        return inputs

    samples = {
        keygen.name: lambda random: drawn(keygen, params, random),
        derive.name: lambda random: drawn(derive, params, random, **sample_key(params)),
        validate.name: lambda random: drawn(validate, params, random, **sample_key(params)),
        EXCHANGE.name: exchange,
    }
    return Offer([keygen, derive, validate], samples, [EXCHANGE])


SCHEME = Scheme("csidh", ("keygen", "derive", "validate", "exchange"), _suits, _offer)
