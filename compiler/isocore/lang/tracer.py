"""Runs formulas on symbols, and records the source graph."""

import re
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from isocore.ir.graph import (
    Call,
    Group,
    Line,
    Region,
    RegionPath,
    Reject,
    Routine,
    Statement,
    Trace,
    Value,
    members,
    prune,
)
from isocore.ir.ops import (
    ADD,
    GIVEN,
    MUL,
    Arithmetic,
    Begin,
    Constant,
    Declassify,
    Inverse,
    Item,
    Kind,
    Op,
)
from isocore.lang import trees
from isocore.lang.context import Job, Overflow, Pass, ProgramError, Traits, caller_line, evaluating
from isocore.lang.values import Fp
from isocore.params.primes import Params

MAX_STATEMENTS = 500_000
MAX_GROUPS = 48  # that one routine can take and return; with more, it is inlined
LARGEST_SUMMED_FACTOR = 16  # a product with a constant up to this becomes sums
MAX_DEPTH = 100
LEAST_TRANSFERS = 1 << 16  # that any trace may hold, since some may be pruned
REUSED_BITS = 16


# A routine's cycles, when the scheduler searches with so much effort.
Measure = Callable[[Routine, int], int]


class _NotStraight(BaseException):
    """A routine does more than field arithmetic on its arguments, so it must be inlined."""


@dataclass(eq=False)
class _Scope:
    body: list[Statement] = field(default_factory=list)
    known: dict[Any, Value] = field(default_factory=dict)
    index: Value | None = None
    counter: Value | None = None  # the index as an element, once a formula asks for that
    path: RegionPath = ()
    regions: int = 0  # opened in it so far


class _Traced(NamedTuple):
    routine: Routine
    result_shape: trees.Shape
    annotations: list[object]


class Library:
    """The routines of one program, shared by all its operations."""

    def __init__(
        self,
        params: Params,
        measure: Measure,
        effort: int = 0,
        rom_words: int = MAX_STATEMENTS,
        traits: Traits = Traits(),  # noqa: B008
    ) -> None:
        self.traits = traits
        self.params, self.measure, self.effort, self.rom_words = params, measure, effort, rom_words
        self.traces: dict[str, Trace] = {}
        self._routines: dict[Any, _Traced | None] = {}
        self._names: Counter[str] = Counter()

    def find(self, jobs: Sequence[Job]) -> _Traced | None:
        """The routine that does these jobs, or None if they cannot be one."""
        shape, leaves = trees.flatten(list(jobs))
        if not all(isinstance(leaf, Fp) for leaf in leaves):
            return None
        try:
            is_known = shape in self._routines
        except (TypeError, ProgramError):  # an argument, such as a set or an Index, has no hash
            return None
        if not is_known:
            try:
                self._routines[shape] = self._trace(shape, jobs)
            except _NotStraight:
                self._routines[shape] = None
        return self._routines[shape]

    def _trace(self, shape: trees.Shape, jobs: Sequence[Job]) -> _Traced | None:
        tracer = Tracer(self, straight=True)
        parameters = tracer.given_like(trees.groups(list(jobs)))
        copies = trees.rebuild(shape, members(parameters))
        with evaluating(tracer):
            returned = tracer.call(copies)
        results = tracer.values_of(returned)
        if tracer.is_crooked or not trees.holds(copies, shape, members(parameters)):
            return None
        if len(parameters + results) > MAX_GROUPS or not all(
            value.kind == "field" for value in members(results)
        ):
            return None
        counts = Counter(_name(job[0]) for job in jobs)
        name = "+".join(f"{name}*{n}" if n > 1 else name for name, n in counts.items())
        self._names[name] += 1
        name += f"#{self._names[name]}" if self._names[name] > 1 else ""
        highs = trees.highs(copies) + trees.highs(returned)
        routine = Routine(name, parameters, tracer.finish(members(results)), results, highs)
        return _Traced(routine, trees.flatten(returned)[0], tracer.annotations)


