"""Seeded random programs that use every part of the language."""

import random
from itertools import pairwise

from isocore.lang import (
    Bit,
    Bytes,
    Data,
    Elements,
    Fp,
    Fp2,
    collect,
    declassify,
    lookup,
    operation,
    repeat,
    repeat_while,
    routine,
    select,
    shake256,
    swap,
    together,
    when,
)


def _mix(a, b, c):
    return a * b - c, (a + c).square(), b


_mixed = routine(_mix)


@routine
def _butterflies(a, b, c):
    """Its arguments reach its results through sums alone."""
    plus, minus = a + b, a - b
    return plus - c, minus + minus - plus, c


def _sums(xs, seed):
    """A long run with no product, in which bounds grow fast."""
    generator = random.Random(seed)
    for _ in range(generator.randint(3, 30)):
        i, j, k = (generator.randrange(5) for _ in range(3))
        xs[i] = xs[j] + xs[k] if generator.getrandbits(1) else xs[j] - xs[k]


@routine
def _quotients(a, b):
    return a / b, b.inverse()


def _rarer(xs, i, j, k, constant):
    """Inversions and lists; and in Fp2, whatever takes an element apart."""
    choice = (constant + i + 5 * j) % (9 if isinstance(xs[i], Fp2) else 3)
    if choice == 0:
        xs[i], xs[j] = _quotients(xs[j], xs[k])
    elif choice == 1:
        xs[i] = xs[j].inverse() + (xs[k] - xs[k]).inverse()
    elif choice == 2:
        xs[i], items = collect(3, lambda x, at: (x * lookup(xs, at + k % 3), x), xs[j])
        xs[j] = repeat(3, lambda x, at: x.square() - lookup(items, 2 - at), items[1])
    elif choice == 3:
        xs[i], xs[j] = Fp2(xs[j].im, xs[k].re), Fp2(xs[i].im, xs[i].re)
    elif choice == 4:
        xs[i] = xs[j].conjugate() * xs[k].im + xs[i].norm()
    elif choice == 5:
        xs[i] = xs[j] * Fp2(constant, k) - Fp2(j, constant)
    elif choice == 6:
        xs[i] = Fp2(*_mixed(xs[i].im, xs[j].re, xs[k].im)[:2]) * xs[i]
    elif choice == 7:
        crossed = [Fp2(x.im, y.re) for x, y in pairwise(xs)]
        tables = [3, constant, 0, 1], [0, 7, constant, 1]

        def step(state, at):
            word = Fp2(*(lookup(table, at) for table in tables))
            return state[0] * word + lookup(crossed, at), state[1] * state[0].im + Fp(at)

        total, scale = repeat(4, step, (xs[j], xs[k].im))
        xs[i] = total * scale
    else:
        xs[i] = (3 * xs[j] + 1).square() * (2 - xs[k])


def _steps(generator, depth, sums, rarer):
    kinds = [
        "add",
        "sub",
        "mul",
        "mul",
        "constant",
        "swap",
        "flag",
        "call",
        "pair",
        "bytes",
        "index",
    ]
    kinds += ["repeat", "repeat", "when", "while"] * (depth > 0)
    kinds += ["sums", "sums", "butterflies"] * sums + ["rarer"] * rarer
    steps = []
    for _ in range(generator.randint(1, 4 + 8 * depth)):
        kind = generator.choice(kinds)
        is_region = kind in ("repeat", "when", "while")
        body = _steps(generator, depth - 1, sums, rarer) if is_region else None
        constant = generator.choice([0, 1, -1, 2, 13, generator.getrandbits(300)])
        steps.append((kind, generator.sample(range(5), 3), constant, body))
    return steps


def _run(steps, state, data, index=None):
    xs, flag = list(state[0]), state[1]
    for kind, (i, j, k), constant, body in steps:

        def inner(state, inner_index=index, body=body):
            return _run(body, state, data, inner_index)

        if kind == "add":
            xs[i] = xs[j] + xs[k]
        elif kind == "sub":
            xs[i] = xs[i] - xs[j]
        elif kind == "mul":
            xs[i] = xs[j] * xs[k] + xs[i]
        elif kind == "constant":
            xs[i] = xs[j] * constant + k if k else type(xs[i])(constant)
        elif kind == "swap":
            xs[i], xs[j] = swap(flag, xs[i], xs[j]) if k % 2 else (xs[j], xs[i])
        elif kind == "flag":
            zero = (xs[i] * xs[j]).equals(xs[j] * (xs[i] + k % 2) + xs[k] - xs[k])
            flag = select(data.bit(j), ~flag, zero) | (flag & Bit(k % 2))
        elif kind == "call":
            xs[i], xs[j], xs[k] = _mixed(xs[i], xs[j], xs[k])
        elif kind == "sums":
            _sums(xs, constant + 25 * i + 5 * j + k)
        elif kind == "rarer":
            _rarer(xs, i, j, k, constant)
        elif kind == "butterflies":
            xs[i], xs[j], xs[k] = _butterflies(xs[i], xs[j], xs[k])
        elif kind == "pair":
            (xs[i], _, _), (_, xs[j], _) = together(
                (_mix, *xs[:3]), (_mix, xs[k], xs[k], type(xs[k])(3))
            )
        elif kind == "bytes":
            hashed = shake256(4, data[: 27 * k + 25 + j], xs[j].to_bytes()[:2])
            mixed = select(flag, hashed ^ data[i : i + 4], data[:4] & Bytes(b"\x0f\xff\xff\xa5"))
            xs[i], flag = xs[i] + Fp.from_bytes(mixed), flag ^ mixed[:1].equals(data[:1])
        elif kind == "index" and index is not None:
            flag = flag ^ data.bit(index + 3 * i) ^ data.bit(70 - index)
            xs[j] = xs[j] + lookup([constant, 5, 0, 7, 5, 1], index + k % 2)
        elif kind == "repeat":
            xs, flag = repeat(k, inner, (xs, flag))
        elif kind == "when":
            xs, flag = when(declassify(flag, "flag"), inner, (xs, flag))
        elif kind == "while":

            def twice(state, inner=inner):
                return (inner(state[0]), ~state[1]), declassify(state[1], "first pass")

            (xs, flag), _ = repeat_while(twice, ((xs, flag), data.bit(k)))
    return xs, flag


def random_operation(seed, sums=0, rarer=0, field=Fp):
    """`sums` weights the steps that have no product, and `rarer` those of `_rarer`."""
    steps = _steps(random.Random(seed), 2, sums, rarer)

    @operation(f"random-{seed}", xs=Elements(field, 5), data=Data(140))
    def declared(xs, data):
        xs, flag = _run(steps, (xs, data.bit(0)), data)
        return {"ys": xs, "flag": flag, "echo": data[3:9]}

    return declared
