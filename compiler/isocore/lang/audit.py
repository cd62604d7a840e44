"""Holds a trace to what its Python does, or refuses the program.

Tracing runs the body of a loop, a branch or a routine once, and Python runs it any number of
times. The two differ if a body changes, or sees a change in, anything but its own state. So the
operation is rehearsed along several paths, and the graph must give the same results on each.
"""

import os
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout, suppress
from dataclasses import dataclass, replace
from typing import Any

from isocore.ir.graph import Call, Line, Region, Reject, Trace, Value, members
from isocore.ir.replay import Replay
from isocore.lang.context import ProgramError, evaluating
from isocore.lang.fingerprints import MESSAGE
from isocore.lang.index import ShownIndex
from isocore.lang.operations import Operation
from isocore.lang.rehearsal import Rehearsal
from isocore.lang.tracer import Library
from isocore.lang.values import Bytes

RANDOM_PATHS = 12
STEPS_FOR_RANDOM_PATHS = 100_000
MOST_SUSPECTS = 32
FUNCTIONS = {"repeat": "repeat", "while": "repeat_while", "when": "when"}

STATEFUL_BODY = (
    "the body of this {function}() is compiled once, but its result or a later one depends on "
    "how often it runs: on a variable, list or iterator that it changes; "
    "keep what changes in the state, use lookup() for constants, or use Python's own `for`"
)
INDEX_AS_TEXT = (
    "a result depends on a loop's index as text, but only the core knows the index; "
    "use Python's own `for`"
)
TOO_LONG = (
    "the body of this repeat() changes Python state outside itself, and runs too often to check "
    "that no result depends on that; keep what changes in the state"
)
IN_PLACE = (
    "the body of this {function}() changes its state in place, and the program reads the old "
    "state too; have the body build a new list, or pass it a copy"
)
STALE_ROUTINE = (
    "the routine {name} is compiled once, but it reads something that has changed since; "
    "pass that as an argument, as a number or a tuple"
)
UNSTEADY = (
    "{name} does not give the same result each time that Python runs it, or a loop, branch or "
    "routine in it changes something outside itself; pass what changes as state or as an argument"
)


@dataclass(frozen=True)
class Doubt:
    """An operation that runs a user's code."""

    again: Callable[[], Operation]  # from a fresh run of its file, if it has a file
    line: Line  # the user's own, for when no nearer one is to blame


@dataclass
class _Script:
    depth: int  # a branch is taken if it lies inside fewer others
    seed: int | None = None  # of a coin that decides in its place
    watched: frozenset[Line] | None = None  # None for every body

    def __post_init__(self) -> None:
        self._coin = random.Random(self.seed)

    def is_watched(self, line: Line) -> bool:
        return self.watched is None or line in self.watched

    def takes(self, depth: int) -> bool:
        return depth < self.depth if self.seed is None else self._coin.random() < 0.6

    def goes_on(self) -> bool:
        return self.depth > 0 if self.seed is None else self._coin.random() < 0.5


@dataclass
class _Take:
    """A finished rehearsal. It has no output if Python raised an error."""

    rehearsal: Rehearsal
    output: Any = None


class _Mismatch(Exception):
    pass


class _Follower(Replay):
    """Runs the graph along a rehearsal's path."""

    def __init__(self, take: _Take) -> None:
        super().__init__()
        self._rehearsal, self._output = take.rehearsal, take.output
        self._rejections: list[Any] = []
        self.odd_call: Call | None = None  # the first whose results Python never returned

    def agrees(self, trace: Trace) -> bool:
        self.held[trace.inputs] = self._rehearsal.fingerprints.inputs(trace.inputs.size)
        self.held[trace.message] = MESSAGE
        try:
            self.run(trace.body)
        except _Mismatch:
            return False
        same_rejections = self._rejections == self._rehearsal.rejections
        return same_rejections and bool(self.held[trace.output] == self._output)

    def compute(self, value: Value, args: tuple[Any, ...]) -> Any:
        return self._rehearsal.fingerprints.apply(value.op, value.kind, args, value.size)

    def call(self, step: Call) -> None:
        super().call(step)
        results = tuple(self.held[value] for value in members(step.results))
        self._rehearsal.returned[results] -= 1
        if self.odd_call is None and self._rehearsal.returned[results] < 0:
            self.odd_call = step

    def passes(self, region: Region) -> Iterator[int]:
        visits = self._rehearsal.visits[region.path]
        if not visits:
            raise _Mismatch
        visit = visits.popleft()
        conditions = [self.held[region.condition]] if region.kind == "when" else []
        if (visit.kind, visit.count) != (region.kind, region.count):
            raise _Mismatch
        for index in range(visit.passes):
            yield index
            if region.condition and region.kind != "when":
                conditions.append(self.held[region.condition])
        if conditions != visit.conditions:
            raise _Mismatch

    def reject(self, step: Reject) -> None:
        self._rejections.append(self.held[step.condition])


