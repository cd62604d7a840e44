"""Evaluates a source graph."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count
from typing import Any

import gmpy2

from isocore.ir import halves
from isocore.ir.graph import Call, Group, Region, Reject, Statement, Trace, Value, members
from isocore.ir.ops import Rejected

History = dict[Value, deque[Any]]


class Replay:
    """Runs statements in order. A subclass says what values are, and how often a body runs."""

    def __init__(self) -> None:
        self.held: dict[Any, Any] = {}

    def compute(self, value: Value, args: tuple[Any, ...]) -> Any:
        raise NotImplementedError

    def passes(self, region: Region) -> Iterator[int]:
        """Each pass's index. It resumes after the pass, so it can read what that computed."""
        raise NotImplementedError

    def reject(self, step: Reject) -> None:
        raise NotImplementedError

    def run(self, body: Sequence[Statement]) -> None:
        held = self.held
        for step in body:
            if isinstance(step, Value):
                held[step] = self.compute(step, tuple([held[arg] for arg in step.args]))
            elif isinstance(step, Call):
                self.call(step)
            elif isinstance(step, Region):
                self._region(step)
            else:
                self.reject(step)

    def call(self, step: Call) -> None:
        self._assign(step.routine.parameters, step.arguments)
        self.run(step.routine.body)
        self._assign(step.results, step.routine.results)

    def _region(self, region: Region) -> None:
        self._assign(region.carried, region.initial)
        updated, kept = region.carried, list(zip(region.collected, region.lists, strict=True))
        for index in self.passes(region):
            self._assign(region.carried, updated)
            self.held[region.index] = index
            self.run(region.body)
            updated = region.updated
            self.held.update({items[index]: self.held[value] for value, items in kept})
        # The last item stands in for those of the passes that a subclass leaves out.
        for value, items in kept:
            self.held.update(dict.fromkeys(items[index:], self.held[value]))
        self._assign(region.results, updated)

    def _assign(self, targets: list[Group], sources: list[Group]) -> None:
        found = [self.held[value] for value in members(sources)]
        self.held.update(zip(members(targets), found, strict=True))


class _OnIntegers(Replay):
    def __init__(self, p: int, is_wide: bool) -> None:
        super().__init__()
        self._p, self._is_wide = gmpy2.mpz(p), is_wide
        self.history: History = defaultdict(deque)

    def compute(self, value: Value, args: tuple[Any, ...]) -> Any:
        if self._is_wide:
            result = halves.meaning(value.op, value.kind, self._p, args)
        else:
            result = value.op.meaning(self._p, *args)
        if value.kind == "field":
            self.history[value].append(result)
        return result

    def passes(self, region: Region) -> Iterator[int]:
        if region.kind == "repeat":
            for index in range(region.count):
                yield index
                if region.condition and self.held[region.condition]:
                    return
        elif region.kind == "when":
            yield from range(self.held[region.condition])
        else:
            for index in count():
                yield index
                if not self.held[region.condition]:
                    return

    def reject(self, step: Reject) -> None:
        if self.held[step.condition]:
            raise Rejected


def replay(
    trace: Trace, p: int, inputs: bytes, message: bytes = b"", is_wide: bool = False
) -> History:
    """For each field value of the graph, its results on integers, in the order that they arise."""
    integers = _OnIntegers(p, is_wide)
    integers.held |= {trace.inputs: inputs, trace.message: message}
    with suppress(Rejected):
        integers.run(trace.body)
        if trace.onward:
            integers.held[trace.onward.inputs] = integers.held[trace.output]
            integers.run(trace.onward.body)
    return integers.history
