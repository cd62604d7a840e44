"""The cycle-accurate model. It costs time per operation, not per cycle."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, NoReturn

import gmpy2

from isocore.hashing import keccak
from isocore.hashing.pieces import pieces
from isocore.machine import isa, lazy
from isocore.machine.cores import Core
from isocore.machine.image import Image
from isocore.machine.isa import Instruction, Op
from isocore.model.halves import Halves
from isocore.model.interpreter import Interpreter, Observer, Violation, Watcher, Words
from isocore.model.shortcut import shortcut


class Outcome(NamedTuple):
    """What one start of the core leads to."""

    status: int
    output: bytes
    cycles: int | None


@dataclass
class _Loop:
    last: int
    index: int = 0


class Integers:
    """Sums are the RTL's to the bit. A product is congruent to the RTL's modulo p."""

    # The same arithmetic as text, for the shortcuts. It may use the `names`.
    expressions: ClassVar[dict[Op, str]] = {
        Op.ADD: "({a} + {b}) % bound",
        Op.SUB: "({a} - {b}) % bound",
        Op.MUL: "{a} * {b} * unscale % p",
    }

    def __init__(self, core: Core) -> None:
        self.core = core
        self.p, self.bound = gmpy2.mpz(core.multiplier.prime), gmpy2.mpz(core.multiplier.bound)
        self.unscale = gmpy2.invert(core.multiplier.factor, self.p)

    @property
    def names(self) -> dict[str, Any]:
        return vars(self)

    def add(self, a: Any, b: Any) -> Any:
        return (a + b) % self.bound

    def sub(self, a: Any, b: Any, f: int) -> Any:
        return (a - b) % self.bound

    def mul(self, a: Any, b: Any) -> Any:
        return a * b * self.unscale % self.p

    def _inverted(self, a: Any) -> int:
        """What the inverter takes of a register."""
        plain = int(a >> self.core.multiplier.guard_bits)
        if plain >= self.p:
            raise Violation("it inverts a value that is not below p")
        return plain

    def invert(self, a: Any) -> Any:
        assert self.core.inverter
        return gmpy2.mpz(self.core.inverter.result(self._inverted(a)))

    def legendre(self, a: Any) -> Any:
        return gmpy2.mpz(gmpy2.jacobi(self._inverted(a), self.p) < 0)

    def trim(self, a: Any) -> Any:
        assert self.core.trimmer
        return self.core.trimmer.result(a, int(self.p)) << self.core.multiplier.guard_bits - 1

    def select(self, flag: int, a: Any, b: Any) -> Any:
        return (b, a)[flag]

    def constant(self, word: int) -> Any:
        return gmpy2.mpz(word)

    def lookup(self, words: Words, start: int, loop: _Loop) -> Any:
        return self.constant(words[start + loop.index])

    def indices(self, loop: _Loop) -> Sequence[int]:
        return [loop.index]

    def item(self, values: Sequence[Any], loop: _Loop) -> Any:
        return values[0]

    def keep(self, value: Any, replaced: Mapping[int, Any], loop: _Loop) -> list[Any]:
        return [value]

    def is_zero(self, a: Any) -> int:
        return int(int(a) == 0)

    def logic(self, table: int, a: int, b: int) -> int:
        return table & 1 if table in (isa.FALSE, isa.TRUE) else table >> 2 * a + b & 1

    def declassify(self, flag: int) -> int:
        return int(flag)

    def load(self, data: list[int]) -> Any:
        return gmpy2.mpz(int.from_bytes(bytes(data), "little"))

    def store(self, a: Any) -> list[int]:
        size = self.core.element_bytes
        return list(
            (int(a >> self.core.multiplier.guard_bits) % 256**size).to_bytes(size, "little")
        )

    def bit(self, buffer: list[int], start: int, step: int, loop: _Loop | None) -> int:
        position = start + step * loop.index if loop else start
        if position < 0:
            raise Violation("it reads a bit from before the buffer")
        return buffer[position >> 3] >> (position & 7) & 1

    def byte(self, value: int) -> int:
        return value

    def byte_xor(self, a: int, b: int) -> int:
        return a ^ b

    def byte_and(self, a: int, b: int) -> int:
        return a & b

    def differ(self, a: list[int], b: list[int]) -> int:
        return int(bytes(a) != bytes(b))

    def empty_sponge(self) -> bytes:
        return keccak.EMPTY

    def shift(self, sponge: bytes, byte: int) -> bytes:
        return keccak.shift(sponge, bytes([byte]))

    def permute(self, sponge: bytes) -> bytes:
        return keccak.permute(sponge)

    def first_byte(self, sponge: bytes) -> int:
        return sponge[0]


def _refuse(total: Any) -> NoReturn:
    raise Violation("a difference is negative" if total < 0 else "a sum overflows its register")


class LazyIntegers(Integers):
    """Every result is the RTL's to the bit. A sum that the RTL would wrap round is refused."""

    expressions: ClassVar[dict[Op, str]] = {
        Op.ADD: "t if (t := {a} + {b}) < bound else refuse(t)",
        Op.SUB: "t if 0 <= (t := {a} - {b} + offsets[{f}]) < bound else refuse(t)",
        Op.MUL: "((t := {a} * {b}) + ((t & mask) * negated_inverse & mask) * p) >> factor_bits",
    }

    def __init__(self, core: Core) -> None:
        super().__init__(core)
        self.offsets = [multiple * self.p for multiple in lazy.MULTIPLES]
        self.factor_bits, self.refuse = core.multiplier.factor.bit_length() - 1, _refuse
        self.mask = gmpy2.mpz(core.multiplier.factor - 1)
        self.negated_inverse = gmpy2.invert(-self.p, self.mask + 1)

    def add(self, a: Any, b: Any) -> Any:
        total = a + b
        return total if total < self.bound else _refuse(total)

    def sub(self, a: Any, b: Any, f: int) -> Any:
        total = a - b + self.offsets[f]
        return total if 0 <= total < self.bound else _refuse(total)

    def mul(self, a: Any, b: Any) -> Any:
        """Montgomery's reduction gives the least integer from a * b / R on with that residue."""
        product = a * b
        quotient = (product & self.mask) * self.negated_inverse & self.mask
        return (product + quotient * self.p) >> self.factor_bits


