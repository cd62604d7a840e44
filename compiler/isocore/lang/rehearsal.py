"""Runs a program on fingerprints as Python would: every call, and every pass of every loop.

A branch that depends on an input follows a script, so rare paths are as easy to take as any.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

from isocore.ir.graph import Line, RegionPath
from isocore.ir.ops import Kind, Op
from isocore.lang import trees
from isocore.lang.context import Job, Pass, caller_line
from isocore.lang.fingerprints import Digest, Fingerprints
from isocore.lang.surroundings import snapshot
from isocore.lang.tracer import MAX_STATEMENTS, Library, Tracer

# Past LEISURE_STEPS, a loop goes on only while its passes change the Python state around it.
# Otherwise each pass is like the last, and nested loops would multiply their counts for nothing.
LEISURE_STEPS = 50_000
MOST_STEPS = 4_000_000
LONGEST_WHILE = 10_000


class Script(Protocol):
    def is_watched(self, line: Line) -> bool:
        """Whether the body at `line` may run other than once, as it did in the trace."""

    def takes(self, depth: int) -> bool:
        """Whether a `when` runs, inside `depth` others."""

    def goes_on(self) -> bool:
        """Whether a `repeat_while` runs again."""


@dataclass
class Visit:
    """One arrival at a loop or a branch."""

    kind: str
    count: int
    is_watched: bool
    passes: int = 0
    conditions: list[Any] = field(default_factory=list)


class Rehearsal:
    def __init__(self, library: Library, script: Script) -> None:
        self.params, self.effort = library.params, library.effort
        self.traits = library.traits
        self.fingerprints = Fingerprints(library.params.p)
        self.visits: dict[RegionPath, deque[Visit]] = defaultdict(deque)
        self.rejections: list[Any] = []
        self.returned: Counter[tuple[Any, ...]] = Counter()  # by routines
        self.steps = 0
        self.unfinished: Line | None = None  # a loop that was too long to follow to its end
        self.was_scripted = False  # whether another script could take another path
        self.deepest_skipped = -1  # how many branches lay around a branch that it skipped
        self._script, self._tracer = script, Tracer(library)
        self._path: RegionPath = ()
        self._snapshots: dict[RegionPath, list[object]] = {}
        self._steady: set[RegionPath] = set()
        self._restless: dict[RegionPath, int] = {}  # the step at which to look again
        self._opened = self._branches = self._calls = self._unrolled = 0

    def apply(self, op: Op, kind: Kind, args: tuple[Any, ...], size: int) -> Any:
        self.steps += 1
        if not (self._path or self._calls):
            self._unrolled += 1
            if self._unrolled > 4 * MAX_STATEMENTS:
                raise OverflowError("the operation does not end")
        return self.fingerprints.apply(op, kind, args, size)

    def call(self, jobs: Sequence[Job]) -> list[Any]:
        self._calls += 1
        try:
            results = [function(*arguments) for function, *arguments in jobs]
        finally:
            self._calls -= 1
        elements = (leaf.handle for leaf in trees.flatten(results)[1] if leaf.kind == "field")
        self.returned[tuple(map(self.fingerprints.reduced, elements))] += 1
        return results

    def cost(self, jobs: Sequence[Job]) -> int:
        """The compiler's figure, so that a program picks the forms that it picked when traced."""
        return self._tracer.cost(jobs)

    def estimate(self, job: Job) -> int:
        return self._tracer.estimate(job)

    def repeat(
        self, count: int, body: Callable[[Any, Any], Pass], state: Any
    ) -> tuple[Any, list[Any]]:
        items = []
        with self._visiting("repeat", count) as visit:
            if self.steps > LEISURE_STEPS:
                self._is_restless(body)  # the first look, which a loop of two passes needs now
            for index in range(count):
                self._begin_pass(visit)
                state, stop, item = body(state, index)
                items.append(item)
                if stop is not None:
                    visit.conditions.append(stop)
                if isinstance(stop, Digest):
                    self.was_scripted, stop = True, not self._script.goes_on()
                if index + 1 == count or stop or not visit.is_watched:
                    break
                if self.steps > LEISURE_STEPS and not self._is_restless(body):
                    break
                if self.steps > MOST_STEPS and self._path in self._restless:
                    self.unfinished = caller_line()
                    raise OverflowError
        return state, items + items[-1:] * (count - len(items))

    def counter(self, index: Any) -> Any:
        return index

    def repeat_while(self, body: Callable[[Any], tuple[Any, Any]], state: Any) -> Any:
        with self._visiting("while") as visit:
            while True:
                self._begin_pass(visit)
                state, again = body(state)
                visit.conditions.append(again)
                is_due = self.steps > LEISURE_STEPS
                if isinstance(again, Digest):
                    self.was_scripted, again = True, self._script.goes_on()
                    is_due |= visit.passes > 2
                if not (again and visit.is_watched) or (is_due and not self._is_restless(body)):
                    return state
                if visit.passes >= LONGEST_WHILE or (self.steps > MOST_STEPS and visit.passes > 2):
                    return state

    def when(self, condition: Any, body: Callable[[Any], Any], state: Any) -> Any:
        with self._visiting("when") as visit:
            visit.conditions.append(condition)
            if isinstance(condition, Digest):
                self.was_scripted, condition = True, self._script.takes(self._branches)
                if not condition:
                    self.deepest_skipped = max(self.deepest_skipped, self._branches)
            if not condition and visit.is_watched:
                return state
            self._begin_pass(visit)
            self._branches += 1
            try:
                return body(state)
            finally:
                self._branches -= 1

    def reject_if(self, condition: Any, cause: str) -> None:
        self.rejections.append(condition)

    def annotate(self, note: object) -> None:
        """Only a trace keeps notes."""

    def _begin_pass(self, visit: Visit) -> None:
        visit.passes += 1
        self.steps += 10  # about what a pass costs, however empty
        self._opened = 0

    def _is_restless(self, body: object) -> bool:
        """Whether this loop's passes change their surroundings. One more pass may have to show."""
        path = self._path
        if path not in self._steady and self.steps >= self._restless.get(path, 0):
            earlier, now = self._snapshots.pop(path, None), snapshot(body)
            if earlier is None:
                self._snapshots[path] = now
            elif earlier == now:
                self._steady.add(path)
            else:
                self._restless[path] = 2 * self.steps  # a cache may have filled by then
        return path not in self._steady

    @contextmanager
    def _visiting(self, kind: str, count: int = 1) -> Iterator[Visit]:
        outer, number = self._path, self._opened
        self._path = (*outer, number)
        self.visits[self._path].append(Visit(kind, count, self._script.is_watched(caller_line())))
        try:
            yield self.visits[self._path][-1]
        finally:
            self._snapshots.pop(self._path, None)
            self._path, self._opened = outer, number + 1
