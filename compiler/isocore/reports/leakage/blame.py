"""Which instruction, and so which line of Python, each sample of a trace belongs to.

The probe sees only wires. The model runs the same inputs, and says what issued and wrote when.
"""

import re
from array import array
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from isocore.design.folder import LISTING, Build
from isocore.machine import isa
from isocore.machine.isa import Op, UnitName
from isocore.model import model
from isocore.run import harness
from isocore.run.toggles import Signal, Trace

Numbers = NDArray[np.int64]

NOBODY = -1
BYTE_UNIT_LAG = 2  # from an issue to the byte unit's first step
FLAG_LAG = 1  # a flag is read a cycle after issue, so it may change that late
TIME_BITS = 44
LISTED = re.compile(r"^ *(\d+) +\d+  [^;\n]*; (.+)$", re.MULTILINE)


def lines(build: Build) -> dict[int, str]:
    """Each ROM word's line of Python."""
    listing = build.read(LISTING).decode(errors="replace")
    return {int(address): line for address, line in LISTED.findall(listing)}


class _FarEnough(Exception):
    pass


def _events(build: Build, name: str, inputs: bytes, end: int) -> tuple[Numbers, Numbers]:
    """The issues, as rows of cycle and address; and the writes, with the register after those."""
    issues, writes = array("q"), array("q")

    def watch(address: int, cycle: int, *_: object) -> None:
        if cycle >= end:
            raise _FarEnough
        issues.extend((cycle, address))

    def observe(address: int, ready: int, register: int, _: object) -> None:
        writes.extend((ready, address, register))

    job = harness.request(build, name, inputs)
    with suppress(_FarEnough):
        model.run(build.image, job.number, job.inputs, observe, watch, job.message)
    return np.array(issues).reshape(-1, 2), np.array(writes).reshape(-1, 3)


def _latest(times: Numbers, values: Numbers, at: Numbers) -> Numbers:
    """For each of `at`, the value with the latest time up to it."""
    order = np.argsort(times, kind="stable")
    found: Numbers = np.append(values[order], NOBODY)[times[order].searchsorted(at, "right") - 1]
    return found


def owners(build: Build, name: str, cycles: range, trace: Trace) -> tuple[Numbers, Numbers]:
    """For each sample, the ROM word behind the signal's new value, and that behind its old one."""
    core, instructions = build.core, build.image.instructions
    issues, writes = _events(build, name, trace.inputs, cycles.stop)
    (issued_at, issued), (ready, writer, register) = issues.T, writes.T
    ops = np.array([int(instruction.op) for instruction in instructions])
    now = np.arange(cycles.start - 1, cycles.stop)

    def last_of(kinds: Sequence[Op] | frozenset[Op], lag: int) -> Numbers:
        chosen = np.isin(ops[issued], list(kinds))
        return _latest(issued_at[chosen] + lag, issued[chosen], now)

    def maker(registers: Numbers, at: Numbers) -> Numbers:
        keys, wanted = register << TIME_BITS | ready, (registers << TIME_BITS) + at
        is_written = _latest(keys, register, wanted) == registers
        return np.where(is_written, _latest(keys, writer, wanted), NOBODY)

    def operand(port: int) -> Numbers:
        """An instruction without this operand still reads a register, whose maker is the owner."""
        reader, field = _latest(issued_at, issued, now - core.pipeline.read), "ab"[port]
        is_meant = np.isin(ops[reader], list(isa.ops_where(lambda spec: field in spec.reads)))
        shown = np.pad(trace.reads[:, port].astype(np.int64), (1, 0), "edge")
        return np.where(is_meant, reader, maker(shown, now - core.pipeline.read))

    written_at = ready + core.write_cycle(0)
    is_write, last_writer = np.isin(now, written_at), _latest(written_at, writer, now)
    stepping = isa.ops_where(lambda spec: spec.unit is UnitName.BYTES and not spec.is_setting)
    byte_unit = last_of(stepping, BYTE_UNIT_LAG)
    flag_lag = core.latency(Op.ZERO) + FLAG_LAG
    flag_unit = np.isin(now, issued_at[np.isin(ops[issued], [Op.ZERO, Op.LOGIC])] + flag_lag)
    # Between results, the write port shows the byte unit's element.
    element = last_of([Op.LOAD, Op.STORE], BYTE_UNIT_LAG + 1 + core.pipeline.write)
    by_signal = {
        Signal.OPERAND_A: operand(0),
        Signal.OPERAND_B: operand(1),
        Signal.RESULT: np.where(is_write, last_writer, element),
        Signal.REGISTER: last_writer,
        Signal.FLAGS: np.where(flag_unit, last_of([Op.ZERO, Op.LOGIC], flag_lag), byte_unit),
        Signal.BYTES: byte_unit,
        Signal.HASH: byte_unit,
    }
    owner = np.stack([by_signal[signal] for signal in Signal], axis=1)
    new, old = owner[1:], owner[:-1].copy()
    overwritten = _latest(written_at, register, now)
    old[:, Signal.REGISTER] = maker(overwritten, now - core.write_cycle(0) - 1)[1:]
    old[:, Signal.FLAGS] = new[:, Signal.FLAGS]
    return new, old
