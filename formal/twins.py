"""Finds, in the netlist, the state on which two copies of a design must agree.

No list of registers is kept by hand, so none can fall behind the RTL.
"""

from collections.abc import Collection, Iterator
from enum import Enum, auto
from pathlib import Path

from isocore.emit.switches import LOADABLE, RANDOM

CONTROL_BITS = 2048  # as in isocore_control.svh


class Twins(Enum):
    ALL_STATE = auto()  # the proof is given isocore_pair, which compares two cores
    CONTROL = auto()  # the proof has u_left and u_right, and is given their control registers


def pair_of_cores(switches: Collection[str]) -> tuple[str, ...]:
    """A wipe leaves why it was made, and the pointers, if they hold only addresses from a ROM."""
    is_loadable = LOADABLE in switches
    public = "w:*.u_report.*" if is_loadable else "w:*.base_q w:*.u_report.* %u"
    ports = "w:done_o w:locked_o %u w:load_state_o %u" if is_loadable else "w:done_o"
    if RANDOM in switches:  # a failed source stays failed
        public += " w:*noise_failed_o %u w:*.failed_o %u"
    return (
        "simplemap w:u_supervisor.state_q %ci2 t:$dff %i",  # parts the report from its struct
        "prep -flatten -top isocore_core; memory_map; opt_expr -keepdc; opt_clean",
        "splitnets -driver; opt_clean -purge; rename -enumerate",
        f"delete -output w:* {ports} %d",
        f"expose t:$*ff* t:$_*FF* %u {public} %a %ci1:+[Q] %d %co1:+[Q] w:* %i",
        "copy isocore_core isocore_twin",
        "miter -equiv -make_outputs -flatten isocore_core isocore_twin isocore_pair",
        "delete isocore_core isocore_twin; setattr -mod -unset top",
    )


# Lists each register bit from which a path leads to the proof's `activity`. The search stops at
# the flag, which only `declassify` may pass on. If data can steer, it is listed, and cannot agree.
FIND_CONTROL = (
    "opt_clean; memory_collect; memory_map c:*.u_input_guard.*",
    "write_rtlil twins.il",
    "cutpoint w:u_left*.u_flags.flag_o",
    "delete c:* w:activity %ci* %d",
    "pmuxtree; simplemap; splitnets",
    "select -write control.txt w:activity* %ci* t:$_*FF* %i %co1:+[Q] w:* %i",
)


def _place(bit: str) -> tuple[str, int]:
    """Sorts a register's bits from the top down, so that the solver sees whole words."""
    name, _, index = bit.removesuffix("]").rpartition("[")
    return (name, -int(index)) if bit.endswith("]") else (bit, 0)


def gathering_control(folder: Path) -> Iterator[str]:
    """Yosys commands that go on from FIND_CONTROL, and drive left_control and right_control."""
    listed = (line.partition("/")[2] for line in (folder / "control.txt").read_text().splitlines())
    bits = sorted(listed, key=_place)
    padding = f"{CONTROL_BITS - len(bits)}'d0"
    yield "read_rtlil twins.il"
    for side in ("left", "right"):
        own = (f"u_{side}.{bit.removeprefix('u_left.')}" for bit in bits)
        yield f"connect -nomap -set {side}_control {','.join([padding, *own])}"
