"""The loadable hardware that the tests share, and programs for it that no compiler would write."""

import hashlib
from dataclasses import replace
from functools import cache

from isocore.design import soc
from isocore.design.builder import build
from isocore.design.recipe import Recipe
from isocore.lang import Data, Fp, Key, operation, repeat, select, shake256
from isocore.machine import stream
from isocore.machine.cores import CoreOptions
from isocore.machine.image import Image
from isocore.machine.isa import TRANSFERS, Instruction, Op, Status
from isocore.machine.noise import WINDOW, Noise
from support import P64, key

# It has a random source too, so that the tests of both options share their simulators.
NOISE = Noise.design(0.5)
HARDWARE = Recipe(P64, CoreOptions("fast", 2), effort=0, loadable=True, noise=NOISE)
REGS = soc.register_map()
THREE = (3).to_bytes(8, "little")


@operation("power", x=Fp, exponent=Key(16))
def power(x, exponent):
    def step(result, index):
        squared = result.square()
        return select(exponent.bit(15 - index), squared * x, squared)

    return {"y": repeat(16, step, Fp(1))}


@operation("digest", data=Data(5))
def digest(data):
    return {"y": shake256(12, data)}


@cache
def base():
    return build(HARDWARE)


def recipe_onto(*operations):
    """Of those operations alone, for the same hardware."""
    return replace(HARDWARE, protocols=(), declarations=operations, onto=base().base())


_BUILDS = {}


def onto(program):
    if program.name not in _BUILDS:
        _BUILDS[program.name] = build(recipe_onto(program))
    return _BUILDS[program.name]


def assembled(*operations):
    """Takes each operation's input size and instructions, and lets each of those finish."""
    hardware = base().image.hardware
    core, longest = hardware.core, (1 << hardware.encoding.idle_bits) - 1
    code = [Instruction(Op.HALT, Status.UNKNOWN_OPERATION)] * (len(operations) + 1)
    span = 0
    for number, (_, instructions) in enumerate(operations):
        code[number] = Instruction(Op.JUMP, imm=len(code), idle=1)
        for instruction in instructions:
            span = instruction.imm if instruction.op is Op.SPAN else span
            if instruction.op in TRANSFERS:  # to itself
                code.append(instruction._replace(imm=len(code), idle=1))
                continue
            waits = core.duration(instruction.op, span) // longest
            code += [instruction._replace(idle=longest)] + [
                Instruction(Op.NOP, idle=longest)
            ] * waits
    image = Image(hardware, tuple(map(hardware.encoding.encode, code)), (0,))
    sizes = [size for size, _ in operations]
    notes = [*(word for size in sizes for word in (size, 0, 0, 0)), *[0] * 6]
    return stream.Stream(base().record.rom_tags[0], len(sizes), notes, sizes, image).packed()


def predicted(noise, *bits):
    """The keys of so many bits that one draw gives."""
    seed = noise[WINDOW // 8 : NOISE.draw_bytes]
    stream, found = hashlib.shake_256(seed).digest(sum((n + 7) // 8 for n in bits)), []
    for count in bits:
        own, stream = stream[: (count + 7) // 8], stream[(count + 7) // 8 :]
        found.append(key(count, int.from_bytes(own, "little") % 2**count))
    return found


class Host:
    """The C driver, and the bare registers beside it."""

    def __init__(self, call):
        self.call = call

    def read(self, offset):
        return self.call("peek", offset).returned

    def write(self, offset, *words):
        self.call("poke", offset, *words)

    def load(self, words):
        self.write(REGS.REG_LOAD_COMMAND, REGS.LOAD_COMMAND_LOAD)
        while self.read(REGS.REG_LOAD_STATUS) == REGS.STATE_ERASING:
            self.call("wait", 1000)
        self.write(REGS.REG_LOAD_DATA, *words)
        return self.read(REGS.REG_LOAD_STATUS)

    def start(self, number, inputs=b""):
        for at in range(0, len(inputs), 4):
            self.write(REGS.REG_INPUT + at, int.from_bytes(inputs[at : at + 4], "little"))
        self.write(REGS.REG_COMMAND, REGS.COMMAND_START | number)

    def result(self):
        self.call("idle")
        return (self.read(REGS.REG_STATUS) & REGS.STATUS_RESULT_MASK) >> REGS.STATUS_RESULT_SHIFT

    def outputs(self, size):
        words = (self.read(REGS.REG_OUTPUT + at) for at in range(0, size, 4))
        return b"".join(word.to_bytes(4, "little") for word in words)

    def program_id(self):
        return f"{self.read(REGS.REG_PROGRAM_HIGH):08x}{self.read(REGS.REG_PROGRAM_LOW):08x}"

    def runs_nothing(self):
        self.start(0, THREE + bytes([5, 0]))
        held = self.result(), self.outputs(8), self.program_id()
        return held == (Status.BAD_ROM, bytes(8), "0" * 16)
