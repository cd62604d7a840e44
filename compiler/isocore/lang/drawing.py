"""Lets an operation draw its secrets and seeds from a core's random source.

The hardware puts two more inputs after the host's: a byte with a bit for each input that is to be
drawn, and raw noise. SHAKE256 of the noise gives every such input in turn, and the bits choose
between those and the host's. The cycles are the same either way.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from isocore.ir.signature import Input
from isocore.lang import key_spaces
from isocore.lang.context import ProgramError, parameters
from isocore.lang.control import select
from isocore.lang.hashes import Message, shake256
from isocore.lang.operations import Continuation, Data, Operation
from isocore.lang.values import Bytes

MOST_DRAWS = 8
SEED = "seed"  # an input of this name never leaves the core
KEY_SEED_BYTES = 32  # for a key that is not plain bits
CHOICE, NOISE = "the choice", "the noise"  # no input of a user's can have these names
RELEASED = "isocore-drawn-keys"  # the last output


def _drawable(specs: Sequence[Input]) -> list[Input]:
    return [spec for spec in specs if spec.form == "key" or spec.key_space]


def draws(specs: Sequence[Input]) -> dict[str, bool]:
    """The inputs that can be drawn, in the order of their bits, and whether each is released."""
    gives_only_a_verdict = any(spec.form == "claim" for spec in specs)
    return {spec.name: spec.name != SEED and not gives_only_a_verdict for spec in _drawable(specs)}


def _fresh(specs: Sequence[Input], noise: Bytes) -> dict[str, Bytes]:
    sizes = [KEY_SEED_BYTES if spec.key_space else spec.size for spec in specs]
    rest, values = shake256(sum(sizes), noise), {}
    for spec, size in zip(specs, sizes, strict=True):
        own, rest = rest[:size], rest[size:]
        if spec.key_space:
            own = key_spaces.drawn(spec, own)
        elif top_bits := spec.bits % 8:
            own = own[:-1] + (own[-1:] & Bytes(bytes([(1 << top_bits) - 1])))
        values[spec.name] = own
    return values


def _hands_on(onward: Continuation, specs: Sequence[Input], values: Mapping[str, Any]) -> bool:
    """Whether the next operation would draw and release just what this one does."""
    theirs = onward.operation.inputs(parameters())
    is_alike = _drawable(theirs) == _drawable(specs) and draws(theirs) == draws(specs)
    return is_alike and all(onward.inputs[name] is values[name] for name in draws(specs))


def with_draws(operation: Operation, specs: Sequence[Input], noise_bytes: int) -> Operation:
    """Its released keys follow its own outputs; one that the host gave is zeros there."""
    released = draws(specs)
    if len(released) > MOST_DRAWS:
        problem = f"with --random, an operation takes at most {MOST_DRAWS} keys and seeds"
        raise ProgramError(f"{problem}; put some in a Joined", operation.line)

    def function(**given: Any) -> Mapping[str, Any] | Continuation:
        hidden = {name: given.pop(name) for name in (CHOICE, NOISE) if released}
        values, keys = dict(given), []
        fresh = _fresh(_drawable(specs), hidden[NOISE]) if released else {}
        for number, (name, value) in enumerate(fresh.items()):
            is_drawn = hidden[CHOICE].bit(number)
            values[name] = select(is_drawn, value, given[name])
            if released[name]:
                keys.append(select(is_drawn, value, Bytes(bytes(len(value)))))
        extra = {RELEASED: Bytes.join(*keys)} if keys else {}

        returned = operation.function(**values)
        if isinstance(returned, Continuation) and _hands_on(returned, specs, values):
            later = returned.operation
            later = with_draws(later, later.inputs(parameters()), noise_bytes)
            inputs = {**returned.inputs, **{name: given[name] for name in released}, **hidden}
            return Continuation(later, inputs, (*returned.outputs, *extra))
        if isinstance(returned, Continuation):
            returned = returned.inlined()
        is_well_formed = isinstance(returned, Mapping) and returned
        return {**returned, **extra} if is_well_formed else returned

    fixed = {name: kind for name, kind in operation.declared.items() if kind is not Message}
    hidden = {CHOICE: Data(1), NOISE: Data(noise_bytes)} if released else {}
    return replace(operation, declared=fixed | hidden | dict(operation.declared), function=function)
