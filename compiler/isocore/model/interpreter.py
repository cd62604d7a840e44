"""Runs a ROM image with exact timing, over any algebra: integers, or the checker's symbols.

The hardware has no interlocks, so this raises Violation wherever it would go wrong unnoticed.
"""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from typing import Any, Protocol

from isocore.host.errors import CheckError
from isocore.machine import isa, lazy
from isocore.machine.image import Image
from isocore.machine.isa import Indexing, Instruction, Moving, Op, Operand, UnitName
from isocore.machine.pipeline import Unit

STEERING = frozenset({Op.LOOP, Op.JUMP, Op.BRANCH, Op.HALT, Op.AWAIT} | isa.CLOSES_LOOP)
# How often `move` adds the index to D and to A, by the low bits of its f.
MOVE_STEPS = {Moving.FROM_UP: (0, 1), Moving.FROM_DOWN: (0, -1), Moving.TO_UP: (1, 0), 3: (1, 0)}

Words = Sequence[int] | Mapping[int, int]  # constants, by their addresses
# Sees each register write: the instruction's address, its cycle, the register and the value.
Observer = Callable[[int, int, int, Any], None]
# Sees each issue: the instruction's address, its cycle, the registers it reads, the one it writes.
Watcher = Callable[[int, int, Sequence[int], int | None], None]


class Violation(CheckError):
    """The program breaks one of the machine's rules."""


class Algebra(Protocol):
    """What the data means. None stands for contents that are not defined."""

    def add(self, a: Any, b: Any) -> Any: ...
    def sub(self, a: Any, b: Any, f: int) -> Any: ...
    def mul(self, a: Any, b: Any) -> Any: ...
    def invert(self, a: Any) -> Any: ...
    def legendre(self, a: Any) -> Any: ...
    def trim(self, a: Any) -> Any: ...
    def select(self, flag: Any, a: Any, b: Any) -> Any: ...
    def constant(self, word: int) -> Any: ...
    def lookup(self, words: Words, start: int, loop: Any) -> Any: ...
    def indices(self, loop: Any) -> Sequence[int]:
        """Those that the loop may be at."""

    def item(self, values: Sequence[Any], loop: Any) -> Any: ...
    def keep(self, value: Any, replaced: Mapping[int, Any], loop: Any) -> list[Any]: ...
    def is_zero(self, a: Any) -> Any: ...
    def logic(self, table: int, a: Any, b: Any) -> Any: ...
    def declassify(self, flag: Any) -> Any: ...
    def load(self, data: list[Any]) -> Any: ...
    def store(self, a: Any) -> list[Any]: ...
    def bit(self, buffer: list[Any], start: int, step: int, loop: Any) -> Any: ...
    def byte(self, value: int) -> Any: ...
    def byte_xor(self, a: Any, b: Any) -> Any: ...
    def byte_and(self, a: Any, b: Any) -> Any: ...
    def differ(self, a: list[Any], b: list[Any]) -> Any: ...
    def empty_sponge(self) -> Any: ...
    def shift(self, sponge: Any, byte: Any) -> Any: ...
    def permute(self, sponge: Any) -> Any: ...
    def first_byte(self, sponge: Any) -> Any: ...


class Storage:
    """Registers or flags. A write shows only from the cycle in which it is ready.

    For `blind` cycles before that, a read gives neither the old value nor the new.
    """

    def __init__(self, kind: str, size: int, blind: int = 0) -> None:
        self.kind, self._blind = kind, blind
        self.values: list[Any] = [None] * size
        self.earlier: list[Any] = [None] * size
        self.ready = [0] * size

    def read(self, index: int, clock: int) -> Any:
        if self.ready[index] <= clock:
            return self.values[index]
        if self.ready[index] <= clock + self._blind:
            raise Violation(f"hazard: {self.kind}{index} is read while the RAM writes it")
        return self.earlier[index]

    def write(self, index: int, value: Any, clock: int, latency: int) -> None:
        if self.ready[index] > clock:
            raise Violation(f"hazard: {self.kind}{index} already has a write in flight")
        self.earlier[index], self.values[index] = self.values[index], value
        self.ready[index] = clock + latency


class Copies:
    """The copies of one unit. Those of a phase take its instructions in turn."""

    def __init__(self, unit: Unit) -> None:
        self._name, share = unit.name, unit.count // unit.phases
        self._free_at = [deque([0] * share, maxlen=share) for _ in range(unit.phases)]
        self.all_free_at = 0

    def reserve(self, clock: int, hold: int) -> None:
        turns = self._free_at[clock % len(self._free_at)]
        if turns[0] > clock:
            raise Violation(f"hazard: no {self._name} unit is free")
        turns.append(clock + hold)
        self.all_free_at = clock + hold

    def holds(self, clock: int) -> tuple[tuple[int, int], ...]:
        """Each busy copy's phase and the cycle in which it is free, both counted from `clock`."""
        phases = len(self._free_at)
        held = ((phase, free) for phase, turns in enumerate(self._free_at) for free in turns)
        return tuple(
            ((phase - clock) % phases, free - clock) for phase, free in held if free > clock
        )


