"""Drives isocore_top over AXI4-Lite, from a cocotb test.

Every build folder carries a copy of this file, so it imports only cocotb and cocotbext-axi.
"""

import os
from collections.abc import Mapping
from itertools import cycle
from typing import Any

import cocotb
from cocotb.simtime import get_sim_time
from cocotb.task import Task
from cocotb.triggers import RisingEdge, Timer
from cocotbext.axi import AxiLiteBus, AxiLiteMaster, AxiResp  # type: ignore[import-untyped]

WIPE_CYCLES = 1 << 18
ERASE_CYCLES = 1 << 21
LONGEST_CYCLES = 1 << 32
POLL_CYCLES = 256
DRAW_BYTES = 1024  # the most noise that a start takes
FEED_OPERATION, BLOCK_BYTES = 0xFF, 136  # for the pieces of a message


class DeviceError(Exception):
    """The block is not this build, refused an access, or gave no result."""


class BusDriver:
    """`base` is the block's address on the bus whose signals start with `bus_name`.

    `regs` has the register map's constants, and `operations` each operation's number, sizes and
    cycles. After `finish`, `cycles` holds what the operation took. `program` is a loadable
    build's program.bin.
    """

    def __init__(
        self,
        entity: Any,
        clock: Any,
        reset_n: Any,
        bus_name: str = "s_axi",
        base: int = 0,
        *,
        regs: Any,
        build_id: int,
        operations: Mapping[str, Mapping[str, Any]],
        program: bytes = b"",
    ) -> None:
        bus = AxiLiteBus.from_prefix(entity, bus_name, case_insensitive=False)
        self.axi = AxiLiteMaster(bus, clock, reset_n, reset_active_level=False)
        for side in (self.axi.read_if, self.axi.write_if):
            side.log.setLevel("WARNING")  # it would log every key
        self.cycles: int | None = None
        self._clock, self._base, self._regs = clock, base, regs
        self._build_id, self._operations, self._program = build_id, operations, program
        self._started: str | None = None
        self._message = b""
        self._choice = 0
        self._feeding: Task[None] | None = None
        # The port that `launch` feeds during a draw. Set it to None if your design drives it.
        self.noise_port: Any = getattr(entity, "noise_i", None)
        self._ignored_events = regs.EVENTS_START_IGNORED | regs.EVENTS_WRITE_IGNORED
        self._all_events = self._ignored_events | regs.EVENTS_DONE | regs.EVENTS_ERASED

    def failure(self, message: str, result: int | None = None) -> Exception:
        """Makes every error that the block causes. `result` is STATUS.result, if that is why."""
        return DeviceError(message)

    async def read_bytes(self, offset: int, size: int) -> bytes:
        answer = await self.axi.read(self._base + offset, size)
        if answer is None or answer.resp != AxiResp.OKAY:
            raise self.failure(f"the read at {offset:#x} failed")
        return bytes(answer.data)

    async def write_bytes(self, offset: int, data: bytes) -> None:
        answer = await self.axi.write(self._base + offset, data)
        if answer is None or answer.resp != AxiResp.OKAY:
            raise self.failure(f"the write at {offset:#x} failed")

    async def read(self, offset: int) -> int:
        return int.from_bytes(await self.read_bytes(offset, 4), "little")

    async def write(self, offset: int, value: int) -> None:
        await self.write_bytes(offset, value.to_bytes(4, "little"))

    def _result(self, status: int) -> int:
        return int((status & self._regs.STATUS_RESULT_MASK) >> self._regs.STATUS_RESULT_SHIFT)

    async def _status(self) -> int:
        status = await self.read(self._regs.REG_STATUS)
        if self._result(status) == self._regs.RESULT_BAD_ROM:
            cause = "a ROM image is missing, short, blank or another build's"
            advice = "the simulator must run in a folder that holds both .hex files"
            raise self.failure(f"RESULT_BAD_ROM: {cause}; {advice}", self._result(status))
        return status

    async def identify(self) -> None:
        """Checks that the block is this build, with its ROM images, and loads any program."""
        regs = self._regs
        found = await self.read(regs.REG_BUILD_HIGH) << 32 | await self.read(regs.REG_BUILD_LOW)
        if found != self._build_id:
            raise self.failure(f"the block is build {found:016x}, not {self._build_id:016x}")
        if self._program and not await self._holds_program():
            await self._load()
        await self._status()

    def _require_loadable(self) -> None:
        if not self._program:
            raise self.failure("this build was made without --loadable")

    async def _holds_program(self) -> bool:
        return await self.read_bytes(self._regs.REG_PROGRAM_LOW, 8) == self._program[4:12]

    async def load(self) -> None:
        """Wipes a loadable core, and gives it the program."""
        await self._load()

    async def _load(self) -> None:
        self._require_loadable()
        regs = self._regs
        if await self.read(regs.REG_LOAD_STATUS) & regs.LOAD_STATUS_LOCKED:
            raise self.failure("the core is locked, so it takes no program until a reset")
        await self.write(regs.REG_LOAD_COMMAND, regs.LOAD_COMMAND_LOAD)
        pause = await self._pause()
        for _ in range(ERASE_CYCLES // POLL_CYCLES):
            if await self.read(regs.REG_LOAD_STATUS) != regs.STATE_ERASING:
                break
            await Timer(pause, "step")
        for at in range(0, len(self._program), 4):
            await self.write_bytes(regs.REG_LOAD_DATA, self._program[at : at + 4])
        await self.write(regs.REG_EVENTS, self._all_events)
        if not await self._holds_program():
            raise self.failure("the core did not accept the program, and now holds none")

    async def lock(self) -> None:
        """Lets no load begin, until a reset."""
        self._require_loadable()
        await self.write(self._regs.REG_LOAD_COMMAND, self._regs.LOAD_COMMAND_LOCK)
        if not await self._holds_program():
            raise self.failure("the core is locked, but not with this program")

    async def _pause(self) -> float:
        """The time from one poll to the next."""
        await RisingEdge(self._clock)
        before = get_sim_time()
        await RisingEdge(self._clock)
        return POLL_CYCLES * (get_sim_time() - before)

    async def wait(self, cycles: int = WIPE_CYCLES) -> int:
        """STATUS, once the core is idle. It sleeps between polls, as a wake-up a cycle is slow."""
        pause = await self._pause()
        for _ in range(cycles // POLL_CYCLES + 2):
            status = await self._status()
            if not status & self._regs.STATUS_BUSY:
                return status
            await Timer(pause, "step")
        raise self.failure(f"the core is still busy after {cycles} cycles")

    async def zeroize(self) -> None:
        await self.write(self._regs.REG_COMMAND, self._regs.COMMAND_ZEROIZE)
        await self.wait()

    async def _feed_noise(self, samples: bytes) -> None:
        """The first sample is due in the cycle after the response to the write that starts."""
        await RisingEdge(self.axi.write_if.b_channel.valid)
        for byte in samples:
            for bit in range(8):
                await RisingEdge(self._clock)
                self.noise_port.value = byte >> bit & 1

    async def launch(self, name: str, packed: bytes, choice: int = 0, samples: bytes = b"") -> None:
        """Starts an operation on its inputs, packed in order. `peek` feeds any message.

        `choice` has a bit for each input to draw. The noise is `samples`, or else the system's.
        """
        regs, size = self._regs, sum(self._operations[name]["inputs"].values())
        if self._operations[name]["messages"]:
            packed, self._message = packed[:size], packed[size:]
        await self.wait()
        await self.write(regs.REG_EVENTS, self._all_events)
        if self._program and not await self._holds_program():
            raise self.failure(f"the core does not hold the program that has {name}; load it")
        if packed:
            await self.write_bytes(regs.REG_INPUT, packed)
        command, self._choice = regs.COMMAND_START | self._operations[name]["number"], choice
        if choice:
            command |= choice << regs.COMMAND_DRAW_SHIFT
            if self._feeding:
                self._feeding.cancel()
            if self.noise_port is not None:
                self._feeding = cocotb.start_soon(
                    self._feed_noise(samples or os.urandom(DRAW_BYTES))
                )
        await self.write(regs.REG_COMMAND, command)
        if await self.read(regs.REG_EVENTS) & self._ignored_events:
            raise self.failure(f"a wipe or another start got in the way of {name}")
        self._started = name

    async def peek(self, name: str) -> dict[str, bytes]:
        """Waits for the outputs, and leaves them readable on the bus."""
        regs, started, self._started = self._regs, self._started, None
        if started not in (name, None):
            raise self.failure(f"{started} was started, not {name}")
        operation = self._operations[name]
        limit = (operation["cycles"] or LONGEST_CYCLES) + WIPE_CYCLES
        places = cycle(range(0, len(self._message) + 1, BLOCK_BYTES))
        while self._result(status := await self.wait(limit)) == regs.RESULT_MORE:
            block = self._message[(place := next(places)) : place + BLOCK_BYTES]
            piece = bytes([len(block)]) + block.ljust(BLOCK_BYTES, b"\0")
            await self.write_bytes(regs.REG_INPUT, piece)
            await self.write(regs.REG_COMMAND, regs.COMMAND_START | FEED_OPERATION)
        self.cycles = await self.read(regs.REG_CYCLES)
        if (result := self._result(status)) != regs.RESULT_OK:
            names = {v: key for key, v in vars(regs).items() if key.startswith("RESULT_")}
            raise self.failure(f"{name} ended with {names.get(result, result)}", result)
        draws = operation["draws"] if self._choice else {}
        sizes = [(key, size, True) for key, size in operation["outputs"].items()]
        for number, key in enumerate(draws):
            if draws[key]:
                sizes.append((key, operation["inputs"][key], bool(self._choice >> number & 1)))
        packed = await self.read_bytes(regs.REG_OUTPUT, sum(size for _, size, _ in sizes))
        erased = await self.read(regs.REG_EVENTS) & regs.EVENTS_ERASED
        if erased or not status & regs.STATUS_DONE:
            raise self.failure(f"a wipe came between the inputs and the outputs of {name}")
        outputs: dict[str, bytes] = {}
        for key, size, is_given in sizes:
            value, packed = packed[:size], packed[size:]
            if is_given:
                outputs.setdefault(key, value)
        return outputs

    async def finish(self, name: str) -> dict[str, bytes]:
        """Waits for the outputs. With them or without, it then wipes the core but for CYCLES."""
        # Not `finally`: a task that cocotb cancels may await nothing more.
        try:
            outputs = await self.peek(name)
        except Exception:
            await self._wipe()
            raise
        await self._wipe()
        return outputs

    async def _wipe(self) -> None:
        regs = self._regs
        await self.write(regs.REG_COMMAND, regs.COMMAND_ZEROIZE | regs.COMMAND_KEEP_CYCLES)
        await self.wait()
        # The driver's own wipe must not look like the end of the next operation.
        await self.write(regs.REG_EVENTS, self._all_events)
