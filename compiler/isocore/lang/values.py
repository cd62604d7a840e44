"""Fp, Bit and Bytes. Every value is secret until `declassify` says otherwise."""

import operator
from typing import Any, NoReturn, Self

from isocore.ir import ops
from isocore.ir.graph import Value
from isocore.ir.ops import Kind, Op
from isocore.lang.context import ProgramError, active, parameters
from isocore.lang.index import Index
from isocore.lang.powers import power
from isocore.lang.roots import square_root


class Secret:
    """A value that Python's own control flow must not depend on."""

    __slots__ = ("handle",)
    handle: Any
    kind: Kind

    @classmethod
    def wrap(cls, handle: Any) -> Self:
        value = cls.__new__(cls)
        value.handle = handle
        return value

    @classmethod
    def result(cls, op: Op, *args: Any, size: int = 0) -> Self:
        return cls.wrap(active().apply(op, cls.kind, args, size))

    def __bool__(self) -> NoReturn:
        raise ProgramError("a branch on a secret; use select(), or declassify() and when()")

    def __index__(self) -> NoReturn:
        raise ProgramError("a secret cannot be an index or a count; use select()")

    def __eq__(self, other: object) -> NoReturn:
        raise ProgramError("== would branch on a secret; use equals() and select()")

    def __repr__(self) -> str:
        shown = "<traced>" if isinstance(self.handle, Value) else self.handle
        return f"{type(self).__name__}({shown})"


class Bit(Secret):
    __slots__ = ()
    kind = "bit"

    def __init__(self, value: int) -> None:
        if value not in (0, 1):
            raise ProgramError(f"a Bit is 0 or 1, not {value!r}")
        self.handle = int(value)

    def __and__(self, other: "Bit") -> "Bit":
        return Bit.result(ops.AND, self.handle, handle_of(other, Bit))

    def __or__(self, other: "Bit") -> "Bit":
        return Bit.result(ops.OR, self.handle, handle_of(other, Bit))

    def __xor__(self, other: "Bit") -> "Bit":
        return Bit.result(ops.XOR, self.handle, handle_of(other, Bit))

    def __invert__(self) -> "Bit":
        return Bit.result(ops.NOT, self.handle)

    def to_bytes(self) -> "Bytes":
        """One byte, 00 or 01."""
        return Bytes.result(ops.Select(), self.handle, b"\1", b"\0", size=1)


class Bytes(Secret):
    """A string of bytes whose length is public."""

    __slots__ = ()
    kind = "bytes"

    def __init__(self, value: bytes) -> None:
        if not isinstance(value, bytes | bytearray):
            raise ProgramError(f"Bytes() takes bytes, not {type(value).__name__}")
        self.handle = bytes(value)

    def __len__(self) -> int:
        return len(self.handle) if isinstance(self.handle, bytes) else int(self.handle.size)

    def __getitem__(self, span: slice) -> "Bytes":
        if not isinstance(span, slice) or span.step not in (None, 1):
            raise ProgramError("Bytes takes only plain slices, such as data[4:8]")
        start, stop, _ = span.indices(len(self))
        if stop <= start:
            return Bytes(b"")
        if stop - start == len(self):
            return self
        return Bytes.result(ops.Slice(start, stop), self.handle, size=stop - start)

    def __add__(self, other: "Bytes") -> "Bytes":
        return Bytes.join(self, other)

    @staticmethod
    def join(*parts: "Bytes") -> "Bytes":
        handles = [handle_of(part, Bytes) for part in parts if len(part)]
        if len(handles) < 2:
            return Bytes.wrap(handles[0] if handles else b"")
        return Bytes.result(ops.Join(), *handles, size=sum(map(len, parts)))

    def same_length(self, other: "Bytes") -> tuple[Any, Any]:
        handle = handle_of(other, Bytes)
        if len(self) != len(other):
            raise ProgramError(f"these strings differ in length: {len(self)} and {len(other)}")
        return self.handle, handle

    def __xor__(self, other: "Bytes") -> "Bytes":
        return Bytes.result(ops.BYTES_XOR, *self.same_length(other), size=len(self))

    def __and__(self, other: "Bytes") -> "Bytes":
        return Bytes.result(ops.BYTES_AND, *self.same_length(other), size=len(self))

    def equals(self, other: "Bytes") -> Bit:
        return ~Bit.result(ops.Differ(), *self.same_length(other))

    def bit(self, position: int | Index) -> Bit:
        """Bit `position` of the string, read as a little-endian number."""
        at = position if isinstance(position, Index) else Index(0, 1, operator.index(position), 0)
        for reached in (at.start, at.start + at.step * (at.count - 1)):
            if not 0 <= reached < 8 * len(self):
                raise ProgramError(f"bit {reached} is outside a string of {len(self)} bytes")
        args = (self.handle, at.handle) if at.step else (self.handle,)
        return Bit.result(ops.BitAt(at.start, at.step), *args)


