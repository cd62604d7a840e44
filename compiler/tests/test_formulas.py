"""Division, roots and order, and the loops that stop early, count, and fill or read lists."""

import random
from dataclasses import replace
from functools import cache

import pytest

import isocore
from isocore.checker.check import check
from isocore.design.recipe import Recipe
from isocore.lang import (
    Bit,
    Elements,
    Fp,
    Fp2,
    Key,
    collect,
    declassify,
    lookup,
    operation,
    repeat,
    repeat_until,
    routine,
    select,
)
from isocore.machine.cores import CoreOptions
from isocore.machine.isa import Op
from isocore.model import model
from isocore.params.primes import plain_prime
from support import P64, P105, long

COUNT = 6
# Reducing and lazy cores, and p - 1 with one, two and 32 factors of two.
CORES = {
    "folding": (P64, CoreOptions(multipliers=2)),
    "lazy": (P105, CoreOptions(multipliers=2, digit_bits=17)),
    "deep": (plain_prime(2**61 - 259), CoreOptions("small")),
    "classic": (plain_prime(2**64 - 2**32 + 1), CoreOptions("classic", 2)),
}


@operation("field", a=Fp, b=Fp)
def field(a, b):
    return {"y": [a / b, 3 / b, a / 5, a.sqrt().square()], "bits": [a.is_square(), a.less_than(b)]}


@operation("extension", a=Fp2, b=Fp2)
def extension(a, b):
    root = a.square().sqrt()
    return {"y": [a / b * b, root.square() - a.square()], "bits": [a.is_square(), a.less_than(b)]}


@operation("largest", xs=Elements(Fp, COUNT))
def largest(xs):
    def step(best, index):
        x = lookup(xs, index + 1)
        return select(best.less_than(x), x, best)

    return {"y": repeat(COUNT - 1, step, xs[0])}


@routine
def product(a, b):
    return a * b


@operation("inverses", xs=Elements(Fp, COUNT))
def inverses(xs):
    """Montgomery's trick: one loop fills a list, and another reads it backward."""
    total, before = collect(COUNT, lambda t, k: (product(t, lookup(xs, k)), t), Fp(1))

    def step(inverse, index):
        x, earlier = lookup(list(zip(xs, before, strict=True)), COUNT - 1 - index)
        return inverse * x, (inverse * earlier, Fp(10 - index) + lookup([2, 3, 5] * 2, 5 - index))

    _, found = collect(COUNT, step, 1 / total)
    return {"y": [value for pair in found for value in pair]}


@operation("search", x=Fp, key=Key(16))
def search(x, key):
    """The place of the key's lowest 1, and a sum over all the passes up to it."""

    def trial(state, index):
        total = repeat(3, lambda t, inner: t * x + Fp(index) * Fp(inner + 1), state[1])
        return (Fp(index), total), declassify(key.bit(index), "a bit of the key")

    def count_on(n, _):
        return n + 1, declassify(n.equals(x), "x is small")

    return {"y": [*repeat_until(12, trial, (Fp(0), Fp(0))), repeat_until(9, count_on, Fp(0))]}


@cache
def built(kind):
    params, options = CORES[kind]
    declared = (field, largest, inverses, search, *[extension] * params.has_fp2)
    return isocore.Core(Recipe(params, options, effort=1, protocols=(), declarations=declared))


@pytest.fixture(params=["folding", *(pytest.param(kind, marks=long) for kind in [*CORES][1:])])
def core(request):
    return built(request.param)


def packed(core, numbers):
    params = core.params
    return b"".join((n % params.p).to_bytes(params.element_bytes, "little") for n in numbers)


