"""The hash units, against hashlib."""

import hashlib
import random

import cocotb
import pytest
from cocotb.triggers import Timer

from benches import begin, cycle, report, run_unit

RATE = 136


@cocotb.test()
async def messages_round_the_block_size(unit):
    job = begin(unit)
    sizes = job["sizes"]

    async def block(data):
        """Turns the rate once, then permutes. Returns what passed by."""
        passed = bytearray()
        for byte in data:
            passed.append(int(unit.data_o.value))
            await cycle(unit, clear_i=0, step_i=0, shift_i=1, data_i=byte)
        await cycle(unit, step_i=1, shift_i=0)
        await Timer(2 * (job["steps"] - 1), "ns")
        return bytes(passed)

    for size in sizes:
        message = random.Random(size).randbytes(size)
        padded = bytearray(message + b"\x1f" + bytes(-(size + 1) % RATE))
        padded[-1] |= 0x80
        await cycle(unit, clear_i=1)
        for start in range(0, len(padded), RATE):
            await block(padded[start : start + RATE])
        squeezed = await block(bytes(RATE)) + await block(bytes(RATE))
        assert squeezed == hashlib.shake_256(message).digest(2 * RATE)
    report(len(sizes))


@pytest.mark.parametrize(("top", "steps"), [("isocore_shake", 24), ("isocore_serial_shake", 4608)])
def test_shake(top, steps):
    job = {"sizes": [0, 1, 135, 136, 300], "steps": steps}
    assert run_unit(__name__, top, {}, job, ["hash"]) == 5
