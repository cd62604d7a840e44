"""The ladder and the chain as programs call them, with their arguments checked."""

import inspect
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, TypeVar

from isocore.chains.chain import Chain, Degree, Walk, stand_ins
from isocore.chains.techniques import Techniques
from isocore.chains.three_point import Ladder, climb
from isocore.curves import Curve, Point
from isocore.ir.graph import Line
from isocore.lang import Bytes, Fp, Fp2, trees
from isocore.lang.context import ProgramError
from isocore.params.family import MAX_CHAIN_BITS

MAX_LENGTH = MAX_CHAIN_BITS  # each isogeny takes at least a bit of p + 1

Pair = TypeVar("Pair", Point, Curve)


@dataclass
class Setting:
    """How a program's chains are arranged, and the lengths of those that it has walked."""

    techniques: Techniques = field(default_factory=Techniques)
    lengths: set[int] = field(default_factory=set)


_setting: ContextVar[Setting | None] = ContextVar("chains", default=None)


@contextmanager
def arranged(setting: Setting) -> Iterator[None]:
    token = _setting.set(setting)
    try:
        yield
    finally:
        _setting.reset(token)


def techniques_for(length: int) -> Techniques:
    """Those of the running program, for a chain of that length."""
    setting = _setting.get() or Setting()
    setting.lengths.add(length)
    return setting.techniques


def _refusal(message: str) -> ProgramError:
    """An error on the line that called into this file."""
    caller = next(frame for frame in inspect.stack(0) if frame.filename != __file__)
    return ProgramError(message, Line(Path(caller.filename).name, caller.lineno))


def _pair(kind: type[Pair], given: Any, role: str) -> Pair:
    """A point or a curve, from anything with its two fields or from a plain pair."""
    if type(given) in (tuple, list):
        parts = list(given)
    else:
        parts = [getattr(given, name, None) for name in kind._fields]
    if len(parts) != 2 or not all(isinstance(part, Fp | Fp2 | int) for part in parts):
        wanted = f"{kind.__name__}({', '.join(kind._fields)}) of Fp or Fp2 values"
        raise _refusal(f"{role} must be a {wanted}, not this {type(given).__name__}")
    return kind(*parts)


def _any_type(kind: type[Pair], given: Any, role: str) -> Any:
    """As `_pair`, unless it is a record of elements with other fields than the pair's."""
    leaves = trees.flatten(given)[1]
    own = trees.flatten([getattr(given, name, None) for name in kind._fields])[1]
    is_record = type(given) not in (tuple, list, Point, Curve, Fp, Fp2)
    if is_record and len(leaves) > len(own) and all(isinstance(leaf, Fp) for leaf in leaves):
        return given
    return _pair(kind, given, role)


def _points(given: Any, role: str, read: Callable[..., Any] = _pair) -> list[Any]:
    if isinstance(given, Point) or not hasattr(given, "__iter__"):
        raise _refusal(f"{role} must be a list of points, not one {type(given).__name__}")
    return [read(Point, point, f"each item of {role}") for point in given]


def _require_count(given: object, most: int, role: str) -> None:
    if not isinstance(given, int) or not 0 <= given <= most:
        raise _refusal(f"{role} must be an integer from 0 to {most}, not {given!r}")


def ladder(basis: Sequence[Point], key: Bytes, bits: int, curve: Curve) -> Point:
    """P + [key]Q, where `basis` is P, Q and P - Q, and the key has `bits` bits."""
    basis, curve = _points(basis, "ladder's basis"), _pair(Curve, curve, "ladder's curve")
    if len(basis) != 3:
        raise _refusal(f"ladder's basis is three points, P, Q and P - Q, not {len(basis)}")
    if not isinstance(key, Bytes):
        raise _refusal(f"ladder's key must be Bytes, as Key(bits) gives, not {type(key).__name__}")
    _require_count(bits, 8 * len(key), f"with a key of {len(key)} bytes, ladder's bits")
    [(total, _)] = climb([Ladder(basis, curve)], key, bits)
    return total


def isogeny_chain(
    degree: Degree, length: int, kernel: Any, curve: Any, carried: Sequence[Any] = ()
) -> tuple[Any, ...]:
    """The image curve and carried points, after `length` isogenies whose kernel is `kernel`.

    If the degree has a check, a third result is the Bit that says whether every step passed it.
    """
    if not isinstance(degree, Degree):
        wanted = "Degree(multiply, isogeny, evaluate)"
        raise _refusal(f"isogeny_chain's degree must be a {wanted}, not {type(degree).__name__}")
    for formula in fields(degree):
        given = getattr(degree, formula.name)
        if not (callable(given) or given is formula.default):
            raise _refusal(f"a Degree's {formula.name} must be a function")
    _require_count(length, MAX_LENGTH, "isogeny_chain's length")
    kernel = _any_type(Point, kernel, "isogeny_chain's kernel")
    curve = _any_type(Curve, curve, "isogeny_chain's curve")
    carried = _points(carried, "isogeny_chain's carried", _any_type)

    examples = kernel, curve
    if all(type(pair) in (Point, Curve) for pair in (kernel, curve, *carried)):
        values = (value for pair in (kernel, curve, *carried) for value in pair)
        examples = stand_ins(Fp2 if any(isinstance(value, Fp2) for value in values) else Fp)
    chain = Chain(degree, length, [len(carried)], techniques_for(length), examples)
    walk = Walk.starting(curve, kernel, carried)
    chain.descend([walk])
    chain.finish([walk])
    return walk.curve, walk.carried(), *([walk.conditions[-1].hold()] if degree.check else [])
