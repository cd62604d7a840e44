"""The `rtl` back end: the Verilated core behind the C++ harness."""

import subprocess
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from isocore.design.folder import Build
from isocore.emit.switches import resolved
from isocore.hashing.pieces import FEED_OPERATION, pieces
from isocore.host import cache, progress, tools, verilate
from isocore.host.errors import CheckError, InputError
from isocore.host.files import replacing
from isocore.machine.isa import Status
from isocore.model.model import Outcome
from isocore.run import stand_in
from isocore.run.draws import NO_DRAW, Draw, unsound

TOP = "isocore_core"
NO_LIMIT = 1 << 62
CUT_SHORT = -1  # in the place of a status
TRACE_OPTIONS = {".vcd": "--trace-vcd", ".fst": "--trace-fst"}
BAD_ROM = "a ROM image is missing, short, blank or another build's"
NO_PROGRAM = "or, if the core is loadable, it holds no program"
PRIVATE_UMASK = 0o077  # the FST writer makes its file anew


@dataclass(frozen=True)
class Waves:
    """A trace of the cycles from `first` up to `end`, counted across the rounds of an exchange."""

    path: Path
    first: int = 0
    end: int = 10_000

    def __post_init__(self) -> None:
        if self.path.suffix not in TRACE_OPTIONS:
            raise InputError(f"the name of a waveform must end in .fst or .vcd: {self.path}")
        if not 0 <= self.first < self.end <= NO_LIMIT:
            raise InputError(f"the range of cycles {self.first}:{self.end} is empty or too long")


@dataclass(frozen=True)
class Request:
    """One operation, as the core's ports see it."""

    name: str
    number: int
    inputs: bytes = field(repr=False)
    output_bytes: int
    expected_cycles: int | None
    message: bytes = field(default=b"", repr=False)  # for the core to ask for
    cut: int | None = None  # after so many cycles the start is left running, for a zeroize to stop
    draw: Draw = NO_DRAW

    @property
    def limit(self) -> int:
        """Edited RTL may hang, so a run far past the compiler's count is stopped."""
        most = 2 * self.expected_cycles + 1000 if self.expected_cycles else NO_LIMIT
        return min(most, self.cut or most)

    def timeout(self) -> CheckError:
        return CheckError(f"{self.name} did not finish within {self.limit} cycles on the RTL")

    def outcome(self, status: int, output: bytes, cycles: int) -> Outcome:
        if status == Status.BAD_ROM:
            raise CheckError(f"the core refused {self.name}: {BAD_ROM}; {NO_PROGRAM}")
        if status == Status.FAULT and self.draw.choice:
            raise unsound(self.name)
        return Outcome(status, output, cycles)


def request(build: Build, name: str, inputs: bytes, draw: Draw = NO_DRAW) -> Request:
    figures = build.figures[name]
    expected = None if figures["branches"] else figures["cycles"]
    expected = expected and expected + draw.cycles(build.image.hardware.noise)
    size = sum(build.signatures[name].outputs.values())
    if draw.choice:
        size += sum(
            spec["size"] for spec in figures["inputs"] if figures["draws"].get(spec["name"])
        )
    fixed, message = build.signatures[name].split(inputs)
    number = list(build.signatures).index(name)
    return Request(name, number, fixed, size, expected, message, draw=draw)


def fed(start: Callable[[Request], Outcome], job: Request) -> Iterator[Outcome]:
    """The outcome of the first start, and of one more for each piece that the core asks for."""
    supply = pieces(job.message)
    yield (outcome := start(job))
    while outcome.status == Status.MORE:
        feed = replace(job, number=FEED_OPERATION, inputs=next(supply), draw=NO_DRAW)
        yield (outcome := start(feed))


