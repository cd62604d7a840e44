"""The checker. It trusts neither the scheduler, the allocator, the linker nor the encoder.

It runs the ROM's words on symbols, cycle by cycle, and holds each result against the source
graph. A loop is checked by induction: once, from any state. Control flow must be exactly the
source's, so only a bit that the source declassifies can affect time.

On a lazy core each register also has a range. The induction assumes the bounds that are claimed for
a loop's state, and holds the way in and every pass to them.

Nothing may be in flight where control flow joins, but for the way back round an innermost loop.
Such a loop is checked for a second pass, which starts with all that the first left in flight.
"""

from collections.abc import Mapping, Sequence
from typing import Any

from isocore.checker.bounds import BoundedSymbols, Element
from isocore.checker.claims import Note, Witness
from isocore.checker.symbols import SourceTerms, Symbols, Unkept
from isocore.hashing.pieces import PIECE_BYTES
from isocore.host.errors import CheckError
from isocore.ir.graph import Group, Highs, Region, Reject, Statement, Trace, Value, members, packed
from isocore.ir.ops import NextPiece
from isocore.machine.image import Image
from isocore.machine.isa import STEERED, Instruction, Op, Status
from isocore.machine.multipliers import Multiplier
from isocore.model.halves import Halves
from isocore.model.interpreter import Algebra, Interpreter, Violation
from isocore.model.model import integers

Stores = list[list[Any]]  # what the registers, the flags and the buffer hold; None is unknown


def _without(stores: Stores, places: list[set[int]]) -> Stores:
    kept = [list(store) for store in stores]
    for store, forgotten in zip(kept, places, strict=True):
        for place in forgotten:
            store[place] = None
    return kept


def _listed(region: Region, witness: Witness) -> list[int]:
    """The registers of the lists that a loop collects."""
    return [first + index for first in witness.lists for index in range(region.count)]


def _algebra(symbols: Symbols, kind: Multiplier) -> Algebra:
    return BoundedSymbols(symbols, kind) if kind.lazy else symbols


