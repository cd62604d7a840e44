"""The Fp2-wide core and its inverter: what they compute, and in which instructions."""

import random
from collections import Counter
from dataclasses import replace

import pytest

import isocore
from isocore.backend import compiler
from isocore.checker.check import check
from isocore.host.errors import CheckError
from isocore.lang import Elements, Fp, Fp2, operation, routine
from isocore.machine.cores import CoreOptions, configure
from isocore.machine.isa import Op
from isocore.model import model
from isocore.params.parameter_file import load
from isocore.params.primes import BUILT_IN, plain_prime
from support import P64, P105, core_of, key, long, run, target
from test_programs import program, random_prime

P111 = plain_prime((0x6B_D3A5_97A9 << 72) - 1)
SMALL_COFACTOR = plain_prime((3 << 94) - 1)
# Each prime, its field, and the options that shape its core.
SHAPES = {
    "lazy": (P111, "Fp2", {"digit_bits": 16, "multipliers": 4}),
    "folding": (random_prime(61, 3), "Fp2", {}),
    "reducing": (SMALL_COFACTOR, "Fp2", {"digit_bits": 17, "multipliers": 6}),
    "one lane": (P105, "Fp2", {"digit_bits": 17, "multipliers": 1, "deep": True}),
    "two lanes": (P64, "Fp2", {"digit_bits": 11, "multipliers": 2, "inverter": False}),
    "p434": (load("p434"), "Fp2", {}),
    "Fp on a wide core": (P105, "Fp", {"digit_bits": 17}),
    "1 mod 4": (random_prime(45, 1), "Fp", {}),
    "1 mod 4, wide": (random_prime(130, 1), "Fp", {"fp2": True}),
}


@pytest.mark.parametrize(
    "shape", ["lazy", *(pytest.param(name, marks=long) for name in [*SHAPES][1:])]
)
def test_random_programs_agree_everywhere(shape, tmp_path):
    params, field, options = SHAPES[shape]
    first = 20 * [*SHAPES].index(shape)
    seeds, generator = range(first, first + 14), random.Random(first)
    text = "from random_programs import *\n"
    text += f"ALL = [random_operation(seed, sums=1, rarer=8, field={field}) for seed in {seeds}]"
    chosen = target(params, "turbo", "none", program(tmp_path, text), effort=2, **options)
    for seed in [*seeds] * 2:
        elements = [0, params.p - 1, *(generator.randrange(params.p) for _ in range(10))]
        xs = generator.sample(elements, 10 if field == "Fp2" else 5)
        values = {"xs": b"".join(key(params.bits, x) for x in xs), "data": generator.randbytes(140)}
        result = core_of(chosen).run(f"random-{seed}", values, check=True)
        assert result.outputs == run(chosen, f"random-{seed}", "model", **values).outputs
        figures = chosen.build.figures[f"random-{seed}"]
        assert figures["branches"] or result.cycles == figures["cycles"]


@routine
def formula(a, b):
    return (a + b) * (a - b).square(), 2 * a * b.re, (a * b).norm().inverse()


@operation("victim", xs=Elements(Fp2, 2))
def victim(xs):
    return {"ys": formula(*xs)}


@pytest.fixture(scope="module", params=["lazy", "folding"])
def compiled(request):
    params, _, options = SHAPES[request.param]
    core = configure(params, CoreOptions("turbo", **options))
    return compiler.compile_operations(params, core, [victim])


