"""Runs formulas on plain integers, with no machine."""

from collections.abc import Callable, Sequence
from typing import Any

import gmpy2

from isocore.ir.ops import Kind, Op, Rejected
from isocore.lang.context import Job, Pass, Traits
from isocore.params.primes import Params


class Plain:
    effort, traits = 0, Traits()

    def __init__(self, params: Params) -> None:
        self.params = params
        self._p = gmpy2.mpz(params.p)
        self.rejection: Rejected | None = None  # it stands even if the program catches it

    def apply(self, op: Op, kind: Kind, args: tuple[Any, ...], size: int) -> Any:
        return op.meaning(self._p, *args)

    def call(self, jobs: Sequence[Job]) -> list[Any]:
        return [function(*arguments) for function, *arguments in jobs]

    def cost(self, jobs: Sequence[Job]) -> int:
        return len(jobs)

    def estimate(self, job: Job) -> int:
        return 0

    def repeat(
        self, count: int, body: Callable[[Any, Any], Pass], state: Any
    ) -> tuple[Any, list[Any]]:
        items = []
        for index in range(count):
            state, stop, item = body(state, index)
            items.append(item)
            if stop:
                break
        return state, items

    def counter(self, index: Any) -> Any:
        return index

    def repeat_while(self, body: Callable[[Any], tuple[Any, Any]], state: Any) -> Any:
        again = True
        while again:
            state, again = body(state)
        return state

    def when(self, condition: Any, body: Callable[[Any], Any], state: Any) -> Any:
        return body(state) if condition else state

    def reject_if(self, condition: Any, cause: str) -> None:
        if condition:
            self.rejection = self.rejection or Rejected(cause)
            raise self.rejection

    def annotate(self, note: object) -> None:
        """Only a trace keeps notes."""
