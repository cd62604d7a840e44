"""Sizing finds the least hardware for a linked program. Fitting puts one onto given hardware.

Sizes are rounded up, so that programs of about the same size share one simulator, but never past
the core's budgets.
"""

from dataclasses import asdict, replace
from typing import NamedTuple

from isocore.backend.allocate import Allocation
from isocore.backend.link import TAG_WORDS, Linker
from isocore.host.errors import InputError
from isocore.lang.context import Overflow
from isocore.machine import isa
from isocore.machine.cores import MIN_REGISTERS, Core
from isocore.machine.encoding import Encoding
from isocore.machine.hardware import Hardware, Sizes, index_bits
from isocore.machine.image import Image
from isocore.machine.isa import Indirect, Op
from isocore.machine.multipliers import ceil_div

LEAST_OPCODE_BITS = 5
LEAST_REGISTERS = 256
LEAST_POINTERS = 6
LEAST_FLAGS = 8
LEAST_CONSTANTS = 16
LEAST_BUFFER_BYTES = 1024
LEAST_LOOP_BITS = 10
ROM_GRAIN = 2048
CONSTANT_GRAIN = 512


class Linked(NamedTuple):
    """A program that lacks only its wipe, which depends on the hardware's sizes."""

    linker: Linker
    demand: Allocation
    operations: int
    input_bytes: int
    buffer_bytes: int

    def add_wipe(self, registers: int, buffer_bytes: int, hashes: bool) -> None:
        self.linker.add_wipe(self.operations + 1, registers, buffer_bytes, hashes)

    @property
    def binds(self) -> int:
        """The most `bind` instructions that one call takes."""
        return max((word.f + 1 for word in self.linker.code if word.op is Op.BIND), default=0)

    def needs(self) -> Sizes:
        """The sizes that the code so far needs, with nothing to spare."""
        code = self.linker.code
        depth = deepest = 0
        for word in code:
            depth += (word.op is Op.LOOP) - (word.op in isa.CLOSES_LOOP)
            deepest = max(deepest, depth)
        longest_loop = max((word.imm for word in code if word.op is Op.LOOP), default=0)
        return Sizes(
            registers=max(MIN_REGISTERS, self.demand.registers.count),
            pointers=isa.BOUND_AT_ONCE * self.binds,
            loop_depth=deepest,
            loop_bits=longest_loop.bit_length(),
            rom_words=len(code) + TAG_WORDS,
            constant_words=len(self.linker.constants) + TAG_WORDS,
            operations=self.operations,
            input_bytes=self.input_bytes,
            buffer_bytes=self.buffer_bytes + 1,  # an address must be able to name its end
            hashes=any(word.op in isa.HASH_OPS for word in code),
        )

    def field_needs(self, sizes: Sizes) -> Encoding:
        """The widths that each field needs, on hardware of these sizes."""
        code, pointer_bits = self.linker.code, index_bits(sizes.pointers)
        operands = (operand for word in code for operand in (word.d, word.a, word.b))
        offset = max((o.offset for o in operands if isinstance(o, Indirect)), default=0)
        choices = 1 + max((word.f for word in code if word.op is Op.SUB), default=0)
        register_bits = max(index_bits(sizes.registers), pointer_bits + index_bits(offset + 1))
        immediates = sizes.rom_words, sizes.constant_words, 8 * sizes.buffer_bytes
        imm_bits = max(sizes.loop_bits, *map(index_bits, immediates))
        return Encoding(
            opcode_bits=max(word.op for word in code).bit_length(),
            idle_bits=self.linker.idle_bits,
            flag_bits=index_bits(max(self.demand.flags.count, self.binds, choices)),
            operand_bits=max(1 + register_bits, ceil_div(imm_bits, 2)),  # imm is a and b together
            pointer_bits=pointer_bits,
        )


def _power_of_two(*counts: int) -> int:
    return 1 << index_bits(max(counts))


def _rounded(count: int, grain: int) -> int:
    return ceil_div(count, grain) * grain


def size_hardware(core: Core, program: Linked) -> Hardware:
    needs = program.needs()
    registers = min(core.register_budget, _power_of_two(needs.registers, LEAST_REGISTERS))
    buffer_bytes = _power_of_two(needs.buffer_bytes, LEAST_BUFFER_BYTES)
    try:
        program.add_wipe(registers, buffer_bytes, needs.hashes)
    except Overflow:  # the wipe takes a word for each register, so a tight ROM can spare none
        registers = needs.registers
        program.add_wipe(registers, buffer_bytes, needs.hashes)

    needs = program.needs()
    sizes = replace(
        needs,
        registers=registers,
        pointers=max(LEAST_POINTERS, needs.pointers),
        loop_depth=max(1, needs.loop_depth),
        loop_bits=max(LEAST_LOOP_BITS, needs.loop_bits),
        rom_words=min(core.rom_budget, _rounded(needs.rom_words, ROM_GRAIN)),
        constant_words=min(
            _power_of_two(needs.constant_words, LEAST_CONSTANTS),
            _rounded(needs.constant_words, CONSTANT_GRAIN),
        ),
        buffer_bytes=buffer_bytes,
    )
    fields = program.field_needs(sizes)
    own_ops = core.ops & {Op.PAIR, Op.INVERT, Op.TRIM}  # a core with their units can name them
    opcode_bits = max(LEAST_OPCODE_BITS, fields.opcode_bits, *(op.bit_length() for op in own_ops))
    encoding = replace(
        fields,
        opcode_bits=opcode_bits,
        flag_bits=max(index_bits(LEAST_FLAGS), fields.flag_bits),
    )
    return Hardware(core, sizes, encoding)


def fit(hardware: Hardware, program: Linked) -> Image:
    """Adds the hardware's wipe and encodes the program, or says what the hardware lacks."""
    sizes, encoding = hardware.sizes, hardware.encoding
    program.add_wipe(sizes.registers, sizes.buffer_bytes, sizes.hashes)
    needs = asdict(program.needs()) | asdict(program.field_needs(sizes))
    for name, has in (asdict(sizes) | asdict(encoding)).items():
        # The entry table and the outputs' place are laid out for these two.
        is_exact = name in ("operations", "input_bytes")
        if needs[name] > has or (is_exact and needs[name] != has):
            raise InputError(f"the program needs {name} = {needs[name]}; the hardware has {has}")
    code, constants = program.linker.code, program.linker.constants
    return Image(hardware, tuple(map(encoding.encode, code)), tuple(constants))
