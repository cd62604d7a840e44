"""The ROM images, and the package that ties the RTL to them.

The last word of each image is a tag, made from a digest of both images as they were compiled.
The core compares the tags with the package's, and so finds a missing, short or foreign image.
An image that is edited keeps its tag, and still runs.
"""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple

from isocore.host.templates import render
from isocore.machine.image import Image
from isocore.machine.noise import Noise
from isocore.machine.stream import MOST_NOTES

MOST_TAG_BITS = 32
SIZE_BITS = 16


class Tags(NamedTuple):
    program: int
    constants: int
    bits: int


def tags_of(image: Image, *also: str) -> Tags:
    """The two low bits keep a tag apart from the other one, from all zeros and from all ones."""
    bits = min(MOST_TAG_BITS, image.encoding.word_bits, image.core.multiplier.width)
    digest = hashlib.sha256(repr((image.words, image.constants, *also)).encode()).digest()
    high = int.from_bytes(digest, "little") % (1 << bits - 2) << 2
    return Tags(high | 0b01, high | 0b10, bits)


def _text(words: Sequence[int], depth: int, width: int, tag: int) -> str:
    padded = [*words, *[0] * (depth - 1 - len(words)), tag]
    return "".join(f"{word:0{(width + 3) // 4}x}\n" for word in padded)


def rom_images(image: Image, tags: Tags) -> tuple[str, str]:
    """The program and the constants: one hex word a line, then zeros, then the tag."""
    sizes = image.sizes
    return (
        _text(image.words, sizes.rom_words, image.encoding.word_bits, tags.program),
        _text(image.constants, sizes.constant_words, image.core.register_bits, tags.constants),
    )


def program_package(tags: Tags, input_sizes: Sequence[int], noise: Noise | None = None) -> str:
    packed = sum(size << SIZE_BITS * number for number, size in enumerate(input_sizes))
    values = {"size_bits": SIZE_BITS, "table_bits": SIZE_BITS * len(input_sizes), "table": packed}
    return render("isocore.emit", "program_pkg.sv", tags=tags, boot_words=0, noise=noise, **values)


def boot_package(tags: Tags, boot_words: int, noise: Noise | None) -> str:
    """A loadable core's, in the place of the last."""
    values = {"boot_words": boot_words, "most_notes": MOST_NOTES, "noise": noise}
    return render("isocore.emit", "program_pkg.sv", tags=tags, **values)