class Tracer:
    def __init__(self, library: Library, straight: bool = False, home: Line | None = None) -> None:
        """`home` is the line for steps that no formula makes, such as decoding an input."""
        self._outside = {caller_line(): home} if home else {}
        self.params, self._library, self._straight = library.params, library, straight
        self.effort, self.traits = library.effort, library.traits
        self._scopes = [_Scope()]
        self._statements = self._transfers = 0
        self._recent_bits: deque[Value] = deque(maxlen=REUSED_BITS)
        self.is_crooked = False  # it stays set even if the program catches _NotStraight
        self.regions: list[Region] = []
        self.annotations: list[object] = []

    def finish(self, results: list[Value]) -> list[Any]:
        return prune(self._scopes[0].body, set(results))

    def given(self, kind: Kind, size: int = 0) -> Value:
        return Value(GIVEN, kind, self._line(), size=size, scope=self._scopes[-1])

    def given_like(self, groups: Sequence[Sequence[Any]]) -> list[Group]:
        line, scope = self._line(), self._scopes[-1]
        return [[Value(GIVEN, leaf.kind, line, scope=scope) for leaf in group] for group in groups]

    def value(self, handle: Any, kind: Kind) -> Value:
        if not isinstance(handle, Value):
            known = handle % self.params.p if kind == "field" else handle
            return self._node(Constant(known), kind, (), len(known) if kind == "bytes" else 0)
        if handle.scope not in self._scopes:
            self._require_freedom()
            raise ProgramError(
                f"the value from {handle.line} is used outside its loop or routine; "
                "return it in the state, or as a result"
            )
        return handle

    def values_of(self, tree: Any) -> list[Group]:
        return [[self.value(leaf.handle, leaf.kind) for leaf in g] for g in trees.groups(tree)]

    def apply(self, op: Op, kind: Kind, args: tuple[Any, ...], size: int) -> Any:
        if type(op) is Arithmetic:  # nearly every step is this, so it has a short way
            a, b = args
            if type(a) is type(b) is Value and a.scope is b.scope is self._scopes[-1]:
                return self._node(op, kind, args)
        known = [type(arg) is not Value for arg in args]
        if all(known):
            return op.meaning(self.params.p, *args)
        if type(op) not in (Arithmetic, Inverse):
            self._require_freedom()
            self._require_place(op, args)
        elif any(known) and (simple := self._simplified(op, *args)) is not None:
            return simple
        values = [
            self.value(arg, "bytes" if type(arg) is bytes else op.kind_of_number(place))
            for place, arg in enumerate(args)
        ]
        return self._node(op, kind, tuple(values), size)

    def _require_place(self, op: Op, args: tuple[Any, ...]) -> None:
        """Some steps cannot stand just anywhere among the loops."""
        if getattr(args[-1], "kind", "") == "index" and args[-1] is not self._innermost_index():
            raise ProgramError("only the index of the innermost repeat() can be used")
        if isinstance(op, Begin) and self._innermost_index():
            raise ProgramError(
                "a Message cannot be hashed inside a counted loop; use Python's `for`"
            )
        if isinstance(op, Item):
            inside = self._scopes[self._scopes.index(args[-1].scope) :]
            if any(isinstance(arg, Value) and arg.scope in inside for arg in args[:-1]):
                raise ProgramError("lookup() takes a list that was made before its loop began")

    def call(self, jobs: Sequence[Job]) -> list[Any]:
        traced = None if self._straight else self._library.find(jobs)
        if traced is None:
            return [function(*arguments) for function, *arguments in jobs]
        self.annotations += traced.annotations
        results = self.given_like(traced.routine.results)
        self._record(Call(traced.routine, self.values_of(list(jobs)), results, self._line()))
        return list(trees.rebuild(traced.result_shape, members(results)))

    def cost(self, jobs: Sequence[Job]) -> int:
        traced = self._library.find(jobs)
        if traced is None:
            raise ProgramError("cost() takes only field arithmetic on the jobs' own arguments")
        return self._library.measure(traced.routine, self.effort)

    def estimate(self, job: Job) -> int:
        scratch = Tracer(self._library)
        function, *arguments = trees.rebuild(
            trees.flatten(job)[0], members(scratch.given_like(trees.groups(job)))
        )
        with evaluating(scratch):
            results = scratch.values_of(function(*arguments))
        return self._cycles(scratch.finish(members(results)))

    def _cycles(self, body: Sequence[Statement]) -> int:
        """Anything outside a routine counts as its one issue slot."""
        total = 0
        for step in body:
            if isinstance(step, Call):
                total += self._library.measure(step.routine, 0)
            else:
                total += step.count * self._cycles(step.body) if isinstance(step, Region) else 1
        return total

    def repeat(
        self, count: int, body: Callable[[Any, Any], Pass], state: Any
    ) -> tuple[Any, list[Any]]:
        shapes = []

        def one_pass(region: Region, carried: Any) -> Any:
            region.count = count
            region.index = self._scopes[-1].index = self.given("index")
            updated, stop, item = body(carried, region.index)
            region.condition = None if stop is None else self._condition(stop, "")
            region.collected = members(self.values_of(item))
            shapes.append(trees.flatten(item)[0])
            region.collected_highs = trees.highs_in(shapes[0])
            return updated

        result = self._region("repeat", _name(body), one_pass, state)
        region = self.regions[-1]
        region.lists = self.given_like([[value] * count for value in region.collected])
        return result, [trees.rebuild(shapes[0], row) for row in zip(*region.lists, strict=True)]

    def counter(self, index: Any) -> Any:
        """It joins its loop's state, where it counts up by itself."""
        if not isinstance(index, Value):
            return index
        scope = self.value(index, "index").scope
        scope.counter = scope.counter or Value(GIVEN, "field", self._line(), scope=scope)
        return scope.counter

    def repeat_while(self, body: Callable[[Any], tuple[Any, Any]], state: Any) -> Any:
        def one_pass(region: Region, carried: Any) -> Any:
            updated, again = body(carried)
            if again == 1:
                raise ProgramError("this loop never ends")
            region.condition = self._condition(again, "")
            return updated

        return self._region("while", _name(body), one_pass, state)

    def when(self, condition: Any, body: Callable[[Any], Any], state: Any) -> Any:
        tested = self._condition(condition, "")

        def one_pass(region: Region, carried: Any) -> Any:
            region.condition = tested
            return body(carried)

        return self._region("when", _name(body), one_pass, state)

    def reject_if(self, condition: Any, cause: str) -> None:
        self._record(Reject(self._condition(condition, cause), self._line()))

    def annotate(self, note: object) -> None:
        self.annotations.append(note)

    def _line(self) -> Line:
        line = caller_line()
        return self._outside.get(line, line)

    def _require_freedom(self) -> None:
        """For whatever a routine cannot hold."""
        if self._straight:
            self.is_crooked = True
            raise _NotStraight

    def _condition(self, handle: Any, name_if_known: str) -> Value:
        self._require_freedom()
        value = self.value(handle, "bit")
        if isinstance(value.op, Declassify):
            return value
        return self._node(Declassify(name_if_known), "bit", (value,))

    def _innermost_index(self) -> Value | None:
        return next((scope.index for scope in reversed(self._scopes) if scope.index), None)

    def _region(
        self, kind: Any, name: str, one_pass: Callable[[Region, Any], Any], state: Any
    ) -> Any:
        self._require_freedom()
        if len(self._scopes) > MAX_DEPTH:
            raise ProgramError(f"loops and branches nest more than {MAX_DEPTH} deep")
        outer, initial = self._scopes[-1], self.values_of(state)
        inner = _Scope(path=(*outer.path, outer.regions))
        outer.regions += 1
        self._scopes.append(inner)
        try:
            region = Region(
                kind, name, self._line(), inner.path, initial, self.given_like(initial), inner.body
            )
            shape, region.highs = trees.flatten(state)[0], trees.highs(state)
            carried = trees.rebuild(shape, members(region.carried))
            region.updated = self.values_of(one_pass(region, carried))
            if inner.counter:
                region.updated.append([self.apply(ADD, "field", (inner.counter, 1), 0)])
        finally:
            self._scopes.pop()
        region.changes_in_place = not trees.holds(carried, shape, members(region.carried))
        if inner.counter:
            region.initial.append([self.value(0, "field")])
            region.carried.append([inner.counter])
        region.results = self.given_like(region.initial)
        self._record(region)
        self.regions.append(region)
        return trees.rebuild(shape, members(region.results))

    def _record(self, statement: Statement) -> None:
        self._statements += 1
        if self._statements > MAX_STATEMENTS:
            raise ProgramError(f"more than {MAX_STATEMENTS} steps; use repeat() or a @routine")
        if type(statement) is not Value:
            # These are slow to trace, and each takes two words, so their limit comes sooner.
            self._transfers += 1
            if self._transfers > max(LEAST_TRANSFERS, self._library.rom_words // 2):
                raise Overflow(
                    f"so many steps call or branch that the program overflows the ROM of "
                    f"{self._library.rom_words} words; use repeat(), or raise --rom-words"
                )
        self._scopes[-1].body.append(statement)

    def _node(self, op: Op, kind: Kind, args: tuple[Value, ...], size: int = 0) -> Value:
        """A value is made once. A bit is made again if it is old, since flags are few.

        So is every sponge, since the next step of its hash uses it up.
        """
        key = object() if kind == "sponge" else (op, kind, frozenset(args) if op.commutes else args)
        for scope in self._scopes:
            found = scope.known.get(key)
            if found is not None and (kind != "bit" or found in self._recent_bits):
                return found
        value = scope.known[key] = Value(op, kind, self._line(), args, size, scope)
        if kind == "bit":
            self._recent_bits.append(value)
        self._record(value)
        return value

    def _simplified(self, op: Op, a: Any, b: Any) -> Any:
        """A cheaper form of arithmetic with a small constant, if there is one."""
        if op.commutes and not isinstance(a, Value):
            a, b = b, a
        if isinstance(b, Value):
            return None
        b %= self.params.p
        if op is not MUL:
            return a if b == 0 else None
        if b > LARGEST_SUMMED_FACTOR:
            return None
        total: Any = 0
        for bit in f"{b:b}":
            total = self.apply(ADD, "field", (total, total), 0)
            total = self.apply(ADD, "field", (total, a if bit == "1" else 0), 0)
        return total


def _name(function: object) -> str:
    return re.sub(r"\W", "", getattr(function, "__name__", "routine"))
