"""How fast traces come, and what the t-test finds in a ladder with and without `--harden`."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import isocore
from benchmarks.common import ROOT, table
from isocore.design import timing
from isocore.host import cache
from isocore.host.files import write_text
from isocore.model import model
from isocore.params.parameter_file import to_toml
from isocore.params.plain import plain_prime
from isocore.params.primes import Params, sidh_prime
from isocore.reports.leakage import blame, plot
from isocore.reports.leakage.assess import Leakage

EXAMPLE = ROOT / "examples/planted_leak.py"
OPERATION, LADDER, TRACES = "sidh-derive-unchecked-b", "three_point.py", 2000


@contextmanager
def _file_of(params: Params) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as scratch:
        write_text(path := Path(scratch) / f"{params.name}.toml", to_toml(params))
        yield path


def speed() -> str:
    with _file_of(plain_prime(2**61 - 1)) as params:
        cycles = isocore.build(params, program=EXAMPLE).operations["unmask"]["cycles"]

        def row(traces: int) -> tuple[object, ...]:
            command = [sys.executable, "-c", "from isocore.cli.main import main; main()", "leakage"]
            command += [str(params), "unmask", "--program", str(EXAMPLE), "--traces", str(traces)]
            command += ["-o", "t.svg", "--save", "."]
            began = time.monotonic()
            with subprocess.Popen(command, cwd=params.parent, stdout=subprocess.DEVNULL) as process:
                _, status, usage = os.wait4(process.pid, 0)
            if status:
                sys.exit("isocore leakage failed")
            seconds = time.monotonic() - began, usage.ru_utime + usage.ru_stime
            return traces, cycles, *(f"{each:.0f}" for each in seconds), usage.ru_maxrss >> 10

        row(20)  # compiles the simulator
        rows = [row(1000), row(10_000)]
    return table(("Traces", "Cycles", "Seconds", "Processor seconds", "Peak memory (MiB)"), rows)


def _ladder_cycles(core: isocore.Core) -> tuple[int, int]:
    """From the first to the last instruction of the ladder's own lines."""
    build, cycles = core.target.build, []
    own = {word for word, line in blame.lines(build).items() if line.startswith(LADDER)}

    def watch(address: int, cycle: int, *_: object) -> None:
        if address in own:
            cycles.append(cycle)

    number = list(build.signatures).index(OPERATION)
    inputs = timing.sample_inputs(core.target.design)[OPERATION]
    model.run(build.image, number, inputs, watch=watch)
    return cycles[0], cycles[-1]


def _quoted(line: str) -> str:
    """With its text, since a line's number soon changes."""
    name, number = line.split(":")
    folders = (cache.PACKAGE / folder for folder in ("chains", "curves", "protocols/sidh"))
    [path] = (folder / name for folder in folders if (folder / name).exists())
    return f"`{name}`: `{path.read_text().splitlines()[int(number) - 1].strip()}`"


def ladder() -> str:
    found: dict[str, Leakage] = {}
    with _file_of(sidh_prime(33, 19)) as params:
        for title, harden in (("No flag", False), ("--harden", True)):
            core = isocore.build(params, harden=harden)
            found[title] = core.leakage(OPERATION, traces=TRACES, cycles=_ladder_cycles(core))
    write_text(ROOT / "docs/ladder-leakage.svg", plot.draw(found))

    def row(title: str, test: Leakage) -> tuple[object, ...]:
        samples = sum(leak.samples for leak in test.lines)
        return title, len(test.cycles), f"{test.max_t:.0f}", samples, len(test.leaks)

    headings = "Build", "Cycles", "Largest t", "Samples past the threshold", "Lines named"
    lines = [
        (_quoted(leak.line), leak.samples, f"{leak.max_t:.0f}", f"`{leak.signal}`")
        for leak in found["--harden"].lines
    ]
    return "\n\n".join(
        [
            table(headings, map(row, ("No flag", "`--harden`"), found.values())),
            table(("Line, with `--harden`", "Samples", "Largest t", "On"), lines),
        ]
    )


SECTIONS = {"leakage-speed": speed, "leakage-ladder": ladder}
