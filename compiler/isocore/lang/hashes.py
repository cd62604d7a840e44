"""SHAKE256, of strings whose lengths the compiler knows, and of a message of any length."""

import operator
from functools import partial, reduce
from typing import Any, NoReturn

from isocore.hashing.keccak import RATE_BYTES
from isocore.hashing.pieces import PIECE_BYTES
from isocore.ir import ops
from isocore.lang.context import ProgramError
from isocore.lang.control import Public, declassify, repeat_while, select, when
from isocore.lang.values import Bit, Bytes, Fp, Secret, handle_of

MAX_HASH_BYTES = 1 << 14
LENGTH = "the message's length"
FIRST_PAD, LAST_PAD = b"\x1f", b"\x80"


class Message(Secret):
    """An input of any length. The host feeds it in pieces, so only `shake256` can read it."""

    __slots__ = ()
    kind = "message"

    def __repr__(self) -> str:
        return "Message(...)"

    def _refuse(self, *_: object) -> NoReturn:
        raise ProgramError("a Message has no fixed length, so it can only be shake256's last part")

    __len__ = __getitem__ = __add__ = __radd__ = _refuse


class _Sponge(Secret):
    """The hash unit's state. Its rate is a ring, which turns as bytes enter."""

    __slots__ = ()
    kind = "sponge"

    def shifted(self, data: Bytes | bytes) -> "_Sponge":
        known = data.handle if isinstance(data, Bytes) else data
        if not len(data):
            return self
        if isinstance(known, bytes):
            return _Sponge.result(ops.Shift(known), self.handle)
        return _Sponge.result(ops.Shift(), self.handle, known)

    def permuted(self) -> "_Sponge":
        return _Sponge.result(ops.Permute(), self.handle)


def _length(bit: Bit) -> Public:
    return declassify(bit, LENGTH)


def _shifted_if(bit: Bit, data: Bytes | bytes, sponge: _Sponge) -> _Sponge:
    return when(_length(bit), partial(_Sponge.shifted, data=data), sponge)


def _fitted(data: Bytes, size: int) -> Bytes:
    return (data + Bytes(bytes(max(0, size - len(data)))))[:size]


def _ended(count: Bytes, data: Bytes, offset: int, sponge: _Sponge) -> _Sponge:
    """Takes in the last piece and the padding, where `offset` bytes of the block are filled."""
    room = RATE_BYTES - offset
    places = (max(room, offset) - 1).bit_length()  # of the count of bytes in the last block
    window = data[: 2**places - 1]
    if offset:
        excess = (Fp.from_bytes(count) + (256 - room)).to_bytes()
        crosses = excess.bit(8)
        sponge = when(_length(crosses), lambda s: s.shifted(data[:room]).permuted(), sponge)
        count = select(crosses, excess[:1], count)
        window = select(crosses, _fitted(data[room:], len(window)), window)
    # An address cannot depend on data, so each bit of the count moves the rest down to the front.
    for place in reversed(range(places)):
        size = 2**place
        sponge = _shifted_if(count.bit(place), window[:size], sponge)
        if place:
            window = select(count.bit(place), _fitted(window[size:], size - 1), window[: size - 1])
    sponge = sponge.shifted(FIRST_PAD)
    # Zeros only turn the ring. These bring every count to one place, from which the end is known.
    for place in range(places):
        sponge = _shifted_if(~count.bit(place), bytes(2**place), sponge)
    if offset:
        sponge = _shifted_if(excess.bit(8), bytes(offset), sponge)
    return sponge.shifted(bytes((room - 1 - 2**places) % RATE_BYTES) + LAST_PAD)


def _is_whole_block(count: Bytes) -> Bit:
    """Whether the count is 136 or more."""
    return count.bit(7) & reduce(operator.or_, map(count.bit, range(3, 7)))


def _hash_of_message(size: int, parts: tuple[Bytes, ...], message: Message) -> Bytes:
    sponge, offset = _Sponge.result(ops.Begin(), message.handle), 0
    for part in parts:
        while len(part):
            head, part = part[: RATE_BYTES - offset], part[RATE_BYTES - offset :]
            sponge, offset = sponge.shifted(head), (offset + len(head)) % RATE_BYTES
            sponge = sponge if offset else sponge.permuted()

    def piece_of_message(sponge: _Sponge) -> tuple[_Sponge, Public]:
        piece = Bytes.result(ops.NextPiece(), sponge.handle, size=PIECE_BYTES)
        count, data, room = piece[:1], piece[1:], RATE_BYTES - offset

        def whole_block(sponge: _Sponge) -> _Sponge:
            return sponge.shifted(data[:room]).permuted().shifted(data[room:])

        goes_on = _is_whole_block(count)
        sponge = when(_length(goes_on), whole_block, sponge)
        sponge = when(_length(~goes_on), partial(_ended, count, data, offset), sponge)
        return sponge, _length(goes_on)

    padded = repeat_while(piece_of_message, sponge)
    return Bytes.result(ops.Squeeze(size), padded.handle, size=size)


def shake256(size: int, *parts: Any) -> Bytes:
    """`size` bytes of SHAKE256 of the parts, one after another. The last may be a Message."""
    size = operator.index(size)
    if not 1 <= size <= MAX_HASH_BYTES:
        raise ProgramError(f"shake256 gives 1 to {MAX_HASH_BYTES} bytes, not {size}")
    has_message = bool(parts) and isinstance(parts[-1], Message)
    strings = tuple(part for part in (parts[:-1] if has_message else parts) if len(part))
    handles = [handle_of(part, Bytes) for part in strings]
    if has_message:
        return _hash_of_message(size, strings, parts[-1])
    return Bytes.result(ops.Shake256(size), *handles, size=size)
