"""The static checker, and `run --check`, against planted faults."""

import random
import re
from dataclasses import replace

import pytest

from isocore.backend import bounds, compiler
from isocore.backend.problem import Problem
from isocore.checker.check import check
from isocore.host.errors import CheckError
from isocore.lang import Fp, Key, declassify, operation, repeat, routine, select, when
from isocore.machine.cores import CoreOptions, configure
from isocore.machine.isa import Instruction, Op
from isocore.model import model
from support import P64, P105, long, target

SOURCE = """from isocore.lang import Fp, operation

@operation("f", x=Fp, y=Fp)
def f(x, y):
    total = x * y + x
    gap = total - y * y
    return {"z": gap * total}
"""
RUN = f"f x={'05' * 8} y={'07' * 8} --check"


@routine
def cube(x):
    return x * x * x


@operation("victim", x=Fp, y=Fp, sk=Key(8))
def victim(x, y, sk):
    x, y = repeat(8, lambda s, i: (select(sk.bit(i), s[0] * s[1], s[0]), s[1] + s[0]), (x, y))
    x = when(declassify(y.is_zero() | sk.bit(7), "public"), cube, x + y)
    return {"z": select(sk.bit(3), cube(x), x * y + (x - y) * (y + y) + x * x)}


MACHINES = {
    "fast": (P64, CoreOptions("fast", multipliers=2)),
    "classic": (P64, CoreOptions("classic", multipliers=2)),
    "lazy": (P105, CoreOptions("fast", multipliers=2, digit_bits=17)),
}


def compiled_for(machine, *operations):
    params, options = MACHINES[machine]
    return compiler.compile_operations(params, configure(params, options), operations)


@pytest.fixture(scope="module", params=MACHINES)
def compiled(request):
    return compiled_for(request.param, victim)


def mutated(compiled, changes):
    image = compiled.image
    words = [
        image.encoding.encode(changes[k]) if k in changes else word
        for k, word in enumerate(image.words)
    ]
    return replace(image, words=tuple(words))


def on_other_hardware(image, **parts):
    return replace(image, hardware=replace(image.hardware, **parts))


def assert_rejected(compiled, changes, pattern):
    with pytest.raises(CheckError, match=pattern):
        check(mutated(compiled, changes), compiled.traces, compiled.witnesses, compiled.notes)


def find(compiled, wanted):
    code = compiled.image.instructions
    return next((k, code[k]) for k in range(len(code) - 1) if wanted(code[k], code[k + 1]))


def test_it_accepts_the_untouched_program(compiled):
    assert check(mutated(compiled, {}), compiled.traces, compiled.witnesses, compiled.notes) is None


def test_a_result_read_one_cycle_early(compiled):
    at, first = find(compiled, lambda a, b: a.op is b.op is Op.MUL and a.d in (b.a, b.b) and a.idle)
    assert_rejected(compiled, {at: first._replace(idle=first.idle - 1)}, "hazard.*before the write")


def test_a_port_clash(compiled):
    """A constant is timed to land together with a product."""
    latency, sooner = map(compiled.image.core.latency, (Op.MUL, Op.CONST))
    at, first = find(compiled, lambda a, _: a.op is Op.MUL and a.idle == latency - 1)
    changes = {at: first._replace(idle=latency - sooner - 1), at + 1: Instruction(Op.CONST, 200)}
    assert_rejected(compiled, changes, "port clash")


@pytest.mark.parametrize(("early", "sees"), [(2, 5), (1, None), (0, 9)])
def test_a_deep_core_cannot_read_a_register_as_the_ram_writes_it(early, sees):
    image = compiler.compile_operations(P64, configure(P64, CoreOptions("small")), [victim]).image
    code = [
        Instruction(Op.CONST, 1, imm=0, idle=15),
        Instruction(Op.CONST, 1, imm=1, idle=image.core.latency(Op.CONST) - early - 1),
        Instruction(Op.SELECT, 2, 1, 1, idle=15),
        Instruction(Op.HALT),
    ]
    words = tuple(map(image.encoding.encode, code))
    image, written = replace(image, words=words, constants=(5, 9)), []
    if sees is None:
        with pytest.raises(CheckError, match="r1 is read while the RAM writes it"):
            model.run(image, 0, b"")
    else:
        model.run(image, 0, b"", lambda *write: written.append(write[2:]))
        assert written[-1] == (2, sees)


