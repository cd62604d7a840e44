"""Seeded changes to a ROM image. Any that the checker accepts must make no difference on the RTL.

The RTL is the judge, because the model shares its interpreter with the checker.
"""

import random
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest

from isocore.checker.check import check
from isocore.design.export import export
from isocore.design.folder import Build
from isocore.design.sources import ROM_IMAGES
from isocore.emit import roms
from isocore.host.errors import CheckError
from isocore.machine.cores import CoreOptions, configure
from isocore.machine.isa import Instruction, Op
from isocore.model import model
from isocore.run import harness
from support import P64, long, target

PROGRAM = Path(__file__).with_name("every_instruction.py")
OPCODE, IDLE, FLAG, D, A, B = range(6)
# Both ways through each branch and each select. The first two agree on all that is declassified.
DATA = ("6d09112211220701", "9206112211230001", "c30a334433440000", "00000000000000c0")


def field_of(encoding, field):
    """The lowest bit and the width."""
    return sum(encoding.widths[field + 1 :]), encoding.widths[field]


def mutate(image, generator):
    """One slip of the kind that a scheduler, an allocator, a linker or an encoder could make."""
    words, constants, encoding = list(image.words), list(image.constants), image.encoding
    wipe = image.instructions[image.sizes.wipe_entry].imm
    at = generator.randrange(wipe - 1)
    kind = generator.choice(["bit", "bit", "nudge", "borrow", "idle", "swap", "drop", "constant"])
    low, bits = field_of(encoding, IDLE if kind == "idle" else generator.randrange(6))
    mask = (1 << bits) - 1 << low
    if kind == "bit":
        words[at] ^= 1 << generator.randrange(encoding.word_bits)
    elif kind in ("nudge", "idle"):
        words[at] = words[at] & ~mask | words[at] + generator.choice([1 << low, -1 << low]) & mask
    elif kind == "borrow":
        words[at] = words[at] & ~mask | words[generator.randrange(wipe)] & mask
    elif kind == "swap":
        words[at : at + 2] = words[at + 1], words[at]
    elif kind == "drop":
        words[at] &= (1 << field_of(encoding, OPCODE)[0]) - 1
    else:
        place = generator.randrange(len(constants))
        constants[place] ^= 1 << generator.randrange(image.core.multiplier.width)
    mutant = replace(image, words=tuple(words), constants=tuple(constants))
    return (f"{kind} at word {at}", mutant) if mutant != image else mutate(image, generator)


class Judge:
    def __init__(self, core, folder):
        chosen = target(P64, core, "none", PROGRAM, multipliers=2, serial_hash=False)
        export(chosen.build, folder)
        self.compiled, self.build = chosen.recipe.compiled, Build(folder)
        generator = random.Random(1)
        elements = [generator.randrange(P64.p).to_bytes(8, "little") for _ in range(2 * len(DATA))]
        self.inputs = [elements.pop() + elements.pop() + bytes.fromhex(data) for data in DATA]
        self.right = self.on_the_rtl(self.compiled.image)

    def accepts(self, image):
        try:
            check(image, self.compiled.traces, self.compiled.witnesses, self.compiled.notes)
        except CheckError:
            return False
        return True

    def on_the_rtl(self, image):
        texts = roms.rom_images(image, roms.tags_of(self.compiled.image))
        for name, text in zip(ROM_IMAGES, texts, strict=True):
            (self.build.folder / name).write_text(text)
        edited = Build(self.build.folder)
        requests = [harness.request(edited, "every", data) for data in self.inputs]
        with harness.session(edited) as rtl:
            # The last start names no operation.
            requests.append(replace(requests[0], number=1))
            return [rtl.start(replace(job, expected_cycles=2000)) for job in requests]

    def finds_harm(self, image):
        """A result changes, a secret changes the time, or the RTL leaves the model's timing."""
        try:
            found = self.on_the_rtl(image)
            modelled = [model.run(image, 0, data).cycles for data in self.inputs]
        except CheckError:
            return True
        cycles = [outcome.cycles for outcome in found[:-1]]
        changed = [outcome[:2] for outcome in found] != [outcome[:2] for outcome in self.right]
        return changed or cycles != modelled or cycles[0] != cycles[1]


@pytest.fixture
def judge(request, tmp_path):
    return Judge(getattr(request, "param", "fast"), tmp_path / "build")


@pytest.mark.parametrize(
    ("judge", "count"),
    [
        ("fast", 100),
        pytest.param("fast", 1000, marks=long),
        pytest.param("classic", 1000, marks=long),
        pytest.param("small", 1000, marks=long),
    ],
    indirect=["judge"],
)
def test_the_checker_catches_every_harmful_mutant(judge, count):
    image, generator, tally, missed = judge.compiled.image, random.Random(0), Counter(), []
    assert {instruction.op for instruction in image.instructions} == {op for op in Op if op < 32}
    assert judge.accepts(image) and not judge.finds_harm(image)
    for _ in range(count):
        name, mutant = mutate(image, generator)
        accepted, harmful = judge.accepts(mutant), judge.finds_harm(mutant)
        tally["accepted" if accepted else "rejected", "harmful" if harmful else "harmless"] += 1
        missed += [name] * (accepted and harmful)
    print(dict(tally))
    assert missed == []
    assert tally["rejected", "harmful"] > count // 2


@pytest.mark.parametrize("op", [Op.LOGIC, Op.ABSORB])
def test_a_plain_field_must_not_look_like_a_pointer(judge, op):
    """The decoder resolves every `d`, so its top bit would turn a truth table into an address."""
    image = judge.compiled.image
    at = next(k for k, word in enumerate(image.instructions) if word.op is op)
    low, bits = field_of(image.encoding, D)
    words = (*image.words[:at], image.words[at] | 1 << low + bits - 1, *image.words[at + 1 :])
    assert not judge.accepts(replace(image, words=words))


def planted_faults(core):
    product, constant = Instruction(Op.MUL, 9), Instruction(Op.CONST, 10)
    gap = core.latency(Op.MUL) - core.latency(Op.CONST)
    fill = Instruction(Op.FILL)
    return {
        "two results reach the write port": [product._replace(idle=gap - 1), constant],
        "a lane that is busy": [product._replace(d=9 + k) for k in range(core.lanes + 1)],
        "the byte unit while it is busy": [Instruction(Op.SPAN, imm=9), fill, fill],
    }


@pytest.mark.parametrize("rule", planted_faults(configure(P64, CoreOptions())))
def test_a_planted_fault_trips_an_assertion_of_the_rtl(judge, rule):
    image = judge.compiled.image
    start, words = image.instructions[0].imm, list(image.words)
    code = planted_faults(image.core)[rule]
    code += [*[Instruction(Op.NOP, idle=7)] * 3, Instruction(Op.HALT)]
    words[start : start + len(code)] = map(image.encoding.encode, code)
    with pytest.raises(CheckError, match=f"an assertion of the RTL failed.*{rule}"):
        judge.on_the_rtl(replace(image, words=tuple(words)))
