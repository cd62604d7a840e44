"""Whether a core could fit a real FPGA at all, known without synthesis."""

from isocore.machine.image import Image
from isocore.machine.multipliers import ceil_div

# The paper's part, which has the most DSPs of any Virtex-7 (AMD's DS180).
PART, PART_DSPS, PART_BLOCK_RAMS = "xc7vx690t", 3600, 1470
BLOCK_RAM_BITS = 36 * 1024


def least_block_rams(image: Image) -> int:
    sizes, width = image.sizes, image.core.register_bits
    bits = (2 * sizes.registers + sizes.constant_words) * width
    return ceil_div(bits + sizes.rom_words * image.encoding.word_bits, BLOCK_RAM_BITS)


def oversize(image: Image) -> str | None:
    """What the core needs more of than the part has, if anything."""
    needs = (
        ("DSPs", image.core.lanes * image.core.multiplier.dsp, PART_DSPS),
        ("block RAMs", least_block_rams(image), PART_BLOCK_RAMS),
    )
    excess = [f"about {need:,} {what} (it has {has:,})" for what, need, has in needs if need > has]
    return f"This core is past the {PART}: it needs {' and '.join(excess)}." if excess else None
