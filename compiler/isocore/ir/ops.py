"""The operations of the source graph, and what each does to plain integers and bytes."""

import hashlib
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from isocore.hashing import keccak
from isocore.hashing.pieces import pieces

Kind = Literal["field", "bit", "bytes", "index", "message", "sponge"]


class Rejected(BaseException):
    """The program refused its input, for the cause that it declassified in `args[0]`.

    On the core nothing runs after a rejection, so a program's `except Exception` must not see it.
    """


class Op:
    commutes = False

    def meaning(self, p: int, *args: Any) -> Any:
        raise NotImplementedError

    def kind_of_number(self, place: int) -> Kind:
        """What an integer stands for, if it is the argument at `place`."""
        return "field"


class Given(Op):
    """Set from outside: an input, a routine's parameter, or a loop's state or index."""


@dataclass(frozen=True)
class Constant(Op):
    value: Any

    def meaning(self, p: int, *args: Any) -> Any:
        return self.value


@dataclass(frozen=True, eq=False)
class Arithmetic(Op):
    combine: Callable[[Any, Any], Any]
    commutes: bool = True

    def meaning(self, p: int, *args: Any) -> Any:
        return self.combine(*args) % p


@dataclass(frozen=True, eq=False)
class Logic(Op):
    combine: Callable[..., int]
    commutes = True

    def meaning(self, p: int, *args: Any) -> int:
        return self.combine(*args)

    def kind_of_number(self, place: int) -> Kind:
        return "bit"


@dataclass(frozen=True, eq=False)
class Bytewise(Op):
    combine: Callable[[int, int], int]

    def meaning(self, p: int, *args: Any) -> bytes:
        return bytes(map(self.combine, *args))


@dataclass(frozen=True)
class Select(Op):
    """Takes a bit, and two elements or two strings: the one for 1 comes first."""

    def meaning(self, p: int, *args: Any) -> Any:
        bit, if_one, if_zero = args
        return if_one if bit else if_zero

    def kind_of_number(self, place: int) -> Kind:
        return "field" if place else "bit"


@dataclass(frozen=True)
class Inverse(Op):
    """0 for 0. Only a core with an inverter has it; any other takes a power."""

    def meaning(self, p: int, *args: Any) -> Any:
        return args[0] % p and pow(args[0], -1, p)


@dataclass(frozen=True)
class IsSquare(Op):
    """0 is one. Only a core with an inverter has it; any other takes a power."""

    def meaning(self, p: int, *args: Any) -> int:
        return int(pow(args[0], p // 2, p) != p - 1)


@dataclass(frozen=True)
class IsZero(Op):
    def meaning(self, p: int, *args: Any) -> int:
        return int(args[0] % p == 0)


@dataclass(frozen=True)
class IsOdd(Op):
    def meaning(self, p: int, *args: Any) -> int:
        return int(args[0] % p % 2)


@dataclass(frozen=True)
class FromBytes(Op):
    def meaning(self, p: int, *args: Any) -> int:
        return int.from_bytes(args[0], "little") % p


@dataclass(frozen=True)
class ToBytes(Op):
    size: int

    def meaning(self, p: int, *args: Any) -> bytes:
        return int(args[0] % p).to_bytes(self.size, "little")


@dataclass(frozen=True)
class Declassify(Op):
    name: str

    def meaning(self, p: int, *args: Any) -> Any:
        return args[0]


@dataclass(frozen=True)
class BitAt(Op):
    """Bit start + step * index of a string. With a step of 0 it takes no index."""

    start: int
    step: int

    def meaning(self, p: int, *args: Any) -> Any:
        position = self.start + (self.step and self.step * args[1])
        return args[0][position // 8] >> position % 8 & 1


@dataclass(frozen=True)
class Lookup(Op):
    table: tuple[Any, ...]
    start: int

    def meaning(self, p: int, *args: Any) -> Any:
        return self.table[self.start + args[0]]


@dataclass(frozen=True)
class Item(Op):
    """Takes an element for each pass of a loop, and then its index. A step of -1 reads backward."""

    step: int

    def meaning(self, p: int, *args: Any) -> Any:
        return args[:-1][:: self.step][args[-1]]


@dataclass(frozen=True)
class Slice(Op):
    start: int
    stop: int

    def meaning(self, p: int, *args: Any) -> Any:
        return args[0][self.start : self.stop]


@dataclass(frozen=True)
class Join(Op):
    def meaning(self, p: int, *args: Any) -> bytes:
        return b"".join(args)


@dataclass(frozen=True)
class Shake256(Op):
    size: int

    def meaning(self, p: int, *args: Any) -> bytes:
        return hashlib.shake_256(b"".join(args)).digest(self.size)


@dataclass(frozen=True)
class Differ(Op):
    def meaning(self, p: int, *args: Any) -> int:
        return int(args[0] != args[1])


class Hashing(NamedTuple):
    """A sponge: the hash unit's state, and what the host has yet to feed it."""

    state: bytes
    supply: Iterator[bytes]


@dataclass(frozen=True)
class Begin(Op):
    """An empty sponge, for the message that it takes."""

    def meaning(self, p: int, *args: Any) -> Hashing:
        return Hashing(keccak.EMPTY, pieces(args[0]))


@dataclass(frozen=True)
class NextPiece(Op):
    """Of a sponge's message. It takes the place of the piece before."""

    def meaning(self, p: int, *args: Any) -> Any:
        return next(args[0].supply)


@dataclass(frozen=True)
class Shift(Op):
    """Takes a sponge, and turns any strings after it into its rate, and then the literal."""

    literal: bytes = b""

    def meaning(self, p: int, *args: Any) -> Hashing:
        (state, supply), *strings = args
        return Hashing(keccak.shift(state, b"".join([*strings, self.literal])), supply)


@dataclass(frozen=True)
class Permute(Op):
    def meaning(self, p: int, *args: Any) -> Hashing:
        return Hashing(keccak.permute(args[0].state), args[0].supply)


@dataclass(frozen=True)
class Squeeze(Op):
    """The output of a sponge whose last block is padded, but not yet permuted."""

    size: int

    def meaning(self, p: int, *args: Any) -> bytes:
        state, output = args[0].state, b""
        while len(output) < self.size:
            state = keccak.permute(state)
            output += state[: keccak.RATE_BYTES]
        return output[: self.size]


GIVEN = Given()
ADD, MUL = Arithmetic(operator.add), Arithmetic(operator.mul)
SUB = Arithmetic(operator.sub, commutes=False)
AND, OR, XOR = Logic(operator.and_), Logic(operator.or_), Logic(operator.xor)
NOT = Logic(lambda bit: 1 - bit)
BYTES_AND, BYTES_XOR = Bytewise(operator.and_), Bytewise(operator.xor)
