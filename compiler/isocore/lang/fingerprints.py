"""Stand-ins for values, which are equal only if they are computed from the inputs in like ways.

An element is what its formula gives at two random points, so any two forms of one polynomial
agree. Whatever else depends on an input is a hash of how it was made: a choice that real inputs
would almost never take still shows. What depends on no input keeps its true value.
"""

import hashlib
from typing import Any, NamedTuple

import gmpy2

from isocore.ir.ops import Arithmetic, Declassify, Item, Kind, Op, Select


class Pair(NamedTuple):
    here: Any
    there: Any


class Digest(NamedTuple):
    """Of a bit, or of a string of `size` bytes."""

    digest: bytes
    size: int


MESSAGE = Digest(b"message", 0)


class Fingerprints:
    def __init__(self, p: int) -> None:
        self._p, self._half = gmpy2.mpz(p), p.bit_length() // 8 + 8

    def inputs(self, size: int) -> Digest:
        return Digest(b"inputs", size)

    def reduced(self, element: Any) -> Any:
        return element if type(element) is Pair else gmpy2.mpz(element) % self._p

    def apply(self, op: Op, kind: Kind, args: tuple[Any, ...], size: int) -> Any:
        if type(op) is Arithmetic:
            a, b = args
            a_here, a_there = a if type(a) is Pair else (a, a)
            b_here, b_there = b if type(b) is Pair else (b, b)
            here = op.combine(a_here, b_here) % self._p
            there = op.combine(a_there, b_there) % self._p
            return here if here == there else Pair(here, there)
        if type(op) is Item:
            return self.reduced(op.meaning(self._p, *args))
        if type(op) is Select and kind == "field":
            args = args[0], self.reduced(args[1]), self.reduced(args[2])
        unknown = [isinstance(arg, Pair | Digest) for arg in args]
        is_settled = type(op) is Select and (not unknown[0] or args[1] == args[2])
        if is_settled or type(op) is Declassify or not any(unknown):
            return op.meaning(self._p, *args)
        return self._hashed(op, kind, args, size)

    def _hashed(self, op: Op, kind: Kind, args: tuple[Any, ...], size: int) -> Pair | Digest:
        texts = [repr(a if isinstance(a, bytes | Digest) else self.reduced(a)) for a in args]
        recipe = repr((op, sorted(texts) if op.commutes else texts))
        hashed = hashlib.shake_128(recipe.encode())
        if kind != "field":
            return Digest(hashed.digest(16), size)
        stream = hashed.digest(2 * self._half)
        halves = stream[: self._half], stream[self._half :]
        return Pair(*(self.reduced(int.from_bytes(half)) for half in halves))
