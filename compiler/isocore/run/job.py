"""Runs an operation, or the rounds of an exchange, on any back end."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from isocore.design import inputs, rounds
from isocore.host.errors import InputError
from isocore.ir.signature import VERDICT, Exchange, Round
from isocore.lang.drawing import draws
from isocore.run import secrecy
from isocore.run.backends import Answer, Backend, Target
from isocore.run.draws import NO_DRAW, Supply
from isocore.run.saving import Saved

NOT_VALID = b"\0"


@dataclass(eq=False, repr=False)
class Result(Mapping[str, bytes]):
    """What a run gave. It reads and compares as its `outputs` do, but its repr hides them."""

    outputs: dict[str, bytes]  # with the secrets that were drawn
    rounds: dict[str, int | None] = field(default_factory=dict)  # each one's cycles
    agreed: bool | None = None
    backend: str = ""
    saved: Saved | None = None
    notes: list[str] = field(default_factory=list)
    subject: str = "the key"  # of the output `valid`, if there is one

    @property
    def cycles(self) -> int | None:
        known = [cycles for cycles in self.rounds.values() if cycles is not None]
        return sum(known) if known else None

    @property
    def problem(self) -> str | None:
        """The bad news that the outputs themselves bring, if any."""
        if self.agreed is False:
            return "the shared secrets differ"
        return f"{self.subject} is not valid" if self.outputs.get(VERDICT) == NOT_VALID else None

    def __getitem__(self, name: str) -> bytes:
        return self.outputs[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.outputs)

    def __len__(self) -> int:
        return len(self.outputs)

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name} ({len(value)} bytes)" for name, value in self.items())
        return f"<Result: {sizes}; cycles {self.cycles}>"


class Run:
    """Checks the name and the values when it is made, before anything slow happens.

    With a `supply` of noise, a core that has a random source draws what is left out.
    """

    def __init__(
        self, target: Target, name: str, given: Mapping[str, object], supply: Supply | None = None
    ) -> None:
        self._noise, self._supply = supply and target.noise, supply
        self.draw = NO_DRAW  # of the latest start
        self._inputs = target.inputs
        if name not in self._inputs and name not in target.exchanges:
            raise secrecy.unknown("operation", name, [*self._inputs, *target.exchanges])
        self._exchange = target.exchanges.get(name) or Exchange(name, (Round(name),))
        wanted = rounds.outside_inputs(self._exchange, self._inputs)
        self._given = {}
        for key, value in given.items():
            if key not in wanted:
                shown = key if isinstance(key, str) else secrecy.HIDDEN
                raise secrecy.unknown(f"input of {name}:", shown, wanted)
            self._given[key] = inputs.wire_bytes(wanted[key], value, target.params)
        missing = {key: spec for key, spec in wanted.items() if key not in given}
        if self._noise:
            missing = {
                k: spec for k, spec in missing.items() if spec.form not in inputs.DRAWN_FORMS
            }
        self._drawn = {key: inputs.draw(spec) for key, spec in missing.items()}
        self._answers: list[Answer] = []

    def starts(self) -> Iterator[tuple[str, dict[str, bytes]]]:
        """Each round's operation and inputs. Call `answer` before asking for the next."""
        values, self.result = self._given | self._drawn, Result(dict(self._drawn))
        for number, step in enumerate(self._exchange.rounds):
            if self._has_misfit(step, values):
                answer = Answer({VERDICT: NOT_VALID}, None)
            else:
                yield step.operation, self._inputs_of(step, values)
                answer = self._answers.pop()
            outputs = rounds.renamed(step, answer.outputs)
            if clash := set(outputs) & set(self._drawn):
                raise InputError(f"{min(clash)} is an output too, so give it as an input")
            values |= outputs
            self.result.outputs |= outputs
            repeated = f" ({number + 1})" if step.operation in self.result.rounds else ""
            self.result.rounds[step.operation + repeated] = answer.cycles
        if missing := set(self._exchange.agree) - set(values):
            raise InputError(f"{self._exchange.name} has no value named {min(missing)}")
        if self._exchange.agree:
            self.result.agreed = len({values[name] for name in self._exchange.agree}) == 1

    def _inputs_of(self, step: Round, values: Mapping[str, bytes]) -> dict[str, bytes]:
        """Zeros keep the places of those that the core is to draw."""
        specs, blanks, choice = self._inputs[step.operation], {}, 0
        sizes = {spec.name: spec.size for spec in specs}
        for number, name in enumerate(draws(specs) if self._noise else ()):
            if (key := step.names.get(name, name)) not in values:
                blanks[key], choice = bytes(sizes[name]), choice | 1 << number
        self.draw = NO_DRAW
        if choice and self._noise and self._supply:
            self.draw = self._supply.draw(choice, self._noise)
        return rounds.inputs_of(step, self._inputs, {**values, **blanks})

    def _has_misfit(self, step: Round, values: Mapping[str, bytes]) -> bool:
        """Whether a claim has the wrong length. The core has no way to take such a one."""
        claims = [spec for spec in self._inputs[step.operation] if spec.form == "claim"]
        if claims:
            self.result.subject = " or ".join(spec.name for spec in claims)
        for spec in claims:
            name = step.names.get(spec.name, spec.name)
            if name in values and len(values[name]) != spec.size:
                found = f"{name} has {len(values[name])} bytes, not {spec.size}"
                self.result.notes.append(f"{found}, so it never reached the core.")
                return True
        return False

    def answer(self, answer: Answer) -> None:
        self._answers.append(answer)

    def on(self, backend: Backend) -> Result:
        for operation, values in self.starts():
            self.answer(backend(operation, b"".join(values.values()), self.draw))
        return self.result
