"""A program as a loadable core takes it: 32-bit words, little-endian.

rtl/loadable/isocore_loader.sv has their order.
"""

import hashlib
import struct
import zlib
from collections.abc import Sequence
from typing import NamedTuple

from isocore.machine.hardware import Hardware
from isocore.machine.image import Image
from isocore.machine.multipliers import ceil_div

MOST_NOTES = 1 << 16
WORD = struct.Struct("<I")
HEAD = struct.Struct("<IQI")  # the tag, the id and the features


class Stream(NamedTuple):
    tag: int  # of the boot ROM of the hardware that it is for
    features: int  # for that register
    notes: Sequence[int]  # for the C driver
    input_sizes: Sequence[int]  # by operation
    image: Image

    def packed(self) -> bytes:
        hardware, words = self.image.hardware, list(self.image.words)
        for number, size in enumerate(self.input_sizes):
            words[number] |= size << _size_shift(hardware)
        sections = self.notes or [0], words, self.image.constants or [0]
        body = b"".join(
            WORD.pack(len(items)) + b"".join(item.to_bytes(size, "little") for item in items)
            for items, size in zip(sections, _item_bytes(hardware), strict=True)
        )
        digest = hashlib.sha256(HEAD.pack(self.tag, 0, self.features) + body).digest()
        data = HEAD.pack(self.tag, int.from_bytes(digest[:8], "little"), self.features) + body
        return data + WORD.pack(zlib.crc32(data))


def program_id(data: bytes) -> str:
    return f"{HEAD.unpack_from(data)[1]:016x}"


def words_of(data: bytes) -> list[int]:
    return [word for (word,) in WORD.iter_unpack(data)]


def _item_bytes(hardware: Hardware) -> list[int]:
    widths = 32, hardware.encoding.word_bits, hardware.core.register_bits
    return [WORD.size * ceil_div(width, 32) for width in widths]


def _size_shift(hardware: Hardware) -> int:
    """An entry is a `jump`, whose f and d are free to hold the size of the inputs."""
    return 2 * hardware.encoding.operand_bits


def unpacked(data: bytes, hardware: Hardware, tag: int) -> Stream:
    """Raises ValueError for whatever that hardware would refuse."""
    body, check = data[: -WORD.size], data[-WORD.size :]
    if len(body) < HEAD.size or WORD.pack(zlib.crc32(body)) != check:
        raise ValueError("it is damaged or cut short")
    found, _, features = HEAD.unpack_from(body)
    if found != tag:
        raise ValueError("it was compiled for other hardware")
    sections, at = [], HEAD.size
    for size in _item_bytes(hardware):
        count, at = int.from_bytes(body[at : at + WORD.size], "little"), at + WORD.size
        if not count or at + count * size > len(body):
            raise ValueError("its counts do not match its length")
        places = range(at, at + count * size, size)
        sections.append([int.from_bytes(body[k : k + size], "little") for k in places])
        at += count * size
    notes, words, constants = sections
    encoding, shift = hardware.encoding, _size_shift(hardware)
    mask = (1 << encoding.flag_bits + encoding.operand_bits) - 1
    sizes = [word >> shift & mask for word in words[: hardware.sizes.operations]]
    for number, size in enumerate(sizes):
        words[number] ^= size << shift
    image = Image(hardware, tuple(words), tuple(constants))
    if problem := image.misfit or (len(notes) > MOST_NOTES and "it has too many notes"):
        raise ValueError(problem)
    return Stream(tag, features, notes, sizes, image)
