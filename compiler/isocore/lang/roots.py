"""Square roots in Fp, in constant time, for any odd prime."""

from itertools import count
from typing import Any

from isocore.ir import ops
from isocore.lang.context import Pass, active, parameters


def least_non_square(p: int) -> int:
    return next(n for n in count(2) if pow(n, p // 2, p) == p - 1)


def _squared(value: Any, times: int) -> Any:
    def square(state: Any, _: object) -> Pass:
        return Pass(state.square())

    return active().repeat(times, square, value)[0] if times else value


def square_root(value: Any) -> Any:
    """Tonelli and Shanks's, with every step taken. For p = 3 mod 4 it is one power."""
    p, field = parameters().p, type(value)
    twos = ((p - 1) & (1 - p)).bit_length() - 1
    odd = p >> twos
    if twos == 1:
        return value ** (odd // 2 + 1)
    scale = value ** (odd // 2)
    root = value * scale
    # root^2 = value * error. Each round halves the order that the error may have.
    error, unity = root * scale, pow(least_non_square(p), odd, p)
    for order_bits in range(twos - 1, 0, -1):
        is_halved = _squared(error, order_bits - 1).equals(1).handle
        factor = field.result(ops.Select(), is_halved, 1, unity)
        root, error, unity = root * factor, error * factor.square(), unity**2 % p
    return root
