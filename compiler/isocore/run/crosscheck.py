"""`run --check`: plain integers, the model and the RTL, compared value by value."""

import tempfile
from collections.abc import Sequence
from itertools import zip_longest
from operator import sub
from pathlib import Path
from typing import Any, NamedTuple

from isocore.backend.compiler import Compiled
from isocore.host import progress
from isocore.host.errors import CheckError, InputError
from isocore.ir.replay import replay
from isocore.machine.isa import Status
from isocore.model import model
from isocore.run import harness
from isocore.run.backends import Answer, Backend, Target, run_model, run_plain, unpack
from isocore.run.draws import NO_DRAW, Draw


class Write(NamedTuple):
    cycle: int  # in which the register RAM takes it
    register: int
    halves: Sequence[int]  # one, unless the core is Fp2-wide
    address: int = -1


class _Comparison:
    """A register may hold a secret, so a difference is located and never shown."""

    def __init__(self, target: Target, compiled: Compiled, job: harness.Request) -> None:
        self._target, self._compiled, self._job = target, compiled, job
        self._p = target.params.p
        self._unscale = pow(compiled.image.core.multiplier.factor, -1, self._p)
        self._writes: list[Write] = []

    def _difference(self, sides: str, write: Write, detail: str) -> CheckError:
        note = self._compiled.notes[write.address]
        text = " ".join(str(self._compiled.image.instructions[write.address]).split())
        return CheckError(
            f"{sides} first differ at cycle {write.cycle} of {self._job.name}, in routine "
            f"{note.block}, at {note.line}: `{text}` (ROM word {write.address}) {detail}"
        )

    def model_against_plain(self) -> model.Outcome:
        progress.report(f"{self._job.name} on the model, against plain integers")
        job, core = self._job, self._compiled.image.core
        trace = self._compiled.fused[job.number]
        noise = self._compiled.image.hardware.noise
        inputs = (job.inputs + job.draw.tail(job.name, noise))[: trace.inputs.size]
        history = replay(trace, self._p, inputs, job.message, core.fp2)

        def observe(address: int, ready: int, register: int, value: Any) -> None:
            cycle = job.draw.cycles(noise) + core.write_cycle(ready)
            write = Write(cycle, register, value if core.fp2 else [value], address)
            self._writes.append(write)
            if source := self._compiled.notes[address].value:
                found = tuple(half * self._unscale % self._p for half in write.halves)
                wanted = history[source].popleft() if history[source] else None
                if found != (wanted if core.fp2 else (wanted,)):
                    plain = "none" if wanted is None else "another"
                    detail = f"gives one value on the model, and {plain} on plain integers"
                    raise self._difference("the model and plain integers", write, detail)

        return run_model(self._compiled.image, job, observe)

    def rtl_against_model(self) -> model.Outcome:
        with tempfile.TemporaryDirectory() as scratch:
            log, failure = Path(scratch) / "writes", None
            with harness.session(self._target.build, plusargs=[f"+writes={log}"]) as session:
                try:
                    outcome = session.start(self._job)
                except CheckError as error:  # the writes so far may show why
                    failure = error
            if log.exists():
                self._compare_writes(log)
        if failure:
            raise failure
        return outcome

    def _compare_writes(self, log: Path) -> None:
        core = self._compiled.image.core
        is_exact, width = core.multiplier.lazy, core.multiplier.width  # else products are congruent

        def halves(word: int) -> list[int]:
            return [(word >> half * width) % (1 << width) for half in range(core.halves)]

        with log.open() as lines:
            fields = (line.split() for line in lines)
            seen = (Write(int(c), int(r), halves(int(v, 16))) for c, r, v in fields)
            for wanted, found in zip_longest(sorted(self._writes), seen):
                if wanted is None:
                    raise CheckError(f"the RTL writes r{found[1]} at cycle {found[0]}, unasked")
                if found is None or found[:2] != wanted[:2]:
                    instead = f"r{found[1]} at cycle {found[0]}" if found else "nothing more"
                    detail = f"should write r{wanted.register}, but the RTL writes {instead}"
                    raise self._difference("the RTL and the model", wanted, detail)
                gaps = map(sub, found.halves, wanted.halves)
                if any(gap if is_exact else gap % self._p for gap in gaps):
                    detail = "gives one value on the RTL, and another on the model"
                    raise self._difference("the RTL and the model", wanted, detail)


def checking_backend(target: Target) -> Backend:
    """Gives the RTL's answer, if all three agree on everything."""
    compiled, built = target.recipe.compiled, target.build
    if built.image.words[: len(compiled.image.words)] != compiled.image.words:
        raise InputError("--check needs the ROM that this isocore compiles; build it again")

    def run(name: str, inputs: bytes, draw: Draw = NO_DRAW) -> Answer:
        comparison = _Comparison(target, compiled, harness.request(built, name, inputs, draw))
        modelled = comparison.model_against_plain()
        simulated = comparison.rtl_against_model()
        if (simulated.status, simulated.cycles) != (modelled.status, modelled.cycles):
            raise CheckError(
                f"{name} ends with status {simulated.status} after {simulated.cycles} cycles on "
                f"the RTL, and with {modelled.status} after {modelled.cycles} on the model"
            )
        if modelled.status == Status.REJECTED:
            run_plain(target.recipe, name, inputs, draw)  # raises the rejection, if it agrees
            raise CheckError(f"{name} rejects its input on the core, but not on plain integers")
        answer, expected = (unpack(built, name, each, draw) for each in (simulated, modelled))
        plain = run_plain(target.recipe, name, inputs, draw)
        for sides, one, other in (
            ("the model and plain integers", expected, plain),
            ("the RTL and the model", answer, expected),
        ):
            for output, data in one.outputs.items():
                if data != other.outputs[output]:
                    raise CheckError(
                        f"{sides} agree on every register, but not on {name}'s {output}"
                    )
        return answer

    return run