class Fp(Secret):
    """An element of the prime field. Python integers mix with it as constants."""

    __slots__ = ()
    kind = "field"

    def __init__(self, value: int | Index) -> None:
        if isinstance(value, Index):
            passes = Fp.wrap(active().counter(value.handle))
            self.handle = (passes + value.start if value.step > 0 else value.start - passes).handle
        elif isinstance(value, int):
            self.handle = value
        else:
            raise ProgramError(f"Fp() takes an integer or an index, not {type(value).__name__}")

    def _combine(self, op: Op, other: "Fp | int") -> "Fp":
        if not isinstance(other, (Fp, int)):
            return NotImplemented
        operands = self.handle, other.handle if isinstance(other, Fp) else other
        return Fp.wrap(active().apply(op, "field", operands, 0))

    def __add__(self, other: "Fp | int") -> "Fp":
        return self._combine(ops.ADD, other)

    def __sub__(self, other: "Fp | int") -> "Fp":
        return self._combine(ops.SUB, other)

    def __mul__(self, other: "Fp | int") -> "Fp":
        return self._combine(ops.MUL, other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: int) -> "Fp":
        return Fp(other) - self

    def __truediv__(self, other: "Fp | int") -> "Fp":
        if not isinstance(other, (Fp, int)):
            return NotImplemented
        return self * (other if isinstance(other, Fp) else Fp(other)).inverse()

    def __rtruediv__(self, other: int) -> "Fp":
        return Fp(other) / self

    def __neg__(self) -> "Fp":
        return 0 - self

    def square(self) -> "Fp":
        return self * self

    def __pow__(self, exponent: int) -> "Fp":
        result: Fp = power(self, exponent)
        return result

    def inverse(self) -> "Fp":
        """1 / self, on the inverter or else by Fermat's theorem; 0 for 0."""
        if active().traits.inverts:
            return Fp.result(ops.Inverse(), self.handle)
        return self ** (parameters().p - 2)

    def sqrt(self) -> "Fp":
        """One of the roots, if self is a square."""
        root: Fp = square_root(self)
        return root

    def is_square(self) -> Bit:
        """On the inverter, or else by Euler's criterion. 0 is a square."""
        if active().traits.inverts:
            return Bit.result(ops.IsSquare(), self.handle)
        return ~(self ** (parameters().p // 2)).equals(-1)

    def less_than(self, other: "Fp | int") -> Bit:
        """As integers from 0 to p - 1."""
        if not isinstance(other, (Fp, int)):
            raise ProgramError(f"an Fp is compared with an Fp, not with {type(other).__name__}")
        # Twice an element passes p, and so is odd, just if the element is above p / 2.
        high, other_high, wraps = (
            Bit.result(ops.IsOdd(), (Fp(0) + x + x).handle) for x in (self, other, self - other)
        )
        # Within one half, the difference is above p / 2 just if it is negative.
        return wraps ^ ((high ^ other_high) & (wraps ^ other_high))

    def is_zero(self) -> Bit:
        return Bit.result(ops.IsZero(), self.handle)

    def equals(self, other: "Fp | int") -> Bit:
        return (self - other).is_zero()

    def to_bytes(self) -> Bytes:
        """The wire format: little-endian and fully reduced."""
        size = parameters().element_bytes
        return Bytes.result(ops.ToBytes(size), self.handle, size=size)

    @staticmethod
    def from_bytes(data: Bytes) -> "Fp":
        """Any little-endian number of at most an element's length, modulo p."""
        handle_of(data, Bytes)
        missing = parameters().element_bytes - len(data)
        if missing < 0:
            raise ProgramError(
                f"{len(data)} bytes are more than an element's {len(data) + missing}"
            )
        return Fp.result(ops.FromBytes(), (data + Bytes(bytes(missing))).handle)


def handle_of(value: object, expected: type[Secret]) -> Any:
    if not isinstance(value, expected):
        raise ProgramError(f"expected {expected.__name__}, not {type(value).__name__}")
    return value.handle
