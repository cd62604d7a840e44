"""The evaluator that formulas run under: the tracer, a rehearsal, or plain integers."""

import contextlib
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from isocore.host.errors import InputError
from isocore.ir.graph import Line
from isocore.ir.ops import Kind, Op
from isocore.params.primes import Params

_OWN_CODE = (f"{Path(__file__).parent}{os.sep}", contextlib.__file__)

# A function and its arguments.
Job = tuple[Any, ...]


class ProgramError(InputError):
    """A mistake in a program. The message starts with the line that made it."""

    def __init__(self, message: str, line: Line | None = None) -> None:
        self.line = line or caller_line()
        super().__init__(f"{self.line}: {message}")

    def reached_from(self, line: Line) -> None:
        """Adds the user's own line to a message that names another file."""
        if line.file != self.line.file:
            self.args = (f"{self} (reached from {line})",)


class Overflow(ProgramError):
    """The program needs more registers or ROM than the core may have."""

    operation = ""


class Pass(NamedTuple):
    """What the body of a counted loop gives."""

    state: Any
    stop: Any = None  # the handle of a public bit that ends the loop early
    item: Any = None  # values to be kept, in a list with those of the other passes


class Traits(NamedTuple):
    """What a formula may know of the core, to pick its cheapest form."""

    spares_products: bool = False  # one more product is better than two more sums
    fuses_fp2: bool = False  # a product in Fp2 is one instruction, in Karatsuba's form
    inverts: bool = False


class Evaluator(Protocol):
    """Works on handles: an int or bytes for a known value, and else something of its own."""

    params: Params
    effort: int  # how hard a program should search for its cheapest form
    traits: Traits

    def apply(self, op: Op, kind: Kind, args: tuple[Any, ...], size: int) -> Any: ...
    def call(self, jobs: Sequence[Job]) -> list[Any]: ...
    def cost(self, jobs: Sequence[Job]) -> int: ...
    def estimate(self, job: Job) -> int: ...
    def repeat(
        self, count: int, body: Callable[[Any, Any], Pass], state: Any
    ) -> tuple[Any, list[Any]]: ...
    def counter(self, index: Any) -> Any: ...
    def repeat_while(self, body: Callable[[Any], tuple[Any, Any]], state: Any) -> Any: ...
    def when(self, condition: Any, body: Callable[[Any], Any], state: Any) -> Any: ...
    def reject_if(self, condition: Any, cause: str) -> None: ...
    def annotate(self, note: object) -> None: ...


_active: ContextVar[Evaluator] = ContextVar("evaluator")


def active() -> Evaluator:
    try:
        return _active.get()
    except LookupError:
        raise ProgramError("field arithmetic works only while an operation runs") from None


@contextlib.contextmanager
def evaluating(evaluator: Evaluator) -> Iterator[None]:
    token = _active.set(evaluator)
    try:
        yield
    finally:
        _active.reset(token)


def parameters() -> Params:
    """The prime that the running operation is being built for."""
    return active().params


@cache
def _line(path: str, number: int) -> Line:
    return Line(Path(path).name, number)


def caller_line() -> Line:
    """The innermost line of Python outside the language itself."""
    frame = sys._getframe(1)
    while frame.f_code.co_filename.startswith(_OWN_CODE) and frame.f_back:
        frame = frame.f_back
    return _line(frame.f_code.co_filename, frame.f_lineno)
