"""Lays scheduled blocks out in the ROM, with the calls, loops and waits between them.

A block follows the one before as soon as what is still in flight allows. So does each pass of an
innermost loop. Everything drains at any other place where control flow joins.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from isocore.backend.allocate import Allocation
from isocore.backend.blocks import Block, Invocation, Item, Loop, Pause, Place, Slot, Task
from isocore.backend.flight import Flight, Issue
from isocore.backend.schedule import Schedule
from isocore.checker.claims import Note, Witness
from isocore.hashing.pieces import PIECE_BYTES
from isocore.ir.graph import Line, Region, Routine, Trace
from isocore.lang.context import Overflow
from isocore.machine import isa
from isocore.machine.cores import Core
from isocore.machine.isa import Indirect, Instruction, Op, Operand, Status
from isocore.machine.multipliers import ceil_div

TAG_WORDS = 1  # each ROM ends in a tag, by which the core knows its own image
PUBLIC_BIT = "public"


class Scheduled(NamedTuple):
    block: Block
    schedule: Schedule
    temporaries: Allocation


@dataclass
class Profile:
    """A run in which each `when` and `repeat_while` body counts once.

    So does that of a `repeat_until`, whose other passes are the `optional_cycles`.
    """

    cycles: int = 0
    optional_cycles: int = 0
    calls: Counter[Block] = field(default_factory=Counter)
    branches: bool = False
    starts: dict[int, Block] = field(default_factory=dict)  # each block it can run, by address

    @property
    def most_cycles(self) -> int:
        """Of any run in which no `repeat_while` goes round."""
        return self.cycles + self.optional_cycles


class _Code(NamedTuple):
    """A block's issues. They name a register by its operand, and a flag by ("flag", number)."""

    issues: list[Issue]
    unfinished: list[Issue]  # those still in flight after the last

    def at(self, start: int, bases: list[int], only_unfinished: bool = False) -> Iterator[Issue]:
        """The issues of one run, whose pointers hold `bases`."""

        def located(name: Hashable) -> Hashable:
            return bases[name.pointer] + name.offset if isinstance(name, Indirect) else name

        for cycle, op, span, reads, writes in self.unfinished if only_unfinished else self.issues:
            yield Issue(start + cycle, op, span, tuple(map(located, reads)), located(writes))


class _Run(NamedTuple):
    code: _Code
    start: int
    bases: list[int]


