"""Routines, loops, and the two ways in which a bit may decide something."""

import operator
from collections.abc import Callable
from functools import wraps
from inspect import isfunction
from typing import Any, NoReturn, TypeVar, TypeVarTuple
from weakref import WeakKeyDictionary

from isocore.ir import ops
from isocore.lang import trees
from isocore.lang.context import Job, Pass, ProgramError, active
from isocore.lang.index import Index
from isocore.lang.values import Bit, Bytes, Fp, handle_of

MAX_COUNT = 1 << 16

State = TypeVar("State")
Arguments = TypeVarTuple("Arguments")


# What each @routine wraps. `__wrapped__` would also see through the user's own decorators.
_bodies: WeakKeyDictionary[Callable[..., Any], Callable[..., Any]] = WeakKeyDictionary()


def routine(function: Callable[[*Arguments], State]) -> Callable[[*Arguments], State]:
    """Schedules `function` once, and calls that one block for any arguments of the same shape."""

    @wraps(function)
    def call(*arguments: *Arguments) -> State:
        result: State = together((function, *arguments))[0]
        return result

    _bodies[call] = function
    return call


def _unwrapped(jobs: tuple[Job, ...]) -> list[Job]:
    if not all(isinstance(job, tuple | list) and job and callable(job[0]) for job in jobs):
        raise ProgramError("each job must be a tuple of a function and its arguments")
    return [(_bodies.get(f, f) if isfunction(f) else f, *arguments) for f, *arguments in jobs]


def together(*jobs: Job) -> list[Any]:
    """Runs independent calls, each a tuple (function, argument, ...), as one scheduled block."""
    return active().call(_unwrapped(jobs))


def cost(*jobs: Job) -> int:
    """What `together(*jobs)` would cost: cycles when compiling, calls on plain integers."""
    return active().cost(_unwrapped(jobs))


def estimate(job: Job) -> int:
    """The cycles of a job that calls routines and loops, from quick schedules; 0 on integers."""
    return active().estimate(job)


def _shape_keeper(state: Any) -> Callable[[State], State]:
    """Checks a state, and returns the check on each state that follows it."""
    shape, leaves = trees.flatten(state)
    for leaf in leaves:
        if leaf.kind in ("bytes", "message"):
            raise ProgramError(f"a state holds Fp, Fp2 and Bit values, not {type(leaf).__name__}")

    def kept(updated: State) -> State:
        if trees.flatten(updated)[0] != shape:
            raise ProgramError(
                "the body must return a state of the same shape and types as it took; "
                "a number that changes must be an Fp"
            )
        return updated

    return kept


def counted(
    count: int,
    body: Callable[[State, Index], Any],
    state: State,
    read: Callable[[Any], Pass] = Pass,
) -> tuple[State, list[Any]]:
    """A hardware loop. `read` takes apart what the body returns."""
    count = operator.index(count)
    if not 0 <= count <= MAX_COUNT:
        raise ProgramError(f"a loop's count must be from 0 to {MAX_COUNT}, not {count}")
    kept: Callable[[State], State] = _shape_keeper(state)

    @wraps(body)
    def step(carried: State, index: Any) -> Pass:
        done = read(body(carried, Index(index, count)))
        kept(done.state)
        return done

    return active().repeat(count, step, state) if count else (state, [])


def state_and(what: str, returned: Any) -> tuple[Any, Any]:
    if type(returned) not in (tuple, list) or len(returned) != 2:
        raise ProgramError(f"the body must return two things: its state, and {what}")
    return returned[0], returned[1]


def repeat(count: int, body: Callable[[State, Index], State], state: State) -> State:
    """`state = body(state, index)` for each index from 0 to count - 1."""
    return counted(count, body, state)[0]


def repeat_until(
    count: int, body: Callable[[State, Index], tuple[State, "Public"]], state: State
) -> State:
    """`state, done = body(state, index)` as in `repeat`, but only until `done` is 1."""

    def read(returned: Any) -> Pass:
        updated, done = state_and("a public bit", returned)
        return Pass(updated, stop=_public(done))

    return counted(count, body, state, read)[0]


def select(bit: Bit, if_one: State, if_zero: State) -> State:
    """One of two values of the same shape, in constant time."""
    (shape, ones), (other_shape, zeros) = trees.flatten(if_one), trees.flatten(if_zero)
    if shape != other_shape or not ones:
        raise ProgramError("select() needs two Fp, Fp2, Bit or Bytes values of the same shape")

    def pick(one: Any, zero: Any) -> Any:
        flag = handle_of(bit, Bit)
        if isinstance(one, Bit):
            return zero ^ (bit & (one ^ zero))
        if isinstance(one, Bytes):
            return Bytes.result(ops.Select(), flag, *one.same_length(zero), size=len(one))
        return Fp.result(ops.Select(), flag, one.handle, zero.handle)

    chosen: State = trees.rebuild(shape, (leaf.handle for leaf in map(pick, ones, zeros)))
    return chosen


def swap(bit: Bit, first: State, second: State) -> tuple[State, State]:
    """The two values, exchanged if the bit is 1."""
    return select(bit, second, first), select(bit, first, second)


class Public:
    """A bit that may steer control flow."""

    __slots__ = ("handle", "name")

    def __init__(self, handle: Any, name: str) -> None:
        self.handle, self.name = handle, name

    def __repr__(self) -> str:
        return f"Public({Bit.wrap(self.handle)})"

    def _refuse(self, *_: object) -> NoReturn:
        raise ProgramError(
            "this bit is known only on the core, so Python cannot test, compare or count it; "
            "use when() in place of `if`"
        )

    __bool__ = __eq__ = __hash__ = __index__ = _refuse


def declassify(bit: Bit, name: str) -> Public:
    """Declares that timing may reveal `bit`. A build lists every such name."""
    if not isinstance(name, str):
        raise ProgramError(f"declassify() takes a name as text, not {type(name).__name__}")
    return Public(Bit.result(ops.Declassify(name), handle_of(bit, Bit)).handle, name)


def _public(condition: object) -> Any:
    if not isinstance(condition, Public):
        raise ProgramError("a branch on a secret; use select(), or declassify() it by name")
    return condition.handle


def when(condition: Public, body: Callable[[State], State], state: State) -> State:
    """`body(state)` if the condition is 1, and else `state`."""
    kept: Callable[[State], State] = _shape_keeper(state)
    result: State = active().when(_public(condition), lambda carried: kept(body(carried)), state)
    return result


def repeat_while(body: Callable[[State], tuple[State, Public]], state: State) -> State:
    """`state, again = body(state)`, once and then for as long as `again` is 1."""
    kept: Callable[[State], State] = _shape_keeper(state)

    @wraps(body)
    def step(carried: State) -> tuple[State, Any]:
        updated, again = body(carried)
        return kept(updated), _public(again)

    result: State = active().repeat_while(step, state)
    return result


def reject_if(condition: Public) -> None:
    """Ends the operation with the status "rejected", and no output, if the condition is 1."""
    active().reject_if(_public(condition), condition.name)
