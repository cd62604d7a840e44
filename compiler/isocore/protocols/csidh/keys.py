"""Reads a secret key of any key space, as the choices of its slots.

A slot is a place in the strategy. It takes a public number of isogenies, one in each round, and the
key chooses the degree and the side of each, and whether it is a dummy.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from functools import partial, reduce
from itertools import accumulate, pairwise
from operator import and_, xor
from typing import Any, NamedTuple

from isocore.lang import Bit, Bytes, Fp, Index, repeat, select
from isocore.lang.sheets import Number, Sheet, total
from isocore.params.primes import CsidhPrime

LARGEST_SIZE = 128  # of a signed byte
LARGEST_BYTE = 255

Reading = Callable[[], Bit]  # a bit that is read where it is needed, so that it holds no flag


class Slot(NamedTuple):
    degrees: tuple[int, ...]  # that it may take
    isogenies: int


class Choice(NamedTuple):
    passes: Sequence[Number]  # for each degree but the last, whether the chosen one is larger
    is_negative: Reading
    is_real: Reading | None  # None if the key space has no dummies


def chosen(passes: Sequence[Number], options: Iterable[Any]) -> Any:
    """The option of the chosen degree."""
    options = iter(options)
    found = next(options)
    for flag, option in zip(passes, options, strict=True):
        found = select(flag.top(), option, found)
    return found


def _all(flags: Iterable[Number]) -> Bit:
    return reduce(and_, (flag.top() for flag in flags), Bit(1))


class Key(ABC):
    slots: list[Slot]

    def __init__(self, params: CsidhPrime, sk: Bytes) -> None:
        self._params, self._sk = params, sk

    def _low_bits(self, place: int, count: int) -> Fp:
        return total([select(self._sk.bit(8 * place + k), Fp(1 << k), Fp(0)) for k in range(count)])

    def _sign(self, place: int) -> Bit:
        return self._sk.bit(8 * place + 7)

    def owed_at_first(self) -> list[Fp]:
        """Real and dummy isogenies alike, so it is the same for every key."""
        return [Fp(slot.isogenies) for slot in self.slots]

    @abstractmethod
    def is_valid(self) -> Bit:
        """Whether it lies in its key space."""

    @abstractmethod
    def choice(self, slot: int, owed: Fp, sheet: Sheet) -> Choice:
        """For the round in which the slot still owes so many isogenies."""


class _Exponents(Key):
    """A batch is one slot. It takes its degrees in ascending order, and then its dummies."""

    def __init__(self, params: CsidhPrime, sk: Bytes) -> None:
        super().__init__(params, sk)
        self._runs = list(params.key_space.runs())
        self._active = [(run, bound) for run, bound in self._runs if bound]
        self.slots = [Slot(params.degrees[run.start : run.stop], n) for run, n in self._active]
        # For each degree, what its batch still owes once that degree is done.
        self._left = {
            run: [bound - done for done in accumulate(map(self._size, run))]
            for run, bound in self._runs
        }

    def _size(self, place: int) -> Fp:
        low = self._low_bits(place, 7)
        return select(self._sign(place), LARGEST_SIZE - low, low)

    def is_valid(self) -> Bit:
        sheet = Sheet()
        flags = [sheet.reaches(v[-1], 0, LARGEST_SIZE * len(v)) for v in self._left.values()]
        sheet.store()
        return _all(flags)

    def choice(self, slot: int, owed: Fp, sheet: Sheet) -> Choice:
        run, bound = self._active[slot]
        *passes, is_dummy = (sheet.reaches(left, owed, bound) for left in self._left[run])
        return Choice(passes, lambda: chosen(passes, map(self._sign, run)), lambda: ~is_dummy.top())


class _Signs(Key):
    def __init__(self, params: CsidhPrime, sk: Bytes) -> None:
        super().__init__(params, sk)
        self.slots = [Slot((degree,), 1) for degree in params.key_degrees]

    def is_valid(self) -> Bit:
        """1 and -1 are the odd bytes whose other bits are all alike."""
        count = len(self.slots)
        used, ones, inner = self._sk[:count], Bytes(b"\x01" * count), Bytes(b"\x7e" * count)

        def compare(differs: Bit, index: Index) -> Bit:
            return differs | (inner.bit(index) & (used.bit(index) ^ used.bit(index + 1)))

        return (used & ones).equals(ones) & ~repeat(8 * count - 1, compare, Bit(0))

    def choice(self, slot: int, owed: Fp, sheet: Sheet) -> Choice:
        return Choice((), partial(self._sign, slot), None)


class _Slots(Key):
    """The degrees ascend, so slot j of m can hold only numbers j to N - m + j of its batch."""

    def __init__(self, params: CsidhPrime, sk: Bytes) -> None:
        super().__init__(params, sk)
        self._windows = [
            run[j : len(run) - bound + j + 1]
            for run, bound in params.key_space.runs()
            for j in range(bound)
        ]
        self.slots = [Slot(params.degrees[w.start : w.stop], 1) for w in self._windows]
        self._numbers = [self._low_bits(slot, 8) for slot in range(len(self.slots))]

    def _direction(self, slot: int, bit: int) -> Bit:
        return self._sk.bit(8 * (len(self.slots) + slot) + bit)

    def is_valid(self) -> Bit:
        sheet, numbers, count = Sheet(), iter(self._numbers), len(self.slots)
        flags = []
        for run, bound in self._params.key_space.runs():
            row = [Fp(run.start - 1), *(next(numbers) for _ in range(bound)), Fp(run.stop)]
            flags += [sheet.reaches(b - a, 1, LARGEST_BYTE + 1) for a, b in pairwise(row)]
        sheet.store()
        is_short = (self._sk[count:] & Bytes(b"\xfc" * count)).equals(Bytes(bytes(count)))
        not_both = (~(self._direction(k, 0) & self._direction(k, 1)) for k in range(count))
        return reduce(and_, not_both, _all(flags) & is_short)

    def choice(self, slot: int, owed: Fp, sheet: Sheet) -> Choice:
        window, negations = self._windows[slot], self._params.negations
        causes = [slot, *(cause for cause, first, last in negations if first <= slot <= last)]
        return Choice(
            [sheet.reaches(self._numbers[slot], number, len(window)) for number in window[1:]],
            lambda: reduce(xor, (self._direction(cause, 1) for cause in causes)),
            lambda: self._direction(slot, 0) | self._direction(slot, 1),
        )


def read_key(params: CsidhPrime, sk: Bytes) -> Key:
    kinds: dict[str, Callable[[CsidhPrime, Bytes], Key]]
    kinds = {"exponents": _Exponents, "signs": _Signs, "slots": _Slots}
    return kinds[params.key_space.form](params, sk)
