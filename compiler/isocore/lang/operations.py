"""Operations: the entry points of a program, with their inputs and outputs in wire format."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, is_dataclass
from typing import Any, cast

from isocore.ir.graph import Line, Trace
from isocore.ir.signature import VERDICT, Input
from isocore.lang.context import ProgramError, caller_line, evaluating, parameters
from isocore.lang.fp2 import Fp2
from isocore.lang.hashes import Message
from isocore.lang.plain import Plain
from isocore.lang.tracer import Library, Tracer
from isocore.lang.values import Bit, Bytes, Fp
from isocore.params.key_space import KeySpace
from isocore.params.primes import Params

NAME = re.compile(r"[A-Za-z][A-Za-z0-9_-]{0,63}")

MAX_INPUT_BYTES = 32_767

Amount = int | Callable[[Params], int]


@dataclass(frozen=True)
class Key:
    """A little-endian number of `bits` bits, passed as Bytes. Left out, it is drawn at random."""

    bits: Amount


@dataclass(frozen=True)
class Data:
    """Any `size` bytes, passed as Bytes."""

    size: Amount


class Claim(Data):
    """Data from a peer, for an operation that gives only `valid`. A wrong length is not valid."""


@dataclass(frozen=True)
class Elements:
    """`count` elements of Fp or Fp2, passed as a list, or still as Bytes."""

    field: type[Fp] | type[Fp2]
    count: int
    as_bytes: bool = False


class Joined:
    """Several values packed into one input, passed as a dict."""

    def __init__(self, **parts: "Declared") -> None:
        self.parts = parts


Declared = type[Fp] | type[Fp2] | type[Message] | Key | Data | Elements | KeySpace | Joined


@dataclass(frozen=True)
class Continuation:
    """Returned in place of outputs: a later operation goes on, so that the two share their ROM."""

    operation: "Operation"
    inputs: Mapping[str, Bytes]
    outputs: tuple[str, ...]  # this operation's names for that one's outputs

    def inlined(self) -> dict[str, Bytes]:
        """Its outputs, with the later operation traced anew, so that the two share no ROM."""
        outputs = self.operation._run(_packed(self), None)
        found = outputs.inlined() if isinstance(outputs, Continuation) else outputs
        return dict(zip(self.outputs, found.values(), strict=True))


def _encoded(name: str, output: Any, line: Line) -> Bytes:
    if isinstance(output, Bytes):
        return output
    if isinstance(output, Fp | Fp2 | Bit):
        return output.to_bytes()
    if isinstance(output, dict):
        output = list(output.values())
    elif is_dataclass(output) and not isinstance(output, type):
        output = [getattr(output, part.name) for part in fields(output)]
    if not isinstance(output, list | tuple):
        found = f"output {name!r} holds {type(output).__name__}"
        raise ProgramError(f"{found}; give Fp, Fp2, Bit or Bytes values, as in Fp(3)", line)
    return Bytes.join(*(_encoded(name, item, line) for item in output))


def _unpacked(declared: Mapping[str, Declared], specs: tuple[Input, ...], data: Bytes) -> Any:
    values = {}
    for spec in specs:
        values[spec.name] = _decoded(declared[spec.name], spec, data[: spec.size])
        data = data[spec.size :]
    return values


def _decoded(declared: Any, spec: Input, data: Bytes) -> Any:
    if isinstance(declared, Joined):
        return _unpacked(declared.parts, spec.parts, data)
    if isinstance(declared, Elements):
        if declared.as_bytes:
            return data
        size = parameters().element_bytes * (2 if declared.field is Fp2 else 1)
        return [declared.field.from_bytes(data[k:][:size]) for k in range(0, len(data), size)]
    return data if isinstance(declared, Key | Data | KeySpace) else declared.from_bytes(data)


@dataclass(frozen=True)
class Operation:
    name: str
    declared: Mapping[str, Declared]
    function: Callable[..., Mapping[str, Any] | Continuation]
    line: Line

    def inputs(self, params: Params) -> tuple[Input, ...]:
        specs = tuple(self._input(name, kind, params) for name, kind in self.declared.items())
        if any(spec.form == "message" for spec in specs[:-1]):
            raise ProgramError(
                "an operation takes at most one Message, as its last input", self.line
            )
        if sum(spec.size for spec in specs) > MAX_INPUT_BYTES:
            raise ProgramError(
                f"the inputs overflow the limit of {MAX_INPUT_BYTES} bytes", self.line
            )
        return specs

    def input_size(self, params: Params) -> int:
        return sum(spec.size for spec in self.inputs(params))

    def _input(self, name: str, declared: Declared, params: Params) -> Input:
        def amount(given: Amount) -> int:
            number = given(params) if callable(given) else given
            if not isinstance(number, int) or number < 1:
                raise ProgramError(f"input {name!r} needs a positive size, not {number}", self.line)
            return number

        if isinstance(declared, Key):
            return Input(name, "key", (amount(declared.bits) + 7) // 8, amount(declared.bits))
        if isinstance(declared, Joined):
            for part in declared.parts:
                require_name(part, self.line)
            parts = tuple(self._input(*part, params) for part in declared.parts.items())
            if any(part.form in ("claim", "message") for part in parts):
                raise ProgramError(f"a Claim or a Message cannot be a part of {name!r}", self.line)
            return Input(name, "bytes", amount(sum(part.size for part in parts)), parts=parts)
        if isinstance(declared, KeySpace):
            form, batches = declared
            most = max(batch.bound for batch in batches) if form == "exponents" else 1
            return Input(name, form, declared.key_bytes, bound=most, batches=batches)
        if isinstance(declared, Data):
            is_claim = isinstance(declared, Claim)
            return Input(name, "claim" if is_claim else "bytes", amount(declared.size))
        if declared is Message:
            return Input(name, "message", 0)
        elements = declared if isinstance(declared, Elements) else Elements(cast(Any, declared), 1)
        if elements.field not in (Fp, Fp2):
            raise ProgramError(f"input {name!r} must be Fp, Fp2, or a declaration", self.line)
        count = amount(elements.count) * (2 if elements.field is Fp2 else 1)
        return Input(name, "elements", count * params.element_bytes)

    def _run(self, packed: Bytes, message: Any) -> dict[str, Bytes] | Continuation:
        """`message` is the handle for an input of that kind, if there is one."""
        specs = self.inputs(parameters())
        fed = {spec.name: Message.wrap(message) for spec in specs if spec.form == "message"}
        fixed = tuple(spec for spec in specs if spec.name not in fed)
        returned = self.function(**_unpacked(self.declared, fixed, packed), **fed)
        if isinstance(returned, Continuation):
            return returned
        if not isinstance(returned, Mapping) or not returned:
            raise ProgramError("an operation must return a dict of named outputs", self.line)
        for name in returned:
            require_name(name, self.line)
        if any(spec.form == "claim" for spec in specs) and not _is_verdict(returned):
            wanted = f"an operation that takes a Claim must give only the Bit {VERDICT!r}"
            raise ProgramError(wanted, self.line)
        return {name: _encoded(name, output, self.line) for name, output in returned.items()}

    def packed(self, inputs: Bytes, message: Any) -> Bytes:
        """The outputs, or the next operation's inputs, in one string."""
        return _packed(self._run(inputs, message))

    def evaluate(self, params: Params, packed: bytes) -> dict[str, bytes]:
        """The outputs on plain integers. Raises Rejected if the program refuses its input."""
        size = self.input_size(params)
        with evaluating(plain := Plain(params)):
            try:
                outputs = self._run(Bytes(packed[:size]), packed[size:])
            finally:
                if plain.rejection:
                    raise plain.rejection
            if isinstance(outputs, Continuation):
                results = outputs.operation.evaluate(params, _packed(outputs).handle)
                return dict(zip(outputs.outputs, results.values(), strict=True))
            return {name: data.handle for name, data in outputs.items()}

    def trace(self, library: Library) -> Trace:
        tracer = Tracer(library, home=self.line)
        inputs = tracer.given("bytes", self.input_size(library.params))
        message = tracer.given("message") if Message in self.declared.values() else None
        with evaluating(tracer):
            outputs = self._run(Bytes.wrap(inputs), message)
            output = tracer.value(_packed(outputs).handle, "bytes")
        if isinstance(outputs, Continuation):
            onward = library.traces[outputs.operation.name]
            sizes = dict(zip(outputs.outputs, onward.output_sizes.values(), strict=True))
        else:
            onward, sizes = None, {name: len(data) for name, data in outputs.items()}
        body, notes = tracer.finish([output]), tracer.annotations
        regions = tracer.regions
        trace = Trace(self.name, inputs, body, output, sizes, notes, regions, message, onward)
        library.traces[self.name] = trace
        return trace


