"""The ways to run an operation, behind one signature."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple

from isocore.design.builder import build
from isocore.design.folder import Build
from isocore.design.recipe import Recipe
from isocore.host import progress, tools
from isocore.host.errors import CheckError, InputError, unknown
from isocore.ir.ops import Rejected
from isocore.ir.signature import Exchange, Input
from isocore.machine.capacity import oversize
from isocore.machine.cores import Core, configure
from isocore.machine.isa import Status
from isocore.model import model
from isocore.protocols.catalog import BROKEN, WARNING
from isocore.run import harness
from isocore.run.serial import remote
from isocore.run.serial.link import Port

BACKENDS = ("rtl", "cocotb", "model", "plain")
OLD_FOLDER = (
    "This folder has format 1, so its core checks neither its ROMs, its inputs nor a peer's key. "
    "Build it again to get those checks."
)


class Answer(NamedTuple):
    outputs: dict[str, bytes]
    cycles: int | None


# Takes an operation's name and its packed inputs.
Backend = Callable[[str, bytes], Answer]


class Target:
    """A recipe or a build folder. Each is made from the other only if something needs it."""

    def __init__(self, source: Recipe | Build) -> None:
        self.params = source.params
        self.design = source
        self._recipe = source if isinstance(source, Recipe) else None
        self.built = source if isinstance(source, Build) else None

    @property
    def recipe(self) -> Recipe:
        self._recipe = self._recipe or self.build.recipe()
        return self._recipe

    @property
    def build(self) -> Build:
        self.built = self.built or build(self.recipe)
        return self.built

    @property
    def core(self) -> Core:
        """Found without compiling."""
        source = self.design
        return source.core if isinstance(source, Build) else configure(self.params, source.core)

    @property
    def exchanges(self) -> Mapping[str, Exchange]:
        source = self.design
        return source.exchanges if isinstance(source, Build) else source.program.exchanges

    @cached_property
    def inputs(self) -> dict[str, tuple[Input, ...]]:
        """Each operation's inputs, found without compiling."""
        source = self.design
        if isinstance(source, Build):
            return {name: signature.inputs for name, signature in source.signatures.items()}
        with source.running():
            return {n: op.inputs(self.params) for n, op in source.program.operations.items()}

    @property
    def notes(self) -> list[str]:
        """What a user of this design should know."""
        source = self.design
        protocols = source.protocols if isinstance(source, Build) else source.chosen_protocols
        is_broken = not BROKEN.isdisjoint(protocols)
        excess = oversize(self.built.image) if self.built else None
        is_old = self.built and not self.built.record.rom_tags
        return [note for note in (is_broken and WARNING, excess, is_old and OLD_FOLDER) if note]

    @property
    def identity(self) -> dict[str, str | int]:
        """The keys that head a command's JSON. Plain integers need no build, and name none."""
        if self.built is None:
            return {"params": self.params.name}
        return {
            "params": self.params.name,
            "core": self.built.core.name,
            "multipliers": self.built.core.lanes,
            "build_id": self.built.id,
            **({"program_id": self.built.program_id} if self.built.program_id else {}),
        }


class Rejection(CheckError):
    """The operation refused its input, and gave no output."""


def rejection(name: str, causes: Iterable[str]) -> Rejection:
    """The core does not say which of an operation's checks failed, so it has several causes."""
    return Rejection(f"{name} rejected its input: {'; or '.join(causes)}".rstrip(": "))


def unpack(build: Build, name: str, outcome: model.Outcome) -> Answer:
    if outcome.status == Status.REJECTED:
        raise rejection(name, build.figures[name]["rejections"])
    if outcome.status != Status.OK:
        meaning = next((f" ({known.name})" for known in Status if known == outcome.status), "")
        raise CheckError(f"{name} ended with status {outcome.status}{meaning}")
    return Answer(build.outputs(name, outcome.output), outcome.cycles)


def run_plain(recipe: Recipe, name: str, inputs: bytes) -> Answer:
    progress.report(f"{name} on plain integers")
    try:
        with recipe.running():
            return Answer(recipe.program.operations[name].evaluate(recipe.params, inputs), None)
    except Rejected as refusal:
        raise rejection(name, refusal.args[:1]) from None


def _run_model(build: Build, job: harness.Request) -> model.Outcome:
    progress.report(f"{job.name} on the model")
    return model.run(build.image, job.number, job.inputs, message=job.message)


@contextmanager
def open_backend(
    kind: str | Port, target: Target, waves: harness.Waves | None = None
) -> Iterator[Backend]:
    def through(start: Callable[[harness.Request], model.Outcome]) -> Backend:
        return lambda name, inputs: unpack(
            target.build, name, start(harness.request(target.build, name, inputs))
        )

    if isinstance(kind, str) and kind not in BACKENDS:
        raise unknown("back end", kind, BACKENDS)
    if waves and kind != "rtl":
        raise InputError("--waves works with --backend rtl only")
    if kind in ("rtl", "cocotb"):
        tools.find("verilator")  # before a long compile, not after
    if isinstance(kind, Port):
        with remote.session(kind, lambda: target.build) as board:
            yield through(board.start)
    elif kind == "rtl":
        with harness.session(target.build, waves) as session:
            yield through(session.start)
    elif kind == "cocotb":
        from isocore.run import cocotb_host  # slow to import

        yield through(lambda job: cocotb_host.start(target.build, job))
    elif kind == "model":
        yield through(lambda job: _run_model(target.build, job))
    else:
        yield lambda name, inputs: run_plain(target.recipe, name, inputs)
