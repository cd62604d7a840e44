"""A core is never larger than asked, and a program never larger than its core."""

import inspect
from dataclasses import replace

import pytest

from isocore.backend import compiler
from isocore.checker import check as checker
from isocore.host.errors import CheckError, InputError
from isocore.lang import Fp, operation, repeat, select
from isocore.machine.cores import CoreOptions, configure
from isocore.machine.isa import Op
from isocore.model import model
from support import P64, long, run, target

FIVE = (5).to_bytes(8, "little")
SOURCE = """from isocore.lang import Fp, operation, select

@operation("f", x=Fp)
def f(x):
    return {"y": select(~x.is_zero() & (x + x).is_zero() | x.is_zero(), x, x * x * x)}
"""


@operation("cube", x=Fp)
def cube(x):
    return {"y": select(x.is_zero(), x, x * x * x)}


def nested(depth, count):
    def nest(level, state):
        return repeat(count, lambda inner, _: nest(level - 1, inner), state) if level else state + 1

    return operation("nested", x=Fp)(lambda x: {"y": nest(depth, x)})


def compiled(program, core="fast", **options):
    configured = configure(P64, CoreOptions(core, **options))
    return compiler.compile_operations(P64, configured, [program], effort=0)


def result(image):
    return int.from_bytes(model.run(image, 0, FIVE).output, "little")


@pytest.mark.parametrize(
    ("options", "registers", "rom_words"),
    [
        ({}, 256, 2048),
        ({"registers": 16}, 16, 2048),
        ({"registers": 100, "rom_words": 1000}, 100, 1000),
        ({"registers": 5, "multipliers": 32}, 5, 2048),
        ({"registers": 5, "core": "classic", "deep": True}, 5, 2048),
        ({"registers": 4000, "rom_words": 4000}, 256, 2048),
    ],
)
def test_a_core_has_no_more_than_was_asked(options, registers, rom_words):
    image = compiled(cube, **options).image
    assert (image.sizes.registers, image.sizes.rom_words) == (registers, rom_words)
    assert result(image) == 125


def test_a_tight_rom_gets_fewer_registers_to_wipe():
    tight = compiled(cube, rom_words=240)
    assert (tight.image.sizes.registers, tight.image.sizes.rom_words) == (tight.registers_used, 240)
    assert result(tight.image) == 125


@long
@pytest.mark.parametrize("core", ["fast", "classic", "small"])
def test_odd_sizes_on_the_rtl(core, tmp_path):
    (tmp_path / "f.py").write_text(SOURCE)
    chosen = target(P64, core, "none", tmp_path / "f.py", registers=5, rom_words=301)
    assert run(chosen, "f", x=FIVE).outputs["y"] == (125).to_bytes(8, "little")


def test_every_overflow_of_the_rom_names_a_line_of_the_program():
    """Each smaller ROM ends somewhere else: in the entry table, the operation or the wipe."""
    lines, first = inspect.getsourcelines(cube.function)
    places = tuple(f"test_sizes.py:{first + k}: " for k in range(len(lines)))
    needed, messages = len(compiled(cube, rom_words=240).image.words) + 1, []
    for words in range(1, needed, 3):
        with pytest.raises(InputError, match="--rom-words") as raised:
            compiled(cube, rom_words=words)
        messages.append(str(raised.value))
    assert [message for message in messages if not message.startswith(places)] == []
    assert any("wipe" in message for message in messages)
    assert compiled(cube, rom_words=needed).image.sizes.rom_words == needed


def smaller(image, **sizes):
    return replace(image, hardware=replace(image.hardware, sizes=replace(image.sizes, **sizes)))


@pytest.mark.parametrize(
    ("sizes", "cause"),
    [
        ({"loop_depth": 1}, "nests more loops than the loop stack's 1"),
        ({"loop_bits": 2}, "counts past the 2 bits"),
        ({"rom_words": 100}, "program ROM of 100"),
        ({"constant_words": 1}, "constant ROM of 1"),
        ({"registers": 1}, "out of range"),
        ({"buffer_bytes": 12}, "buffer"),
    ],
)
def test_the_checker_and_the_model_hold_a_program_to_the_hardware(sizes, cause):
    made = compiled(nested(2, 5))
    assert result(smaller(made.image, loop_depth=2, loop_bits=3)) == 5 + 25
    image = smaller(made.image, **sizes)
    with pytest.raises(CheckError, match=cause):
        checker.check(image, made.traces, made.witnesses, made.notes)
    with pytest.raises(CheckError, match=cause):
        model.run(image, 0, FIVE)


def test_a_program_fits_onto_hardware_that_was_sized_for_another(monkeypatch):
    roomy = compiled(nested(3, 2000), registers=77).image.hardware
    narrow = compiled(cube).image.hardware

    def onto(hardware, program):
        monkeypatch.setattr("isocore.backend.fitting.size_hardware", lambda *_: hardware)
        return compiled(program).image

    image = onto(roomy, cube)
    assert image.hardware is roomy and result(image) == 125
    with pytest.raises(InputError, match="needs loop_depth = 2; the hardware has 1"):
        onto(narrow, nested(2, 2))


def test_the_checker_passes_over_each_of_nested_loops_twice(monkeypatch):
    passes, one_pass = [], checker._Walk._pass

    def counted(walk, region, *rest):
        passes.append(region)
        return one_pass(walk, region, *rest)

    monkeypatch.setattr(checker._Walk, "_pass", counted)
    assert result(compiled(nested(12, 1)).image) == 6
    assert 12 <= len(passes) <= 2 * (12 + 1)  # the innermost loop's passes may overlap


def test_the_checker_sees_an_inner_loop_spoil_what_the_next_pass_reads():
    """The first pass is right, and nothing after the loops reads the spoilt register."""

    @operation("spoilt", x=Fp)
    def spoilt(x):
        def inner(state, _):
            return (state + x) * state

        return {"y": repeat(2, lambda state, _: repeat(2, inner, state), x * x)}

    made = compiled(spoilt)
    code = list(made.image.instructions)
    at = next(k for k in range(len(code)) if code[k].op is Op.ADD and code[k + 1].op is Op.MUL)
    total, product = code[at : at + 2]
    x = total.a if total.b in (product.a, product.b) else total.b
    code[at] = total._replace(d=x)
    code[at + 1] = product._replace(**{"a" if product.a == total.d else "b": x})
    image = replace(made.image, words=tuple(map(made.image.encoding.encode, code)))
    assert result(image) != result(made.image)
    with pytest.raises(CheckError, match="the checker rejects spoilt"):
        checker.check(image, made.traces, made.witnesses, made.notes)
