"""From operations to a checked ROM image."""

import gc
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import NamedTuple

from isocore.backend.allocate import Allocation, Demand, allocate_slots
from isocore.backend.blocks import Block, Invocation, Item, Loop
from isocore.backend.buffer import place_strings
from isocore.backend.fitting import Fitting
from isocore.backend.fusion import Allowance, fuse
from isocore.backend.link import Linker, Profile, Scheduled
from isocore.backend.lower import lower_operation
from isocore.backend.schedules import Schedules
from isocore.backend.sizing import Linked
from isocore.backend.widen import Widener
from isocore.checker.check import check
from isocore.checker.claims import Note, Witness
from isocore.hashing.pieces import PIECE_BYTES
from isocore.host.errors import InputError
from isocore.ir.graph import Line, Region, Routine, Trace, Value, members, walk
from isocore.ir.halves import Product
from isocore.ir.ops import Arithmetic
from isocore.lang.audit import Audit, Doubt
from isocore.lang.context import Overflow, ProgramError, Traits
from isocore.lang.operations import Operation
from isocore.lang.tracer import Library
from isocore.machine.cores import Core
from isocore.machine.image import MAX_BUFFER_BYTES, MAX_OPERATIONS, Image
from isocore.machine.isa import Op
from isocore.machine.ranges import check_ranges
from isocore.params.primes import Params

MAX_FLAGS = 64
DEFAULT_EFFORT = 20
OBJECTS_BETWEEN_COLLECTIONS = 500_000

# A fused routine must save so many cycles for each word, and such a share of all operations'.
LEAST_GAIN_PER_WORD, LEAST_SHARE_PER_WORD = 1, 1e-6
ROM_TO_SPEND = 0.95  # of what is spare, since the words of a fused routine are an estimate


@dataclass
class Compiled:
    image: Image
    traces: list[Trace]
    fused: list[Trace]  # the same as the ROM has them: widened, and with some calls joined
    profiles: list[Profile]
    blocks: dict[Block, Scheduled]
    notes: list[Note]
    witnesses: dict[Region, Witness]
    registers_used: int


class _Lowered(NamedTuple):
    trace: Trace
    items: list[Item]
    buffer_bytes: int


def _code(items: list[Item], times: int = 1) -> Iterator[tuple[Block | Routine, int]]:
    """Each block and each call, and how often it runs."""
    for item in items:
        if isinstance(item, Loop):
            yield from _code(item.body, times * (item.region.sure_passes if item.region else 1))
        elif isinstance(item, Block | Invocation):
            yield item if isinstance(item, Block) else item.call.routine, times


def _require_room(trace: Trace, core: Core) -> None:
    """Refuses, before the slow steps, what no schedule could fit."""
    steps = list(walk(trace.body))
    arithmetic = [
        s for s in steps if isinstance(s, Value) and isinstance(s.op, Arithmetic | Product)
    ]
    if len(arithmetic) > core.rom_budget:
        raise Overflow(
            f"{trace.name} has {len(arithmetic)} sums and products, and overflows the ROM of "
            f"{core.rom_budget} words; use repeat() or a @routine, or raise --rom-words",
            arithmetic[core.rom_budget].line,
        )
    for region in (step for step in steps if isinstance(step, Region)):
        carried = sum(value.kind == "field" for value in members(region.carried + region.lists))
        _require_registers(trace.name, Demand(carried, region.line), core)


def _require_registers(name: str, demand: Demand, core: Core) -> None:
    if demand.count > core.register_budget:
        raise Overflow(
            f"{name} needs at least {demand.count} registers, and overflows the "
            f"{core.register_budget} that the core has; raise --registers, or keep fewer values",
            demand.line,
        )


def _allocate(name: str, items: list[Item], used: list[Scheduled], core: Core) -> Allocation:
    temporaries = Allocation.covering(scheduled.temporaries for scheduled in used)
    slots = allocate_slots(items, temporaries)
    _require_registers(name, slots.registers, core)
    if slots.flags.count > MAX_FLAGS:
        message = f"{name} keeps {slots.flags.count} bits at once; the limit is {MAX_FLAGS}"
        raise ProgramError(message, slots.flags.line)
    return slots


