"""Small integers, which the core can compare and read bit by bit once they are in the buffer.

A store is slow and takes a whole element, so many such numbers share one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from isocore.lang.context import parameters
from isocore.lang.control import select
from isocore.lang.index import Index
from isocore.lang.values import Bit, Bytes, Fp


@dataclass(eq=False)
class Number:
    """It is read afresh each time, since a bit that is kept holds one of the few flags."""

    width: int
    _data: Bytes = field(init=False)
    _start: int = field(init=False)

    def bit(self, position: int | Index) -> Bit:
        return self._data.bit(position + self._start)

    def top(self) -> Bit:
        return self.bit(self.width - 1)


class _Entry(NamedTuple):
    value: Fp
    bias: int
    width: int


def _packed(entries: Sequence[_Entry]) -> _Entry:
    """By halves, which needs few constants and little depth."""
    if len(entries) == 1:
        return entries[0]
    half = 1 << (len(entries) - 1).bit_length() - 1
    low, high = _packed(entries[:half]), _packed(entries[half:])
    value, bias = low.value + high.value * 2**low.width, low.bias + (high.bias << low.width)
    return _Entry(value, bias, low.width + high.width)


class Sheet:
    """Takes numbers until `store`. Only then can they be read."""

    def __init__(self) -> None:
        self._rows: list[dict[Number, _Entry]] = []

    def number(self, value: Fp, width: int, bias: int = 0) -> Number:
        """value + bias, which must be below 2^width. The width must be less than p's."""
        room = parameters().bits - 1 - width
        assert room >= 0
        fitting = (row for row in self._rows if sum(number.width for number in row) <= room)
        if (row := next(fitting, None)) is None:
            self._rows.append(row := {})
        row[number := Number(width)] = _Entry(value, bias, width)
        return number

    def reaches(self, value: Fp, threshold: Fp | int, most: int) -> Number:
        """Its top bit says whether value >= threshold. They may differ by `most`, either way."""
        width = most.bit_length()
        if isinstance(threshold, int):
            return self.number(value, width + 1, 2**width - threshold)
        return self.number(value - threshold, width + 1, 2**width)

    def store(self) -> None:
        for row in self._rows:
            value, bias, _ = _packed(list(row.values()))
            data, start = (value + bias).to_bytes(), 0
            for number in row:
                number._data, number._start = data, start
                start += number.width


def as_number(bit: Bit) -> Fp:
    return select(bit, Fp(1), Fp(0))


def total(terms: Sequence[Fp]) -> Fp:
    """As a balanced tree."""
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:]) if half else terms[0]