class Session:
    """A simulator that takes any number of starts. After one that fails, it begins anew."""

    def __init__(self, command: Sequence[str | Path], folder: Path, program: bytes = b"") -> None:
        self._command, self._folder, self._program = command, folder, program
        self._launch()

    def _launch(self) -> None:
        self._process = subprocess.Popen(
            self._command,
            cwd=self._folder,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
            umask=PRIVATE_UMASK,
            start_new_session=True,  # so that Ctrl-C at a prompt spares an idle simulator
        )
        if self._program:
            self.load(self._program)

    def load(self, program: bytes) -> None:
        """For a loadable core. If it refuses the program, every start says so."""
        self._program = program
        self._send(f"load x{program.hex()}")

    def start(self, job: Request) -> Outcome:
        if self._process.poll() is not None:
            self.close()
            self._launch()
        try:
            cycles = 0
            for outcome in fed(self._ask, job):
                cycles += outcome.cycles or 0
            return outcome._replace(cycles=cycles)
        except CheckError:
            self.close()
            raise
        except BaseException:  # its answer must not be taken for the next start's
            self._process.kill()
            self.close()
            raise

    def kill(self) -> None:
        """Ends a start that another thread waits for."""
        self._process.kill()

    def zeroize(self) -> None:
        assert self._process.stdout
        self._send("zeroize")
        if (said := self._process.stdout.readline().strip()) != "@wiped":
            raise CheckError(f"the simulator stopped during a wipe: {said}")

    def _send(self, line: str) -> None:
        assert self._process.stdin
        with suppress(BrokenPipeError):  # its last words are still to be read
            print(line, file=self._process.stdin, flush=True)

    def _ask(self, job: Request) -> Outcome:
        assert self._process.stdout
        activity, said = f"{job.name} on the RTL", []
        progress.report(activity, 0, job.expected_cycles)
        if job.draw.choice:
            self._send(f"draw {job.draw.choice} x{job.draw.samples.hex()}")
        self._send(f"{job.number} {job.limit} {job.output_bytes} x{job.inputs.hex()}")
        for line in self._process.stdout:
            match line.split():
                case ["@progress", cycles]:
                    progress.report(activity, int(cycles), job.expected_cycles)
                case ["@done", status, cycles, output]:
                    return job.outcome(int(status), bytes.fromhex(output[1:]), int(cycles))
                case ["@timeout"] if job.limit == job.cut:
                    return Outcome(CUT_SHORT, b"", job.cut)
                case ["@timeout"]:
                    raise job.timeout()
                case _:
                    said.append(line.strip())
                    progress.report(f"the RTL says: {said[-1]}")
        if tripped := [line for line in said if "Assertion failed" in line]:
            raise CheckError(f"an assertion of the RTL failed during {job.name}: {tripped[0]}")
        raise CheckError("\n".join([f"the simulator stopped during {job.name}:", *said[-5:]]))

    def close(self) -> None:
        """Lets it finish its files. A forked child may hold the pipe, so it is told to end."""
        assert self._process.stdin
        if not self._process.stdin.closed:
            self._send("end")
            self._process.communicate()


@contextmanager
def session(
    build: Build,
    waves: Waves | None = None,
    plusargs: Sequence[str] = (),
    probes: Sequence[Path] = (),
) -> Iterator[Session]:
    """One core that is reset once, and then takes any number of starts."""
    files, own_plusargs = stand_in.shared(build.sources)
    harness = [*sorted(cache.data_path("sim/harness").iterdir()), *probes]
    texts = {path.name: resolved(path.read_text(), build.switches) for path in harness}
    files |= {name: build.named(text).encode() for name, text in texts.items()}
    options = ["--timescale", "1ns/1ns"]
    with ExitStack() as stack:
        arguments: list[str | Path] = []
        if waves:
            options += [TRACE_OPTIONS[waves.path.suffix], "--trace-structs"]
            options += ["-CFLAGS", f"-I{tools.prefix()}/include"]
            options += ["-LDFLAGS", f"-L{tools.prefix()}/lib -Wl,-rpath,{tools.prefix()}/lib"]
            scratch = stack.enter_context(replacing(waves.path, private=True)).resolve()
            arguments += [scratch, str(waves.first), str(waves.end)]
        simulator = verilate.simulator(files, build.named(TOP), options)
        command = [simulator, *arguments, *own_plusargs, *plusargs]
        opened = Session(command, build.rom_folder, build.program)
        stack.callback(opened.close)
        yield opened