def samples(p):
    generator = random.Random(p)
    return [0, 1, p // 2, p // 2 + 1, p - 1, *(generator.randrange(p) for _ in range(4))]


def assert_field(core, backend):
    p, size = core.params.p, core.params.element_bytes
    for a in samples(p):
        for b in samples(p):
            result = core.run("field", {"a": a, "b": b}, backend)
            inverse, is_square = pow(b, p - 2, p), pow(a, p // 2, p) != p - 1
            assert result["y"][: 3 * size] == packed(
                core, [a * inverse, 3 * inverse, a * pow(5, -1, p)]
            )
            assert (result["y"][3 * size :] == packed(core, [a])) == is_square
            assert result["bits"] == bytes([is_square, a < b])


def test_division_roots_and_order(core):
    assert_field(core, "rtl")


@pytest.mark.parametrize("kind", ["deep", "classic"])
def test_roots_where_p_is_1_mod_4(kind):
    assert_field(built(kind), "plain")


def test_the_same_in_fp2():
    core, p, generator = built("folding"), P64.p, random.Random(0)
    for _ in range(60):
        a, b = ([generator.choice(samples(p)) for _ in range(2)] for _ in range(2))
        result = core.run("extension", {"a": packed(core, a), "b": packed(core, b)})
        assert result["y"] == packed(core, [*(a if any(b) else [0, 0]), 0, 0])
        is_square = pow(a[0] ** 2 + a[1] ** 2, p // 2, p) != p - 1
        assert result["bits"] == bytes([is_square, a[::-1] < b[::-1]])


def test_lists(core):
    p, generator = core.params.p, random.Random(1)
    for _ in range(3):
        xs = [generator.randrange(1, p) for _ in range(COUNT)]
        inputs = {"xs": packed(core, xs)}
        assert core.run("largest", inputs, check=True)["y"] == packed(core, [max(xs)])
        pairs = ((pow(xs[5 - k], -1, p), 10 - k + [5, 3, 2][k % 3]) for k in range(COUNT))
        assert core.run("inverses", inputs, check=True)["y"] == packed(core, sum(pairs, ()))


def test_a_loop_stops_early_or_at_its_bound(core):
    cycles = []
    for key, last, x in ((1, 0, 0), (0b1100, 2, 3), (1 << 11, 11, 8), (0, 11, 100)):
        total = 0
        for index in range(last + 1):
            for inner in range(3):
                total = total * x + index * (inner + 1)
        result = core.run("search", {"x": x, "key": key}, check=True)
        assert result["y"] == packed(core, [last, total, min(x + 1, 9)])
        cycles.append(result.cycles)
    bound = core.target.recipe.compiled.profiles[3].most_cycles
    assert cycles[0] < cycles[1] < cycles[2] == cycles[3] == bound


def test_the_largest_of_six_is_cheap_at_p434():
    core = isocore.build("p434", protocol="none", program=[largest])
    assert core.operations["largest"]["cycles"] < 2_500


@pytest.mark.parametrize("kind", ["folding", "lazy"])
def test_the_checker_passes_no_harmful_change_to_a_move_or_an_until(kind):
    compiled, params = built(kind).target.recipe.compiled, CORES[kind][0]
    image, generator = compiled.image, random.Random(0)
    inputs = b"".join(generator.randbytes(params.element_bytes - 1) + b"\0" for _ in range(COUNT))

    def results(rom):
        return [model.run(rom, number, inputs)[:2] for number in (1, 2, 3)]

    places = [k for k, word in enumerate(image.instructions) if word.op in (Op.MOVE, Op.UNTIL)]
    rejected = 0
    for _ in range(120):
        words = list(image.words)
        place = generator.choice(places) + generator.choice([0, 0, -1, 1])
        words[place] ^= 1 << generator.randrange(image.encoding.word_bits)
        mutant = replace(image, words=tuple(words))
        try:
            check(mutant, compiled.traces, compiled.witnesses, compiled.notes)
        except isocore.CheckError:
            rejected += 1
        else:
            assert results(mutant) == results(image)
    assert rejected > 60


@pytest.mark.parametrize(
    ("formula", "words"),
    [
        (lambda x: repeat(2, lambda t, k: lookup([t, t * t], k), x), "before its loop began"),
        (lambda x: repeat(3, lambda t, k: lookup([x, x], k), x), "outside a table of 2"),
        (lambda x: repeat(2, lambda t, k: lookup([x, Fp2(x)], k), x), "one shape"),
        (lambda x: repeat(2, lambda t, k: lookup([1, x], k), x), "table of integers"),
        (lambda x: collect(2, lambda t, k: (t, Bit(1)), x), "made of Fp or Fp2"),
        (lambda x: collect(2, lambda t, k: t, x), "two things"),
        (lambda x: repeat_until(2, lambda t, k: (t, t.is_zero()), x), "branch on a secret"),
        (lambda x: x.less_than(Fp2(1, 1)), "not with Fp2"),
    ],
)
def test_mistakes_name_their_line(formula, words):
    program = [operation("f", x=Fp)(lambda x: {"y": formula(x)})]
    with pytest.raises(isocore.InputError, match=rf"test_formulas.py:\d+: .*{words}"):
        isocore.build("p434", protocol="none", program=program)


def test_a_body_that_stops_early_may_not_count_its_passes_in_python():
    @operation("f", x=Fp)
    def counting(x):
        passes = []

        def step(total, _):
            passes.append(total)
            return total + len(passes), declassify(total.is_zero(), "zero")

        return {"y": repeat_until(5, step, x)}

    with pytest.raises(isocore.InputError, match="compiled once"):
        isocore.build("p434", protocol="none", program=[counting])