def _is_verdict(outputs: Mapping[str, Any]) -> bool:
    return list(outputs) == [VERDICT] and isinstance(outputs[VERDICT], Bit)


def _packed(outputs: dict[str, Bytes] | Continuation) -> Bytes:
    if isinstance(outputs, Continuation):
        return Bytes.join(*(outputs.inputs[name] for name in outputs.operation.declared))
    return Bytes.join(*outputs.values())


def require_name(name: object, line: Line) -> None:
    if not isinstance(name, str) or not NAME.fullmatch(name):
        rule = "a letter, then up to 63 letters, digits, - or _"
        raise ProgramError(f"{name!r} is not a usable name ({rule})", line)


def operation(
    name: str, /, **inputs: Declared
) -> Callable[[Callable[..., Mapping[str, Any] | Continuation]], Operation]:
    """Declares an operation. The function takes the inputs by name, and returns named outputs."""
    line = caller_line()
    if callable(name):
        raise ProgramError('give the name and inputs, as in @operation("cube", x=Fp)')
    for checked in (name, *inputs):
        require_name(checked, line)
    return lambda function: Operation(name, inputs, function, line)


@dataclass(frozen=True)
class Replacement:
    formula: str
    function: Callable[..., Any]
    line: Line


def replaces(formula: str) -> Callable[[Callable[..., Any]], Replacement]:
    """Puts the function in the place of a built-in protocol's formula of that name."""
    line = caller_line()
    return lambda function: Replacement(formula, function, line)
