"""The runs that a page's figures come from.

An operation that does not branch takes one path, which the compiler has counted. For one that
does, every figure is that of an accepted run on the model. Without the compile that made
the ROM, an account has its totals but no blocks.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from isocore.backend.blocks import Block
from isocore.backend.compiler import Compiled
from isocore.design import timing
from isocore.design.folder import Build
from isocore.design.recipe import Recipe
from isocore.host import progress
from isocore.machine.limits import Load
from isocore.reports.page import course
from isocore.reports.page.accounts import Account, Work, account
from isocore.reports.page.course import Course


class Variant(NamedTuple):
    """The design, compiled for one number of multipliers."""

    multipliers: int
    work: Mapping[str, Work | None]  # None for an operation that branches and lacks inputs
    problem: str = ""  # why it did not compile
    no_source: str = ""  # why a folder's figures are only those of its manifest and the model

    @property
    def cycles(self) -> dict[str, int | None]:
        return {name: work.cycles if work else None for name, work in self.work.items()}

    @property
    def figures(self) -> dict[str, object]:
        outcome = {"error": self.problem} if self.problem else {"cycles": self.cycles}
        return {"multipliers": self.multipliers, **outcome}


@dataclass
class Runs:
    accounts: dict[str, Account] = field(default_factory=dict)
    courses: dict[str, Course] = field(default_factory=dict)
    exchanges: list[tuple[Account, int]] = field(default_factory=list)  # and each one's rounds
    untimed: dict[str, str] = field(default_factory=dict)  # why an operation has no account
    undrawn: dict[str, str] = field(default_factory=dict)  # why one has no course


class Trials:
    """Runs a build on the inputs that `design.timing` chooses."""

    def __init__(self, design: Recipe | Build, built: Build, given: timing.Given) -> None:
        self._design, self._built, self._given = design, built, given
        self._loads = timing.loads(design, built, given)

    def _real_account(self, compiled: Compiled | None, name: str) -> Account | None:
        issues = [0] * len(self._built.image.words)

        def watch(address: int, *_: object) -> None:
            issues[address] += 1

        load = timing.loads(self._design, self._built, self._given, [name], watch)[name]
        if load is None:
            return None
        if compiled is None:
            return Account(self._built.core, load, name, [])
        starts = (start for profile in compiled.profiles for start in profile.starts.items())
        calls = {block: issues[address] for address, block in starts}
        return account(compiled, name, load.cycles, calls)

    def _account(
        self, compiled: Compiled | None, name: str, steps: Sequence[str]
    ) -> Account | None:
        """Of an operation or an exchange, which runs the operations `steps`."""
        figures = [self._built.figures[step] for step in steps]
        if any(entry["branches"] for entry in figures):
            return self._real_account(compiled, name)
        load = Load(*(sum(entry[key] for entry in figures) for key in Load._fields))
        if compiled is None:
            return Account(self._built.core, load, name, [])
        profiles = dict(zip(self._built.figures, compiled.profiles, strict=True))
        calls = sum((profiles[step].calls for step in steps), Counter[Block]())
        return account(compiled, name, load.cycles, calls)

    def variant(self) -> Variant:
        core = self._built.core
        work = {n: load and Work(core, load) for n, load in self._loads.items()}
        return Variant(core.lanes, work)

    def _course(self, run: Account, inputs: bytes | None) -> Course | str:
        """Or why there is none."""
        if run.cycles > course.MAX_CYCLES:
            return f"It runs past {course.MAX_CYCLES:,} cycles."
        progress.report(f"watching {run.name} on the model")
        image, entry = self._built.image, list(self._built.signatures).index(run.name)
        # If it was timed without inputs it does not branch, so any that it accepts will do.
        size = image.sizes.input_bytes
        fixed, message = self._built.signatures[run.name].split(inputs or b"")
        for tried in (bytes(size), b"\1" * size) if inputs is None else (fixed,):
            if found := course.follow(image, entry, tried, run.cycles, message):
                return found
        return "It needs inputs that it accepts: give each as NAME=VALUE."

    def runs(self, compiled: Compiled | None) -> Runs:
        runs, inputs = Runs(), timing.sample_inputs(self._design, self._given)
        for name, load in self._loads.items():
            run = None if load is None else self._account(compiled, name, [name])
            if run is None:
                runs.untimed[name] = timing.needs_inputs(name)
                continue
            runs.accounts[name] = run
            found = self._course(run, inputs.get(name))
            if isinstance(found, Course):
                runs.courses[name] = found
            else:
                runs.undrawn[name] = found
        for name, exchange in self._built.exchanges.items():
            steps = [step.operation for step in exchange.rounds]
            if total := self._account(compiled, name, steps):
                runs.exchanges.append((total, len(steps)))
        return runs
