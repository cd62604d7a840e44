"""The stages that every result passes, and the units between them."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from isocore.host.errors import InputError
from isocore.machine.isa import UnitName

MOST_STAGES = 16


@dataclass(frozen=True)
class Pipeline:
    """Stage counts. The scheduler, the model, the checker and the RTL all follow these."""

    read: int  # from an instruction's issue to its operands
    address: int  # those of `read` that come before the RAM
    adder: int  # from operands to their sum
    write: int  # from a unit's result to the RAM's write port
    forwarded: int  # how many of the latest writes are handed round the RAM
    dsp_stages: int  # around a DSP's product, in kinds that can have them

    def __post_init__(self) -> None:
        ranges = {
            "read": (1, MOST_STAGES),
            "address": (0, self.read - 1),
            "adder": (1, MOST_STAGES),
            "write": (1, MOST_STAGES),
            "forwarded": (0, 3),
            "dsp_stages": (0, MOST_STAGES),
        }
        for name, (least, most) in ranges.items():
            if not least <= (stages := getattr(self, name)) <= most:
                raise InputError(f"a pipeline's {name} is from {least} to {most}, not {stages}")

    def reducing(self) -> "Pipeline":
        """An adder that reduces its sums takes one more stage, to choose the correction."""
        return replace(self, adder=self.adder + 1)

    @property
    def head_start(self) -> int:
        """By how many cycles a result's first reader may issue before the RAM takes the result.

        A read must reach the RAM a cycle after the write, and each forwarded write gains a cycle.
        So does each stage that holds the read's address.
        """
        return self.forwarded + self.address - 1

    @property
    def blind(self) -> int:
        """Just before a result is there, so many reads give neither the old value nor the new."""
        return 0 if self.forwarded else 1


SHALLOW = Pipeline(read=4, address=2, adder=1, write=2, forwarded=3, dsp_stages=1)
DEEP = Pipeline(read=4, address=2, adder=1, write=2, forwarded=0, dsp_stages=1)  # fewer wires


@dataclass(frozen=True)
class Unit:
    """Hardware that instructions run on. An instruction holds one of its `count` copies."""

    name: UnitName
    latency: int  # from its start to its result, besides the steps that an instruction takes
    count: int = 1
    interval: int = 1  # from one start of a copy to the next
    phases: int = 1  # copy k starts only on cycles of k mod phases
    read_port: bool = False  # it starts when operands leave the RAM, not a cycle after issue
    in_order: bool = False  # it has state, so each instruction waits for the one before to finish

    @property
    def is_never_busy(self) -> bool:
        return self.interval == 1 and not self.in_order and self.name is not UnitName.FEEDER


class Use(NamedTuple):
    """An instruction holds one copy of a unit for `hold` cycles, from `start` after its issue."""

    unit: Unit
    start: int
    hold: int
