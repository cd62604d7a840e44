"""On a lazy core, a term stands for a residue modulo p. This adds the range of the integer."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, NoReturn

import gmpy2

from isocore.checker.symbols import Symbols
from isocore.ir.graph import Region
from isocore.machine import lazy
from isocore.machine.multipliers import Multiplier
from isocore.model.interpreter import Violation, Words


class Element(NamedTuple):
    term: int
    least: int
    most: int


class BoundedSymbols:
    """The algebra of elements. Flags and bytes stay plain terms."""

    def __init__(self, symbols: Symbols, multiplier: Multiplier) -> None:
        self._symbols, self._p, self._width = symbols, multiplier.prime, multiplier.width
        self._offsets = [multiple * self._p for multiple in lazy.MULTIPLES]
        self._factor_bits = multiplier.factor.bit_length() - 1
        self._reduction = gmpy2.mul(multiplier.factor - 1, multiplier.modulus)  # the most it adds

    def __getattr__(self, name: str) -> Any:
        return getattr(self._symbols, name)

    def _sum(self, term: int, least: int, most: int) -> Element:
        if least < 0:
            raise Violation("bounds: the offset is too small, so the difference may be negative")
        if most >> self._width:
            raise Violation(f"bounds: the sum may overflow a register's {self._width} bits")
        return Element(term, least, most)

    def add(self, a: Element, b: Element) -> Element:
        (x, x_least, x_most), (y, y_least, y_most) = a, b
        return self._sum(self._symbols.add(x, y), x_least + y_least, x_most + y_most)

    def sub(self, a: Element, b: Element, f: int) -> Element:
        (x, x_least, x_most), (y, y_least, y_most), offset = a, b, self._offsets[f]
        term = self._symbols.sub(x, y)
        return self._sum(term, x_least - y_most + offset, x_most - y_least + offset)

    def mul(self, a: Element, b: Element) -> Element:
        (x, x_least, x_most), (y, y_least, y_most) = a, b
        term = self._symbols.mul(x, y)
        most = int((gmpy2.mul(x_most, y_most) + self._reduction) >> self._factor_bits)
        if most >= lazy.PRODUCT * self._p:
            raise Violation(
                f"bounds: the operands are too large for a product below {lazy.PRODUCT}p"
            )
        # The division by R is exact, so a positive product stays positive.
        return Element(term, int(x_least > 0 and y_least > 0), most)

    def select(self, flag: int, a: Element | int, b: Element | int) -> Element | int:
        if isinstance(a, int) and isinstance(b, int):
            return self._symbols.select(flag, a, b)
        if not (isinstance(a, Element) and isinstance(b, Element)):
            raise Violation("it reads something that was never written")
        term = self._symbols.select(flag, a.term, b.term)
        return Element(term, min(a.least, b.least), max(a.most, b.most))

    def constant(self, word: int) -> Element:
        return Element(self._symbols.constant(word), word, word)

    def lookup(self, words: Words, start: int, loop: Region) -> Element:
        reached = [words[start + index] for index in range(loop.count)]
        return Element(self._symbols.lookup(words, start, loop), min(reached), max(reached))

    def item(self, values: Sequence[Element], loop: Region) -> Element:
        terms, leasts, mosts = zip(*values, strict=True)
        return Element(self._symbols.item(terms, loop), min(leasts), max(mosts))

    def keep(self, value: Element, replaced: Mapping[int, Any], loop: Region) -> list[Element]:
        term, least, most = value
        return [Element(kept, least, most) for kept in self._symbols.keep(term, replaced, loop)]

    def load(self, data: list[int]) -> Element:
        return Element(self._symbols.load(data), 0, 256 ** len(data) - 1)

    def _canonical(self, a: Element, use: str) -> int:
        term, _, most = a
        if most >= self._p:
            raise Violation(f"bounds: it {use} a value that may not be below p")
        return term

    def invert(self, a: Element) -> Element:
        return Element(self._symbols.invert(self._canonical(a, "inverts")), 0, 2 * self._p - 1)

    def legendre(self, a: Element) -> Element:
        return Element(self._symbols.legendre(self._canonical(a, "takes the symbol of")), 0, 1)

    def trim(self, a: Element) -> NoReturn:
        raise Violation("a lazy core has no guard bits to trim")

    def is_zero(self, a: Element) -> int:
        return self._symbols.is_zero(self._canonical(a, "tests"))

    def store(self, a: Element) -> list[int]:
        return self._symbols.store(self._canonical(a, "stores"))
