"""One built machine: a core, the sizes of its memories, and its encoding. It holds no program."""

from dataclasses import dataclass, replace

from isocore.machine.cores import Core
from isocore.machine.encoding import Encoding
from isocore.machine.noise import Noise


def index_bits(count: int) -> int:
    return max(1, (count - 1).bit_length())


@dataclass(frozen=True)
class Sizes:
    registers: int
    pointers: int
    loop_depth: int
    loop_bits: int
    rom_words: int
    constant_words: int
    operations: int
    input_bytes: int  # the buffer holds the inputs, then the outputs, then scratch space
    buffer_bytes: int
    hashes: bool  # whether the core has a hash unit

    @property
    def wipe_entry(self) -> int:
        """The entry table holds the operations, one word for unknown numbers, and the wipe."""
        return self.operations + 1


@dataclass(frozen=True)
class Hardware:
    core: Core
    sizes: Sizes
    encoding: Encoding
    # A loadable core has a boot ROM of so many words. Its other two memories are then RAMs, and
    # `sizes.operations` is only that of the program in them.
    boot_words: int = 0
    noise: Noise | None = None  # its random source, if it has one

    @property
    def is_loadable(self) -> bool:
        return self.boot_words > 0

    @property
    def of_roms(self) -> "Hardware":
        """As the ROM images see it. A loadable core's hold only the wipe, and a zero."""
        if not self.is_loadable:
            return self
        sizes = replace(self.sizes, operations=0, rom_words=self.boot_words, constant_words=2)
        return replace(self, sizes=sizes, boot_words=0)
