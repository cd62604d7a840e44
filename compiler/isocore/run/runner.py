"""Picks the back end that the flags ask for, and keeps the RTL's simulator alive between runs."""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from isocore.host import tools
from isocore.host.errors import InputError
from isocore.run import harness, secrecy
from isocore.run.backends import BACKENDS, Answer, Backend, Target, open_backend, unpack
from isocore.run.crosscheck import checking_backend
from isocore.run.draws import NO_DRAW, Draw
from isocore.run.serial.link import Port

DEFAULT_BACKEND = "rtl"


@dataclass(frozen=True)
class Choice:
    kind: str | Port = DEFAULT_BACKEND
    check: bool = False
    waves: harness.Waves | None = None

    @property
    def name(self) -> str:
        return self.kind if isinstance(self.kind, str) else "board"


def _kind(
    backend: str | None, port: Path | None, baud: int | None, timeout: float | None
) -> str | Port:
    if port is not None:
        if backend is not None:
            raise InputError("--port runs on the board, so it takes no --backend")
        return Port(
            str(port),
            Port.baud if baud is None else baud,
            Port.timeout if timeout is None else timeout,
        )
    if baud is not None or timeout is not None:
        raise InputError("--baud and --port-timeout need --port")
    if backend is not None and backend not in BACKENDS:
        raise secrecy.unknown("back end", backend, BACKENDS)
    return backend or DEFAULT_BACKEND


def choose(
    backend: str | None,
    port: Path | None,
    baud: int | None,
    port_timeout: float | None,
    check: bool = False,
    waves: Path | None = None,
    waves_cycles: tuple[int, int] | None = None,
) -> Choice:
    """None is a flag that was not given. One that would have no effect is refused."""
    kind = _kind(backend, port, baud, port_timeout)
    if waves_cycles is not None and waves is None:
        raise InputError("--waves-cycles needs --waves")
    if check and (kind != "rtl" or waves):
        raise InputError(
            "--check runs its own three back ends, without --backend, --port or --waves"
        )
    return Choice(kind, check, harness.Waves(waves, *waves_cycles or ()) if waves else None)


class Runner:
    """Only the untraced RTL stays open: a trace ends with its run, and a board is wiped."""

    def __init__(self, target: Target) -> None:
        self._target = target
        self._lock = threading.RLock()
        # By process id, since a forked child must neither share its parent's simulator nor end it.
        self._simulators: dict[int, tuple[harness.Session, ExitStack]] = {}

    @contextmanager
    def opened(self, choice: Choice) -> Iterator[Backend]:
        if choice == Choice():
            yield self._simulate
        elif choice.check:
            tools.find("verilator")  # before a long compile, not after
            yield checking_backend(self._target)
        else:
            with open_backend(choice.kind, self._target, choice.waves) as backend:
                yield backend

    def _session(self) -> harness.Session:
        if kept := self._simulators.get(os.getpid()):
            return kept[0]
        tools.find("verilator")
        stack = ExitStack()
        session = stack.enter_context(harness.session(self._target.build))
        self._simulators[os.getpid()] = session, stack
        return session

    def _simulate(self, name: str, inputs: bytes, draw: Draw = NO_DRAW) -> Answer:
        with self._lock:
            session, build = self._session(), self._target.build
            outcome = session.start(harness.request(build, name, inputs, draw))
            return unpack(build, name, outcome, draw)

    def close(self) -> None:
        if kept := self._simulators.pop(os.getpid(), None):
            kept[1].close()
