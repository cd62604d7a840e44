"""Work that nothing needs yet, done beside phases that mostly wait for their own products."""

from collections.abc import Callable, Iterable
from functools import wraps
from typing import Any

from isocore.lang import Index, repeat, together
from isocore.lang.control import State


class Sideline:
    """Takes `state` through `step(state, *fixed)`, up to the last of `stops` times."""

    def __init__(
        self, step: Callable[..., Any], state: Any, fixed: tuple[Any, ...], stops: Iterable[int]
    ) -> None:
        self._step, self._fixed, self._stops = step, fixed, set(stops)
        self._taken = 0
        self.states = {0: state}  # after so many steps; it has all the stops that were reached

    @property
    def _to_next_stop(self) -> int:
        return min((stop - self._taken for stop in self._stops if stop > self._taken), default=0)

    def _advance(self, steps: int, state: Any) -> None:
        self._taken += steps
        self.states[self._taken] = state

    def call(self, function: Callable[..., State], *arguments: Any) -> State:
        """The function as a routine, with one step beside it if any are left."""
        own = [(self._step, self.states[self._taken], *self._fixed)] if self._to_next_stop else []
        result: State
        result, *stepped = together((function, *arguments), *own)
        for state in stepped:
            self._advance(1, state)
        return result

    def repeat(self, count: int, body: Callable[[State, Index], State], state: State) -> State:
        """As the language's own, with a step beside each pass. Each stop ends a loop."""
        passes = min(count, self._to_next_stop)
        if not passes:
            return repeat(count, body, state)

        @wraps(body)
        def both(states: tuple[State, Any], index: Index) -> tuple[State, Any]:
            return body(states[0], index), self._step(states[1], *self._fixed)

        @wraps(body)
        def later(state: State, index: Index) -> State:
            return body(state, index + passes)

        state, own = repeat(passes, both, (state, self.states[self._taken]))
        self._advance(passes, own)
        return self.repeat(count - passes, later, state)