def test_a_formula_gives_plain_integers_results(compiled):
    core, p = compiled.image.core, compiled.image.core.multiplier.prime

    def times(a, b):
        return a[0] * b[0] - a[1] * b[1], a[0] * b[1] + a[1] * b[0]

    def packed(values):
        return b"".join(key(8 * core.element_bytes, value % p) for value in values)

    for a, b in (((3, p - 1), (p - 2, p // 3)), ((0, 0), (1, 0))):
        total, gap, both = (a[0] + b[0], a[1] + b[1]), (a[0] - b[0], a[1] - b[1]), times(a, b)
        scaled = (2 * half * b[0] for half in a)
        expected = (
            *times(total, times(gap, gap)),
            *scaled,
            pow(both[0] ** 2 + both[1] ** 2, p - 2, p),
        )
        assert model.run(compiled.image, 0, packed((*a, *b))).output == packed(expected)


def test_each_step_in_fp2_is_one_instruction(compiled):
    [block] = (block for block in compiled.blocks if block.name == "formula")
    counts = Counter(task.op for task in block.tasks if task.value)
    wide = {Op.MUL2: 2, Op.SQUARE2: 1, Op.MUL_EACH: 2, Op.PAIR: 2}
    assert counts == wide | {Op.ADD: 3, Op.SUB: 1, Op.MUL: 1}  # the last ends the inversion


@pytest.mark.parametrize(
    ("op", "change", "cause"),
    [
        (Op.MUL2, {"op": Op.MUL_EACH}, "data flow|hazard|clash"),
        (Op.SQUARE2, {"op": Op.MUL2}, "data flow|hazard|clash"),
        (Op.MUL_EACH, {"op": Op.MUL}, "data flow|hazard|clash"),
        (Op.PAIR, {"f": 2}, "data flow"),
        (Op.INVERT, {"idle": 0}, "hazard"),
    ],
)
def test_the_checker_rejects_a_changed_instruction(compiled, op, change, cause):
    image = compiled.image
    at = next(k for k, word in enumerate(image.instructions) if word.op is op)
    words = [*image.words]
    words[at] = image.encoding.encode(image.instructions[at]._replace(**change))
    with pytest.raises(CheckError, match=cause):
        check(replace(image, words=tuple(words)), compiled.traces, {}, compiled.notes)


def test_a_product_may_not_start_inside_another(compiled):
    image = compiled.image
    at = next(k for k, word in enumerate(image.instructions) if word.op is Op.MUL2)
    first = image.instructions[at]._replace(idle=0)
    pair = map(image.encoding.encode, (first, first._replace(op=Op.MUL, d=99)))
    words = (*image.words[:at], *pair, *image.words[at + 2 :])
    with pytest.raises(CheckError, match="no feeder unit is free"):
        model.run(replace(image, words=words), 0, bytes(image.sizes.input_bytes))


def test_a_narrow_core_has_no_wide_instruction():
    core = configure(P64, CoreOptions(inverter=True))
    image = compiler.compile_operations(P64, core, [victim]).image
    at = next(k for k, word in enumerate(image.instructions) if word.op is Op.MUL)
    wide = image.encoding.encode(image.instructions[at]._replace(op=Op.MUL2))
    with pytest.raises(CheckError, match="this core has no `mul2`"):
        words = (*image.words[:at], wide, *image.words[at + 1 :])
        model.run(replace(image, words=words), 0, bytes(image.sizes.input_bytes))


@operation("quotient", a=Fp, b=Fp)
def quotient(a, b):
    return {"q": a / b}


@pytest.mark.parametrize(
    "core", ["small", *(pytest.param(c, marks=long) for c in ("fast", "classic"))]
)
def test_any_core_may_take_the_inverter(core):
    params = load("p434")
    fermat, built = (
        isocore.build("p434", core=core, protocol="none", program=[quotient], inverter=inverter)
        for inverter in (False, True)
    )
    backend, cycles = "model" if core == "small" else "rtl", set()
    for b in (0, 1, 2**433, params.p - 1):
        result = built.run("quotient", {"a": 7, "b": b}, backend)
        assert result.outputs["q"] == key(
            params.bits, 7 * pow(b, params.p - 2, params.p) % params.p
        )
        cycles.add(result.cycles)
    assert len(cycles) == 1 and 4 * cycles.pop() < fermat.cycles()["quotient"]


@pytest.mark.parametrize("name", BUILT_IN)
def test_the_lanes_follow_from_the_prime(name):
    params = load(name)
    core = configure(params, CoreOptions("turbo"))
    lane, budget = core.multiplier, 576 if params.bits <= 1024 else 740
    assert core.lanes * lane.dsp <= budget
    assert core.lanes == lane.interval or (core.lanes + 1) * lane.dsp > budget
    assert core.inverter and core.fp2 == (not params.degrees)


def test_the_systolic_multiplier_cannot_be_wide(cli):
    cli("build p64.toml --core classic --fp2 -o out").refused("--fp2 needs the wide multiplier")
