"""The registers of an Fp2-wide core, as two elements of any other algebra."""

from collections.abc import Mapping, Sequence
from typing import Any, ClassVar, NoReturn

from isocore.machine import lazy
from isocore.machine.isa import PRODUCTS, Op
from isocore.model.interpreter import Violation, Words

# What the differences inside a product add on a lazy core, each by its place in lazy.MULTIPLES.
ONE_PRODUCT, TWO_PRODUCTS, ANY_ELEMENT = map(
    lazy.MULTIPLES.index, (lazy.PRODUCT, 2 * lazy.PRODUCT, lazy.LARGEST)
)

Register = list[Any]  # its low half and its high half; nothing changes one in place


class Halves:
    """The high halves have an algebra of their own, which may be less strict.

    Beside an element of Fp, a high half holds whatever the same instructions made of it.
    """

    # As text, for the model's shortcuts.
    expressions: ClassVar[dict[Op, str]] = {
        **{op: f"halves.{op.name.lower()}({{a}}, {{b}})" for op in (Op.ADD, *PRODUCTS)},
        Op.SUB: "halves.sub({a}, {b}, {f})",
        Op.PAIR: "[{a}[{f} & 1], {b}[{f} >> 1 & 1]]",
    }

    def __init__(self, low: Any, high: Any, width: int) -> None:
        self._low, self._high, self._width = low, high, width
        self._zero = high.constant(0)
        self.names = {"halves": self}

    def __getattr__(self, name: str) -> Any:
        return getattr(self._low, name)

    def add(self, a: Register, b: Register) -> Register:
        return [self._low.add(a[0], b[0]), self._high.add(a[1], b[1])]

    def sub(self, a: Register, b: Register, f: int) -> Register:
        return [self._low.sub(a[0], b[0], f), self._high.sub(a[1], b[1], f)]

    def mul(self, a: Register, b: Register) -> Register:
        return [self._low.mul(a[0], b[0]), self._zero]

    def mul_each(self, a: Register, b: Register) -> Register:
        return [self._low.mul(a[0], b[0]), self._high.mul(a[1], b[1])]

    def mul2(self, a: Register, b: Register) -> Register:
        (a0, a1), (b0, b1), low = a, b, self._low
        reals, imaginaries = low.mul(a0, b0), low.mul(a1, b1)
        crossed = low.mul(low.add(a0, a1), low.add(b0, b1))
        im = low.sub(crossed, low.add(reals, imaginaries), TWO_PRODUCTS)
        return [low.sub(reals, imaginaries, ONE_PRODUCT), im]

    def square2(self, a: Register, b: Register) -> Register:
        (a0, a1), (b0, b1), low = a, b, self._low
        re = low.mul(low.add(a0, a1), low.sub(b0, b1, ANY_ELEMENT))
        return [re, low.mul(low.add(a0, a0), b1)]

    def invert(self, a: Register) -> Register:
        return [self._low.invert(a[0]), self._zero]

    def legendre(self, a: Register) -> Register:
        return [self._low.legendre(a[0]), self._zero]

    def select(self, flag: Any, a: Any, b: Any) -> Any:
        if type(a) is not list and type(b) is not list:  # bytes
            return self._low.select(flag, a, b)
        return [self._low.select(flag, a[0], b[0]), self._high.select(flag, a[1], b[1])]

    def trim(self, a: Register) -> NoReturn:
        raise Violation("an Fp2-wide core has no trimmer")

    def constant(self, word: int) -> Register:
        high, low = divmod(word, 1 << self._width)
        return [self._low.constant(low), self._high.constant(high)]

    def lookup(self, words: Words, start: int, loop: Any) -> Register:
        reached = {start + index: words[start + index] for index in self._low.indices(loop)}
        lows = {place: word % (1 << self._width) for place, word in reached.items()}
        highs = {place: word >> self._width for place, word in reached.items()}
        return [self._low.lookup(lows, start, loop), self._high.lookup(highs, start, loop)]

    def item(self, values: Sequence[Register], loop: Any) -> Register:
        lows, highs = zip(*values, strict=True)
        return [self._low.item(lows, loop), self._high.item(highs, loop)]

    def keep(self, value: Register, replaced: Mapping[int, Any], loop: Any) -> list[Register]:
        lows = self._low.keep(value[0], replaced, loop)
        return [*map(list, zip(lows, self._high.keep(value[1], replaced, loop), strict=True))]

    def load(self, data: list[Any]) -> Register:
        return [self._low.load(data), self._zero]

    def is_zero(self, a: Register) -> Any:
        return self._low.is_zero(a[0])

    def store(self, a: Register) -> list[Any]:
        stored: list[Any] = self._low.store(a[0])
        return stored
