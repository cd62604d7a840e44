"""A loop's index, which only the core knows."""

from typing import Any, NamedTuple, NoReturn

from isocore.ir.graph import Line
from isocore.lang.context import ProgramError, active, caller_line


class ShownIndex(NamedTuple):
    """Left on a trace, to explain a refusal."""

    line: Line


class Index:
    """The index of a `repeat` of `count` passes, as start + step * index."""

    __slots__ = ("count", "handle", "start", "step")

    def __init__(self, handle: Any, count: int, start: int = 0, step: int = 1) -> None:
        self.handle, self.count, self.start, self.step = handle, count, start, step

    def __add__(self, amount: int) -> "Index":
        if not isinstance(amount, int):
            self._refuse()
        return Index(self.handle, self.count, self.start + amount, self.step)

    __radd__ = __add__

    def __sub__(self, amount: int) -> "Index":
        return self + -amount

    def __rsub__(self, amount: int) -> "Index":
        return Index(self.handle, self.count, -self.start, -self.step) + amount

    @property
    def position(self) -> int | None:
        """Its value, where Python itself runs the loop."""
        return self.start + self.step * self.handle if isinstance(self.handle, int) else None

    def __format__(self, style: str) -> str:
        """For printing. If a result depends on this text, the audit refuses the program."""
        if self.position is not None:
            return format(self.position, style)
        active().annotate(ShownIndex(caller_line()))
        return "<index>"

    def __repr__(self) -> str:
        return format(self)

    def _refuse(self, *_: object) -> NoReturn:
        raise ProgramError(
            "a loop's index, plus a constant, works only in key.bit(index), "
            "lookup(table, index) and Fp(index); for anything else, use Python's own `for`"
        )

    __bool__ = __hash__ = __index__ = __neg__ = _refuse
    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _refuse
    __mul__ = __rmul__ = __mod__ = __floordiv__ = __and__ = __rpow__ = __rlshift__ = _refuse
