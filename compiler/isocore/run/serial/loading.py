"""Loads a program into a board's loadable core, and locks it."""

from isocore.design import soc
from isocore.host import progress
from isocore.host.errors import CheckError
from isocore.machine import stream
from isocore.run.serial.frames import Access
from isocore.run.serial.link import Link

ERASE_POLLS = 4000  # a poll takes the core over a thousand cycles
WORDS_BETWEEN_REPORTS = 512


class Loader:
    def __init__(self, link: Link) -> None:
        self._link, self._map = link, soc.register_map()
        self._board = f"the board on {link.port.device}"

    def _status(self) -> tuple[int, bool]:
        regs = self._map
        (word,) = self._link.transfer([Access(regs.REG_LOAD_STATUS)])
        state = (word & regs.LOAD_STATUS_STATE_MASK) >> regs.LOAD_STATUS_STATE_SHIFT
        return state, bool(word & regs.LOAD_STATUS_LOCKED)

    def held(self) -> str:
        """The id of the program that it holds, or zeros."""
        places = self._map.REG_PROGRAM_HIGH, self._map.REG_PROGRAM_LOW
        return "".join(f"{word:08x}" for word in self._link.transfer([*map(Access, places)]))

    def provide(self, program: bytes, afresh: bool = False) -> bool:
        """Loads the program unless the board holds it, and says whether it had to."""
        if (held := self.held()) == stream.program_id(program) and not afresh:
            return False
        if self.is_locked():
            holding = f"the program {held}" if int(held, 16) else "no program"
            raise CheckError(f"{self._board} is locked, with {holding}; reset it to load another")
        self._begin()
        self._send(stream.words_of(program))
        if self.held() != stream.program_id(program):
            raise CheckError(f"{self._board} did not accept the program, and now holds none")
        return True

    def _begin(self) -> None:
        regs = self._map
        self._link.transfer([Access(regs.REG_LOAD_COMMAND, regs.LOAD_COMMAND_LOAD)])
        for _ in range(ERASE_POLLS):
            if self._status()[0] != regs.STATE_ERASING:
                return
        raise CheckError(f"{self._board} did not finish erasing its program")

    def _send(self, words: list[int]) -> None:
        for done in range(0, len(words), WORDS_BETWEEN_REPORTS):
            progress.report("loading the program", done, len(words))
            part = words[done : done + WORDS_BETWEEN_REPORTS]
            self._link.transfer([Access(self._map.REG_LOAD_DATA, word) for word in part])

    def lock(self) -> None:
        self._link.transfer([Access(self._map.REG_LOAD_COMMAND, self._map.LOAD_COMMAND_LOCK)])
        if not self.is_locked():
            raise CheckError(f"{self._board} did not lock")

    def is_locked(self) -> bool:
        return self._status()[1]