class Interpreter:
    def __init__(
        self,
        image: Image,
        algebra: Algebra,
        entry: int,
        observer: Observer | None = None,
        watch: Watcher | None = None,
    ) -> None:
        if image.misfit:
            raise Violation(f"the program does not fit the hardware: {image.misfit}")
        core = image.core
        self.image, self.algebra, self.observer, self.watch = image, algebra, observer, watch
        self.address = entry
        self.clock = isa.START_CYCLES
        self.registers = Storage("r", image.sizes.registers, core.pipeline.blind)
        self.flags = Storage("f", 1 << image.encoding.flag_bits)
        self.public = Storage("public", 1)
        self.buffer: list[Any] = [None] * image.sizes.buffer_bytes
        self.pointers: list[Any] = [None] * image.sizes.pointers
        self.loops: list[Any] = []
        self.target: int | None = None
        self.span: int | None = None
        self.sponge: Any = None
        self.issued = [0] * len(Op)  # how many of each, but for those that steer
        self._return_address: int | None = None
        self._write_cycles: set[int] = set()
        self._latency = {op: core.latency(op) for op in core.ops}
        self._units: dict[UnitName, Copies] = {
            name: Copies(unit) for name, unit in core.units.items() if not unit.is_never_busy
        }
        # For each instruction that can find a unit busy: which, from when, and for how long.
        self._needs = {
            op: [
                (self._units[unit.name], start, hold, isa.SPECS[op].steps.per_byte)
                for unit, start, hold in core.uses(op)
            ]
            for op in core.ops
            if core.uses(op)
        }
        # Each of these is the algebra's method of the same name, on A and B.
        named = core.ops & (isa.PRODUCTS | {Op.ADD})
        self._arithmetic = {op: getattr(algebra, op.name.lower()) for op in named}
        self._offsets = len(lazy.OFFSETS) if core.multiplier.lazy else len(self.flags.values)

    @property
    def busy_until(self) -> int:
        """The cycle from which nothing that has issued is in flight."""
        free = (copies.all_free_at for copies in self._units.values())
        return max(*free, *self.registers.ready, *self.flags.ready, *self.public.ready)

    @property
    def in_routine(self) -> bool:
        return self._return_address is not None

    @property
    def settled(self) -> bool:
        return self.busy_until <= self.clock and not self.in_routine

    def advance(self, until: int = -1) -> Instruction:
        """Runs up to the next steering instruction, or to the address `until`, and returns it."""
        program, algebra = self.image.instructions, self.algebra
        watch, issued = self.watch, self.issued
        read, locate, needs, latency = self.registers.read, self.locate, self._needs, self._latency
        arithmetic = self._arithmetic
        try:
            while True:
                instruction = program[self.address]
                op, d, a, b, f, _, idle = instruction
                clock = self.clock
                if watch:
                    watch(
                        self.address, clock, self._sources(instruction), self._target(instruction)
                    )
                if op in STEERING or self.address == until:
                    return instruction
                issued[op] += 1
                for copies, start, hold, per_byte in needs.get(op, ()):
                    copies.reserve(clock + start, hold + per_byte * (self.span or 0))
                if op in arithmetic:
                    result = arithmetic[op](read(locate(a), clock), read(locate(b), clock))
                    self._write(d, result, latency[op])
                elif op is Op.SUB:
                    if f >= self._offsets:
                        raise Violation("the adder has no such offset")
                    result = algebra.sub(read(locate(a), clock), read(locate(b), clock), f)
                    self._write(d, result, latency[op])
                elif op in isa.TRANSFERS:
                    self._call_or_return(instruction)
                    continue
                elif op in isa.BYTE_OPS:
                    self._move_bytes(instruction)
                else:
                    self._execute(instruction)
                self.address += 1
                self.clock = clock + 1 + idle
        except IndexError:
            raise Violation("an address or index is out of range") from None
        except TypeError:
            raise Violation("it reads something that was never written") from None

    def open_loop(self, instruction: Instruction, loop: Any) -> None:
        """Pushes whatever stands for a `loop` instruction's index, if the hardware has room."""
        sizes = self.image.sizes
        if len(self.loops) == sizes.loop_depth:
            raise Violation(f"it nests more loops than the loop stack's {sizes.loop_depth}")
        if instruction.imm >> sizes.loop_bits:
            raise Violation(f"a loop counts past the {sizes.loop_bits} bits of the loop stack")
        self.loops.append(loop)

    def step(self, instruction: Instruction, target: int | None = None) -> None:
        """Moves past a steering instruction, to `target` if there is one."""
        if instruction.op in isa.TRANSFERS and instruction.idle < isa.TRANSFER_CYCLES - 1:
            raise Violation("a jump needs an idle cycle to fetch its target")
        self.address = self.address + 1 if target is None else target
        self.clock += 1 + instruction.idle

    def locate(self, operand: Operand) -> int:
        if isinstance(operand, int):
            return operand
        register: int = self.pointers[operand[0]] + operand[1]
        return register

    def _plain(self, d: Operand) -> int:
        """The decoder resolves every d, so a plain one must not have a pointer's top bit."""
        if not isinstance(d, int) or d >> self.image.encoding.operand_bits - 1:
            raise Violation("its d field would be read as a pointer")
        return d

    def _reached(self, operand: Operand, step: int) -> list[int]:
        """The registers that a `move` may mean by an operand, to which it adds step * index."""
        if not step:
            return [self.locate(operand)]
        if not isinstance(operand, int):
            raise Violation("`move` cannot add the index to a pointer")
        registers = [operand + step * index for index in self.algebra.indices(self.loops[-1])]
        if min(registers) < 0:
            raise IndexError
        return registers

    def _target(self, instruction: Instruction) -> int | None:
        if instruction.op is Op.MOVE:
            return self._reached(instruction.d, MOVE_STEPS[instruction.f & 3][0])[0]
        return self.locate(instruction.d) if instruction.op in isa.WRITES_REGISTER else None

    def _sources(self, instruction: Instruction) -> list[int]:
        if instruction.op is Op.MOVE:
            return self._reached(instruction.a, MOVE_STEPS[instruction.f & 3][1])
        reads = isa.SPECS[instruction.op].reads
        return [self.locate(getattr(instruction, field)) for field in reads]

    def unready(self, instruction: Instruction) -> list[int]:
        """The registers that `instruction` would read now, while a write to them is in flight."""
        try:
            return [r for r in self._sources(instruction) if self.registers.ready[r] > self.clock]
        except (IndexError, TypeError):
            return []

    def _write(self, operand: Operand, value: Any, latency: int) -> None:
        cycle, register = self.clock + latency, self.locate(operand)
        if cycle in self._write_cycles:
            raise Violation("port clash: two results reach the write port in one cycle")
        self._write_cycles.add(cycle)
        self.registers.write(register, value, self.clock, latency)
        if self.observer:
            self.observer(self.address, cycle, register, value)

    def _call_or_return(self, instruction: Instruction) -> None:
        calling, back = instruction.op is Op.CALL, self._return_address
        if calling != (back is None):
            raise Violation("a call inside a routine, or a return outside one")
        self._return_address = self.address + 1 if calling else None
        self.step(instruction, instruction.imm if calling else back)
        self._write_cycles = {cycle for cycle in self._write_cycles if cycle > self.clock}

    def _execute(self, instruction: Instruction) -> None:
        op, f, clock, algebra = instruction.op, instruction.f, self.clock, self.algebra
        if op not in self._latency:
            raise Violation(f"this core has no `{op.name.lower()}`")
        latency = self._latency[op]
        if op is Op.CONST:
            words, imm = self.image.constants, instruction.imm
            if f & 1:
                value = algebra.lookup(words, imm, self.loops[-1])
            else:
                value = algebra.constant(words[imm])
            self._write(instruction.d, value, latency)
            return
        if op is Op.MOVE:
            self._move(instruction, latency)
            return
        d, a, b = (self.locate(operand) for operand in instruction[1:4])
        register, flag = self.registers.read, self.flags.read
        if op is Op.SELECT:
            chosen = register(a, clock)
            if a != b:
                chosen = algebra.select(flag(f, clock), chosen, register(b, clock))
            self._write(d, chosen, latency)
        elif op is Op.PAIR:
            halves = register(a, clock)[f & 1], register(b, clock)[f >> 1 & 1]
            self._write(d, list(halves), latency)
        elif op in (Op.INVERT, Op.LEGENDRE, Op.TRIM):
            self._write(d, getattr(algebra, op.name.lower())(register(a, clock)), latency)
        elif op is Op.ZERO:
            self.flags.write(f, algebra.is_zero(register(a, clock)), clock, latency)
        elif op is Op.LOGIC:
            result = algebra.logic(self._plain(d) & isa.TRUE, flag(a, clock), flag(b, clock))
            self.flags.write(f, result, clock, latency)
        elif op is Op.DECLASSIFY:
            self.public.write(0, algebra.declassify(flag(f, clock)), clock, latency)
        elif op is Op.BIND:
            for place, base in enumerate((d, a, b)):
                self.pointers[isa.BOUND_AT_ONCE * f + place] = base

    def _move(self, instruction: Instruction, latency: int) -> None:
        registers, loop = self.registers, self.loops[-1]
        values = [registers.read(source, self.clock) for source in self._sources(instruction)]
        if not MOVE_STEPS[instruction.f & 3][0]:
            self._write(instruction.d, self.algebra.item(values, loop), latency)
            return
        first, *others = targets = self._reached(instruction.d, 1)
        kept = self.algebra.keep(values[0], {r: registers.values[r] for r in targets}, loop)
        self._write(first, kept[0], latency)
        for register, value in zip(others, kept[1:], strict=True):
            registers.write(register, value, self.clock, latency)

    def resume(self, piece: Sequence[Any]) -> None:
        """Moves past an `await`. Its last cycle and the next start's first ones count."""
        if not self.settled or self.loops:
            raise Violation("it awaits a piece inside a loop, or with work in flight")
        self.buffer[self._window(0, len(piece))] = piece
        self.address += 1
        self.clock += 1 + isa.START_CYCLES

    def _window(self, start: int | None, size: int | None) -> slice:
        if start is None or not size:
            raise Violation("a byte operation comes before its seek or span")
        if start + size > len(self.buffer):
            raise Violation("a byte operation runs past the buffer")
        return slice(start, start + size)

    def _move_bytes(self, instruction: Instruction) -> None:
        op, imm, clock, algebra = instruction.op, instruction.imm, self.clock, self.algebra
        latency = self.image.core.latency(op, self.span or 0)
        element, buffer = self.image.core.element_bytes, self.buffer
        if op is Op.SEEK:
            self.target = imm
        elif op is Op.SPAN:
            if imm >= len(buffer):
                raise Violation("a span must be shorter than the buffer")
            self.span = imm
        elif op is Op.LOAD:
            self._write(instruction.d, algebra.load(buffer[self._window(imm, element)]), latency)
        elif op is Op.STORE:
            value = self.registers.read(self.locate(instruction.a), clock)
            buffer[self._window(self.target, element)] = algebra.store(value)
        elif op is Op.BIT:
            steps: dict[Operand, int] = {Indexing.UP: 1, Indexing.DOWN: -1}
            step = steps.get(instruction.d, 0)
            bit = algebra.bit(buffer, imm, step, self.loops[-1] if step else None)
            self.flags.write(instruction.f, bit, clock, latency)
        elif op is Op.FILL:
            window = self._window(self.target, self.span)
            buffer[window] = [algebra.byte(imm & 0xFF)] * (window.stop - window.start)
        elif op in isa.HASH_OPS:
            self._hash(instruction)
        else:
            self._combine_bytes(instruction, latency)

    def _hash(self, instruction: Instruction) -> None:
        op, imm, algebra = instruction.op, instruction.imm, self.algebra
        if not self.image.sizes.hashes:
            raise Violation("this core has no hash unit")
        if op is Op.CLEAR:
            self.sponge = algebra.empty_sponge()
        elif op is Op.PERMUTE:
            self.sponge = algebra.permute(self.sponge)
        elif op is Op.ABSORB:
            is_literal = self._plain(instruction.d) & 1
            data = self.buffer[self._window(0 if is_literal else imm, self.span)]
            for byte in [algebra.byte(imm & 0xFF)] * len(data) if is_literal else data:
                self.sponge = algebra.shift(self.sponge, byte)
        else:
            for place in range(len(self.buffer))[self._window(self.target, self.span)]:
                self.buffer[place] = algebra.first_byte(self.sponge)
                self.sponge = algebra.shift(self.sponge, algebra.byte(0))

    def _combine_bytes(self, instruction: Instruction, latency: int) -> None:
        op, algebra, buffer = instruction.op, self.algebra, self.buffer
        source = self._window(instruction.imm, self.span)
        target = self._window(self.target, self.span)
        if op is Op.DIFFER:
            differs = algebra.differ(buffer[source], buffer[target])
            self.flags.write(instruction.f, differs, self.clock, latency)
            return
        if source.start < target.stop and target.start < source.stop:
            raise Violation("hazard: the source and the target overlap")
        flag = self.flags.read(instruction.f, self.clock)
        rules: dict[Op, Callable[[Any, Any], Any]] = {
            Op.COPY: lambda new, _: new,
            Op.COPY_IF: lambda new, old: algebra.select(flag, new, old),
            Op.XOR: algebra.byte_xor,
            Op.AND: algebra.byte_and,
        }
        buffer[target] = list(map(rules[op], buffer[source], buffer[target]))
