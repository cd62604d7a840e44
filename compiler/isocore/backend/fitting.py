"""How a linked program gets its hardware."""

from isocore.backend.sizing import Linked, fit, size_hardware
from isocore.machine.cores import Core
from isocore.machine.hardware import Sizes, index_bits
from isocore.machine.image import Image


class Fitting:
    """Puts it in the ROMs of the least hardware that runs it. loadable.py has the other ways."""

    def input_bytes(self, needed: int) -> int:
        """The outputs follow the inputs, so this is settled before anything is lowered."""
        return needed

    def image(self, core: Core, program: Linked) -> Image:
        return fit(size_hardware(core, program), program)

    def most_words(self, core: Core, sizes: Sizes) -> int:
        """How long a faster version of a program of these sizes may be."""
        return min(core.rom_budget, 1 << index_bits(sizes.rom_words))
