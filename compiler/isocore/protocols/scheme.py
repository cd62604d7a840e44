"""What the catalog asks of a scheme, and what every scheme needs to answer."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from random import Random

from isocore.chains.techniques import Techniques
from isocore.ir.signature import Exchange
from isocore.lang import Bit, Key, declassify, reject_if
from isocore.lang.operations import Operation, Replacement
from isocore.params.primes import Params

SEED = Key(256)

# Draws inputs that an operation or an exchange accepts.
Sample = Callable[[Random], dict[str, bytes]]

# Each way in which an input can be bad, by a name that says the cause: 1 if it is.
Faults = Mapping[str, Bit]


@dataclass(frozen=True)
class Request:
    """The part of a build that decides a scheme's operations."""

    params: Params
    techniques: Techniques
    harden: bool = False
    replacements: Sequence[Replacement] = ()


@dataclass(frozen=True)
class Offer:
    """What a scheme adds to a build."""

    operations: Sequence[Operation]
    samples: Mapping[str, Sample]
    exchanges: Sequence[Exchange] = ()
    # These are numbered after all others, a user's too, so that adding one moves no number.
    trailing: Sequence[Operation] = ()
    chains: Collection[int] = ()  # the lengths of those that follow a strategy
    takes_replacements: bool = False


@dataclass(frozen=True)
class Scheme:
    name: str  # for --protocol, and the first word of its operations' names
    commands: Collection[str]  # the rest of those names, and of its exchanges'
    suits: Callable[[Params], bool]
    offer: Callable[[Request], Offer]  # refuses a prime that does not suit it


def reject_any(faults: Faults) -> None:
    for cause, is_present in faults.items():
        reject_if(declassify(is_present, cause))


def drawn(operation: Operation, params: Params, random: Random, **given: bytes) -> dict[str, bytes]:
    """The operation's inputs: those given, and random keys and seeds for the rest."""
    inputs = {}
    for spec in operation.inputs(params):
        if spec.name in given:
            inputs[spec.name] = given[spec.name]
        elif spec.key_space:
            inputs[spec.name] = spec.key_space.draw(random)
        else:
            inputs[spec.name] = random.getrandbits(spec.bits).to_bytes(spec.size, "little")
    return inputs


def outputs(
    operation: Operation, params: Params, random: Random, **given: bytes
) -> dict[str, bytes]:
    """Its outputs for such inputs, on plain integers, to be another operation's sample."""
    return operation.evaluate(params, b"".join(drawn(operation, params, random, **given).values()))
