"""CSIDH's operations, with the wire format of its authors' code."""

import math
from dataclasses import replace
from random import Random

from isocore.chains.techniques import Techniques
from isocore.curves import Curve, Point
from isocore.curves.multiples import multiply
from isocore.host.errors import InputError
from isocore.lang import (
    Bit,
    Bytes,
    Data,
    Exchange,
    Fp,
    Round,
    declassify,
    operation,
    parameters,
    when,
)
from isocore.lang.operations import Continuation, Operation
from isocore.params.csidh import MAX_ACTION_DEGREE
from isocore.params.primes import CsidhPrime, Params, with_bound
from isocore.protocols.csidh.action import Action, random_element
from isocore.protocols.scheme import SEED, Offer, Request, Scheme, drawn, outputs, reject_any

SAMPLE_DEGREES = 4
SOUNDNESS_BITS = 128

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
    """The wire holds A in Montgomery's form, times 2 to the key's length in bits."""
    return pow(256, params.public_key_bytes, params.p)


def _encoded(params: CsidhPrime, a: Fp) -> Bytes:
    padding = Bytes(bytes(params.public_key_bytes - params.element_bytes))
    return (a * _scale(params)).to_bytes() + padding


def _decoded(params: CsidhPrime, pk: Bytes) -> tuple[Fp, Bit]:
    """A, and whether the key was below p."""
    a = Fp.from_bytes(pk[: params.element_bytes]) * pow(_scale(params), -1, params.p)
    return a, _encoded(params, a).equals(pk)


def _is_supersingular(a: Fp, pk: Bytes, seed: Bytes) -> Bit:
    """Whether p + 1 kills random points of the curve or its twist.

    On an ordinary curve of trace t, their orders would divide t too, so at most about 4 sqrt(p)
    of all x pass. The key is hashed in, so that its maker cannot aim at a seed that leaks.
    """
    params, curve = parameters(), Curve(a + 2, Fp(4))
    passed = ~(a.square() - 4).is_zero()
    bits_per_trial = params.bits // 2 - 4
    for trial in range(math.ceil(SOUNDNESS_BITS / bits_per_trial)):
        point = Point(random_element(seed, pk, Bytes(bytes([trial]))), Fp(1))
        passed &= multiply([point], params.p + 1, curve)[0].z.is_zero()
    return passed


def operations(params: CsidhPrime, techniques: Techniques) -> list[Operation]:
    key, public = params.key_space, Data(params.public_key_bytes)
    start = Bytes(bytes(params.public_key_bytes))

    @operation("csidh-derive", sk=key, pk=public, seed=SEED)
    def derive(sk: Bytes, pk: Bytes, seed: Bytes) -> dict[str, Bytes]:
        a, is_reduced = _decoded(params, pk)

        def validation(_: Bit) -> Bit:
            return is_reduced & _is_supersingular(a, pk, seed)

        needs_validation = declassify(~pk.equals(start), "the peer's key is not zero")
        reject_any({"the peer's key is invalid": ~when(needs_validation, validation, Bit(1))})
        # Time shows which points fail, and that depends on the walk's curves. It hides the key
        # only if nobody else can work out the points, so they depend on the key, and not on the
        # seed alone. The peer's key is there so that one seed never puts the same points on two
        # walks.
        randomness = random_element(seed, sk, pk)
        image, is_within = Action(sk, techniques).on(Curve(a + 2, Fp(4)), randomness)
        reject_any({"an exponent is past the bound": ~is_within})
        return {"ss": _encoded(params, 4 * image.a24 * image.c24.inverse() - 2)}

    @operation("csidh-keygen", sk=key, seed=SEED)
    def keygen(sk: Bytes, seed: Bytes) -> Continuation:
        return Continuation(derive, {"sk": sk, "pk": start, "seed": seed}, ("pk",))

    @operation("csidh-validate", pk=public, seed=SEED)
    def validate(pk: Bytes, seed: Bytes) -> dict[str, Bit]:
        a, is_reduced = _decoded(params, pk)
        return {"valid": is_reduced & _is_supersingular(a, pk, seed)}

    return [keygen, derive, validate]


def _peer_key(params: CsidhPrime, random: Random) -> dict[str, bytes]:
    """The public key of a secret that is 1 or -1 at the least degrees, and so quick to find."""
    few = params.degrees[:SAMPLE_DEGREES]
    short = with_bound(replace(params, degrees=few), 1)
    keygen, *_ = operations(short, Techniques())
    return outputs(keygen, short, random, sk=bytes(random.choices(b"\x01\xff", k=len(few))))


def _suits(params: Params) -> bool:
    return isinstance(params, CsidhPrime) and params.suits_action


def _offer(request: Request) -> Offer:
    params = request.params
    if not isinstance(params, CsidhPrime):
        raise InputError(f"CSIDH needs a prime given by its degrees, and {params.name} is not")
    if not params.suits_action:
        largest = f"{params.name} has {params.degrees[-1]}"
        raise InputError(f"CSIDH takes degrees up to {MAX_ACTION_DEGREE}, but {largest}")
    if params.scheme != "csidh":
        raise InputError(f"the action does not take the keys of {params.name}")
    keygen, derive, validate = operations(params, request.techniques)

    def exchange(random: Random) -> dict[str, bytes]:
        inputs: dict[str, bytes] = {}
        for step in EXCHANGE.rounds:
            secrets = drawn(keygen, params, random)
            inputs |= {step.names[name]: value for name, value in secrets.items()}
        return inputs

    samples = {
        keygen.name: lambda random: drawn(keygen, params, random),
        derive.name: lambda random: drawn(derive, params, random, **_peer_key(params, random)),
        validate.name: lambda random: drawn(validate, params, random, **_peer_key(params, random)),
        EXCHANGE.name: exchange,
    }
    return Offer([keygen, derive, validate], samples, [EXCHANGE])


SCHEME = Scheme("csidh", ("keygen", "derive", "validate", "exchange"), _suits, _offer)
