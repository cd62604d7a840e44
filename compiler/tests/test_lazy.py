"""Lazy reduction: which cores have it, what it costs, and that it changes no result."""

import itertools
import random

import gmpy2
import pytest

from isocore.backend.compiler import compile_operations
from isocore.machine.cores import CoreOptions, configure
from isocore.machine.isa import Op
from isocore.machine.lazy import LARGEST, LEAST_ROOM
from isocore.model import model
from isocore.params.parameter_file import load
from isocore.params.primes import plain_prime
from random_programs import random_operation
from support import P105, core_of, expected_exchange, key, keys, long, quick, target

# Just below 2^105: its 128th multiple fills a register, and R = 2^119 has the least room.
BRIM = plain_prime(
    next(filter(gmpy2.is_prime, ((1 << 105) - (k << 51) - 1 for k in itertools.count(1))))
)
SHAPE = {"digit_bits": 17, "multipliers": 2}

TOP = """
from isocore.lang import *

def doubled(x, times):
    for _ in range(times):
        x = x + x
    return x

@operation("top", x=Fp, raw=Data(14))
def top(x, raw):
    # This constant's word is p - 1. The choice keeps the tracer from folding its multiples.
    most = doubled(select(raw.bit(111), Fp(1), Fp(-pow(2, -119, parameters().p))), 6)
    largest = most + most
    square = largest * largest
    y, z = swap(raw.bit(0), doubled(square, 6), x)
    rested = repeat(3, lambda s, _: doubled(s * largest, 4), x)
    results = [largest, y, z, most - doubled(square, 5), rested, Fp.from_bytes(raw)]
    return {"results": results, "zeros": [(x - x).is_zero(), doubled(x, 6).is_zero()]}
"""


def with_program(params, core, text, folder, **options):
    (folder / "mine.py").write_text(text)
    chosen = target(params, core, "none", folder / "mine.py", effort=2, **options)
    assert chosen.build.image.core.multiplier.lazy
    return chosen


def reductions(block, kind):
    """The products by one that the source does not ask for."""
    one = (kind.factor % kind.prime,)
    products = (task for task in block.tasks if task.op is Op.MUL and task.value is None)
    return sum(task.b.words == one for task in products)


@pytest.mark.parametrize(
    ("name", "core", "lazy", "digits", "width", "dsp"),
    [
        ("p434", "fast", True, 10, 441, 84),
        ("p751", "fast", True, 16, 758, 144),
        ("p751", "small", True, 45, 758, 68),
        ("p434", "small", False, 26, 440, 39),
        ("p377", "fast", False, 8, 384, 72),
        ("csidh512", "fast", False, 12, 562, 136),
    ],
)
def test_a_core_is_lazy_if_its_digits_have_room(name, core, lazy, digits, width, dsp):
    machine = configure(load(name), CoreOptions(core))
    kind = machine.multiplier
    assert (kind.lazy, kind.digits, kind.width, kind.dsp) == (lazy, digits, width, dsp)
    classic = configure(load(name), CoreOptions("classic", deep=core == "small"))
    assert not classic.multiplier.lazy
    assert machine.latency(Op.ADD) == classic.latency(Op.ADD) - lazy


def test_values_at_the_top_of_their_bounds(tmp_path):
    chosen, p = with_program(BRIM, "fast", TOP, tmp_path, **SHAPE), BRIM.p
    image, full_word = chosen.build.image, -pow(2, -119, p) % p
    assert image.core.multiplier.factor // p == LEAST_ROOM
    for x, raw in ((0, 0), (p - 1, 256**14 - 1), (1, p), (full_word, p + 1)):
        largest = 128 * (1 if raw >> 111 else full_word)
        values = {"x": key(112, x), "raw": key(112, raw)}
        y, z = (x, 64 * largest**2) if raw & 1 else (64 * largest**2, x)
        results = largest, y, z, largest // 2 - 32 * largest**2, x * (16 * largest) ** 3, raw
        assert core_of(chosen).run("top", values, check=True).outputs == {
            "results": b"".join(key(112, result % p) for result in results),
            "zeros": bytes([1, x == 0]),
        }
    written = []
    model.run(image, 0, bytes(28), lambda *write: written.append(write[3]))
    assert LARGEST * (p - 1) in written


@pytest.mark.parametrize(
    ("params", "core", "first", "options"),
    [
        (BRIM, "fast", 0, SHAPE),
        pytest.param(P105, "small", 20, {}, marks=long),
        pytest.param(load("p434"), "fast", 40, {"multipliers": 2}, marks=long),
    ],
    ids=["brim", "p105", "p434"],
)
def test_random_programs_with_long_sums_agree_everywhere(params, core, first, options, tmp_path):
    seeds, generator = range(first, first + 12), random.Random(first)
    text = f"from random_programs import *\nALL = [random_operation(s, s % 4) for s in {seeds}]"
    chosen = with_program(params, core, text, tmp_path, **options)
    kind = chosen.build.image.core.multiplier
    assert sum(reductions(block, kind) for block in chosen.recipe.compiled.blocks) > 50
    edges = [0, 1, params.p - 1, -pow(kind.factor, -1, params.p) % params.p]
    for seed, is_edge in itertools.product(seeds, (False, True)):
        xs = (
            generator.choice(edges) if is_edge else generator.randrange(params.p) for _ in "12345"
        )
        values = {"xs": b"".join(key(params.bits, x) for x in xs), "data": generator.randbytes(140)}
        result = core_of(chosen).run(f"random-{seed}", values, check=True)
        assert result.outputs["echo"] == values["data"][3:9]


@pytest.mark.parametrize("first", quick(range(100, 400, 10), 100))
def test_the_checker_accepts_the_compilers_bounds(first):
    """The two follow bounds apart, and the build fails if they disagree."""
    operations = [random_operation(seed, sums=3) for seed in range(first, first + 10)]
    core = configure(BRIM, CoreOptions(**SHAPE))
    compiled = compile_operations(BRIM, core, operations, effort=0)
    assert any(reductions(block, core.multiplier) for block in compiled.blocks)


@long
def test_an_exchange_agrees_with_the_reference():
    chosen, secrets = target(P105, effort=0, **SHAPE), keys(P105)
    result = core_of(chosen).run("sidh-exchange", secrets, check=True)
    assert chosen.build.image.core.multiplier.lazy
    assert result.outputs == expected_exchange(P105, secrets)


@pytest.mark.parametrize(
    ("params", "protocol", "options"),
    [
        (P105, "sidh", SHAPE),
        (P105, "sike", SHAPE | {"multipliers": 4, "harden": True}),
        *(
            pytest.param(load(name), protocol, {}, marks=long)
            for name in ("p434", "p610", "p751")
            for protocol in ("sidh", "sike")
        ),
    ],
    ids=lambda value: getattr(value, "name", None),
)
def test_no_block_that_runs_twice_needs_a_reduction(params, protocol, options):
    compiled = target(params, protocol=protocol, effort=0, **options).recipe.compiled
    kind = compiled.image.core.multiplier
    repeated = {b for profile in compiled.profiles for b, n in profile.calls.items() if n > 1}
    assert kind.lazy and len(repeated) > 10
    assert [block.name for block in repeated if reductions(block, kind)] == []
