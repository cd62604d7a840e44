"""Traces of the bits that change in each cycle, from a probe in the RTL."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isocore.design.folder import Build
from isocore.host import cache
from isocore.host.errors import InputError
from isocore.run import harness
from isocore.run.backends import unpack

PROBE = "sim/leakage/isocore_toggles.sv"
MAX_CYCLES = 1 << 20  # of one trace

Counts = NDArray[np.int16]  # by cycle, and then by signal


class Signal(IntEnum):
    """The columns of a trace, in the probe's order."""

    OPERAND_A = 0
    OPERAND_B = 1
    RESULT = 2
    REGISTER = 3
    FLAGS = 4
    BYTES = 5
    HASH = 6


RECORD = np.dtype(
    [("toggles", "<i2", len(Signal)), ("weights", "<i2", len(Signal)), ("reads", "<u2", 2)]
)


class Trace(NamedTuple):
    toggles: Counts
    weights: Counts  # the ones in each signal's new value
    reads: NDArray[np.uint16]  # the register that each operand bus shows
    is_cut: bool  # the operation went on after the last cycle


def too_long(name: str) -> InputError:
    return InputError(
        f"a trace has at most {MAX_CYCLES:,} cycles; choose some of {name}'s, "
        "with --cycles FIRST:END"
    )


def window(build: Build, name: str, cycles: tuple[int, int] | None) -> range:
    """The cycles to record. If none are chosen, one more than a trace may have."""
    first, end = cycles or (0, MAX_CYCLES + 1)
    if not 0 <= first < end <= harness.NO_LIMIT:
        raise InputError(f"the range of cycles {first}:{end} is empty or too long")
    if (known := harness.request(build, name, b"").expected_cycles) is not None:
        if first >= known:
            raise InputError(f"{name} takes {known:,} cycles, so it has no cycle {first:,}")
        end = min(end, known)
    if end - first > MAX_CYCLES and (cycles or known):
        raise too_long(name)
    return range(first, end)


class Recorder:
    """Runs one operation again and again. The core is wiped in between, as the drivers do."""

    def __init__(self, build: Build, name: str, session: harness.Session, log: Path) -> None:
        self._build, self._name, self._session, self._log = build, name, session, log

    def record(self, inputs: bytes, end: int) -> Trace:
        job = replace(harness.request(self._build, self._name, inputs), cut=end)
        outcome = self._session.start(job)
        self._session.zeroize()
        records = np.fromfile(self._log, RECORD)
        os.truncate(self._log, 0)
        is_cut = outcome.status == harness.CUT_SHORT
        if not is_cut:
            unpack(self._build, self._name, outcome)  # a rejection is an error
        if len(records) > MAX_CYCLES:
            raise too_long(self._name)
        return Trace(records["toggles"], records["weights"], records["reads"], is_cut)


@contextmanager
def recording(build: Build, name: str, cycles: range) -> Iterator[Recorder]:
    if not build.record.rom_tags:
        raise InputError(f"{build.folder} has format 1, whose RTL has no probe; build it again")
    with tempfile.TemporaryDirectory() as scratch:
        log = Path(scratch) / "toggles"
        plusargs = [f"+toggles={log}", f"+first={cycles.start}", f"+end={cycles.stop}"]
        with harness.session(build, plusargs=plusargs, probes=[cache.data_path(PROBE)]) as session:
            session.zeroize()  # the probe counts from here
            yield Recorder(build, name, session, log)