class _Layout:
    """Operations in one ROM. One that another goes on into must be added before that."""

    def __init__(
        self, core: Core, schedules: Schedules, operations: int, input_bytes: int, fitting: Fitting
    ) -> None:
        self._core, self._schedules, self._input_bytes = core, schedules, input_bytes
        self._fitting = fitting
        self.linker = Linker(core, operations, schedules)
        self.blocks: dict[Block, Scheduled] = {}
        self.parts: dict[int, _Lowered] = {}
        self.profiles: dict[int, Profile] = {}
        self.demand = Allocation.covering([])

    def lower(self, trace: Trace, line: Line | None = None) -> _Lowered:
        addresses, end = place_strings(trace, self._input_bytes, self._core.element_bytes)
        if end >= MAX_BUFFER_BYTES:
            message = f"{trace.name} needs {end} bytes of buffer; the limit is {MAX_BUFFER_BYTES}"
            raise ProgramError(message, line)
        items = lower_operation(trace, self._core, addresses, self._input_bytes)
        return _Lowered(trace, items, end)

    def add(self, number: int, part: _Lowered) -> None:
        used = {source: self._schedules(source) for source, _ in _code(part.items)}
        slots = _allocate(part.trace.name, part.items, list(used.values()), self._core)
        for source, scheduled in used.items():
            if isinstance(source, Routine) and scheduled.block not in self.blocks:
                self.linker.add_routine(source)
            self.blocks[scheduled.block] = scheduled
        self.profiles[number] = self.linker.add_operation(number, part.trace, part.items, slots)
        self.parts[number], self.demand = part, Allocation.covering([self.demand, slots])

    @property
    def cycles(self) -> int:
        return sum(profile.cycles for profile in self.profiles.values())

    @cached_property
    def image(self) -> Image:
        buffer_bytes = max(part.buffer_bytes for part in self.parts.values())
        program = Linked(self.linker, self.demand, len(self.parts), self._input_bytes, buffer_bytes)
        return self._fitting.image(self._core, program)

    def improved(self, fuses: bool) -> "_Layout":
        """The same operations in fewer cycles, if that fits the same power of two of ROM words."""
        core, sizes, schedules = self._core, self.image.sizes, self._schedules
        most_words = self._fitting.most_words(core, sizes)
        allowance = Allowance(
            words=int((most_words - len(self.image.words)) * ROM_TO_SPEND),
            pointers=sizes.pointers,
            least_gain=max(LEAST_GAIN_PER_WORD, self.cycles * LEAST_SHARE_PER_WORD),
            likely_gain=2 * core.latency(Op.MUL),
        )
        traces = [part.trace for part in self.parts.values()]
        twins = fuse(traces, partial(schedules.cost, effort=1), allowance) if fuses else None
        attempts = [list(self.parts.values())]
        if twins:
            attempts.insert(0, [self.lower(twin) for twin in twins])
        for parts in attempts:
            runs = Counter[Block | Routine]()
            for source, times in chain.from_iterable(_code(part.items) for part in parts):
                runs[source] += times
            if not schedules.polish(runs) and parts is attempts[-1]:
                break
            layout = _Layout(core, schedules, len(parts), self._input_bytes, self._fitting)
            with suppress(Overflow):
                for number, part in zip(self.parts, parts, strict=True):
                    layout.add(number, part)
                if layout.image.sizes.rom_words <= most_words and layout.cycles < self.cycles:
                    return layout
        return self


def _regions(traces: list[Trace]) -> list[Region]:
    return [step for trace in traces for step in walk(trace.body) if isinstance(step, Region)]


@contextmanager
def _seldom_collecting() -> Iterator[None]:
    """A graph is many small objects that all stay alive, so collecting them only costs time."""
    usual = gc.get_threshold()
    gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


@_seldom_collecting()
def compile_operations(
    params: Params,
    core: Core,
    operations: Sequence[Operation],
    effort: int = DEFAULT_EFFORT,
    report: Callable[[str], None] = lambda _: None,
    doubts: Mapping[str, Doubt] | None = None,
    fuses: bool = True,
    fitting: Fitting | None = None,
) -> Compiled:
    """Traces, schedules, allocates, links and checks. Equal inputs give equal bytes."""
    if len(operations) > MAX_OPERATIONS:
        raise InputError(f"a build holds at most {MAX_OPERATIONS} operations")
    check_ranges(core.multiplier)
    schedules = Schedules(core, effort, report)
    widener, traits = Widener(core.fp2), Traits(core.spares_products, core.fp2, bool(core.inverter))

    def measure(routine: Routine, effort: int) -> int:
        return schedules.cost(widener.routine(routine), effort)

    library = Library(params, measure, effort, core.rom_budget, traits)
    specs = [operation.inputs(params) for operation in operations]
    longest_input = max(sum(spec.size for spec in inputs) for inputs in specs)
    if any(spec.form == "message" for spec in chain.from_iterable(specs)):
        longest_input = max(longest_input, PIECE_BYTES)
    fitting = fitting or Fitting()
    input_bytes = fitting.input_bytes(max(4, -(-longest_input // 4) * 4))
    audits = {
        operation.name: Audit(operation, doubts[operation.name], library)
        for operation in operations
        if doubts and operation.name in doubts
    }

    # An operation may go on into a later one, so the last is linked first. Users' own come
    # before all, which finds their mistakes soon.
    order = sorted(enumerate(operations), key=lambda pair: (pair[1].name not in audits, -pair[0]))
    layout = _Layout(core, schedules, len(operations), input_bytes, fitting)
    sources: dict[int, Trace] = {}
    try:
        for number, operation in order:
            sources[number] = operation.trace(library)
            trace = widener.trace(sources[number])
            _require_room(trace, core)
            layout.add(number, layout.lower(trace, operation.line))
        image = layout.image
    except Overflow as overflow:
        if doubts and operation.name in doubts:
            overflow.reached_from(doubts[operation.name].line)
        overflow.operation = operation.name
        raise
    numbers = range(len(operations))
    traces = [sources[number] for number in numbers]
    for trace in traces:
        if trace.name in audits:
            report(f"holding {trace.name} to its Python")
            audits.pop(trace.name).hold(trace)
    if effort:
        layout = layout.improved(fuses)
        image = layout.image

    # The checker holds the ROM to the traces as they were, so it checks widening and fusing too.
    fused, linker = [layout.parts[number].trace for number in numbers], layout.linker
    twins = zip(_regions(traces), _regions(fused), strict=True)
    witnesses = {region: linker.witnesses[twin] for region, twin in twins}
    report("checking the microcode")
    check(image, traces, witnesses, linker.notes)
    profiles, used = [layout.profiles[n] for n in numbers], layout.demand.registers.count
    return Compiled(image, traces, fused, profiles, layout.blocks, linker.notes, witnesses, used)
