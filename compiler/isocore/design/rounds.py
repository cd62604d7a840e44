"""How the rounds of an exchange pass values on. One operation is an exchange of one round."""

from collections.abc import Mapping
from dataclasses import replace
from typing import TypeVar

from isocore.host.errors import InputError
from isocore.ir.signature import Exchange, Input, Round

# Each operation's inputs.
Specs = Mapping[str, tuple[Input, ...]]
T = TypeVar("T")


def renamed(step: Round, values: Mapping[str, T]) -> dict[str, T]:
    """From the operation's names to the exchange's."""
    return {step.names.get(name, name): value for name, value in values.items()}


def outside_inputs(exchange: Exchange, specs: Specs) -> dict[str, Input]:
    """Inputs that no earlier round makes. A round names each output that it passes on."""
    wanted: dict[str, Input] = {}
    made: set[str] = set()
    for step in exchange.rounds:
        taken = renamed(step, {spec.name: spec for spec in specs[step.operation]})
        wanted |= {n: replace(spec, name=n) for n, spec in taken.items() if n not in made}
        made |= set(step.names.values()) - set(taken)
    return wanted


def inputs_of(step: Round, specs: Specs, values: Mapping[str, bytes]) -> dict[str, bytes]:
    """A round's inputs, in order and by its operation's names, out of the exchange's values."""
    inputs = {}
    for spec in specs[step.operation]:
        name = step.names.get(spec.name, spec.name)
        if name not in values or (len(values[name]) != spec.size and spec.form != "message"):
            raise InputError(f"no round gives {step.operation} a fitting {name}")
        inputs[spec.name] = values[name]
    return inputs
