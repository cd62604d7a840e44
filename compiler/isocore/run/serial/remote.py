"""The `board` back end: runs a build's operations on an FPGA, through its registers."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import NamedTuple

from isocore.design import soc
from isocore.design.folder import Build
from isocore.host import progress
from isocore.host.errors import CheckError, InputError
from isocore.model.model import Outcome
from isocore.run.draws import unsound
from isocore.run.harness import BAD_ROM, Request, fed
from isocore.run.serial.frames import Access
from isocore.run.serial.link import Link, Port, connect
from isocore.run.serial.loading import Loader

POLL_SECONDS = 0.01
WIPE_POLLS = 2000  # a poll takes the core over a thousand cycles
CYCLES_TOP = 2**32 - 1


class Session:
    def __init__(self, link: Link) -> None:
        self._link, self._map = link, soc.register_map()
        self._board = f"the board on {link.port.device}"

    def _read(self, *addresses: int) -> list[int]:
        return self._link.transfer([Access(address) for address in addresses])

    def _field(self, word: int, name: str) -> int:
        mask, shift = (getattr(self._map, f"{name}_{part}") for part in ("MASK", "SHIFT"))
        return int((word & mask) >> shift)

    def require_isocore(self) -> None:
        regs = self._map
        (word,) = self._read(regs.REG_ID)
        found = self._field(word, "ID_MAGIC"), self._field(word, "ID_VERSION")
        if found != (regs.ID_MAGIC, regs.ID_VERSION):
            raise CheckError(f"{self._board} is no isocore of this version: its ID is {word:#x}")

    def require_build(self, build: Build) -> None:
        regs = self._map
        high, low, config = self._read(regs.REG_BUILD_HIGH, regs.REG_BUILD_LOW, regs.REG_CONFIG)
        if (held := f"{high:08x}{low:08x}") == build.id:
            return
        kinds = {n: name[5:].lower() for name, n in vars(regs).items() if name.startswith("CORE_")}
        raise CheckError(
            f"{self._board} holds another build: {held}, with a "
            f"{self._field(config, 'CONFIG_PRIME_BITS')}-bit prime, --core "
            f"{kinds.get(self._field(config, 'CONFIG_CORE'), 'unknown')} and --multipliers "
            f"{self._field(config, 'CONFIG_MULTIPLIERS')}. This is {build.id}; give the design "
            "options that `synth` had, or load this build's bitstream"
        )

    def wipe(self) -> None:
        regs = self._map
        self._link.transfer([Access(regs.REG_COMMAND, regs.COMMAND_ZEROIZE)])
        for _ in range(WIPE_POLLS):
            (status,) = self._read(regs.REG_STATUS)
            if self._field(status, "STATUS_RESULT") == regs.RESULT_BAD_ROM:
                raise CheckError(f"{self._board} found that {BAD_ROM}; make its bitstream again")
            if not status & regs.STATUS_BUSY:
                return
        raise CheckError(f"{self._board} did not finish its wipe")

    def _wait(self, job: Request) -> None:
        """The limit is in the core's own cycles, so it holds at any clock rate."""
        regs = self._map
        while True:
            cycles, status = self._read(regs.REG_CYCLES, regs.REG_STATUS)
            if not status & regs.STATUS_BUSY:
                return
            if cycles > job.limit:
                raise CheckError(f"{job.name} did not finish within {job.limit} cycles")
            progress.report(f"{job.name} on the board", cycles, job.expected_cycles)
            time.sleep(POLL_SECONDS)

    def start(self, job: Request) -> Outcome:
        """However it ends, it then wipes the core, so that no output stays readable."""
        try:
            [outcome] = deque(fed(self._run, job), maxlen=1)  # CYCLES counts them all
        except BaseException:
            with suppress(CheckError):
                self.wipe()
            raise
        self.wipe()
        return outcome

    def _run(self, job: Request) -> Outcome:
        regs = self._map
        upsets = regs.EVENTS_ERASED | regs.EVENTS_START_IGNORED | regs.EVENTS_WRITE_IGNORED
        writes = [Access(regs.REG_EVENTS, upsets | regs.EVENTS_DONE)]
        for at in range(0, len(job.inputs), 4):
            word = int.from_bytes(job.inputs[at : at + 4], "little")
            writes.append(Access(regs.REG_INPUT + at, word))
        self._link.transfer(writes)
        command = regs.COMMAND_START | job.number << regs.COMMAND_OPERATION_SHIFT
        command |= job.draw.choice << regs.COMMAND_DRAW_SHIFT
        self._link.transfer([Access(regs.REG_COMMAND, command)])
        self._wait(job)

        # The events come last, since a reset while the outputs are read turns them to zeros.
        outputs = range(regs.REG_OUTPUT, regs.REG_OUTPUT + job.output_bytes, 4)
        *words, cycles, status, events = self._read(
            *outputs, regs.REG_CYCLES, regs.REG_STATUS, regs.REG_EVENTS
        )
        result = self._field(status, "STATUS_RESULT")
        if result == regs.RESULT_FAULT and job.draw.choice and status & regs.STATUS_NOISE_FAILED:
            raise CheckError(f"{unsound(job.name)}; {self._board} draws nothing until a reset")
        if result == regs.RESULT_FAULT:
            raise CheckError(f"{self._board} found a fault during {job.name}, and wiped itself")
        if events & upsets or not status & regs.STATUS_DONE:
            raise CheckError(f"{self._board} was reset or wiped during {job.name}")
        data = b"".join(word.to_bytes(4, "little") for word in words)[: job.output_bytes]
        return Outcome(result, data, None if cycles == CYCLES_TOP else cycles)


@contextmanager
def session(port: Port, build: Callable[[], Build]) -> Iterator[Session]:
    """Asks for the build only once a board has answered. It wipes the core, and loads it."""
    with connect(port) as link:
        board = Session(link)
        board.require_isocore()
        board.require_build(built := build())
        board.wipe()
        if built.program:
            Loader(link).provide(built.program)
        yield board


class Upload(NamedTuple):
    sent: bool  # else the board held the program already
    locked: bool


def upload(port: Port, built: Build, lock: bool) -> Upload:
    if not built.program:
        raise InputError("only a build made with --loadable or --onto has a program to upload")
    with connect(port) as link:
        board, loader = Session(link), Loader(link)
        board.require_isocore()
        board.require_build(built)
        board.wipe()
        # An id is only a program's own claim, so one that is to be locked in is sent afresh.
        sent = loader.provide(built.program, afresh=lock and not loader.is_locked())
        if lock:
            loader.lock()
        return Upload(sent, loader.is_locked())