class _Walk:
    def __init__(
        self, image: Image, number: int, trace: Trace, witnesses: Mapping[Region, Witness]
    ) -> None:
        kind = image.core.multiplier
        symbols = Symbols(image.core.element_bytes, kind.factor % kind.prime if kind.lazy else None)
        self._terms = SourceTerms(trace, symbols, image.core).of
        self._lazy, self._prime = kind.lazy, kind.prime
        host_writes = max(trace.inputs.size, PIECE_BYTES if trace.message else 0)
        self._erased = [symbols.byte(0)] * host_writes
        symbols.closed = True
        self._spare = symbols.opened() if kind.fp2 else None
        algebra = _algebra(symbols, kind)
        if self._spare:
            algebra = Halves(algebra, _algebra(self._spare, kind), kind.width)
        self.machine = Interpreter(image, algebra, number)
        self.machine.buffer[: trace.inputs.size] = self._terms[trace.inputs]
        self._trace, self._witnesses = trace, witnesses
        self._depth = 0  # of regions
        # For each region, the places in each store that a pass was seen to change.
        self._changed: dict[Region, list[set[int]]] = {}
        self._assumed_too_much = False

    def operation(self, names: list[str]) -> None:
        machine, output = self.machine, self._terms[self._trace.output]
        entry = self._expect(Op.JUMP)
        machine.step(entry, entry.imm)
        self._body(self._trace.body)
        if onward := self._trace.onward:
            # That operation is checked from any state, and erases its own inputs.
            jump = self._expect(Op.JUMP)
            machine.step(jump, jump.imm)
            self._settle(names.index(onward.name))
            taken = onward.inputs.size
            if machine.buffer[taken : len(self._erased)] != self._erased[taken:]:
                raise Violation("it goes on with secrets still among its inputs")
            if machine.buffer[:taken] != output:
                raise Violation(f"data flow: {onward.name} does not get the source's inputs")
            return
        self._halt(Status.OK, len(output))
        if machine.buffer[machine.image.sizes.input_bytes :][: len(output)] != output:
            raise Violation("data flow: the output is not the source's")

    def _expect(self, op: Op, until: int = -1) -> Instruction:
        instruction = self.machine.advance(until)
        if instruction.op is not op:
            secret = "it may depend on a secret: " if instruction.op in STEERED else ""
            raise Violation(f"{secret}the source has no `{instruction.op.name.lower()}` here")
        return instruction

    def _arrive(self, address: int) -> None:
        if self.machine.address != address or self.machine.in_routine:
            raise Violation("control flow: it is not the source's")

    def _settle(self, address: int | None = None) -> None:
        if address is not None:
            self._arrive(address)
        if not self.machine.settled:
            raise Violation("hazard: work is still in flight where control flow joins or ends")

    def _halt(self, status: Status, released: int) -> None:
        halt = self._expect(Op.HALT)
        self._settle()
        if (halt.d, halt.imm) != (status, released):
            raise Violation("it halts with the wrong status or output length")
        self._require_erased()

    def _require_erased(self) -> None:
        if self.machine.buffer[: len(self._erased)] != self._erased:
            raise Violation("it halts with secrets still among its inputs")

    def _require_public(self, condition: Value | None) -> None:
        if self.machine.public.read(0, self.machine.clock) != self._terms[condition]:
            raise Violation("it branches on a secret, or on the wrong public bit")

    def _branch(self, condition: Value | None, taken_on: int) -> int:
        """Passes a branch on `condition` without taking it, and returns its target."""
        branch = self._expect(Op.BRANCH)
        self._require_public(condition)
        if branch.f != taken_on:
            raise Violation("control flow: the branch has the wrong sense")
        self.machine.step(branch)
        return branch.imm

    def _body(self, body: Sequence[Statement]) -> None:
        for step in body:
            if isinstance(step, Region):
                self._region(step, self._witnesses[step])
            elif isinstance(step, Reject):
                onward = self._branch(step.condition, 0)
                self._settle()
                known = [list(store) for store in self._stores()]
                self._halt(Status.REJECTED, 0)
                self._join(Witness(onward, onward, [], []), known, [], (), [])
                self.machine.address = onward
            elif isinstance(step, Value) and isinstance(step.op, NextPiece):
                self._expect(Op.AWAIT)
                self._require_erased()
                self.machine.resume(self._terms[step])

    def _stores(self) -> Stores:
        return [self.machine.registers.values, self.machine.flags.values, self.machine.buffer]

    def _sponge(self, state: list[Group]) -> int | None:
        return next((self._terms[v] for v in members(state) if v.kind == "sponge"), None)

    def _placed(self, state: list[Group], highs: Sequence[Highs]) -> list[Group]:
        """What each of a state's registers and flags holds. A sponge stays in its unit."""
        groups = packed(state, highs if self._spare else ())
        return [values for group in groups for values in group if values[0].kind != "sponge"]

    def _hold(self, witness: Witness, groups: list[Group], highs: Sequence[Highs]) -> list[int]:
        """Requires these values in the state. Returns the most that each can be, on a lazy core."""
        if self._sponge(groups) not in (None, self.machine.sponge):
            raise Violation("data flow: the hash unit does not hold the source's sponge")
        bounds = []
        claims = zip(witness.state, self._placed(groups, highs), witness.bounds, strict=True)
        for (is_flag, number), values, bound in claims:
            held, line = self._stores()[is_flag][number], values[0].line
            halves = held if isinstance(held, list) else [held]
            terms = [half.term if isinstance(half, Element) else half for half in halves]
            most = max(half.most if isinstance(half, Element) else 0 for half in halves)
            if terms[: len(values)] != [self._terms[value] for value in values]:
                raise Violation(f"data flow: the state does not hold the value from {line}")
            if most > bound * self._prime:
                raise Violation(f"bounds: the state from {line} may be above {bound}p")
            bounds.append(most)
        return bounds

    def _join(
        self,
        witness: Witness,
        known: Stores,
        state: list[Group],
        highs: Sequence[Highs],
        bounds: list[int],
    ) -> None:
        """Keeps only what holds on every path to this point."""
        machine = self.machine
        for store, contents in zip(self._stores(), known, strict=True):
            store[:] = contents
        claims = zip(witness.state, self._placed(state, highs), bounds, strict=True)
        for (is_flag, number), values, most in claims:
            terms = [self._terms[value] for value in values]
            self._stores()[is_flag][number] = terms[0] if is_flag else self._register(terms, most)
        for storage in (machine.registers, machine.flags, machine.public):
            storage.earlier = [None] * len(storage.earlier)  # what a write in flight replaces
        machine.pointers = [None] * len(machine.pointers)
        machine.target = machine.span = machine.public.values[0] = None
        machine.sponge = self._sponge(state)

    def _register(self, terms: list[int], most: int) -> Any:
        if self._spare and len(terms) == 1:
            terms = [*terms, self._spare.term("beside", *terms)]
        halves = [Element(term, 0, most) if self._lazy else term for term in terms]
        return halves if self._spare else halves[0]

    def _region(self, region: Region, witness: Witness) -> None:
        machine = self.machine
        if region.kind == "repeat":
            opening = self._expect(Op.LOOP)
            if opening.imm != region.count - 1:
                raise Violation("control flow: the loop has the wrong count")
            machine.open_loop(opening, region)
            machine.step(opening)
        elif region.kind == "when" and self._branch(region.condition, 0) != witness.end:
            raise Violation("control flow: the branch has the wrong target")
        machine.advance(witness.start)
        self._settle(witness.start)
        initial = self._hold(witness, region.initial, region.highs)

        entering = [list(store) for store in self._stores()]
        known, final = self._induct(region, witness, entering)
        # Only the outermost region goes again, or the work would double with each level.
        while self._assumed_too_much and not self._depth:
            self._assumed_too_much = False
            known, final = self._induct(region, witness, entering)
        # Every way out of a loop follows a pass, so its lists are as the last pass left them.
        for register in _listed(region, witness):
            known[0][register] = machine.registers.values[register]
        self._join(witness, known, region.results, region.highs, list(map(max, initial, final)))
        if region.kind == "repeat":
            machine.loops.pop()

    def _induct(
        self, region: Region, witness: Witness, entering: Stores
    ) -> tuple[Stores, list[int]]:
        """Checks one pass from any state. Returns what it leaves of `entering`, and its bounds.

        A pass of a loop may rely only on what every pass leaves alone. If it changes something
        that it could rely on, the pass proves nothing, and must be checked again without that.
        """
        changed = self._changed.setdefault(region, [set() for _ in entering])
        known = entering if region.kind == "when" else _without(entering, changed)
        self._depth += 1
        final = self._pass(region, witness, known)
        if region.kind == "when" or any(isinstance(step, Region) for step in region.body):
            self._settle()
        elif not self.machine.settled:
            first_ends = self.machine.busy_until
            final = list(map(max, final, self._pass(region, witness, known)))
            # Then the second pass leaves in flight what the first did, and so does every other.
            if first_ends > self.machine.clock:
                raise Violation("hazard: work stays in flight for more than a pass of its loop")
        self._depth -= 1
        for before, after, places in zip(known, self._stores(), changed, strict=True):
            found = [place for place, old in enumerate(before) if old != after[place]]
            places.update(found)
            if region.kind != "when" and any(before[place] is not None for place in found):
                self._assumed_too_much = True
        return _without(entering, changed), final

    def _pass(self, region: Region, witness: Witness, known: Stores) -> list[int]:
        """Returns the bounds of the state that it leaves."""
        self.machine.address = witness.start
        bounds = [most * self._prime for most in witness.bounds]
        self._join(witness, known, region.carried, region.highs, bounds)
        for register in _listed(region, witness):
            self.machine.registers.values[register] = Unkept(register)
        self._body(region.body)
        target = witness.start
        if region.kind == "repeat":
            closing = self._expect(Op.UNTIL if region.condition else Op.NEXT)
            if region.condition:
                self._require_public(region.condition)
            self.machine.step(closing)
            target = closing.imm
        elif region.kind == "while":
            target = self._branch(region.condition, 1)
        else:
            self.machine.advance(witness.end)
        if target != witness.start:
            raise Violation("control flow: the loop goes back to the wrong place")
        self._arrive(witness.end)
        return self._hold(witness, region.updated, region.highs)


