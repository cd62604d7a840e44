"""Traces of the bits that change in each cycle, from a probe in the RTL."""

import os
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from enum import IntEnum
from itertools import islice, repeat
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
USUAL_JOBS, MAX_JOBS = 8, 256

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

    @property
    def label(self) -> str:
        return self.name.lower()


RECORD = np.dtype(
    [("toggles", "<i2", len(Signal)), ("weights", "<i2", len(Signal)), ("reads", "<u2", 2)]
)


class Trace(NamedTuple):
    inputs: bytes
    toggles: Counts
    weights: Counts  # the ones in each signal's new value
    reads: NDArray[np.uint16]  # the register that each operand bus shows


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


class _Simulator:
    def __init__(self, build: Build, name: str, session: harness.Session, log: Path) -> None:
        self._build, self._name, self.session, self._log = build, name, session, log
        session.zeroize()  # the probe counts from here

    def record(self, inputs: bytes, end: int) -> Trace:
        job = replace(harness.request(self._build, self._name, inputs), cut=end)
        outcome = self.session.start(job)
        self.session.zeroize()
        records = np.fromfile(self._log, RECORD)
        os.truncate(self._log, 0)
        if outcome.status != harness.CUT_SHORT:
            unpack(self._build, self._name, outcome)  # a rejection is an error
        if len(records) > MAX_CYCLES:
            raise too_long(self._name)
        return Trace(inputs, records["toggles"], records["weights"], records["reads"])


class Recorder:
    """Runs one operation again and again. The core is wiped in between, as the drivers do."""

    def __init__(self, simulators: Sequence[_Simulator], threads: Executor) -> None:
        self._simulators, self._threads, self._is_warm = simulators, threads, False

    def record(self, batch: Iterable[bytes], end: int) -> Iterator[Trace]:
        """The traces in order, each up to the cycle `end` at most."""

        def side_by_side(group: list[bytes]) -> list[Trace]:
            return list(self._threads.map(_Simulator.record, self._simulators, group, repeat(end)))

        remaining = iter(batch)
        while group := list(islice(remaining, len(self._simulators))):
            # A wipe spares the pointers, which are public, but steer the operand buses when idle.
            if not self._is_warm:
                side_by_side(group[:1] * len(self._simulators))
                self._is_warm = True
            yield from side_by_side(group)


@contextmanager
def recording(build: Build, name: str, cycles: range, jobs: int | None) -> Iterator[Recorder]:
    if not build.record.rom_tags:
        raise InputError(
            f"{build.folder} has format 1, which the probe cannot read; build it again"
        )
    if jobs is None:
        jobs = min(os.cpu_count() or 1, USUAL_JOBS)
    if not 1 <= jobs <= MAX_JOBS:
        raise InputError(f"--jobs is from 1 to {MAX_JOBS}, not {jobs}")
    with ExitStack() as stack:
        scratch, simulators = Path(stack.enter_context(tempfile.TemporaryDirectory())), []
        for log in (scratch / str(number) for number in range(jobs)):
            plusargs = [f"+toggles={log}", f"+first={cycles.start}", f"+end={cycles.stop}"]
            session = harness.session(build, plusargs=plusargs, probes=[cache.data_path(PROBE)])
            simulators.append(_Simulator(build, name, stack.enter_context(session), log))
        threads = stack.enter_context(ThreadPoolExecutor(jobs))
        for simulator in simulators:  # so that Ctrl-C need not wait for a long trace
            stack.callback(simulator.session.kill)
        yield Recorder(simulators, threads)
