"""The hash unit's state: Keccak-f[1600] from FIPS 202."""

import struct
from collections.abc import Iterator

RATE_BYTES = 136  # of SHAKE256
KECCAK_ROUNDS = 24
LANES = struct.Struct("<25Q")
MASK = (1 << 64) - 1
EMPTY = bytes(LANES.size)


def _turned(lane: int, amount: int) -> int:
    return (lane << amount | lane >> 64 - amount) & MASK


def _round_constants() -> Iterator[int]:
    lfsr = 1
    for _ in range(KECCAK_ROUNDS):
        constant = 0
        for j in range(7):
            constant |= (lfsr & 1) << 2**j - 1
            lfsr = lfsr << 1 ^ (0x171 if lfsr & 0x80 else 0)
        yield constant


def permute(state: bytes) -> bytes:
    lanes = list(LANES.unpack(state))
    for constant in _round_constants():
        parity = [a ^ b ^ c ^ d ^ e for a, b, c, d, e in (lanes[x::5] for x in range(5))]
        effect = [parity[x - 1] ^ _turned(parity[x - 4], 1) for x in range(5)]
        moved = [lanes[0] ^ effect[0]] * 25
        x, y = 1, 0
        for t in range(1, 25):
            lane = _turned(lanes[x + 5 * y] ^ effect[x], t * (t + 1) // 2 % 64)
            x, y = y, (2 * x + 3 * y) % 5
            moved[x + 5 * y] = lane
        rows = (moved[start : start + 5] for start in range(0, 25, 5))
        lanes = [row[x] ^ ~row[x - 4] & row[x - 3] for row in rows for x in range(5)]
        lanes[0] ^= constant
    return LANES.pack(*lanes)


def shift(state: bytes, data: bytes) -> bytes:
    """For each byte, turns the rate down by one, and adds it to the byte that comes round."""
    for byte in data:
        state = state[1:RATE_BYTES] + bytes([state[0] ^ byte]) + state[RATE_BYTES:]
    return state
