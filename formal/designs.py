"""The configurations of the RTL that the proofs are about."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple, NoReturn
from unittest import mock

from isocore.backend.link import Linker
from isocore.design import soc
from isocore.design.sources import core_files
from isocore.emit import integration
from isocore.emit.prefix import DEFAULT_PREFIX
from isocore.emit.switches import LOADABLE, RANDOM, resolved, switches_of
from isocore.machine.cores import Core, CoreOptions, configure
from isocore.machine.encoding import Encoding
from isocore.machine.hardware import Hardware, Sizes
from isocore.machine.image import Image
from isocore.machine.multipliers import Multiplier, Wanted
from isocore.machine.multipliers.wide import Wide
from isocore.machine.noise import Noise
from isocore.machine.pipeline import SHALLOW
from isocore.machine.trimmer import Trimmer
from isocore.params.parameter_file import load
from isocore.params.plain import PlainPrime
from isocore.params.primes import Params, plain_prime, sidh_prime

P434, P751 = load("p434"), load("p751")
P64, P105 = sidh_prime(33, 19), sidh_prime(52, 33)
P255 = plain_prime(2**255 - 19)  # p + 1 has one zero bit, so it is reduced by folding
P32 = plain_prime((0x87 << 24) - 1)  # three 8-bit digits of zeros, for the shifting reduction
FOLDED_P32 = plain_prime(2**32 - 5)
# With 16-bit digits it has two slices, a lazy adder, and room for a stage in the reducer.
P66 = plain_prime((3 << 64) - 1)
# With 13-bit digits, `turbo` has two slices and a lazy adder, and reduces in logic.
P45 = plain_prime((3 << 43) - 1)

# Sizes of the order that the SIKE builds have, with loops nested more deeply.
SIZES = Sizes(
    registers=256,
    pointers=12,
    loop_depth=3,
    loop_bits=10,
    rom_words=1 << 15,
    constant_words=512,
    operations=7,
    input_bytes=1244,
    buffer_bytes=4096,
    hashes=True,
)
ENCODING = Encoding(opcode_bits=5, idle_bits=5, flag_bits=3, operand_bits=9, pointer_bits=4)
LONG_OPCODES = replace(ENCODING, opcode_bits=6)


class _ShortNoise(Noise):
    window = 8


SHORT_NOISE = _ShortNoise(entropy=1, samples=8, repeat_cutoff=5, share_cutoff=7)


class Design(NamedTuple):
    core: Core
    files: Callable[[], dict[str, str]]  # the RTL and its ROM images, by name
    switches: tuple[str, ...] = ()  # for the `ifdef`s of the properties


def _files(image: Image, input_sizes: Sequence[int]) -> dict[str, str]:
    facts = integration.Facts("0123456789abcdef", DEFAULT_PREFIX, P64, "fast", (), False, ())
    switches = switches_of(image.hardware)
    around = soc.common_files(DEFAULT_PREFIX, switches)
    return {
        **core_files(image, input_sizes),
        **{name: text for name, text in around.items() if name.endswith(".sv")},
        soc.BUILD_PACKAGE: resolved(integration.build_package(facts), switches),
    }


def _encoding(core: Core) -> Encoding:
    return LONG_OPCODES if core.fp2 or core.inverter or core.trimmer else ENCODING


def _without_program(
    core: Core, input_bytes: int = SIZES.input_bytes, encoding: Encoding | None = None
) -> Design:
    hardware = Hardware(core, replace(SIZES, input_bytes=input_bytes), encoding or _encoding(core))
    each_operation = (0, 1, 2, 7, input_bytes // 2, input_bytes - 1, input_bytes)
    return Design(core, lambda: _files(Image(hardware, (), ()), each_operation))


def preset(
    params: Params, core: str, lanes: int | None = None, input_bytes: int = SIZES.input_bytes
) -> Design:
    """A core as `isocore build` configures it."""
    return _without_program(configure(params, CoreOptions(core, lanes)), input_bytes)


def extended(params: Params, input_bytes: int = SIZES.input_bytes) -> Design:
    """A `fast` core whose words can hold `until`, `move` and `await`."""
    core = configure(params, CoreOptions())
    return _without_program(core, input_bytes, LONG_OPCODES)


def loadable(
    params: Params, input_bytes: int = SIZES.input_bytes, noise: Noise | None = None
) -> Design:
    """A loadable `fast` core. Its memories are short, so that a cover can get through a load."""
    core = configure(params, CoreOptions())
    sizes = replace(SIZES, input_bytes=input_bytes, rom_words=16, constant_words=8)
    hardware = Hardware(core, sizes, LONG_OPCODES, sizes.rom_words, noise)

    def files() -> dict[str, str]:
        """The proofs let the boot ROMs give any word, so no wipe need fit in them."""
        with mock.patch("isocore.design.sources.boot_image", lambda _: blank):
            return _files(Image(hardware, (), ()), ())

    blank = Image(hardware.of_roms, (), ())
    return Design(core, files, switches_of(hardware))


def _with_trimmer(core: Core) -> Core:
    return replace(core, trimmer=Trimmer.design(core.multiplier.guard_bits, core.multiplier.width))


def trimming(params: Params, input_bytes: int = SIZES.input_bytes) -> Design:
    """A `fast` core with the trimmer, which builds give only to longer primes."""
    return _without_program(_with_trimmer(configure(params, CoreOptions())), input_bytes)


def sliced(params: Params, options: CoreOptions, slice_bits: int) -> Design:
    """Narrower slices than the RTL's 48 bits put more carries into a sum that is still solvable."""
    design, package = _without_program(configure(params, options)), "isocore_slice_pkg.sv"

    def files() -> dict[str, str]:
        found = design.files()
        [name] = (name for name in found if name.endswith(package))
        found[name], count = re.subn(r"SliceBits = \d+;", f"SliceBits = {slice_bits};", found[name])
        assert count == 1
        return found

    return Design(design.core, files)


