"""Drives isocore_core's ports from cocotb. This module runs inside the simulator."""

import json
from itertools import chain, repeat
from pathlib import Path
from typing import Any

import cocotb
from cocotb.clock import Clock
from cocotb.simtime import get_sim_time
from cocotb.triggers import FallingEdge, First, RisingEdge, Timer

from isocore.hashing.pieces import FEED_OPERATION, pieces
from isocore.machine.isa import Status
from isocore.machine.stream import words_of

PERIOD_NS = 2
LONGEST_WIPE_CYCLES = 1 << 18
LONGEST_ERASE_CYCLES = 1 << 21
LONGEST_WAIT_CYCLES = 1 << 48


class CoreDriver:
    """Inputs change, and outputs are read, at falling edges."""

    def __init__(self, core: Any) -> None:
        self.core = core
        self._started = 0.0
        Clock(core.clk_i, PERIOD_NS, "ns", impl="gpi").start(start_high=False)

    async def cycle(self) -> None:
        await RisingEdge(self.core.clk_i)
        await FallingEdge(self.core.clk_i)

    async def reset(self) -> None:
        self.core.rst_ni.value = self.core.start_i.value = self.core.input_write_i.value = 0
        for name in ("zeroize_i", "load_i", "lock_i", "program_write_i", "draw_i", "noise_i"):
            if hasattr(self.core, name):
                getattr(self.core, name).value = 0
        await self.cycle()
        self.core.rst_ni.value = 1
        await First(FallingEdge(self.core.busy_o), Timer(PERIOD_NS * LONGEST_WIPE_CYCLES, "ns"))
        await FallingEdge(self.core.clk_i)

    async def load(self, program: bytes) -> None:
        self.core.load_i.value = 1
        await self.cycle()
        self.core.load_i.value = 0
        longest = Timer(PERIOD_NS * LONGEST_ERASE_CYCLES, "ns")
        await First(self.core.load_state_o.value_change, longest)
        await FallingEdge(self.core.clk_i)
        for word in words_of(program):
            self.core.program_write_i.value, self.core.program_data_i.value = 1, word
            await self.cycle()
        self.core.program_write_i.value = 0
        await self.cycle()

    async def write(self, data: bytes, first_word: int = 0) -> None:
        for offset in range(0, len(data), 4):
            word = data[offset : offset + 4]
            self.core.input_write_i.value = 1
            self.core.input_word_i.value = first_word + offset // 4
            self.core.input_data_i.value = int.from_bytes(word, "little")
            self.core.input_strobe_i.value = (1 << len(word)) - 1
            await self.cycle()
        self.core.input_write_i.value = 0

    async def start(self, operation: int) -> None:
        self.core.operation_i.value = operation
        self.core.start_i.value = 1
        self._started = get_sim_time("ns")
        await self.cycle()
        self.core.start_i.value = 0

    async def sample(self, samples: bytes) -> None:
        """Gives a start that has just drawn its noise."""
        self.core.draw_i.value = 0
        for byte in samples:
            for bit in range(8):
                self.core.noise_i.value = byte >> bit & 1
                await self.cycle()

    async def finish(self, limit: int = LONGEST_WAIT_CYCLES) -> int | None:
        """Cycles since the start, or None if `limit` more pass first."""
        wait = Timer(PERIOD_NS * min(limit, LONGEST_WAIT_CYCLES), "ns")
        if await First(RisingEdge(self.core.done_o), wait) is wait:
            return None
        await FallingEdge(self.core.clk_i)
        return round(get_sim_time("ns") - self._started) // PERIOD_NS

    async def read(self, size: int) -> bytes:
        data = b""
        for word in range((size + 3) // 4):
            self.core.output_word_i.value = word
            await self.cycle()
            data += int(self.core.output_data_o.value).to_bytes(4, "little")
        return data[:size]


@cocotb.test()
async def one_operation(core: Any) -> None:
    job = json.loads(Path("job.json").read_text())
    driver = CoreDriver(core)
    await driver.reset()
    if job["program"]:
        await driver.load(bytes.fromhex(job["program"]))
    first = job["number"], bytes.fromhex(job["inputs"])
    feeds = zip(repeat(FEED_OPERATION), pieces(bytes.fromhex(job["message"])))
    total = 0
    for number, inputs in chain([first], feeds):
        await driver.write(inputs)
        choice, samples = job["draw"] if number != FEED_OPERATION else (0, "")
        if choice:
            core.draw_i.value = choice
        await driver.start(number)
        if choice:
            cocotb.start_soon(driver.sample(bytes.fromhex(samples)))
        if not (cycles := await driver.finish(job["limit"])):
            return
        total += cycles
        if int(core.status_o.value) != Status.MORE:
            break
    output = await driver.read(job["output_bytes"])
    outcome = {"status": int(core.status_o.value), "cycles": total, "output": output.hex()}
    Path("outcome.json").write_text(json.dumps(outcome))
