"""The random source: what follows from the entropy that a sample is assumed to have."""

import math
from dataclasses import dataclass
from itertools import groupby
from typing import ClassVar

from isocore.host.errors import InputError

DEFAULT_ENTROPY, LEAST_ENTROPY = 0.5, 0.05  # below that, no window could fail the proportion test
WINDOW = 1024  # samples: SP 800-90B's for one bit, and as many as its start-up test needs
ALARM_BITS = (
    40  # a sound source fails a test with a chance of about 2^-40, the least that it advises
)
SEED_ENTROPY = 256 + 64  # the margin leaves 256 bits of a hash with full entropy
PIPELINE_CYCLES = 3


def repeat_cutoff(entropy: float, alarm_bits: int = ALARM_BITS) -> int:
    return 1 + math.ceil(alarm_bits / entropy)


def share_cutoff(entropy: float, alarm_bits: int = ALARM_BITS) -> int:
    """The least count of the likelier value that so few windows reach."""
    likelier, tail = 2**-entropy, 0.0
    for count in range(WINDOW, 0, -1):
        ways = math.log2(math.comb(WINDOW, count))
        tail += 2 ** (ways - count * entropy + (WINDOW - count) * math.log2(1 - likelier))
        if tail > 2**-alarm_bits:
            break
    return count + 1


@dataclass(frozen=True)
class Noise:
    """Each sample is one bit. In bytes, the first is the lowest."""

    entropy: float  # the least in a sample, whatever the samples before it were
    samples: int  # for each seed, in whole windows, so that all of them have been tested
    repeat_cutoff: int
    share_cutoff: int
    window: ClassVar[int] = WINDOW

    @staticmethod
    def design(entropy: float) -> "Noise":
        if not LEAST_ENTROPY <= entropy <= 1:
            raise InputError(f"--entropy must be from {LEAST_ENTROPY} to 1 bit, not {entropy:g}")
        samples = WINDOW * math.ceil(SEED_ENTROPY / entropy / WINDOW)
        return Noise(entropy, samples, repeat_cutoff(entropy), share_cutoff(entropy))

    @property
    def seed_bytes(self) -> int:
        return self.samples // 8

    @property
    def draw_bytes(self) -> int:
        """Each draw begins with the start-up test."""
        return (WINDOW + self.samples) // 8

    @property
    def draw_cycles(self) -> int:
        return self.window + self.samples + PIPELINE_CYCLES

    def seed(self, draw: bytes) -> bytes | None:
        """The samples that the program gets, or None if the draw fails a health test."""
        bits = f"{int.from_bytes(draw, 'little'):0{8 * len(draw)}b}"
        longest_run = max(len(list(run)) for _, run in groupby(bits))
        windows = (bits[at : at + WINDOW] for at in range(0, len(bits), WINDOW))
        share = max(window.count(value) for window in windows for value in "01")
        is_sound = longest_run < self.repeat_cutoff and share < self.share_cutoff
        return draw[WINDOW // 8 :] if is_sound else None
