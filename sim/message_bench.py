"""Both cocotb drivers feed a message through the bus. It runs in the simulator."""

import hashlib
import json
from pathlib import Path

import cocotb
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles
from isocore_cocotb import Driver

import isocore

CORE = isocore.load(json.loads(Path("job.json").read_text())["folder"])
MESSAGE = bytes(range(256)) + b"more than two pieces"
TAG = hashlib.shake_256(MESSAGE).digest(8)
CASES = ((TAG, MESSAGE, b"\1"), (TAG, b"", b"\0"), (TAG[1:], MESSAGE, b"\0"))


@cocotb.test()
async def the_folders_driver(top):
    Clock(top.clk_i, 2, "ns", impl="gpi").start()
    top.rst_ni.value = top.zeroize_i.value = 0
    own = Driver(top, top.clk_i, top.rst_ni)
    await ClockCycles(top.clk_i, 2)
    top.rst_ni.value = 1
    for tag, msg, valid in CASES:
        assert await own.run("tagged", tag=tag, msg=msg) == {"valid": valid}
        assert own.cycles == CORE.run("tagged", {"tag": tag, "msg": msg}, "model").cycles


@cocotb.test()
async def the_librarys_driver(top):
    driver = isocore.testbench.Driver(top, CORE)
    for tag, msg, valid in CASES:
        assert await driver.run("tagged", {"tag": tag, "msg": msg}) == {"valid": valid}
