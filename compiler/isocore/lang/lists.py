"""Lists that a loop fills, or reads by its index."""

import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex, TypeVar

from isocore.ir import ops
from isocore.lang import trees
from isocore.lang.context import Pass, ProgramError, parameters
from isocore.lang.control import State, counted, state_and
from isocore.lang.index import Index
from isocore.lang.values import Fp, Secret

Item = TypeVar("Item")


def collect(
    count: int, body: Callable[[State, Index], tuple[State, Item]], state: State
) -> tuple[State, list[Item]]:
    """`state, item = body(state, index)` as in `repeat`. It gives the last state, and all items."""

    def read(returned: Any) -> Pass:
        updated, item = state_and("an item", returned)
        shape, elements = _elements(item, "an item of collect()")
        return Pass(updated, item=trees.rebuild(shape, (element.handle for element in elements)))

    return counted(count, body, state, read)


def _elements(tree: Any, role: str) -> tuple[trees.Shape, list[Secret]]:
    shape, leaves = trees.flatten(tree)
    if not leaves or not all(isinstance(leaf, Fp) for leaf in leaves):
        raise ProgramError(f"{role} must be made of Fp or Fp2 values")
    return shape, leaves


def lookup(table: Sequence[Any], index: Index) -> Any:
    """`table[index]`, for a loop's index. Integers come from the ROM, and values from registers."""
    if not isinstance(index, Index):
        raise ProgramError("lookup() takes a loop's index, perhaps plus a constant")
    first, last = sorted((index.start, index.start + index.step * (index.count - 1)))
    if first < 0 or last >= len(table):
        raise ProgramError(f"this index runs outside a table of {len(table)} entries")
    if not trees.flatten(table[first])[1]:
        return _constant(table, index)

    shape, _ = _elements(table[first], "each entry of lookup()'s list")
    if index.position is not None:
        first = last = index.position
    entries = [trees.flatten(table[place]) for place in range(first, last + 1)]
    if any(other != shape for other, _ in entries):
        raise ProgramError("the entries of lookup()'s list must have one shape, and the same types")
    columns = zip(*([leaf.handle for leaf in leaves] for _, leaves in entries), strict=True)
    chooser = index.handle if index.position is None else 0
    chosen = (Fp.result(ops.Item(index.step), *column, chooser).handle for column in columns)
    return trees.rebuild(shape, chosen)


def _constant(table: Sequence[Any], index: Index) -> Fp:
    def entry(place: int) -> int:
        found = table[place]
        if isinstance(found, Secret) or not isinstance(found, SupportsIndex):
            raise ProgramError(f"lookup() takes a table of integers, not of {type(found).__name__}")
        return operator.index(found) % parameters().p

    if index.position is not None:
        return Fp(entry(index.position))
    # The ROM is read upward, so an index that counts down gets the table reversed.
    words = tuple(map(entry, range(len(table))))[:: index.step]
    start = index.start if index.step == 1 else len(table) - 1 - index.start
    return Fp.result(ops.Lookup(words, start), index.handle)
