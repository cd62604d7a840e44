"""The secret keys of the CSIDH family: how many there are, which bytes are one, and drawing one."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import Literal, NamedTuple

KeyForm = Literal["exponents", "signs", "slots"]
DUMMY, PLUS, MINUS = range(3)  # a slot's directions


class Batch(NamedTuple):
    """A run of neighbouring degrees, which always takes `bound` isogenies."""

    size: int
    bound: int


class KeySpace(NamedTuple):
    """The form says what a key's bytes are.

    "exponents": a signed byte for each degree. In a batch, their sizes sum to the bound at most.
    "signs": the same, but each is 1 or -1. A batch with a bound of 0 may hold anything.
    "slots": for each batch, `bound` ascending numbers of its degrees; then a direction for each.
    """

    form: KeyForm
    batches: tuple[Batch, ...]

    @property
    def slots(self) -> int:
        return sum(batch.bound for batch in self.batches)

    @property
    def key_bytes(self) -> int:
        return 2 * self.slots if self.form == "slots" else sum(size for size, _ in self.batches)

    @property
    def key_count(self) -> int:
        return math.prod(sum(self.by_weight(batch)) for batch in self.batches)

    def runs(self) -> Iterator[tuple[range, int]]:
        """The numbers of each batch's degrees, and its bound."""
        ends = accumulate(batch.size for batch in self.batches)
        for (size, bound), end in zip(self.batches, ends, strict=True):
            yield range(end - size, end), bound

    def by_weight(self, batch: Batch) -> list[int]:
        """How many of a batch's vectors of exponents have 0, 1, 2, ... that are not zero."""
        size, bound = batch
        if self.form == "signs":
            return [0] * bound + [2**bound]
        return [
            2**k * math.comb(size, k) * (math.comb(bound, k) if self.form == "exponents" else 1)
            for k in range(min(size, bound) + 1)
        ]

    def thresholds(self, batch: Batch, bits: int) -> list[int]:
        """A random number of so many bits reaches as many of these as a random key's weight."""
        *below, total = accumulate(self.by_weight(batch))
        return [(count << bits) // total for count in below]

    def fault(self, key: bytes) -> str | None:
        """Why these bytes are no key. It names no place, which would show part of a secret."""
        if self.form == "slots":
            return self._fault_in_slots(key[: self.slots], key[self.slots :])
        exponents = array("b", key)
        for run, bound in self.runs():
            sizes = [abs(exponents[k]) for k in run]
            if self.form == "signs":
                if bound and set(sizes) != {1}:
                    return f"has an exponent that is not 1 or -1 among its first {self.slots}"
            elif sum(sizes) > bound:
                if len(set(self.batches)) == len(run) == 1:
                    return f"has an exponent past the bound of {bound}; --bound raises it"
                return "has a batch whose exponents add up, in size, to more than its bound"
        return None

    def _fault_in_slots(self, numbers: bytes, directions: bytes) -> str | None:
        if max(directions) > MINUS:
            return "has a direction that is not 0, 1 or 2"
        for run, bound in self.runs():
            own, numbers = numbers[:bound], numbers[bound:]
            if any(low >= high for low, high in pairwise([run.start - 1, *own, run.stop])):
                return "has slots whose degrees do not ascend inside their batch"
        return None

    def draw(self, generator: Random) -> bytes:
        """Every vector of exponents is equally likely."""
        values: list[int] = []
        directions: list[int] = []
        for run, bound in self.runs():
            *below, total = accumulate(self.by_weight(Batch(len(run), bound)))
            weight = bisect_right(below, generator.randrange(total))
            if self.form == "slots":
                values += sorted(generator.sample(run, bound))
                steps = [generator.choice((PLUS, MINUS)) for _ in range(weight)]
                directions += _scattered(steps, bound, generator)
            else:
                ends = sorted(generator.sample(range(1, bound + 1), weight))
                steps = [generator.choice((1, -1)) * (b - a) for a, b in pairwise([0, *ends])]
                values += _scattered(steps, len(run), generator)
        return bytes(value % 256 for value in values + directions)


def _scattered(items: Sequence[int], length: int, generator: Random) -> list[int]:
    """The items in random places of a list of zeros."""
    padded = [*items, *[0] * (length - len(items))]
    generator.shuffle(padded)
    return padded