def _check_wipe(image: Image) -> None:
    """From contents that are all ones, the wipe must leave nothing but zeros."""
    algebra = integers(image.core)
    machine = Interpreter(image, algebra, image.sizes.wipe_entry)
    machine.registers.values[:] = [algebra.constant(1)] * image.sizes.registers
    machine.buffer[:] = [1] * image.sizes.buffer_bytes
    entry = machine.advance()
    machine.step(entry, entry.imm)
    halt = machine.advance()
    is_blank = not any(machine.buffer) and not halt.imm
    is_blank &= all(value == algebra.constant(0) for value in machine.registers.values)
    is_blank &= machine.sponge == algebra.empty_sponge() or not image.sizes.hashes
    if not (entry.op is Op.JUMP and halt.op is Op.HALT and machine.settled and is_blank):
        raise CheckError("the checker rejects the wipe: it leaves something behind")


def check(
    image: Image,
    traces: Sequence[Trace],
    witnesses: Mapping[Region, Witness],
    notes: Sequence[Note],
) -> None:
    """Raises CheckError unless every operation of the image does what its trace says."""
    if image.misfit:
        raise CheckError(f"the checker rejects the program: {image.misfit}")
    if image.instructions[len(traces)][:4] != (Op.HALT, Status.UNKNOWN_OPERATION, 0, 0):
        raise CheckError("the checker rejects the entry table: unknown operations must halt")
    if not image.hardware.is_loadable:  # else the wipe is in the boot ROM, an image of its own
        _check_wipe(image)
    for number, trace in enumerate(traces):
        walk = _Walk(image, number, trace, witnesses)
        try:
            walk.operation([other.name for other in traces])
        except Violation as violation:
            raise CheckError(_report(walk.machine, trace, notes, violation)) from None


def _report(machine: Interpreter, trace: Trace, notes: Sequence[Note], problem: Violation) -> str:
    where = f"{trace.name} at ROM word {machine.address}, cycle {machine.clock} of its first pass"
    if machine.address >= len(notes):
        return f"the checker rejects {where}: it runs past the program"
    note, instruction = notes[machine.address], machine.image.instructions[machine.address]
    early = [f"r{number}" for number in machine.unready(instruction)]
    cause = f"hazard: it reads {' and '.join(early)} before the write lands; " if early else ""
    text = " ".join(str(instruction).split())
    return f"the checker rejects {where} (`{text}` in {note.block}, {note.line}): {cause}{problem}"