def reduced(kind: type[Multiplier], p: int, digit_bits: int) -> Design:
    """Two lanes of a multiplier that is narrower than any build's, with one DSP to a digit."""
    tile, budgets = (digit_bits, digit_bits), (SIZES.registers, SIZES.rom_words)
    multiplier = kind.design(Wanted(PlainPrime("tiny", p), digit_bits, tile, SHALLOW.dsp_stages))
    return _without_program(Core("reduced", multiplier, 2, SHALLOW.reducing(), *budgets))


def in_logic(params: Params, digit_bits: int) -> Design:
    """A `fast` core with the reduction in logic, which `turbo` takes only where it pays."""
    core = configure(params, CoreOptions(digit_bits=digit_bits))
    multiplier = core.multiplier.in_logic() if isinstance(core.multiplier, Wide) else None
    assert multiplier
    return _without_program(replace(core, multiplier=multiplier))


def _nothing_to_schedule(_: object) -> NoReturn:
    raise AssertionError("the wipe has no blocks")


def wiping(
    params: Params,
    options: CoreOptions,
    trims: bool = False,
    is_loadable: bool = False,
    noise: Noise | None = None,
) -> Design:
    """A core with small RAMs, and the linker's wipe program for them in its ROM."""
    core = configure(params, options)
    core = _with_trimmer(core) if trims else core

    def files() -> dict[str, str]:
        sizes = replace(SIZES, registers=16, pointers=3, loop_depth=1, loop_bits=4, rom_words=64)
        sizes = replace(sizes, constant_words=2, operations=1, input_bytes=8, buffer_bytes=16)
        linker = Linker(core, sizes.operations, _nothing_to_schedule)
        linker.add_wipe(sizes.wipe_entry, sizes.registers, sizes.buffer_bytes, sizes.hashes)
        encoding = replace(_encoding(core), operand_bits=5, pointer_bits=2)
        encoding = replace(encoding, idle_bits=linker.idle_bits)
        if is_loadable:
            encoding = replace(encoding, opcode_bits=LONG_OPCODES.opcode_bits)
            return _files(Image(Hardware(core, sizes, encoding, sizes.rom_words), (), ()), ())
        words = tuple(map(encoding.encode, linker.code))
        image = Image(Hardware(core, sizes, encoding, noise=noise), words, tuple(linker.constants))
        return _files(image, [sizes.input_bytes])

    return Design(core, files, (LOADABLE,) * is_loadable + (RANDOM,) * bool(noise))
