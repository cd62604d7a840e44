"""Odd-degree isogenies and CSIDH on plain integers, by affine points and the textbook maps."""

import math
import random

import gmpy2

# A point is (x, y) on twist * y^2 = x^3 + a x^2 + x, or None.


def lift(p, a, x):
    """A point with this x, and its curve's twist, which is a square on the curve itself."""
    square = gmpy2.mpz(x) * (x * (x + a) + 1) % p
    return (gmpy2.mpz(x), int(square != 0)), square or 1


def add(p, a, twist, first, second):
    if first is None or second is None:
        return first or second
    (x1, y1), (x2, y2) = first, second
    if x1 == x2 and (y1 + y2) % p == 0:
        return None
    rise, run = (x1 * (3 * x1 + 2 * a) + 1, 2 * twist * y1) if x1 == x2 else (y2 - y1, x2 - x1)
    slope = rise * gmpy2.invert(run, p) % p
    x = (twist * slope * slope - a - x1 - x2) % p
    return x, (slope * (x1 - x) - y1) % p


def multiple(p, a, twist, scalar, point):
    result = None
    for bit in f"{scalar:b}":
        result = add(p, a, twist, result, result)
        result = add(p, a, twist, result, point) if bit == "1" else result
    return result


def kernel_of(p, a, degree, generator, side=None):
    """The x of a point of order `degree` on a supersingular curve, or on its twist."""
    primes = [q for q in range(3, degree + 1, 2) if degree % q == 0 and gmpy2.is_prime(q)]
    while True:
        point, twist = lift(p, a, generator.randrange(1, p))
        if side in (None, gmpy2.legendre(twist, p)):
            point = multiple(p, a, twist, (p + 1) // degree, point)
            if all(multiple(p, a, twist, degree // q, point) for q in primes):
                return int(point[0])


def isogeny(p, a, degree, kernel, xs=()):
    """The image's a and the points' images (Costello and Hisil, Theorem 1)."""
    point, twist = lift(p, a, kernel)
    current, product, total, ratios = None, 1, 0, [(1, 1)] * len(xs)
    for _ in range(degree // 2):
        current = add(p, a, twist, current, point)
        k = current[0]
        product, total = product * k % p, total + gmpy2.invert(k, p) - k
        ratios = [
            (top * (x * k - 1) % p, bottom * (x - k) % p)
            for x, (top, bottom) in zip(xs, ratios, strict=True)
        ]
    images = (
        x * (top * gmpy2.invert(bottom, p)) ** 2 % p
        for x, (top, bottom) in zip(xs, ratios, strict=True)
    )
    return int((6 * total + a) * product**2 % p), *map(int, images)


def times(p, a, scalar, x):
    """The x of a multiple, or None for infinity."""
    point, twist = lift(p, a, x)
    found = multiple(p, a, twist, scalar, point)
    return found and found[0]


def _walk(p, a, degrees, x, waiting, taken):
    """Takes each of the degrees that the point's order has. It gives a and the waiting points."""
    if len(degrees) == 1:
        taken += degrees
        return isogeny(p, a, degrees[0], x, waiting)
    first, second = degrees[: len(degrees) // 2], degrees[len(degrees) // 2 :]
    early, late = times(p, a, math.prod(second), x), times(p, a, math.prod(first), x)
    if early:
        a, *waiting = _walk(p, a, first, early, [*waiting, late] if late else waiting, taken)
        late = late and waiting.pop()
    return _walk(p, a, second, late, waiting, taken) if late else (a, *waiting)


def action(params, a, exponents):
    p, generator = params.p, random.Random(0)
    left = dict(zip(params.degrees, exponents, strict=True))
    while any(left.values()):
        x, taken = generator.randrange(1, p), []
        side = gmpy2.legendre(lift(p, a, x)[1], p)
        degrees = [degree for degree, exponent in left.items() if exponent * side > 0]
        if degrees and (x := times(p, a, (p + 1) // math.prod(degrees), x)):
            [a] = _walk(p, a, degrees, x, [], taken)
        left |= {degree: left[degree] - side for degree in taken}
    return a


def has_full_order(params, a, u):
    """dCTIDH's rule for a seed."""
    p = params.p
    if (a * a - 4) % p == 0 or not 2 <= u < p - 1:
        return False
    first = a * pow(u * u - 1, -1, p) % p if a else u
    scalars = [(p + 1) // degree for degree in params.degrees]
    return all(
        times(p, a, p + 1, x) is None and None not in (times(p, a, n, x) for n in scalars)
        for x in (first, (-first - a) % p)
    )


def exponents_of(params, sk):
    if params.scheme != "dctidh":
        signed = zip(params.degrees, memoryview(sk).cast("b"), strict=True)
        return [exponent * (degree in params.key_degrees) for degree, exponent in signed]
    exponents, directions = [0] * len(params.degrees), sk[len(sk) // 2 :]
    for slot, direction in enumerate(directions):
        flips = sum(directions[k] == 2 for k, low, high in params.negations if low <= slot <= high)
        exponents[sk[slot]] = (0, 1, -1)[direction] * (-1) ** flips
    return exponents


def wire(params, a):
    size = -(-params.bits // 64) * 8
    return (a * 256**size % params.p).to_bytes(size, "little")


def key(exponents):
    return bytes(exponent % 256 for exponent in exponents)