def integers(core: Core) -> Integers | Halves:
    each = LazyIntegers(core) if core.multiplier.lazy else Integers(core)
    return Halves(each, each, core.multiplier.width) if core.fp2 else each


class _Hurried(Interpreter):
    """Times a routine in full once for each way in which earlier work can be in flight."""

    def __init__(self, image: Image, entry: int) -> None:
        self._integers = integers(image.core)
        super().__init__(image, self._integers, entry)
        self._timed: set[Hashable] = set()

    def _call_or_return(self, instruction: Instruction) -> None:
        super()._call_or_return(instruction)
        if instruction.op is not Op.CALL:
            return
        start, registers, clock = self.address, self.registers, self.clock
        if start not in self.image.shortcuts:
            expressions, names = self._integers.expressions, self._integers.names
            self.image.shortcuts[start] = shortcut(self.image, start, expressions, names)
        found = self.image.shortcuts[start]
        if not (found and found.is_safe(self.pointers)):
            return
        late = {}
        if max(registers.ready) > clock:
            late = {r: ready - clock for r, ready in enumerate(registers.ready) if ready > clock}
        if not found.waits_for(late, self.pointers):
            return
        held = (unit.all_free_at > clock and unit.holds(clock) for unit in self._units.values())
        conditions = (start, frozenset(late.values()), *held)
        if conditions in self._timed:
            found.run(registers.values, self.pointers)
            for operand, cycle in found.unfinished:
                register = self.locate(operand)
                registers.ready[register], registers.earlier[register] = self.clock + cycle, None
                self._write_cycles.add(self.clock + cycle)
            for op, cycle in found.holding:
                for copies, lead, hold, _ in self._needs[op]:
                    copies.reserve(self.clock + cycle + lead, hold)
            for op, times in found.issued.items():
                self.issued[op] += times
            self.address, self._return_address = self._return_address or 0, None
            self.clock += found.returns
        self._timed.add(conditions)


def run(
    image: Image,
    operation: int,
    inputs: bytes,
    observer: Observer | None = None,
    watch: Watcher | None = None,
    message: bytes = b"",
    issued: Counter[Op] | None = None,
) -> Outcome:
    """Writes the inputs, starts operation number `operation`, and feeds it until it is done.

    It adds to `issued` how often each kind of instruction ran.
    """
    supply = pieces(message)
    entry = min(operation, image.sizes.operations)
    machine = (
        Interpreter(image, integers(image.core), entry, observer, watch)
        if observer or watch
        else _Hurried(image, entry)
    )
    if image.hardware.noise:  # unless the caller has added a draw, the start draws nothing
        inputs = inputs.ljust(image.sizes.input_bytes, b"\0")
    machine.buffer[: len(inputs)] = inputs
    try:
        while (instruction := machine.advance()).op is not Op.HALT:
            if instruction.op is Op.AWAIT:
                machine.resume(next(supply))
                continue
            taken = instruction.op is Op.JUMP
            if instruction.op is Op.LOOP:
                machine.open_loop(instruction, _Loop(instruction.imm))
            elif instruction.op in isa.CLOSES_LOOP:
                loop = machine.loops[-1]
                loop.index += 1
                taken = loop.index <= loop.last
                if instruction.op is Op.UNTIL:
                    taken &= not int(machine.public.read(0, machine.clock))
                if not taken:
                    machine.loops.pop()
            elif instruction.op is Op.BRANCH:
                taken = machine.public.read(0, machine.clock) == instruction.f & 1
            machine.step(instruction, instruction.imm if taken else None)
        if image.sizes.input_bytes + instruction.imm > image.sizes.buffer_bytes:
            raise Violation("it releases more than the buffer holds")
        output = bytes(machine.buffer[image.sizes.input_bytes :][: instruction.imm])
        status = machine.locate(instruction.d)
    except (Violation, IndexError, TypeError, ValueError) as error:
        where = f"ROM word {machine.address}, cycle {machine.clock}"
        raise Violation(f"the program is faulty at {where}: {error}") from None
    if issued is not None:
        issued.update({op: machine.issued[op] for op in Op})
    return Outcome(status, output, machine.clock + 1)
