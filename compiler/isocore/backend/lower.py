"""Cuts a source graph into blocks, and decides which values must outlive their block."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise
from operator import le
from typing import NamedTuple

from isocore.backend.blocks import Block, Invocation, Item, Loop, Pause, Place, Slot, Task
from isocore.backend.bounds import parameter_bounds, state_bounds
from isocore.backend.expand import Expander, Source
from isocore.ir import ops
from isocore.ir.graph import (
    Call,
    Group,
    Line,
    Region,
    Routine,
    Statement,
    Trace,
    Value,
    members,
    placed,
    walk,
)
from isocore.machine.cores import Core
from isocore.machine.isa import BYTE_OPS
from isocore.machine.lazy import RESTING


def _reaches(start: Task, goals: set[Task], users: Mapping[Task | Place, list[Task]]) -> bool:
    seen, pending = set(), list(users.get(start, ()))
    while pending:
        task = pending.pop()
        if task in goals:
            return True
        if task not in seen:
            seen.add(task)
            pending += users.get(task, ())
    return False


class _Contract(NamedTuple):
    """The bounds that a routine takes and gives, group by group."""

    parameters: list[list[int]]
    results: list[list[int]]


class _Lowering:
    def __init__(self, name: str, core: Core, addresses: Mapping[Value, int]) -> None:
        self._name, self._core, self._addresses = name, core, addresses
        self.homes: dict[Value, Place] = {}
        self.bounds: dict[Source, int] = {}  # in multiples of p; empty unless the core is lazy
        self._contracts: dict[Routine, _Contract] = {}
        self._makers: dict[Value, Expander] = {}
        self._copies: dict[tuple[Value, ...], Place] = {}
        self._lists: dict[Value, list[Place]] = {}  # where each lookup finds its elements
        self._blocks = 0
        self.open = self._new_block()

    def _new_block(self) -> Expander:
        return Expander(self._name, self._core, self._addresses, self._home, self.bounds)

    def _home(self, value: Value) -> Place:
        if value not in self.homes:
            maker = self._makers[value]
            task = maker.within(maker.made[value], RESTING, value.line)
            assert isinstance(task, Task)
            self.homes[value] = Place(Slot(1, value.line, value.kind == "bit"))
            self._aim(task, self.homes[value])
        return self.homes[value]

    def _aim(self, task: Task, place: Place) -> None:
        task.target = place
        if task in self.bounds:
            self.bounds[place] = self.bounds[task]

    def assume(self, places: list[Place], bounds: list[int]) -> None:
        if self._core.multiplier.lazy:
            pairs = zip(places, bounds, strict=True)
            self.bounds.update(pair for pair in pairs if not pair[0].slot.is_flag)

    def bounds_of(self, places: list[Place]) -> list[int]:
        return [self.bounds.get(place, 0) for place in places]

    def close(self, items: list[Item], name: str = "") -> None:
        """Ends the open block."""
        if self.open.block.tasks:
            self._blocks += 1
            self.open.block.name = f"{self._name}.{self._blocks}{name and '.'}{name}"
            items.append(self.open.block)
        self._makers.update(dict.fromkeys(self.open.made, self.open))
        self.open = self._new_block()

    def export(self, value: Value, place: Place, lasting: bool, bound: int = RESTING) -> None:
        """Has the open block put `value` in a fresh place; `lasting` if nothing overwrites it."""
        source = self.open.within(self.open.source(value), bound, value.line)
        is_made_here = value in self.open.made
        if not isinstance(source, Task) or source.target or (is_made_here and not lasting):
            source = self.open.copy(source, place.slot.is_flag, value.line)
        elif is_made_here:
            self.homes[value] = place
        self._aim(source, place)

    def _gathered(self, group: Group, bounds: list[int], line: Line) -> Place:
        """The start of neighbouring registers that hold the group, within these bounds."""

        def fits(start: Place) -> bool:
            places = [Place(start.slot, start.offset + k) for k in range(len(group))]
            return all(map(le, self.bounds_of(places), bounds))

        first = self.homes.get(group[0])
        if (
            first
            and fits(first)
            and all(
                self.homes.get(value) == (first.slot, first.offset + k)
                for k, value in enumerate(group)
            )
        ):
            return first
        if tuple(group) not in self._copies or not fits(self._copies[tuple(group)]):
            slot = Slot(len(group), line)
            for offset, value in enumerate(group):
                self.export(value, Place(slot, offset), lasting=True, bound=bounds[offset])
            self._copies[tuple(group)] = Place(slot)
        return self._copies[tuple(group)]

    def house(self, group: Group, line: Line, pointer: int | None = None) -> list[Place]:
        """New places for a group that is set from outside the open block."""
        slot = Slot(sum(value.kind == "field" for value in group), line, pointer=pointer)
        offsets = iter(range(slot.size))
        for value in group:
            is_flag = value.kind == "bit"
            self.homes[value] = (
                Place(Slot(1, line, True)) if is_flag else Place(slot, next(offsets))
            )
        return [self.homes[value] for value in group]

    def statements(self, body: list[Statement], items: list[Item]) -> None:
        for step in body:
            if isinstance(step, Value) and isinstance(step.op, ops.NextPiece):
                self.close(items)
                items.append(Pause(step.line))
            elif isinstance(step, Value):
                self._add(step, step)
            elif isinstance(step, Call):
                self._call(step, items)
            elif isinstance(step, Region):
                self._region(step, items)
            else:
                self.open.publish(step.condition)
                self.close(items)
                items.append(Loop(None, step.line))

    def _add(self, value: Value, original: Value) -> None:
        if isinstance(value.op, ops.Item):
            self.open.item(value, original, self._lists[original])
        else:
            self.open.add(value, original)

    def _gather_lists(self, region: Region) -> None:
        """Lays out, before a loop, each list that it reads by its index."""
        for step in walk(region.body) if region.index else ():
            if isinstance(step, Value) and isinstance(step.op, ops.Item):
                *elements, index = step.args
                if index is region.index:
                    slot, start = self._gathered(elements, [RESTING] * len(elements), step.line)
                    self._lists[step] = [Place(slot, start + k) for k in range(len(elements))]

    def _call(self, call: Call, items: list[Item]) -> None:
        if call.routine not in self._contracts:
            self._contracts[call.routine] = _lower(call.routine, self._core)[1]
        takes, gives = self._contracts[call.routine]
        arguments = zip(call.arguments, takes, strict=True)
        bases = [self._gathered(group, bounds, call.line) for group, bounds in arguments]
        self.close(items)
        for group, bounds in zip(call.results, gives, strict=True):
            places = self.house(group, call.line)
            self.assume(places, bounds)
            bases.append(places[0])
        items.append(Invocation(call, bases))

    def _region(self, region: Region, items: list[Item]) -> None:
        loop = Loop(region, region.line)
        groups = (placed([group]) for group in region.carried)
        loop.state = [place for group in groups for place in self.house(group, region.line)]
        for value, place in zip(placed(region.initial), loop.state, strict=True):
            self.export(value, place, lasting=False)
        self._gather_lists(region)
        if region.condition and region.kind == "when":
            self.open.publish(region.condition)
        self.close(items)

        initial = self.bounds_of(loop.state)
        updated, copies = placed(region.updated), dict(self._copies)
        loop.bounds = state_bounds(region, initial)
        self.assume(loop.state, loop.bounds)
        calls = [step for step in region.body if not isinstance(step, Value)]
        may_stop = region.sure_passes < region.count
        if len(calls) == 1 and isinstance(calls[0], Call) and not may_stop:
            # One routine in a loop is cheaper inlined: it can then update the state in place.
            # A loop that stops early is mostly too short to be worth the words.
            renamed = self._inline(region.body)
            updated = [renamed.get(value, value) for value in updated]
        else:
            renamed = {}
            self.statements(region.body, loop.body)
        if region.condition and region.kind != "when":
            self.open.publish(renamed.get(region.condition, region.condition))
        for value, kept in zip(region.collected, region.lists, strict=True):
            places = self.house(kept, region.line)
            self.assume(places, [self.open.keep(renamed.get(value, value), places[0])] * len(kept))
            loop.lists.append(places[0])
        final = self._overwrite(updated, loop.state)
        self.assume(loop.state, list(map(max, initial, final)))
        self.open.block.repeats = region.kind != "when" and not loop.body
        self.close(loop.body, region.name)
        self._copies = copies  # the body's own may never have been made
        self.homes.update(zip(placed(region.results), loop.state, strict=True))
        items.append(loop)

    def _inline(self, body: list[Statement]) -> dict[Value, Value]:
        renamed: dict[Value, Value] = {}

        def add(value: Value) -> None:
            twin = replace(value, args=tuple(renamed.get(arg, arg) for arg in value.args))
            if value.kind != "bytes":
                renamed[value] = twin
            self._add(twin, value)

        def alias(targets: list[Group], sources: list[Group]) -> None:
            found = [renamed.get(value, value) for value in members(sources)]
            renamed.update(zip(members(targets), found, strict=True))

        for step in body:
            if isinstance(step, Call):
                alias(step.routine.parameters, step.arguments)
                for value in step.routine.body:
                    add(value)
                alias(step.results, step.routine.results)
            elif isinstance(step, Value):
                add(step)
        return renamed

    def _overwrite(self, values: list[Value], places: list[Place]) -> list[int]:
        """Has the open block update a loop's state, after its last read of the old one.

        It returns the new state's bounds.
        """
        writes: list[tuple[Task, Place]] = []
        bounds = []
        for value, place in zip(values, places, strict=True):
            source = self.open.within(self.open.source(value), RESTING, value.line)
            bounds.append(self.bounds.get(source, 0))
            if source != place:
                if isinstance(source, Place):
                    source = self.open.copy(source, place.slot.is_flag, value.line)
                writes.append((source, place))
        users: dict[Task | Place, list[Task]] = {}
        for task in self.open.block.tasks:
            for source in task.inputs:
                users.setdefault(source, []).append(task)
        chained = [task for task in self.open.block.tasks if task.op in BYTE_OPS]
        for earlier, later in pairwise(chained):
            users.setdefault(earlier, []).append(later)
        for writer, place in writes:
            readers = [task for task in users.get(place, ()) if task is not writer]
            if writer.target or _reaches(writer, set(readers), users):
                readers.append(writer)
                writer = self.open.copy(writer, place.slot.is_flag, writer.line)
            writer.target = place
            writer.after += readers
            for reader in readers:
                users.setdefault(reader, []).append(writer)
        return bounds


def _lower(routine: Routine, core: Core) -> tuple[Block, _Contract]:
    lowering = _Lowering(routine.name, core, {})
    contract = _Contract(parameter_bounds(routine), [])
    for pointer, group in enumerate(routine.parameters):
        lowering.assume(lowering.house(group, group[0].line, pointer), contract.parameters[pointer])
    for value in routine.body:
        lowering.open.add(value)
    for pointer, group in enumerate(routine.results, len(routine.parameters)):
        slot = Slot(len(group), group[0].line, pointer=pointer)
        places = [Place(slot, offset) for offset in range(len(group))]
        for value, place in zip(group, places, strict=True):
            lowering.export(value, place, lasting=True)
        contract.results.append(lowering.bounds_of(places))
    return lowering.open.block, contract


def lower_routine(routine: Routine, core: Core) -> Block:
    """The routine's block. Its pointers name the parameters' groups, and then the results'."""
    return _lower(routine, core)[0]


def lower_operation(
    trace: Trace, core: Core, addresses: Mapping[Value, int], output_start: int
) -> list[Item]:
    lowering = _Lowering(trace.name, core, addresses)
    items: list[Item] = []
    if trace.message:
        lowering.open.take_inputs(trace.inputs)
    lowering.statements(trace.body, items)
    lowering.open.deliver(trace.output, output_start)
    if trace.onward:
        lowering.open.deliver(trace.output, 0)
    lowering.close(items)
    return items
