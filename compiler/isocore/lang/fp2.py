"""The quadratic extension Fp[i] / (i^2 + 1)."""

from collections.abc import Sequence
from dataclasses import dataclass

from isocore.lang.context import ProgramError, active, parameters
from isocore.lang.control import select
from isocore.lang.powers import least_exponent, powers
from isocore.lang.values import Bit, Bytes, Fp


def require_extension() -> None:
    if parameters().p % 4 != 3:
        raise ProgramError(f"Fp2 needs p = 3 mod 4, but {parameters().name} is 1 mod 4")


def _element(value: Fp | int) -> Fp:
    return value if isinstance(value, Fp) else Fp(value)


@dataclass(frozen=True, init=False, eq=False)
class Fp2:
    """re + im * i. Fp values and Python integers mix with it."""

    re: Fp
    im: Fp
    _shares_a_register = True  # on an Fp2-wide core

    def __init__(self, re: Fp | int, im: Fp | int = 0) -> None:
        object.__setattr__(self, "re", _element(re))
        object.__setattr__(self, "im", _element(im))

    def __bool__(self) -> bool:
        return bool(self.re)

    def __eq__(self, other: object) -> bool:
        return self.re == other

    def __add__(self, other: "Fp2 | Fp | int") -> "Fp2":
        other = _lifted(other)
        return Fp2(self.re + other.re, self.im + other.im)

    def __sub__(self, other: "Fp2 | Fp | int") -> "Fp2":
        other = _lifted(other)
        return Fp2(self.re - other.re, self.im - other.im)

    def __rsub__(self, other: Fp | int) -> "Fp2":
        return Fp2(other) - self

    def __neg__(self) -> "Fp2":
        return 0 - self

    def __mul__(self, other: "Fp2 | Fp | int") -> "Fp2":
        """Karatsuba's three products and five sums, or on a core that spares them, four and two."""
        other = _lifted(other)
        for real, factor in ((other, self), (self, other)):
            if isinstance(real.im.handle, int) and real.im.handle == 0:
                return Fp2(factor.re * real.re, factor.im * real.re)
        if active().traits.spares_products:
            re = self.re * other.re - self.im * other.im
            return Fp2(re, self.re * other.im + self.im * other.re)
        return Unsummed.product(self, other).summed()

    __radd__ = __add__
    __rmul__ = __mul__

    def __truediv__(self, other: "Fp2 | Fp | int") -> "Fp2":
        return self * _lifted(other).inverse()

    def __rtruediv__(self, other: Fp | int) -> "Fp2":
        return Fp2(other) / self

    def square(self) -> "Fp2":
        require_extension()
        return Fp2((self.re + self.im) * (self.re - self.im), (self.re + self.re) * self.im)

    def __pow__(self, exponent: int) -> "Fp2":
        require_extension()
        exponent = least_exponent(exponent, parameters().p ** 2)
        result, base = Fp2(1), self
        for position in range(exponent.bit_length()):
            result = result * base if exponent >> position & 1 else result
            base = base.square()
        return result

    def conjugate(self) -> "Fp2":
        return Fp2(self.re, -self.im)

    def norm(self) -> Fp:
        require_extension()
        return self.re.square() + self.im.square()

    def inverse(self) -> "Fp2":
        """1 / self; 0 for 0."""
        return self.conjugate() * self.norm().inverse()

    def sqrt(self) -> "Fp2":
        """One of the roots, if self is a square."""
        return square_roots([self])[0]

    def is_square(self) -> Bit:
        return self.norm().is_square()

    def less_than(self, other: "Fp2 | Fp | int") -> Bit:
        """By im and then by re, which is the order of the wire formats as numbers."""
        other = _lifted(other)
        ours, theirs = select(self.im.equals(other.im), (self.re, other.re), (self.im, other.im))
        return ours.less_than(theirs)

    def is_zero(self) -> Bit:
        return self.re.is_zero() & self.im.is_zero()

    def equals(self, other: "Fp2 | Fp | int") -> Bit:
        return (self - other).is_zero()

    def to_bytes(self) -> Bytes:
        """The wire format: the real part first."""
        return self.re.to_bytes() + self.im.to_bytes()

    @staticmethod
    def from_bytes(data: Bytes) -> "Fp2":
        require_extension()
        size = parameters().element_bytes
        if len(data) != 2 * size:
            raise ProgramError(f"an Fp2 element has {2 * size} bytes, not {len(data)}")
        return Fp2(Fp.from_bytes(data[:size]), Fp.from_bytes(data[size:]))


@dataclass(frozen=True, eq=False)
class Unsummed:
    """An Fp2 product before its last sums. A block that ends in one need not wait for it."""

    reals: Fp
    imaginaries: Fp
    crossed: Fp

    @staticmethod
    def product(a: Fp2, b: Fp2) -> "Unsummed":
        return Unsummed(a.re * b.re, a.im * b.im, (a.re + a.im) * (b.re + b.im))

    @staticmethod
    def of(value: Fp2) -> "Unsummed":
        return Unsummed(value.re, Fp(0), value.re + value.im)

    def summed(self) -> Fp2:
        return Fp2(self.reals - self.imaginaries, self.crossed - (self.reals + self.imaginaries))


def square_roots(squares: Sequence[Fp2]) -> list[Fp2]:
    """Side by side, with two powers each. SQIsign's specification picks the same roots."""
    exponent = parameters().p // 4  # a square to this power is the inverse of its root
    norms = [square.norm() for square in squares]
    sums = [
        square.re + select(square.im.is_zero(), square.re, norm * scale)
        for square, norm, scale in zip(squares, norms, powers(norms, exponent), strict=True)
    ]
    roots = []
    for square, u, w in zip(squares, sums, powers([u + u for u in sums], exponent), strict=True):
        s, t = u * w, square.im * w
        roots.append(select((2 * s.square()).equals(u), Fp2(s, t), Fp2(t, -s)))
    return roots


def _lifted(value: Fp2 | Fp | int) -> Fp2:
    require_extension()
    return value if isinstance(value, Fp2) else Fp2(value)
