"""Values as numbered terms, so that two computations are equal exactly if their numbers are."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

from isocore.hashing.keccak import RATE_BYTES
from isocore.ir import ops
from isocore.ir.graph import Call, Group, Region, Statement, Trace, Value, members
from isocore.machine import isa
from isocore.machine.cores import Core
from isocore.model.interpreter import Violation, Words


@dataclass(frozen=True)
class Unkept:
    """What a register of a loop's list holds, until the pass has written its item."""

    register: int


class Symbols:
    """The algebra of terms. Once `closed`, it refuses any term that it has not seen.

    Where terms are residues modulo p, `one` is the word by which a product changes nothing.
    """

    def __init__(self, element_bytes: int, one: int | None = None) -> None:
        self.closed = False
        self._element_bytes = element_bytes
        self._numbers: dict[tuple[Any, ...], int] = {}
        self._one = -1 if one is None else self.constant(one)

    def opened(self) -> "Symbols":
        """The same terms, and any others: for the half of a register that may be of no use."""
        twin = copy(self)
        twin.closed = False
        return twin

    def term(self, *key: Any) -> int:
        number = self._numbers.get(key)
        if number is not None:
            return number
        if not self.closed:
            return self._numbers.setdefault(key, len(self._numbers))
        if key[0] == "declassify":
            raise Violation("it makes a secret public that the source does not declassify")
        raise Violation("data flow: the source never computes this value")

    def add(self, a: int, b: int) -> int:
        return self.term("add", a, b) if a < b else self.term("add", b, a)

    def sub(self, a: int, b: int, f: int = 0) -> int:
        return self.term("sub", a, b)

    def mul(self, a: int, b: int) -> int:
        if a > b:
            a, b = b, a
        return b if a == self._one else self.term("mul", a, b)  # no term comes before `one`

    def invert(self, a: int) -> int:
        return self.term("invert", a)

    def legendre(self, a: int) -> int:
        return self.term("legendre", a)

    def trim(self, a: int) -> int:
        return self.term("trim", a)

    def select(self, flag: int, a: int, b: int) -> int:
        return a if a == b else self.term("select", flag, a, b)

    def constant(self, word: int) -> int:
        return self.term("constant", word)

    def lookup(self, words: Words, start: int, loop: Region) -> int:
        return self.term("lookup", loop, *(words[start + index] for index in range(loop.count)))

    def indices(self, loop: Region) -> Sequence[int]:
        return range(loop.count)

    def item(self, values: Sequence[int], loop: Region) -> int:
        return self.term("item", loop, *values)

    def keep(self, value: int, replaced: Mapping[int, Any], loop: Region) -> list[int]:
        """The list as the loop will leave it, if nothing else in any pass writes there."""
        if any(held != Unkept(register) for register, held in replaced.items()):
            raise Violation("data flow: something else writes to a list that the loop collects")
        return [self.term("kept", loop, value, index) for index in self.indices(loop)]

    def is_zero(self, a: int) -> int:
        return self.term("is_zero", a)

    def logic(self, table: int, a: Any, b: Any) -> Any:
        if table == isa.FIRST:
            return a
        return self.term("logic", table, *(() if table in (isa.FALSE, isa.TRUE) else (a, b)))

    def declassify(self, flag: int) -> int:
        return self.term("declassify", flag)

    def load(self, data: list[int]) -> int:
        return self.term("load", *data)

    def store(self, a: int) -> list[int]:
        return [self.term("store", a, place) for place in range(self._element_bytes)]

    def bit(self, buffer: list[int], start: int, step: int, loop: Region | None) -> int:
        low, high = sorted((start, start + step * (loop.count - 1) if loop else start))
        reached = [buffer[place] for place in range(low >> 3, (high >> 3) + 1)]
        return self.term("bit", start - low // 8 * 8, step, loop, *reached)

    def byte(self, value: int) -> int:
        return self.term("byte", value)

    def byte_xor(self, a: int, b: int) -> int:
        return self.term("byte_xor", *sorted((a, b)))

    def byte_and(self, a: int, b: int) -> int:
        return self.term("byte_and", *sorted((a, b)))

    def differ(self, a: list[int], b: list[int]) -> int:
        return self.term("differ", *sorted((tuple(a), tuple(b))))

    def empty_sponge(self) -> int:
        return self.term("sponge")

    def shift(self, sponge: int, byte: int) -> int:
        return self.term("shift", sponge, byte)

    def permute(self, sponge: int) -> int:
        return self.term("permute", sponge)

    def first_byte(self, sponge: int) -> int:
        return self.term("first_byte", sponge)


class SourceTerms:
    """The term of every value of an operation. A region's state gets terms of its own."""

    def __init__(self, trace: Trace, symbols: Symbols, core: Core) -> None:
        self._symbols, self._multiplier, self._inverter = symbols, core.multiplier, core.inverter
        self._trimmer = core.trimmer
        inputs = [symbols.term("input", place) for place in range(trace.inputs.size)]
        self.of: dict[Any, Any] = {trace.inputs: inputs, trace.message: None}
        self._run(trace.body)

    def _assign(self, targets: list[Group], sources: list[Group]) -> None:
        self.of.update(zip(members(targets), [self.of[v] for v in members(sources)], strict=True))

    def _run(self, body: Sequence[Statement]) -> None:
        of, symbols = self.of, self._symbols
        arithmetic: dict[ops.Op, Callable[[int, int], int]]
        arithmetic = {ops.ADD: symbols.add, ops.SUB: symbols.sub, ops.MUL: symbols.mul}
        for step in body:
            if isinstance(step, Value):
                if isinstance(step.op, ops.Arithmetic):
                    of[step] = arithmetic[step.op](of[step.args[0]], of[step.args[1]])
                else:
                    of[step] = self._term(step, *(of[arg] for arg in step.args))
            elif isinstance(step, Call):
                self._assign(step.routine.parameters, step.arguments)
                self._run(step.routine.body)
                self._assign(step.results, step.routine.results)
            elif isinstance(step, Region):
                of[step.index] = step
                for value in members(step.carried + step.results):
                    of[value] = symbols.term("state", value)
                self._run(step.body)
                for value, items in zip(step.collected, step.lists, strict=True):
                    of.update(zip(items, symbols.keep(of[value], {}, step), strict=True))

    def _shifted_residue(self, term: int) -> int:
        term = self._symbols.trim(term) if self._trimmer else term
        for _ in range(1 if self._trimmer else self._multiplier.guard_bits):
            term = self._symbols.add(term, term)
        return term

    def _plain(self, term: int) -> int:
        """x / R, in the steps that make it canonical."""
        symbols, kind = self._symbols, self._multiplier
        if not kind.lazy:
            divisor = self._trimmer.divisor % kind.prime if self._trimmer else 1
            return self._shifted_residue(symbols.mul(term, symbols.constant(divisor)))
        one = symbols.constant(1)
        successor = symbols.add(term, symbols.constant(kind.factor % kind.prime))
        return symbols.sub(symbols.mul(successor, one), one)

    def _shake(self, message: list[int], size: int) -> list[int]:
        symbols, rate = self._symbols, RATE_BYTES
        padding = [0x1F] + [0] * (-(len(message) + 1) % rate)
        padding[-1] |= 0x80
        sponge = symbols.empty_sponge()
        for count, byte in enumerate([*message, *map(symbols.byte, padding)]):
            sponge = sponge if count % rate or not count else symbols.permute(sponge)
            sponge = symbols.shift(sponge, byte)
        return self._squeezed(sponge, size)

    def _squeezed(self, sponge: int, size: int) -> list[int]:
        symbols, output = self._symbols, []
        for count in range(size):
            sponge = sponge if count % RATE_BYTES else symbols.permute(sponge)
            output.append(symbols.first_byte(sponge))
            sponge = symbols.shift(sponge, symbols.byte(0))
        return output

    def _term(self, value: Value, *args: Any) -> Any:
        symbols, factor, p = self._symbols, self._multiplier.factor, self._multiplier.prime
        match value.op:
            case ops.Constant(number) if value.kind == "field":
                return symbols.constant(number * factor % p)
            case ops.Constant(bit) if value.kind == "bit":
                return symbols.logic(isa.TRUE * bit, None, None)
            case ops.Constant(string):
                return [symbols.byte(byte) for byte in string]
            case ops.Lookup(table, start):
                return symbols.lookup([entry * factor % p for entry in table], start, args[0])
            case ops.Item(step):
                return symbols.item(args[:-1][::step], args[-1])
            case ops.FromBytes():
                return symbols.mul(symbols.load(args[0]), symbols.constant(factor * factor % p))
            case ops.Inverse() if self._inverter:
                word = self._inverter.into_form(factor)
                return symbols.mul(symbols.invert(self._plain(*args)), symbols.constant(word))
            case ops.IsSquare() if self._inverter:
                return symbols.is_zero(symbols.legendre(self._plain(*args)))
            case ops.ToBytes():
                return symbols.store(self._plain(*args))
            case ops.IsZero() if self._multiplier.lazy:
                return symbols.is_zero(self._plain(*args))
            case ops.IsZero():
                return symbols.is_zero(self._shifted_residue(*args))
            case ops.IsOdd():
                return symbols.bit(symbols.store(self._plain(*args)), 0, 0, None)
            case ops.Logic() as logic:
                return symbols.logic(_truth_table(logic, len(args)), args[0], args[-1])
            case ops.BitAt(start, step):
                return symbols.bit(args[0], start, step, args[1] if step else None)
            case ops.Slice(start, stop):
                return args[0][start:stop]
            case ops.Join():
                return [byte for part in args for byte in part]
            case ops.Shake256(size):
                return self._shake([byte for part in args for byte in part], size)
            case ops.Begin():
                return symbols.empty_sponge()
            case ops.NextPiece():
                return [symbols.term("piece", value, place) for place in range(value.size)]
            case ops.Shift(literal):
                data = [byte for part in args[1:] for byte in part]
                return reduce(symbols.shift, [*data, *map(symbols.byte, literal)], args[0])
            case ops.Permute():
                return symbols.permute(*args)
            case ops.Squeeze(size):
                return self._squeezed(args[0], size)
            case ops.BYTES_XOR:
                return list(map(symbols.byte_xor, *args))
            case ops.BYTES_AND:
                return list(map(symbols.byte_and, *args))
            case ops.Select() if value.kind == "bytes":
                return [symbols.select(args[0], *pair) for pair in zip(*args[1:], strict=True)]
            case ops.Select():
                return symbols.select(*args)
            case ops.Declassify():
                return symbols.declassify(*args)
            case ops.Differ():
                return symbols.differ(*args)
        raise Violation(f"the checker does not know {value.op}")


def _truth_table(logic: ops.Logic, operands: int) -> int:
    """From the operation's meaning, so that the back end's own tables are checked too."""
    rows = product((0, 1), repeat=2)
    return sum(logic.combine(*row[:operands]) << place for place, row in enumerate(rows))
