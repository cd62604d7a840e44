"""How a host feeds a message to the core: a piece each time that the core asks.

A piece is a count, and then one block of the hash. The message goes on if the count is a whole
block's. Otherwise it ends after so many bytes, which may be none.
"""

from collections.abc import Iterator

from isocore.hashing.keccak import RATE_BYTES

PIECE_BYTES = 1 + RATE_BYTES
FEED_OPERATION = 0xFF  # the number that a host starts, once it has written a piece


def pieces(message: bytes) -> Iterator[bytes]:
    """After the last piece the first comes again, for a program that hashes the message twice."""
    while True:
        for start in range(0, len(message) + 1, RATE_BYTES):
            data = message[start : start + RATE_BYTES]
            yield bytes([len(data)]) + data.ljust(RATE_BYTES, b"\0")