def test_too_many_products_at_once(compiled):
    at, first = find(compiled, lambda a, _: a.op is Op.MUL)
    burst = {at + k: first._replace(d=200 + k, idle=0) for k in range(3)}
    one_lane = replace(compiled.image.core, lanes=compiled.image.core.multiplier.phases)
    narrow = replace(compiled, image=on_other_hardware(compiled.image, core=one_lane))
    assert_rejected(narrow, burst, "no multiplier")


def test_declassifying_a_secret_for_the_branch(compiled):
    _, secret = find(compiled, lambda a, _: a.op is Op.ZERO)
    at, opening = find(compiled, lambda a, _: a.op is Op.DECLASSIFY)
    _, combined = find(compiled, lambda a, b: a.op is Op.LOGIC and secret.f in (a.a, a.b))
    other = next(flag for flag in (combined.a, combined.b) if flag != opening.f)
    assert_rejected(compiled, {at: opening._replace(f=other)}, "secret")


def test_a_branch_that_the_source_does_not_have(compiled):
    at, chooser = find(compiled, lambda a, _: a.op is Op.SELECT and a.a != a.b)
    branch = Instruction(Op.BRANCH, f=1, imm=at + 2, idle=max(1, chooser.idle))
    assert_rejected(compiled, {at: branch}, "depend on a secret")


def test_every_flipped_bit_that_passes_leaves_the_results_alone(compiled):
    image, generator = compiled.image, random.Random(0)
    size = image.core.element_bytes - 1
    inputs = [generator.randbytes(size) + bytes([0, *[7] * size, 0, sk]) for sk in (0x6D, 0x92)]
    expected = [model.run(image, 0, data)[:2] for data in inputs]
    wipe = next(k for k, note in enumerate(compiled.notes) if note.block == "wipe")
    rejected = 0
    for _ in range(500):
        words = list(image.words)
        words[generator.randrange(wipe)] ^= 1 << generator.randrange(image.encoding.word_bits)
        mutant = replace(image, words=tuple(words))
        try:
            check(mutant, compiled.traces, compiled.witnesses, compiled.notes)
        except CheckError:
            rejected += 1
        else:
            assert [model.run(mutant, 0, data)[:2] for data in inputs] == expected
    assert rejected > 250


@operation("doubling", x=Fp)
def doubling(x):
    for _ in range(12):
        x = x + x
    return {"y": x}


@operation("doubling-loop", x=Fp)
def doubling_loop(x):
    return {"y": repeat(9, lambda y, _: y + y, x)}


@operation("doubling-entry", x=Fp)
def doubling_entry(x):
    for _ in range(5):
        x = x + x
    return {"y": repeat(9, lambda y, _: y * y, x)}


@operation("gap", x=Fp, y=Fp)
def gap(x, y):
    twice = y + y
    return {"z": x - (twice + twice)}


@operation("stored", x=Fp)
def stored(x):
    return {"y": x}


@operation("tested", x=Fp)
def tested(x):
    return {"zero": x.is_zero()}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (doubling, "bounds: the sum may overflow a register's 112 bits"),
        (doubling_loop, "bounds: the state from .* may be above 32p"),
        (doubling_entry, "bounds: the state from .* may be above 2p"),
    ],
    ids=["sum", "pass", "entry"],
)
def test_a_planted_overflow(source, cause):
    """The product by one becomes a copy. Modulo p, the data flow is still the source's."""
    compiled = compiled_for("lazy", source)
    code = compiled.image.instructions
    first_sum, _ = find(compiled, lambda a, _: a.op is Op.ADD)
    at = next(k for k in range(first_sum, len(code)) if code[k].op is Op.MUL)
    copy = code[at]._replace(op=Op.SELECT, b=code[at].a)
    assert_rejected(compiled, {at: copy}, cause)


