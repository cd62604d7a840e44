"""The two sets of inputs that a test compares."""

from collections.abc import Callable, Mapping, Sequence
from random import Random
from typing import NamedTuple

from isocore.design import inputs, timing
from isocore.host.errors import InputError
from isocore.ir.signature import Input
from isocore.params.primes import Params
from isocore.run import secrecy
from isocore.run.backends import Target

SEED_INPUT = "seed"
USUAL_TRACES, USUAL_SEED = 1000, 0

# Gives one trace's inputs by name. All its randomness must come from the generator.
Draw = Callable[[Random], Mapping[str, object]]


class Sets(NamedTuple):
    draws: Sequence[Draw]  # of set 0, and of set 1
    varied: Sequence[str] = ()
    fresh: Sequence[str] = ()


def specs_of(target: Target, name: str) -> dict[str, Input]:
    if name in target.exchanges:
        rounds = ", ".join(step.operation for step in target.exchanges[name].rounds)
        raise InputError(f"{name} is an exchange, so trace one of its operations: {rounds}")
    if name not in target.inputs:
        raise secrecy.unknown("operation", name, target.inputs)
    return {spec.name: spec for spec in target.inputs[name]}


def _require_known(names: Sequence[object], specs: Mapping[str, Input]) -> None:
    for name in names:
        if not isinstance(name, str) or name not in specs:
            raise secrecy.unknown("input", name if isinstance(name, str) else secrecy.HIDDEN, specs)


def _checked(spec: Input, value: object, params: Params) -> bytes:
    data = inputs.wire_bytes(spec, value, params)
    if spec.form == "claim" and len(data) != spec.size:
        raise InputError(f"{spec.name} must be {spec.size} bytes long, to reach the core")
    return data


def packed(specs: Mapping[str, Input], values: Mapping[str, object], params: Params) -> bytes:
    if not isinstance(values, Mapping):
        raise InputError(f"a trace's inputs must be a dict, not {type(values).__name__}")
    _require_known(list(values), specs)
    if missing := [name for name in specs if name not in values]:
        raise InputError(f"a trace needs every input, and {missing[0]} is missing")
    return b"".join(_checked(spec, values[name], params) for name, spec in specs.items())


def _is_key(spec: Input) -> bool:
    return spec.form in inputs.DRAWN_FORMS or any(map(_is_key, spec.parts))


def _redrawn(spec: Input, fixed: bytes, params: Params, random: Random, whole: bool) -> bytes:
    """A random value as long as `fixed`. Unless `whole`, the parts beside a key stay fixed."""
    if spec.parts:
        parts = []
        for part in spec.parts:
            piece, fixed = fixed[: part.size], fixed[part.size :]
            stays = not whole and _is_key(spec) and not _is_key(part)
            parts.append(piece if stays else _redrawn(part, piece, params, random, whole))
        return b"".join(parts)
    if spec.form in inputs.DRAWN_FORMS:
        return inputs.draw(spec, random)
    if spec.form == "elements":
        size = params.element_bytes
        elements = (random.randrange(params.p) for _ in range(spec.size // size))
        return b"".join(element.to_bytes(size, "little") for element in elements)
    return random.randbytes(len(fixed))


def _fixed(
    target: Target, name: str, given: Mapping[str, object], random: Random
) -> dict[str, bytes]:
    """Those given, then a built-in operation's own valid sample, and else random values."""
    specs, params = specs_of(target, name), target.params
    values = {key: _checked(specs[key], value, params) for key, value in given.items()}
    missing = [spec for spec in specs.values() if spec.name not in values]
    if any(spec.form not in inputs.DRAWN_FORMS for spec in missing):
        rest = timing.sample_inputs(target.design).get(name, b"")
        for spec in specs.values() if rest else ():
            size = len(rest) if spec.form == "message" else spec.size
            values.setdefault(spec.name, rest[:size])
            rest = rest[size:]
    for spec in missing:
        if spec.name not in values:
            values[spec.name] = _redrawn(spec, bytes(spec.size), params, random, whole=True)
    return values


def own(draws: Sequence[Draw], *others: object) -> Sets:
    """A caller's two sets, which leave nothing for the `others` to say."""
    if len(draws) != 2 or not all(map(callable, draws)):
        raise InputError(
            "sets must be two functions, each from a random.Random to a trace's inputs"
        )
    if any(other is not None for other in others):
        raise InputError("sets give all the inputs, so leave out inputs, vary and fresh")
    return Sets(draws)


def fixed_against_random(
    target: Target,
    name: str,
    given: Mapping[str, object],
    vary: Sequence[str] | None,
    fresh: Sequence[str] | None,
    seed: int,
) -> Sets:
    """`vary` is fixed in set 0 and random in set 1. `fresh` is random in both."""
    specs = specs_of(target, name)
    _require_known([*given, *(vary or ()), *(fresh or ())], specs)
    if fresh is None:
        is_taken = SEED_INPUT in (*given, *(vary or ()))
        fresh = [SEED_INPUT] if SEED_INPUT in specs and not is_taken else []
    if clash := [key for key in fresh if key in (*given, *(vary or ()))]:
        raise InputError(f"{clash[0]} is fresh in each trace, so it cannot be given or varied too")
    if vary is None:
        others = [key for key in specs if key not in (*fresh, SEED_INPUT)]
        vary = [key for key in others if _is_key(specs[key])] or others
    fixed = _fixed(target, name, given, Random(f"{seed} fixed"))

    def draw(*changing: str) -> Draw:
        return lambda random: (
            fixed
            | {k: _redrawn(specs[k], fixed[k], target.params, random, False) for k in changing}
        )

    return Sets((draw(*fresh), draw(*fresh, *vary)), list(vary), list(fresh))
