"""Turns each source value of a block into machine instructions."""

from collections.abc import Callable, Mapping
from itertools import groupby
from typing import Any

from isocore.backend.blocks import Block, Place, Task
from isocore.backend.bounds import plan_sum
from isocore.hashing.keccak import RATE_BYTES
from isocore.ir import halves, ops
from isocore.ir.graph import Line, Value
from isocore.machine import isa, lazy
from isocore.machine.cores import Core
from isocore.machine.isa import Indexing, Moving, Op

ARITHMETIC = {ops.ADD: Op.ADD, ops.SUB: Op.SUB, ops.MUL: Op.MUL}
WIDE_PRODUCTS = {halves.MUL2: Op.MUL2, halves.SQUARE2: Op.SQUARE2, halves.MUL_EACH: Op.MUL_EACH}
TRUTH_TABLES = {ops.AND: isa.AND, ops.OR: isa.OR, ops.XOR: isa.XOR, ops.NOT: isa.NOT_FIRST}
BYTEWISE = {ops.BYTES_XOR: Op.XOR, ops.BYTES_AND: Op.AND, ops.Select(): Op.COPY_IF}
INDEXING = {0: Indexing.FIXED, 1: Indexing.UP, -1: Indexing.DOWN}

Source = Task | Place


class Expander:
    """Fills one block. `fetch` says where a value from an earlier block is kept.

    On a lazy core it enters each element that it makes in `bounds`, which holds the places too.
    """

    def __init__(
        self,
        name: str,
        core: Core,
        addresses: Mapping[Value, int],
        fetch: Callable[[Value], Place],
        bounds: dict[Source, int],
    ) -> None:
        self.block = Block(name)
        self.made: dict[Value, Task] = {}
        self._multiplier, self._inverter = core.multiplier, core.inverter
        self._trimmer = core.trimmer
        self._addresses, self._fetch = addresses, fetch
        self._words: dict[int, Task] = {}
        self._bounds = bounds
        self._reduced: dict[Source, Task] = {}
        self._line = Line("", 0)

    def source(self, value: Value) -> Source:
        if isinstance(value.op, ops.Constant) and value.kind == "field":
            return self._word(self._scaled(value.op.value), value.line)
        return self.made.get(value) or self._fetch(value)

    def copy(self, source: Source, is_flag: bool, line: Line) -> Task:
        self._line = line
        if is_flag:
            return self._task(Op.LOGIC, a=source, b=source, d=isa.FIRST)
        return self._select(source, source)

    def within(self, source: Source, bound: int, line: Line) -> Source:
        """The same element, reduced if it might be above `bound` times p."""
        self._line = line
        return self._reduce(source) if self._bounds.get(source, 0) > bound else source

    def publish(self, condition: Value) -> None:
        """Sets the public bit, for the branch that follows this block."""
        self._line = condition.line
        self._task(Op.DECLASSIFY, flag=self.source(condition.args[0]))

    def add(self, value: Value, original: Value | None = None) -> None:
        """Computes `value`, which may be an inlined twin of the source's `original`."""
        self._line, original = value.line, original or value
        if value.kind == "bytes":
            self._string(value, self._addresses[original])
        elif value.kind == "bit" and not isinstance(value.op, ops.Declassify):
            self.made[value] = self._bit(value, original)
        elif value.kind == "sponge":
            self._sponge(value)
        elif value.kind == "field" and not isinstance(value.op, ops.Constant):
            self.made[value] = self._element(value)
            self.made[value].value = original

    def item(self, value: Value, original: Value, places: list[Place]) -> None:
        """Reads the one of these neighbouring places that the loop's index picks."""
        assert isinstance(value.op, ops.Item)
        self._line, is_up = value.line, value.op.step > 0
        mode, start = (Moving.FROM_UP, places[0]) if is_up else (Moving.FROM_DOWN, places[-1])
        task = self.made[value] = self._task(Op.MOVE, a=start, imm=mode, value=original)
        self._bounded(task, max(self._bounds.get(place, 0) for place in places))

    def keep(self, value: Value, start: Place) -> int:
        """Writes to the place that is the loop's index after `start`. It returns the bound."""
        source = self.within(self.source(value), lazy.RESTING, value.line)
        self._task(Op.MOVE, a=source, imm=Moving.TO_UP, target=start)
        return self._bounds.get(source, 0)

    def take_inputs(self, inputs: Value) -> None:
        """Moves the inputs away from where the host wrote them."""
        self._line = inputs.line
        if inputs.size:
            self.move(Op.COPY, self._addresses[inputs], inputs.size, 0)
            self.move(Op.FILL, 0, inputs.size, 0)

    def move(self, op: Op, target: int, size: int, imm: int, flag: Source | None = None) -> Task:
        self._task(Op.SEEK, imm=target)
        self._task(Op.SPAN, imm=size)
        return self._task(op, imm=imm, span=size, flag=flag)

    def deliver(self, value: Value, address: int) -> None:
        """Copies a string to `address`, unless it was made there."""
        if self._addresses[value] != address and value.size:
            self.move(Op.COPY, address, value.size, self._addresses[value])

    def _task(self, op: Op, **fields: Any) -> Task:
        self.block.tasks.append(Task(op, self._line, **fields))
        return self.block.tasks[-1]

    def _bounded(self, task: Task, bound: int) -> Task:
        if self._multiplier.lazy:
            self._bounds[task] = bound
        return task

    def _select(self, a: Source, b: Source, flag: Source | None = None) -> Task:
        return self._choice(Op.SELECT, a, b, flag=flag)

    def _choice(self, op: Op, a: Source, b: Source, **fields: Any) -> Task:
        bound = max(self._bounds.get(a, 0), self._bounds.get(b, 0))
        return self._bounded(self._task(op, a=a, b=b, **fields), bound)

    def _product(self, a: Source, b: Source, op: Op = Op.MUL) -> Task:
        bound = lazy.FP2_PRODUCT if op is Op.MUL2 else lazy.PRODUCT
        return self._bounded(self._task(op, a=a, b=b), bound)

    def _reduce(self, source: Source) -> Task:
        if source not in self._reduced:
            one, op = (halves.Both(1, 1), Op.MUL_EACH) if self._multiplier.fp2 else (1, Op.MUL)
            word = self._word(self._scaled(one), self._line)
            self._reduced[source] = self._product(source, word, op)
        return self._reduced[source]

    def _sum(self, op: Op, a: Source, b: Source) -> Task:
        if not self._multiplier.lazy:
            return self._task(op, a=a, b=b)
        while not (plan := plan_sum(op, self._bounds[a], self._bounds[b])):
            # A reduction that is already there is free; else the larger operand gains the most.
            large = (source for source in (a, b) if self._bounds[source] > lazy.PRODUCT)
            chosen = max(large, key=lambda source: (source in self._reduced, self._bounds[source]))
            a, b = (self._reduce(source) if source == chosen else source for source in (a, b))
        return self._bounded(self._task(op, a=a, b=b, imm=plan.offset), plan.bound)

    def _scaled(self, number: int | halves.Both) -> int:
        """A constant's word in the ROM."""
        if isinstance(number, halves.Both):
            return self._scaled(number.high) << self._multiplier.width | self._scaled(number.low)
        return number * self._multiplier.factor % self._multiplier.prime

    def _word(self, word: int, line: Line) -> Task:
        if word not in self._words:
            self._words[word] = self._bounded(self._task(Op.CONST, words=(word,)), min(word, 1))
            self._words[word].line = line
        return self._words[word]

    def _plain(self, source: Source) -> Source:
        """The element out of Montgomery's form, and canonical, as `store` takes it."""
        if not self._multiplier.lazy:
            divisor = self._trimmer.divisor % self._multiplier.prime if self._trimmer else 1
            return self._shifted(self._product(source, self._word(divisor, self._line)))
        one = self._word(1, self._line)
        # The product of 1 and any positive value is from 1 to p, so this is x + 1, and then x.
        successor = self._sum(Op.ADD, source, self._word(self._scaled(1), self._line))
        return self._task(Op.SUB, a=self._product(successor, one), b=one)

    def _shifted(self, source: Source) -> Source:
        """Doubling g times modulo 2^g * p leaves the residue modulo p, shifted up by g.

        The trimmer does the work of all doublings but one, and divides by a constant.
        """
        if self._trimmer:
            trimmed = self._task(Op.TRIM, a=source)
            return self._task(Op.ADD, a=trimmed, b=trimmed)
        for _ in range(self._multiplier.guard_bits):
            source = self._task(Op.ADD, a=source, b=source)
        return source

    def _element(self, value: Value) -> Task:
        match value.op:
            case ops.Arithmetic() as arithmetic:
                a, b = map(self.source, value.args)
                op = ARITHMETIC[arithmetic]
                return self._product(a, b) if op is Op.MUL else self._sum(op, a, b)
            case halves.Product() as wide:
                a, b = map(self.source, value.args)
                return self._product(a, b, WIDE_PRODUCTS[wide])
            case halves.Pair(first_is_high, second_is_high):
                a, b = map(self.source, value.args)
                return self._choice(Op.PAIR, a, b, imm=first_is_high + 2 * second_is_high)
            case ops.Inverse():
                assert self._inverter
                raw = self._task(Op.INVERT, a=self._plain(self.source(value.args[0])))
                word = self._inverter.into_form(self._multiplier.factor)
                return self._product(raw, self._word(word, value.line))
            case ops.Lookup(table, start):
                words = tuple(map(self._scaled, table))
                return self._bounded(self._task(Op.CONST, words=words, imm=start, indexed=True), 1)
            case ops.FromBytes():
                raw = self._task(Op.LOAD, imm=self._addresses[value.args[0]])
                scale = self._word(self._scaled(self._multiplier.factor), value.line)
                return self._product(raw, scale)
        flag, a, b = map(self.source, value.args)
        return self._select(a, b, flag)

    def _bit(self, value: Value, original: Value) -> Task:
        match value.op, value.args:
            case ops.Constant(bit), _:
                return self._task(Op.LOGIC, d=isa.TRUE if bit else isa.FALSE)
            case ops.IsZero(), [element]:
                canonical = self._plain if self._multiplier.lazy else self._shifted
                return self._task(Op.ZERO, a=canonical(self.source(element)))
            case ops.IsSquare(), [element]:
                symbol = self._task(Op.LEGENDRE, a=self._plain(self.source(element)))
                return self._task(Op.ZERO, a=symbol)
            case ops.IsOdd(), [element]:
                self._store(element, self._addresses[original])
                return self._task(Op.BIT, imm=8 * self._addresses[original])
            case ops.BitAt(start, step), [string, *_]:
                position = 8 * self._addresses[string] + start
                return self._task(Op.BIT, d=INDEXING[step], imm=position)
            case ops.Differ(), [one, other]:
                return self.move(Op.DIFFER, self._addresses[one], one.size, self._addresses[other])
        assert isinstance(value.op, ops.Logic)
        a, b = self.source(value.args[0]), self.source(value.args[-1])
        return self._task(Op.LOGIC, a=a, b=b, d=TRUTH_TABLES[value.op])

    def _string(self, value: Value, address: int) -> None:
        match value.op:
            case ops.Constant(string):
                for byte, run in groupby(string):
                    size = len(list(run))
                    self.move(Op.FILL, address, size, byte)
                    address += size
            case ops.ToBytes():
                self._store(value.args[0], address)
            case ops.Squeeze():
                self._squeeze(value.size, address)
            case ops.Join():
                for part in value.args:
                    self.deliver(part, address)
                    address += part.size
            case ops.Shake256():
                self._shake(value, address)
            case ops.Bytewise() | ops.Select():
                *flag, laid_over, base = value.args
                self.deliver(base, address)
                chooser = self.source(flag[0]) if flag else None
                source = self._addresses[laid_over]
                self.move(BYTEWISE[value.op], address, value.size, source, chooser)

    def _store(self, element: Value, address: int) -> None:
        plain = self._plain(self.source(element))
        self._task(Op.SEEK, imm=address)
        self._task(Op.STORE, a=plain)

    def _sponge(self, value: Value) -> None:
        if not isinstance(value.op, ops.Shift):
            self._task(Op.CLEAR if isinstance(value.op, ops.Begin) else Op.PERMUTE)
            return
        for part in value.args[1:]:
            self._absorb(part.size, self._addresses[part])
        for byte, run in groupby(value.op.literal):
            self._absorb(len(list(run)), byte, is_literal=True)

    def _absorb(self, size: int, imm: int, is_literal: bool = False) -> None:
        if size:
            self._task(Op.SPAN, imm=size)
            self._task(Op.ABSORB, d=int(is_literal), imm=imm, span=size)

    def _shake(self, value: Value, address: int) -> None:
        self._task(Op.CLEAR)
        room = RATE_BYTES
        for part in value.args:
            start, left = self._addresses[part], part.size
            while left:
                size = min(left, room)
                self._absorb(size, start)
                start, left, room = start + size, left - size, room - size
                if not room:
                    self._task(Op.PERMUTE)
                    room = RATE_BYTES
        padding = ((1, 0x9F),) if room == 1 else ((1, 0x1F), (room - 2, 0), (1, 0x80))
        for size, byte in padding:
            self._absorb(size, byte, is_literal=True)
        self._squeeze(value.size, address)

    def _squeeze(self, size: int, address: int) -> None:
        for done in range(0, size, RATE_BYTES):
            self._task(Op.PERMUTE)
            self.move(Op.SQUEEZE, address + done, min(RATE_BYTES, size - done), 0)
