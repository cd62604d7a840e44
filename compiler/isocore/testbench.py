"""Drives isocore_top from your own cocotb test.

driver = isocore.testbench.Driver(dut, core)
result = await driver.run("sidh-keygen-a", {"sk": 12345})
"""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from cocotb.clock import Clock
from cocotb.simtime import convert
from cocotb.triggers import ClockCycles, First, RisingEdge, Timer

from isocore.api.boundary import public
from isocore.api.core import Core
from isocore.design import soc
from isocore.emit.integration import operation_table
from isocore.host import tools
from isocore.host.errors import CheckError, InputError
from isocore.machine.isa import Status
from isocore.run.backends import Answer, rejection
from isocore.run.bus_driver import BusDriver
from isocore.run.draws import Supply
from isocore.run.job import Result, Run

PERIOD_STEPS = 10_000  # 10 ns, at the usual precision
RESET_CYCLES = 4
# How long the test's own clock and reset get to show themselves.
CLOCK_WAIT_MICROSECONDS = 10
RESET_WAIT_CYCLES = 1000


def tools_folder() -> Path:
    """Holds the Verilator that isocore installed. Put it last on PATH for cocotb's runner."""
    return tools.find("verilator").parent


class Driver(BusDriver):
    """`dut` is isocore_top, whose clock and reset the driver supplies if the test does not.

    In a larger design, give the block's `clock` and `reset_n`, which are then yours to drive, and
    its `base` address on the bus whose signals start with `bus_name`.
    """

    @public
    def __init__(
        self,
        dut: Any,
        core: Core,
        *,
        clock: Any = None,
        reset_n: Any = None,
        bus_name: str = "s_axi",
        base: int = 0,
    ) -> None:
        self._dut, self._target, built = dut, core.target, core.target.build
        self._is_top, self._is_identified = clock is None and reset_n is None, False
        self._running = ""
        try:
            super().__init__(
                dut,
                dut.clk_i if clock is None else clock,
                dut.rst_ni if reset_n is None else reset_n,
                bus_name,
                base,
                regs=soc.register_map(),
                build_id=int(built.record.build_id, 16),
                operations=operation_table(built.figures.values()),
                program=built.program,
            )
        except AttributeError as error:
            advice = "give clock=, reset_n= and bus_name= if it is not isocore_top"
            raise InputError(f"the design lacks a port ({error}); {advice}") from None

    def failure(self, message: str, result: int | None = None) -> Exception:
        if result == Status.REJECTED and self._running:
            return rejection(self._running, self._target.build.figures[self._running]["rejections"])
        return CheckError(message)

    async def reset(self) -> None:
        """Pulses isocore_top's reset."""
        self._dut.rst_ni.value = self._dut.zeroize_i.value = 0
        await ClockCycles(self._dut.clk_i, RESET_CYCLES)
        self._dut.rst_ni.value = 1
        await RisingEdge(self._dut.clk_i)

    async def _supply_clock_and_reset(self) -> None:
        clock, reset_n = self._dut.clk_i, self._dut.rst_ni
        steps = convert(CLOCK_WAIT_MICROSECONDS, "us", to="step", round_mode="ceil")
        silence = Timer(max(steps, PERIOD_STEPS), "step")
        if await First(RisingEdge(clock), silence) is silence:
            Clock(clock, PERIOD_STEPS, "step", impl="gpi").start()
        else:
            for _ in range(RESET_WAIT_CYCLES):
                if reset_n.value == 1:
                    return
                await RisingEdge(clock)
        await self.reset()

    @public
    def _prepared(self, operation: str, inputs: Mapping[str, Any] | None) -> Run:
        return Run(self._target, operation, inputs or {}, Supply())

    async def _attach(self) -> None:
        if not self._is_identified:
            if self._is_top:
                await self._supply_clock_and_reset()
            await self.identify()
            self._is_identified = True

    @public
    def _adopt(self, core: Core) -> None:
        built = core.target.build
        if not built.program or int(built.record.build_id, 16) != self._build_id:
            raise InputError("load takes a core that was built onto this one's loadable hardware")
        self._target, self._program = core.target, built.program
        self._operations = operation_table(built.figures.values())

    async def load(self, core: Core | None = None) -> None:
        """Loads the program of `core`, whose operations `run` then takes; or else its own again."""
        if core is not None:
            self._adopt(core)
        if self._is_identified:
            await self._load()
        else:
            await self._attach()

    async def lock(self) -> None:
        await self._attach()
        await super().lock()

    async def run(self, operation: str, inputs: Mapping[str, Any] | None = None) -> Result:
        """As `Core.run`, through the bus. The core is wiped after each round."""
        job = self._prepared(operation, inputs)
        await self._attach()
        for self._running, values in job.starts():
            packed = b"".join(values.values())
            await self.launch(self._running, packed, job.draw.choice, job.draw.samples)
            job.answer(Answer(await self.finish(self._running), self.cycles))
        return job.result