class Audit:
    """Make it before the operation is traced, since tracing may leave its mark on the program."""

    def __init__(self, operation: Operation, doubt: Doubt, library: Library) -> None:
        self._doubt, self._library = doubt, library
        self._twin = self._afresh()
        self._early = self._rehearse(operation, _Script(0)) if self._twin is operation else None

    def hold(self, trace: Trace) -> None:
        for script, take in self._takes():
            if line := take.rehearsal.unfinished:
                raise self._blaming(line, TOO_LONG)
            if not _Follower(take).agrees(trace):
                raise self._blaming(*self._culprit(trace, script))

    def _takes(self) -> Iterator[tuple[_Script, _Take]]:
        """No branch; then branches ever deeper, with long while-loops; then random paths."""
        script = _Script(0)
        take = self._early or self._rehearse(self._twin, script)
        yield script, take
        if not take.rehearsal.was_scripted:
            return
        while not script.depth or take.rehearsal.deepest_skipped >= script.depth:
            script = _Script(script.depth + 1)
            yield script, (take := self._rehearse(self._twin, script))
        steps = 0
        for seed in range(RANDOM_PATHS):
            if steps < STEPS_FOR_RANDOM_PATHS:
                script = _Script(0, seed=seed)
                yield script, (take := self._rehearse(self._twin, script))
                steps += take.rehearsal.steps

    def _afresh(self) -> Operation:
        with _silence():
            return self._doubt.again()

    def _rehearse(self, operation: Operation, script: _Script) -> _Take:
        take = _Take(Rehearsal(self._library, replace(script)))
        params = self._library.params
        inputs = take.rehearsal.fingerprints.inputs(operation.input_size(params))
        with _silence(), evaluating(take.rehearsal), suppress(Exception, SystemExit):
            take.output = operation.packed(Bytes.wrap(inputs), MESSAGE).handle
        return take

    def _blaming(self, line: Line, problem: str) -> ProgramError:
        refusal = ProgramError(problem, line)
        refusal.reached_from(self._doubt.line)
        return refusal

    def _culprit(self, trace: Trace, failed: _Script) -> tuple[Line, str]:
        """Runs each body once, as the trace did, and then sets one after another free."""

        def follow(*watched: Line) -> _Follower:
            script = replace(failed, watched=frozenset(watched))
            return _Follower(self._rehearse(self._afresh(), script))

        if not (follower := follow()).agrees(trace):
            if call := follower.odd_call:
                return call.line, STALE_ROUTINE.format(name=call.routine.name.partition("#")[0])
            for note in trace.annotations:
                if isinstance(note, ShownIndex):
                    return note.line, INDEX_AS_TEXT
            for region in trace.regions:
                if region.changes_in_place:
                    return region.line, IN_PLACE.format(function=FUNCTIONS[region.kind])
        else:
            suspects = {region.line: region.kind for region in trace.regions}
            lines = list(suspects)[:MOST_SUSPECTS]
            for count, line in enumerate(lines, 1):
                if not follow(*lines[:count]).agrees(trace):
                    return line, STATEFUL_BODY.format(function=FUNCTIONS[suspects[line]])
        return self._doubt.line, UNSTEADY.format(name=trace.name)


@contextmanager
def _silence() -> Iterator[None]:
    """The program has had its say in the trace."""
    with open(os.devnull, "w") as void, redirect_stdout(void), redirect_stderr(void):  # noqa: PTH123
        yield
