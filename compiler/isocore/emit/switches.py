"""Resolves the `ifdef`s by which an option adds ports and registers to the sources.

A macro would reach from one build into another on the same chip, and some tools forget it between
files. So a build gets each source with its own branches alone, and needs no define.
"""

import re
from collections.abc import Collection

from isocore.machine.hardware import Hardware

LOADABLE, RANDOM = "ISOCORE_LOADABLE", "ISOCORE_RANDOM"
SWITCHES = (LOADABLE, RANDOM)

_DIRECTIVE = re.compile(r"[`#](ifdef|ifndef|if|else|endif)\b *(\w*)")


def switches_of(hardware: Hardware) -> tuple[str, ...]:
    return (LOADABLE,) * hardware.is_loadable + (RANDOM,) * bool(hardware.noise)


def resolved(text: str, switches: Collection[str]) -> str:
    """For SystemVerilog, SystemRDL and C. Other directives stay as they are."""
    kept = []
    branches: list[bool | None] = []  # whether each open one is taken; None if it is not ours
    for line in text.splitlines(keepends=True):
        found = _DIRECTIVE.match(line)
        word, name = found.groups() if found else ("", "")
        is_ours = False
        if word.startswith("if"):
            is_ours = word != "if" and name in SWITCHES
            branches.append((name in switches) == (word == "ifdef") if is_ours else None)
        elif word == "endif":
            is_ours = branches.pop() is not None
        elif word == "else" and (is_ours := branches[-1] is not None):
            branches[-1] = not branches[-1]
        if not is_ours and False not in branches:
            kept.append(line)
    return "".join(kept)
