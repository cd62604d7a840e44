"""Takes nested tuples, lists, dicts and dataclasses of values apart, and puts them back.

Putting one back runs none of its class's own code, since a constructor may compute.
"""

import dataclasses
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import Any

from isocore.ir.graph import Highs
from isocore.lang.values import Secret

# Everything about a tree but its values: a form, a type, and what that form needs.
Shape = tuple[Any, ...]


@cache
def _declared_attributes(kind: type) -> tuple[str, ...]:
    names = [field.name for field in dataclasses.fields(kind)] if _is_record(kind) else []
    return (*names, *(["default_factory"] if issubclass(kind, defaultdict) else []))


def _is_record(kind: type) -> bool:
    return dataclasses.is_dataclass(kind)


def _attribute_names(tree: Any) -> tuple[str, ...]:
    """Fields, and whatever else the object was given. A cached property is computed afresh."""
    kind: type = type(tree)
    declared = _declared_attributes(kind)
    others = (name for name in getattr(tree, "__dict__", ()) if name not in declared)
    kept = (name for name in others if not isinstance(getattr(kind, name, None), cached_property))
    return (*declared, *sorted(kept))


def _take_apart(tree: Any, leaves: list[Secret]) -> Shape:
    kind: type = type(tree)
    if isinstance(tree, Secret):
        leaves.append(tree)
        return ("leaf", kind)
    if isinstance(tree, tuple | list):
        keys, items = (), list(tree)
    elif isinstance(tree, dict):
        keys, items = tuple(tree), list(tree.values())
    elif _is_record(kind):
        keys, items = (), []
    else:
        return ("fixed", kind, tree)
    names = () if kind in (tuple, list, dict) else _attribute_names(tree)
    parts = items + [getattr(tree, name) for name in names]
    return ("node", kind, keys, names, *[_take_apart(part, leaves) for part in parts])


def flatten(tree: Any) -> tuple[Shape, list[Secret]]:
    leaves: list[Secret] = []
    return _take_apart(tree, leaves), leaves


def groups(tree: Any) -> list[list[Secret]]:
    """The leaves in order. Plain tuples and lists split a group; any other value is one."""
    if type(tree) in (tuple, list):
        return [group for item in tree for group in groups(item)]
    leaves = flatten(tree)[1]
    return [leaves] if leaves else []


def highs(tree: Any) -> list[Highs]:
    """For each of `groups`, the places of its imaginary parts."""
    if type(tree) in (tuple, list):
        return [own for item in tree for own in highs(item)]
    shape, leaves = flatten(tree)
    return [highs_in(shape)] if leaves else []


def highs_in(shape: Shape) -> Highs:
    """The places of the imaginary parts among all leaves."""

    def marks(part: Shape) -> list[bool]:
        if part[0] != "node":
            return [False] * (part[0] == "leaf")
        inner = [mark for child in part[4:] for mark in marks(child)]
        return [False, True, *inner[2:]] if hasattr(part[1], "_shares_a_register") else inner

    return tuple(place for place, is_high in enumerate(marks(shape)) if is_high)


def holds(tree: Any, shape: Shape, handles: list[Any]) -> bool:
    """Whether a tree that `rebuild` made from these is still as it was."""
    found, leaves = flatten(tree)
    return found == shape and all(a.handle is b for a, b in zip(leaves, handles, strict=True))


def _container(kind: Any, keys: tuple[Any, ...], items: list[Any]) -> Any:
    if issubclass(kind, tuple):
        return tuple.__new__(kind, items)
    if issubclass(kind, list):
        made = list.__new__(kind)
        list.extend(made, items)
        return made
    if not issubclass(kind, dict):
        return object.__new__(kind)
    base: Any = OrderedDict if issubclass(kind, OrderedDict) else dict
    mapping = base.__new__(kind)
    for key, item in zip(keys, items, strict=True):
        base.__setitem__(mapping, key, item)
    return mapping


def _assemble(shape: Shape, handles: Iterator[Any]) -> Any:
    form, kind = shape[:2]
    if form == "leaf":
        return kind.wrap(next(handles))
    if form == "fixed":
        return shape[2]
    keys, names = shape[2:4]
    parts = [_assemble(part, handles) for part in shape[4:]]
    item_count = len(parts) - len(names)
    tree = _container(kind, keys, parts[:item_count])
    for name, part in zip(names, parts[item_count:], strict=True):
        object.__setattr__(tree, name, part)
    return tree


def rebuild(shape: Shape, handles: Iterable[Any]) -> Any:
    return _assemble(shape, iter(handles))
