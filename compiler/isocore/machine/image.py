"""The contents of the two ROMs, and the hardware that runs them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from isocore.machine.cores import Core
from isocore.machine.encoding import Encoding
from isocore.machine.hardware import Hardware, Sizes
from isocore.machine.isa import Instruction

MAX_OPERATIONS = 202
MAX_BUFFER_BYTES = 1 << 15


@dataclass(frozen=True)
class Image:
    hardware: Hardware
    words: tuple[int, ...]
    constants: tuple[int, ...]

    @property
    def core(self) -> Core:
        return self.hardware.core

    @property
    def sizes(self) -> Sizes:
        return self.hardware.sizes

    @property
    def encoding(self) -> Encoding:
        return self.hardware.encoding

    @cached_property
    def shortcuts(self) -> dict[int, Any]:
        """The model's, by each routine's address."""
        return {}

    @cached_property
    def instructions(self) -> list[Instruction]:
        decoded = {word: self.encoding.decode(word) for word in set(self.words)}
        return [decoded[word] for word in self.words]

    @cached_property
    def misfit(self) -> str | None:
        """Why the ROMs could not hold these words, if they could not."""
        roms = (
            ("program", self.words, self.sizes.rom_words, self.encoding.word_bits),
            ("constant", self.constants, self.sizes.constant_words, self.core.register_bits),
        )
        for name, words, depth, width in roms:
            if len(words) > depth:
                return f"it has {len(words)} words for a {name} ROM of {depth}"
            if max(words, default=0) >> width:
                return f"a word is wider than the {width} bits of the {name} ROM"
        return None