def test_operands_that_fit_their_registers_but_not_a_product(monkeypatch):
    @operation("square", x=Fp)
    def square(x):
        multiples = [x]
        for _ in range(7):
            multiples.append(multiples[-1] + multiples[-1])
        return {"y": (multiples[7] + multiples[6]).square()}

    monkeypatch.setattr(bounds, "LARGEST", 1024)
    with pytest.raises(CheckError, match="bounds: the operands are too large for a product"):
        compiled_for("lazy", square)


@pytest.mark.parametrize(
    ("f", "cause"), [(0, "offset is too small"), (2, "offset is too small"), (7, "no such offset")]
)
def test_a_wrong_offset(f, cause):
    """What it takes away may be a little above 4p."""
    compiled = compiled_for("lazy", gap)
    at, difference = find(compiled, lambda a, _: a.op is Op.SUB and a.f)
    assert str(difference).endswith("+8p")
    assert_rejected(compiled, {at: difference._replace(f=f)}, cause)


@pytest.mark.parametrize(("source", "use"), [(stored, "stores"), (tested, "tests")])
def test_a_value_that_is_right_modulo_p_but_not_canonical(source, use):
    compiled = compiled_for("lazy", source)
    at, last_step = find(compiled, lambda a, _: a.op is Op.SUB)
    assert_rejected(compiled, {at: last_step._replace(f=1)}, f"it {use} a value that may not be")


@pytest.mark.parametrize(
    ("instruction", "cause"),
    [
        (Instruction(Op.ADD, 2, 1, 1, idle=15), "a sum overflows its register"),
        (Instruction(Op.SUB, 2, 0, 1, f=6, idle=15), "a difference is negative"),
    ],
    ids=["add", "sub"],
)
def test_the_model_refuses_a_sum_that_would_wrap_round(instruction, cause):
    image = compiled_for("lazy", stored).image
    loads = [Instruction(Op.CONST, k, imm=k, idle=15) for k in range(2)]
    words = tuple(map(image.encoding.encode, [*loads, instruction, Instruction(Op.HALT)]))
    with pytest.raises(CheckError, match=cause):
        model.run(replace(image, words=words, constants=(0, 1 << 111)), 0, b"")


@pytest.fixture
def mine(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE)
    return "p64.toml --protocol none --program mine.py"


@long
def test_check_points_to_a_bug_in_the_rtl(cli, tmp_path, mine):
    built = cli(f"build {mine} -o out --json").json["build_id"]
    assert cli(f"run out {RUN} --json").json["build_id"] == built
    datapath = tmp_path / "out/rtl/isocore_datapath.sv"
    datapath.write_text(re.sub(r"\.mode_i +\(.*\)", ".mode_i('0)", datapath.read_text()))
    done = cli(f"run out {RUN}")
    done.refused("the RTL and the model first differ", "program.py:6", "`sub", status=1)
    assert re.search(r"at cycle \d+ of f, in routine f\.1", done.err)
    assert cli(f"run out {RUN.removesuffix('--check')} --json").json["build_id"] != built


@pytest.mark.parametrize("checker_runs", [True, False])
def test_check_points_to_a_bug_in_the_scheduler(cli, mine, monkeypatch, checker_runs):
    """The scheduler thinks that a difference is ready at once, and that slips by or not."""
    set_up = Problem.__init__

    def forgetful(problem, block, core):
        set_up(problem, block, core)
        for edges, ends in ((problem.before, 0), (problem.behind, 1)):
            for k, pairs in enumerate(edges):
                makers = (problem.tasks[(other, k)[ends]] for other, _ in pairs)
                pairs[:] = [
                    (o, 1 if m.op is Op.SUB else gap)
                    for (o, gap), m in zip(pairs, makers, strict=True)
                ]

    monkeypatch.setattr(Problem, "__init__", forgetful)
    if not checker_runs:
        monkeypatch.setattr(compiler, "check", lambda *_: None)
    cause = "hazard" if checker_runs else "the model and plain integers first differ"
    cli(f"run {mine} {RUN}").refused(cause, "mine.py:7", "f.1", "cycle", status=1)


def test_the_model_gives_the_same_with_and_without_its_shortcuts():
    image, inputs = target(P64).build.image, bytes([5, 4, 3, 2, 1])
    assert model.run(image, 0, inputs) == model.run(image, 0, inputs, lambda *_: None)
    assert any(image.shortcuts.values())
