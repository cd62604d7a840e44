"""Both cocotb drivers on a loadable top with a random source. test_loadable_drivers.py runs it."""

from dataclasses import replace

import cocotb
import isocore_cocotb
import pytest
from cocotb.clock import Clock
from cocotb.triggers import ClockCycles

import isocore
from isocore.design.builder import build
from loadable_builds import HARDWARE, NOISE, THREE, base, onto, power, predicted
from support import P64, expected_exchange, keys


def public_key(ska):
    return expected_exchange(P64, keys(P64) | {"ska": ska})["pka"]


@cocotb.test()
async def the_library_driver_loads_locks_and_draws(dut):
    first, second = isocore.Core(base()), isocore.Core(onto(power))
    driver = isocore.testbench.Driver(dut, second)
    assert (await driver.run("power", {"x": THREE, "exponent": 5}))["y"][0] == 243
    drawn = await driver.run("power", {"x": 3})
    exponent = int.from_bytes(drawn["exponent"], "little")
    assert int.from_bytes(drawn["y"], "little") == pow(3, exponent, P64.p)

    await driver.load(first)
    await driver.lock()
    result = await driver.run("sidh-keygen-a")
    assert result["pk"] == public_key(result["sk"])
    with pytest.raises(isocore.CheckError, match="locked"):
        await driver.load(second)
    with pytest.raises(isocore.CheckError, match="does not hold"):
        await driver.run("power", {"x": 3, "exponent": 5})
    with pytest.raises(isocore.InputError, match="built onto"):
        await driver.load(isocore.Core(build(replace(HARDWARE, noise=None))))


@cocotb.test()
async def the_folders_driver_loads_and_draws(dut):
    Clock(dut.clk_i, 10, "ns", impl="gpi").start()
    dut.rst_ni.value = dut.zeroize_i.value = 0
    driver = isocore_cocotb.Driver(dut, dut.clk_i, dut.rst_ni)
    await ClockCycles(dut.clk_i, 3)
    dut.rst_ni.value = 1
    await driver.identify()
    result = await driver.run("sidh-keygen-a")
    assert result["pk"] == public_key(result["sk"])

    noise = bytes(range(NOISE.draw_bytes))
    await driver.launch("sidh-keygen-a", bytes(5), 1, noise)
    assert [(await driver.finish("sidh-keygen-a"))["sk"]] == predicted(noise, P64.alice_key_bits)
    driver.noise_port = None
    with pytest.raises(isocore_cocotb.DeviceError, match="FAULT"):
        await driver.run("sidh-keygen-a")
