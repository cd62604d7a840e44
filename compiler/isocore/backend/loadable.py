"""Hardware whose program is in RAM: its sizes, its boot ROM, and fitting a program onto it.

It is sized for programs that are yet to be written, so it has room to spare, every instruction of
its core and a hash unit.
"""

from dataclasses import asdict, dataclass, replace
from typing import NoReturn

from isocore.backend.fitting import Fitting
from isocore.backend.link import TAG_WORDS, Linker
from isocore.backend.sizing import Linked
from isocore.checker.check import check
from isocore.host.errors import InputError
from isocore.lang.context import Overflow
from isocore.machine.cores import MAX_REGISTERS, MAX_ROM_WORDS, Core
from isocore.machine.encoding import Encoding
from isocore.machine.hardware import Hardware, Sizes, index_bits
from isocore.machine.image import Image
from isocore.machine.multipliers import ceil_div

LEAST = Sizes(
    registers=512,
    pointers=12,
    loop_depth=4,
    loop_bits=16,
    rom_words=1 << 14,
    constant_words=512,
    operations=0,
    input_bytes=1024,
    buffer_bytes=4096,
    hashes=True,
)
# An entry's f and d must hold the size of its operation's inputs.
LEAST_FIELDS = Encoding(opcode_bits=6, idle_bits=1, flag_bits=5, operand_bits=11, pointer_bits=1)
NEW_CORE = "Build a new core for it, with --loadable in the place of --onto"
IN_WORDS = {
    "registers": "registers",
    "pointers": "pointers",
    "loop_depth": "nested loops",
    "loop_bits": "bits in a loop's count",
    "rom_words": "program words",
    "constant_words": "constants",
    "input_bytes": "bytes of input",
    "buffer_bytes": "bytes of buffer",
    "flag_bits": "bits in a flag's number",
    "operand_bits": "bits in an operand",
}


class Misfit(Overflow):
    """It is the whole program that is too large, so the message names no line."""

    def __init__(self, shortfalls: list[str]) -> None:
        InputError.__init__(self, f"the program does not fit: {'; '.join(shortfalls)}. {NEW_CORE}")

    def reached_from(self, _: object) -> None:
        pass


def _power_of_two(count: int) -> int:
    return 1 << index_bits(count)


def _no_blocks(_: object) -> NoReturn:
    raise AssertionError("the wipe has no blocks")


def _wipe(core: Core, sizes: Sizes) -> Linker:
    linker = Linker(replace(core, rom_budget=MAX_ROM_WORDS), 0, _no_blocks)
    linker.add_wipe(1, sizes.registers, sizes.buffer_bytes, sizes.hashes)
    return linker


def boot_words(core: Core, sizes: Sizes) -> int:
    return _power_of_two(len(_wipe(core, sizes).code) + TAG_WORDS)


def boot_image(hardware: Hardware) -> Image:
    """The ROMs' contents, checked: a program with no operation, and so only the wipe."""
    linker = _wipe(hardware.core, hardware.sizes)
    words = tuple(map(hardware.encoding.encode, linker.code))
    image = Image(hardware.of_roms, words, tuple(linker.constants))
    check(image, [], {}, linker.notes)
    return image


def _needs(program: Linked) -> Sizes:
    """A RAM holds no tag."""
    needs = program.needs()
    words, constants = needs.rom_words - TAG_WORDS, needs.constant_words - TAG_WORDS
    return replace(needs, rom_words=words, constant_words=constants)


def _fitted(hardware: Hardware, program: Linked) -> Image:
    sizes, encoding = hardware.sizes, hardware.encoding
    needs = asdict(_needs(program)) | asdict(program.field_needs(sizes))
    has = asdict(sizes) | asdict(encoding)
    if shortfalls := [
        f"it needs {needs[name]} {what}, and the core has {has[name]}"
        for name, what in IN_WORDS.items()
        if needs[name] > has[name]
    ]:
        raise Misfit(shortfalls)
    hardware = replace(hardware, sizes=replace(sizes, operations=program.operations))
    words = tuple(map(encoding.encode, program.linker.code))
    return Image(hardware, words, tuple(program.linker.constants))


class _InRam(Fitting):
    def most_words(self, core: Core, sizes: Sizes) -> int:
        return sizes.rom_words


class InNewRam(_InRam):
    """The core takes the whole of each budget that has a bound."""

    def input_bytes(self, needed: int) -> int:
        return ceil_div(needed, LEAST.input_bytes) * LEAST.input_bytes

    def image(self, core: Core, program: Linked) -> Image:
        needs = asdict(_needs(program))
        sizes = Sizes(**{name: max(least, needs[name]) for name, least in asdict(LEAST).items()})
        registers, words = core.register_budget, core.rom_budget
        sizes = replace(
            sizes,
            registers=registers if registers < MAX_REGISTERS else _power_of_two(sizes.registers),
            rom_words=words if words < MAX_ROM_WORDS else _power_of_two(sizes.rom_words),
            constant_words=_power_of_two(sizes.constant_words),
            buffer_bytes=_power_of_two(sizes.buffer_bytes),
        )
        if (boot := boot_words(core, sizes)) > sizes.rom_words:  # one counter addresses both
            raise InputError(f"with --loadable, this core needs --rom-words {boot} or more")
        fields = map(
            max, asdict(LEAST_FIELDS).values(), asdict(program.field_needs(sizes)).values()
        )
        return _fitted(Hardware(core, sizes, Encoding(*fields), boot), program)


@dataclass(frozen=True)
class Onto(_InRam):
    hardware: Hardware

    def input_bytes(self, needed: int) -> int:
        return max(needed, self.hardware.sizes.input_bytes)

    def image(self, core: Core, program: Linked) -> Image:
        own = replace(self.hardware.core, hardened=core.hardened)
        return _fitted(replace(self.hardware, core=own), program)