def call_cycles(routine: Routine, schedule: Schedule) -> int:
    """From one call to the next, if that needs its results. Steering hides in their latency."""
    pointers = len(routine.parameters) + len(routine.results)
    steering = -(-pointers // isa.BOUND_AT_ONCE) + 2 * isa.TRANSFER_CYCLES
    return max(schedule.cycles, schedule.issuing + steering)


class Linker:
    def __init__(
        self, core: Core, operations: int, scheduled: Callable[[Block | Routine], Scheduled]
    ) -> None:
        self.code = [Instruction(Op.HALT, Status.UNKNOWN_OPERATION)] * (operations + 2)
        self.notes = [Note("entry table")] * (operations + 2)
        self.constants: list[int] = []
        self._tables: dict[tuple[int, ...], int] = {}
        self.witnesses: dict[Region, Witness] = {}
        self.idle_bits = core.latency(Op.MUL).bit_length()
        self._core, self._scheduled = core, scheduled
        self._routines: dict[Routine, tuple[int, int, _Code]] = {}  # address, return, issues
        self._operations: dict[str, tuple[int, Profile]] = {}
        self._slots: Mapping[Task | Slot, int] = {}
        self._profile = Profile()
        self._times, self._input_bytes = 1, 0
        self._operation_words = len(self.code)  # the wipe comes after these
        self._first_line: Line | None = None  # stands for the program, in the wipe's overflow
        self._clock = 0  # of the next issue
        self._flight = Flight(core)
        self._pass: list[_Run] = []  # the blocks since the latest loop began
        self._note = Note("")
        self._fresh = True  # whether the last word may be skipped, so cannot take idle cycles

    def add_routine(self, routine: Routine) -> None:
        address, self._clock, scheduled = len(self.code), 0, self._scheduled(routine)
        self._block(scheduled)
        self._emit(Instruction(Op.RETURN))
        self._routines[routine] = address, self._clock, self._code(scheduled)

    def add_operation(
        self, number: int, trace: Trace, items: list[Item], slots: Allocation
    ) -> Profile:
        self._enter(number)
        self._slots, self._profile = slots.numbers, Profile()
        self._input_bytes = PIECE_BYTES if trace.message else trace.inputs.size
        self._first_line = self._first_line or trace.inputs.line
        self._note = Note(trace.name, trace.inputs.line)
        self._items(items, trace.name)
        self._note = Note(trace.name, self._note.line)
        if trace.onward:
            # That operation erases only its own inputs.
            if (taken := trace.onward.inputs.size) < self._input_bytes:
                self._erase(taken, self._input_bytes - taken)
            self._go_on(*self._operations[trace.onward.name])
        else:
            self._halt(Status.OK, trace.output.size)
        self._profile.cycles, self._operation_words = self._clock, len(self.code)
        self._operations[trace.name] = number, self._profile
        return self._profile

    def _go_on(self, entry: int, onward: Profile) -> None:
        self._transfer(Instruction(Op.JUMP, imm=entry))
        self._clock += onward.cycles - isa.START_CYCLES
        self._profile.optional_cycles += onward.optional_cycles
        self._profile.calls += onward.calls
        self._profile.branches |= onward.branches
        self._profile.starts |= onward.starts

    def add_wipe(self, entry: int, registers: int, buffer_bytes: int, hashes: bool) -> None:
        """Zeroes the RAMs, and pushes zeros through every lane and pipeline.

        It comes last, and takes the place of any wipe that was added for other sizes.
        """
        del self.code[self._operation_words :], self.notes[self._operation_words :]
        self._enter(entry)
        self._note, self._input_bytes = Note("wipe", self._first_line), 0
        self._flush(registers)
        self._finish(Instruction(Op.SEEK), Instruction(Op.STORE))
        for start in (0, buffer_bytes // 2):  # a span cannot be the whole buffer
            self._erase(start, buffer_bytes // 2)
        if hashes:
            self._finish(Instruction(Op.CLEAR))
        self._halt(Status.ZEROIZED, 0)

    def _flush(self, registers: int) -> None:
        """Zeroes each register, and has the adder and then each lane work on register 0."""
        core, zero = self._core, self._table((0,))
        ready = [0] * registers

        def emit(op: Op, register: int, imm: int = 0) -> None:
            ready[register] = self._clock + core.latency(op)
            self._flight.add([Issue(self._clock, op)])
            self._emit(Instruction(op, register, imm=imm))

        for register in range(registers):
            emit(Op.CONST, register, zero)
        self._wait(max(ready[:2]))
        emit(Op.ADD, 1)
        self._wait(ready[1] + 1 - core.latency(Op.MUL))  # so that no product lands before the sum
        phases = core.multiplier.phases
        for lane in range(core.lanes):
            register = 1 + (1 + lane) % (registers - 1)
            late = max(0, ready[register] - self._clock)
            self._wait(self._clock + ceil_div(late, phases) * phases)  # each phase gets its turn
            emit(Op.MUL, register)
        self._wait(self._clock + core.latency(Op.MUL))

    def _table(self, words: tuple[int, ...]) -> int:
        if words not in self._tables:
            self._tables[words] = len(self.constants)
            self.constants += words
        return self._tables[words]

    def _enter(self, entry: int) -> None:
        self.code[entry] = Instruction(Op.JUMP, imm=len(self.code), idle=isa.TRANSFER_CYCLES - 1)
        self._join(isa.START_CYCLES + isa.TRANSFER_CYCLES, Flight(self._core))

    def _join(self, clock: int, flight: Flight) -> None:
        """The next word is the target of a jump."""
        self._clock, self._flight, self._fresh = clock, flight, True

    def _finish(self, *instructions: Instruction, span: int = 0) -> None:
        """Runs each instruction after everything before it has finished."""
        for instruction in instructions:
            self._wait(self._flight.end)
            self._flight.add([Issue(self._clock, instruction.op, span)])
            self._emit(instruction)

    def _erase(self, start: int, size: int) -> None:
        place = Instruction(Op.SEEK, imm=start), Instruction(Op.SPAN, imm=size)
        self._finish(*place, Instruction(Op.FILL), span=size)

    def _halt(self, status: Status, released: int) -> None:
        # Inputs left behind could come out again, through an operation that echoes its own.
        if self._input_bytes:
            self._erase(0, self._input_bytes)
        self._finish(Instruction(Op.HALT, status, imm=released))

    def _emit(self, instruction: Instruction) -> int:
        if len(self.code) + TAG_WORDS >= self._core.rom_budget:
            raise Overflow(
                f"the program overflows the ROM of {self._core.rom_budget} words in "
                f"{self._note.block}; use repeat() or a @routine, or raise --rom-words",
                self._note.line,
            )
        idle = isa.TRANSFER_CYCLES - 1 if instruction.op in isa.TRANSFERS else 0
        self.code.append(instruction._replace(idle=idle))
        self.notes.append(self._note)
        self._note = Note(self._note.block, self._note.line)
        self._clock += 1 + idle
        self._fresh = instruction.op in isa.TRANSFERS
        return len(self.code) - 1

    def _wait(self, cycle: int) -> None:
        while self._clock < cycle:
            last = self.code[-1]
            extra = min(cycle - self._clock, (1 << self.idle_bits) - 1 - last.idle)
            if self._fresh or not extra:
                self._emit(Instruction(Op.NOP))
            else:
                self.code[-1] = last._replace(idle=last.idle + extra)
                self._clock += extra

    def _operand(self, source: Task | Place | None, temporaries: Allocation) -> Operand:
        place = source.target if isinstance(source, Task) else source
        if place is None:
            return temporaries.numbers[source] if isinstance(source, Task) else 0
        pointer = place.slot.pointer
        return self._number(place) if pointer is None else Indirect(pointer, place.offset)

    def _number(self, place: Place) -> int:
        return self._slots[place.slot] + place.offset

    def _code(self, scheduled: Scheduled) -> _Code:
        def name(source: Task | Place) -> Hashable:
            operand = self._operand(source, scheduled.temporaries)
            if isinstance(source, Task):
                return ("flag", operand) if source.op in isa.WRITES_FLAG else operand
            return ("flag", operand) if source.slot.is_flag else operand

        def issue(cycle: int, task: Task) -> Issue:
            public = PUBLIC_BIT if task.op is Op.DECLASSIFY else None
            writes = name(task) if task.has_result else public
            return Issue(cycle, task.op, task.span, tuple(map(name, task.inputs)), writes)

        issues = [issue(*timed) for timed in scheduled.schedule.issues]
        duration, last = self._core.duration, scheduled.schedule.issuing
        return _Code(issues, [i for i in issues if i.cycle + duration(i.op, i.span) > last])

    def _begin(self, code: _Code, bases: list[int], lead: int = 0) -> None:
        """Waits until the code can start in `lead` more cycles, and counts it as in flight."""
        start = self._flight.earliest(self._clock + lead, partial(code.at, 0, bases))
        self._wait(start - lead)
        self._flight.add(code.at(start, bases, only_unfinished=True))
        self._pass.append(_Run(code, start, bases))

    def _block(self, scheduled: Scheduled) -> None:
        block, schedule, temporaries = scheduled
        start = self._clock
        for cycle, task in schedule.issues:
            self._wait(start + cycle)
            a, b, f = (self._operand(s, temporaries) for s in (task.a, task.b, task.flag))
            d: Operand = task.d
            if task.op in isa.WRITES_FLAG:
                f = self._operand(task, temporaries)
            elif task.has_result:
                d = self._operand(task, temporaries)
            imm = task.imm
            if task.op is Op.CONST:
                imm, f = imm + self._table(task.words), int(task.indexed)
            elif task.op in (Op.SUB, Op.MOVE, Op.PAIR):
                imm, f = 0, task.imm
            assert isinstance(f, int)
            self._note = Note(block.name, task.line, task.value)
            self._emit(Instruction(task.op, d, a, b, f, imm))

    def _items(self, items: list[Item], name: str) -> None:
        for item in items:
            if isinstance(item, Block):
                self._profile.calls[item] += self._times
                self._begin(self._code(self._scheduled(item)), [])
                self._profile.starts[len(self.code)] = item
                self._block(self._scheduled(item))
            elif isinstance(item, Invocation):
                self._note = Note(name, item.call.line)
                self._invoke(item)
            elif isinstance(item, Pause):
                self._note = Note(name, item.line)
                self._erase(0, PIECE_BYTES)  # so that the core refuses a piece that is not whole
                self._finish(Instruction(Op.AWAIT))
                self._join(self._clock + isa.START_CYCLES, Flight(self._core))
            else:
                self._note = Note(name, item.line)
                self._loop(item, name)

    def _invoke(self, item: Invocation) -> None:
        bases = [self._number(place) for place in item.bases]
        for first in range(0, len(bases), isa.BOUND_AT_ONCE):
            d, a, b, *_ = [*bases[first:], 0, 0]
            self._emit(Instruction(Op.BIND, d, a, b, first // isa.BOUND_AT_ONCE))
        address, returns, code = self._routines[item.call.routine]
        self._begin(code, bases, lead=isa.TRANSFER_CYCLES)
        self._emit(Instruction(Op.CALL, imm=address))
        self._clock += returns
        block = self._profile.starts[address] = self._scheduled(item.call.routine).block
        self._profile.calls[block] += self._times

    def _transfer(self, instruction: Instruction) -> int:
        """Emits a jump so that nothing is in flight when it lands."""
        reads_public = instruction.op in isa.STEERED
        self._wait(self._flight.end - (0 if reads_public else isa.TRANSFER_CYCLES))
        return self._emit(instruction)

    def _go_round(self, instruction: Instruction, entered: int) -> None:
        """Emits an innermost loop's jump back, as soon as its next pass can follow."""

        def next_pass() -> Iterable[Issue]:
            return (i for code, start, bases in self._pass for i in code.at(start - entered, bases))

        if instruction.op is not Op.NEXT:
            test = [Issue(0, Op.BRANCH, reads=(PUBLIC_BIT,))]
            self._wait(self._flight.earliest(self._clock, lambda: test))
        # What one pass leaves in flight must finish during the next.
        halfway = ceil_div(entered + self._flight.end, 2)
        start = self._flight.earliest(max(self._clock + isa.TRANSFER_CYCLES, halfway), next_pass)
        self._wait(start - isa.TRANSFER_CYCLES)
        self._emit(instruction)

    def _loop(self, loop: Loop, name: str) -> None:
        region = loop.region
        self._profile.branches |= region is not None and region.condition is not None
        if region is None:
            branch, onward = self._transfer(Instruction(Op.BRANCH)), self._clock
            self._halt(Status.REJECTED, 0)
            self.code[branch] = self.code[branch]._replace(imm=len(self.code))
            self._join(onward, Flight(self._core))
            return
        if region.kind == "repeat":
            self._emit(Instruction(Op.LOOP, imm=region.count - 1))
        skip = self._transfer(Instruction(Op.BRANCH)) if region.kind == "when" else None
        self._wait(self._flight.end)
        start, entered, self._fresh, self._pass = len(self.code), self._clock, True, []
        optional_before = self._profile.optional_cycles
        self._times *= region.sure_passes
        self._items(loop.body, name)
        self._times //= region.sure_passes
        self._note = Note(name, loop.line)
        again = Op.BRANCH if region.kind != "repeat" else Op.UNTIL if region.condition else Op.NEXT
        back = Instruction(again, f=int(again is Op.BRANCH), imm=start)
        if skip is not None:
            self._wait(self._flight.end)
            self.code[skip] = self.code[skip]._replace(imm=len(self.code))
        elif any(isinstance(item, Loop) for item in loop.body):
            self._transfer(back)
        else:
            self._go_round(back, entered)
        one_pass = self._clock - entered
        inner = self._profile.optional_cycles - optional_before
        optional = (region.count - 1) * inner + (region.count - region.sure_passes) * one_pass
        self._profile.optional_cycles += optional
        other_passes = one_pass * (region.sure_passes - 1)
        self._join(self._clock + other_passes, self._flight.later(other_passes))
        state = [(place.slot.is_flag, self._number(place)) for place in loop.state]
        lists = [self._number(place) for place in loop.lists]
        self.witnesses[region] = Witness(start, len(self.code), state, loop.bounds, lists)
        if lists:  # a write in flight is known here only by its list's first register
            self._wait(self._flight.end)
