"""What an operation takes and gives, as plain data that a build folder can store."""

from dataclasses import dataclass, field
from typing import Literal, cast

from isocore.ir.graph import Line
from isocore.params.key_space import Batch, KeyForm, KeySpace

Form = Literal["key", "elements", "bytes", "claim", "message"] | KeyForm
VERDICT = "valid"  # the name of an output that says whether the inputs were


@dataclass(frozen=True)
class Input:
    """A "key" is a number below 2^bits; "elements" are numbers below p; "bytes" are anything.

    One with `batches` is a key of the CSIDH family, and no exponent of it is past `bound`.
    An input with `parts` is those, in order.
    A "claim" is bytes that a peer chose, so a wrong length only makes it invalid.
    A "message" has any length. It comes last, and its size is 0.
    """

    name: str
    form: Form
    size: int
    bits: int = 0
    parts: tuple["Input", ...] = ()
    bound: int = 0
    batches: tuple[Batch, ...] = ()

    @property
    def key_space(self) -> KeySpace | None:
        return KeySpace(cast(KeyForm, self.form), self.batches) if self.batches else None


@dataclass(frozen=True)
class Signature:
    name: str
    inputs: tuple[Input, ...]
    outputs: dict[str, int]  # each one's size

    def split(self, packed: bytes) -> tuple[bytes, bytes]:
        """The inputs that a start needs, and the message."""
        size = sum(spec.size for spec in self.inputs)
        return packed[:size], packed[size:]


@dataclass(frozen=True)
class Round:
    """One operation of an exchange, and the exchange's names for its inputs and outputs."""

    operation: str
    names: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Exchange:
    """Operations that run one after another. The outputs named in `agree` must be equal."""

    name: str
    rounds: tuple[Round, ...]
    agree: tuple[str, ...] = ()
    line: Line | None = field(default=None, compare=False)  # of the program that declares it
