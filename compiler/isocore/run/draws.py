"""A start that has the core draw its secrets: the noise for a simulator, and what comes back."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from isocore.host.errors import CheckError, InputError
from isocore.ir.signature import Input
from isocore.machine.noise import Noise


@dataclass(frozen=True)
class Draw:
    choice: int = 0  # a bit for each input that is drawn
    samples: bytes = field(default=b"", repr=False)  # for noise_i; a board has its own

    def tail(self, name: str, noise: Noise | None) -> bytes:
        """What the hardware puts after an operation's inputs, for the back ends that have none."""
        if noise is None:
            return b""
        seed = noise.seed(self.samples) if self.choice else bytes(noise.seed_bytes)
        if seed is None:
            raise unsound(name)
        return bytes([self.choice]) + seed

    def cycles(self, noise: Noise | None) -> int:
        return noise.draw_cycles if noise and self.choice else 0

    def keys(
        self, specs: Sequence[Input], draws: Mapping[str, bool], data: bytes
    ) -> dict[str, bytes]:
        """Those that were drawn, out of the bytes that follow the operation's own outputs."""
        sizes = {spec.name: spec.size for spec in specs}
        keys: dict[str, bytes] = {}
        for number, (name, is_released) in enumerate(draws.items()):
            if is_released:
                key, data = data[: sizes[name]], data[sizes[name] :]
                keys |= {name: key} if self.choice >> number & 1 else {}
        return keys


NO_DRAW = Draw()


def unsound(name: str) -> CheckError:
    return CheckError(f"{name} ended in a fault, with no output: the noise failed a health test")


class Supply:
    """The samples for each draw in turn: from a recording, or else from the operating system."""

    def __init__(self, recording: bytes | None = None) -> None:
        self._recording, self._used = recording, 0

    @property
    def is_unused(self) -> bool:
        return self._recording is not None and not self._used

    def draw(self, choice: int, noise: Noise) -> Draw:
        if self._recording is None:
            return Draw(choice, os.urandom(noise.draw_bytes))
        start, self._used = self._used, self._used + noise.draw_bytes
        if self._used > len(self._recording):
            found = f"the noise has {len(self._recording)} bytes"
            raise InputError(f"{found}, but each start that draws takes {noise.draw_bytes}")
        return Draw(choice, self._recording[start : self._used])
