"""What the back end says about a ROM image. The checker believes none of it."""

from collections.abc import Sequence
from typing import NamedTuple

from isocore.ir.graph import Line, Value


class Note(NamedTuple):
    """Where a ROM word came from."""

    block: str
    line: Line | None = None
    value: Value | None = None


class Witness(NamedTuple):
    """What the linker claims about a region, for the checker to hold it to."""

    start: int  # of the body
    end: int  # the first word after the region
    state: list[tuple[bool, int]]  # whether each carried value is in a flag, and its number
    bounds: list[int]  # on a lazy core, of each at the start of every pass, in multiples of p
    lists: Sequence[int] = ()  # the first register of each list that it collects
