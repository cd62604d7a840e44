"""The ways to run an operation, behind one signature."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from typing import NamedTuple, Protocol

from isocore.design.builder import build
from isocore.design.folder import Build
from isocore.design.recipe import Recipe
from isocore.host import progress, tools
from isocore.host.errors import CheckError, InputError, unknown
from isocore.ir.ops import Rejected
from isocore.ir.signature import Exchange, Input
from isocore.lang import drawing
from isocore.machine.capacity import oversize
from isocore.machine.cores import Core, configure
from isocore.machine.image import Image
from isocore.machine.isa import Status
from isocore.machine.noise import Noise
from isocore.model import model
from isocore.model.interpreter import Observer
from isocore.protocols.catalog import BROKEN, WARNING
from isocore.run import harness
from isocore.run.draws import NO_DRAW, Draw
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


class Backend(Protocol):
    def __call__(self, name: str, inputs: bytes, draw: Draw = NO_DRAW) -> Answer:
        """Takes an operation's packed inputs. The keys that it draws come among the outputs."""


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
    def noise(self) -> Noise | None:
        source = self.design
        return source.image.hardware.noise if isinstance(source, Build) else source.noise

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


def unpack(build: Build, name: str, outcome: model.Outcome, draw: Draw = NO_DRAW) -> Answer:
    if outcome.status == Status.REJECTED:
        raise rejection(name, build.figures[name]["rejections"])
    if outcome.status != Status.OK:
        meaning = next((f" ({known.name})" for known in Status if known == outcome.status), "")
        raise CheckError(f"{name} ended with status {outcome.status}{meaning}")
    signature, draws = build.signatures[name], build.figures[name]["draws"]
    keys = draw.keys(signature.inputs, draws, outcome.output[sum(signature.outputs.values()) :])
    return Answer(_with_keys(build.outputs(name, outcome.output), keys), outcome.cycles)


def _with_keys(outputs: dict[str, bytes], keys: dict[str, bytes]) -> dict[str, bytes]:
    if clash := outputs.keys() & keys.keys():
        raise InputError(f"{min(clash)} is an output too, so give it as an input")
    return keys | outputs


def run_plain(recipe: Recipe, name: str, inputs: bytes, draw: Draw = NO_DRAW) -> Answer:
    progress.report(f"{name} on plain integers")
    try:
        with recipe.running():
            operation, params = recipe.program.operations[name], recipe.params
            if not draw.choice:
                return Answer(operation.evaluate(params, inputs), None)
            size, specs = operation.input_size(params), operation.inputs(params)
            inputs = inputs[:size] + draw.tail(name, recipe.noise) + inputs[size:]
            outputs = recipe.as_compiled(operation).evaluate(params, inputs)
            keys = draw.keys(specs, drawing.draws(specs), outputs.pop(drawing.RELEASED, b""))
            return Answer(_with_keys(outputs, keys), None)
    except Rejected as refusal:
        raise rejection(name, refusal.args[:1]) from None


def run_model(
    image: Image, job: harness.Request, observer: Observer | None = None
) -> model.Outcome:
    inputs = job.inputs + job.draw.tail(job.name, image.hardware.noise)
    outcome = model.run(image, job.number, inputs, observer, message=job.message)
    return outcome._replace(cycles=(outcome.cycles or 0) + job.draw.cycles(image.hardware.noise))


def _run_model(build: Build, job: harness.Request) -> model.Outcome:
    progress.report(f"{job.name} on the model")
    return run_model(build.image, job)


@contextmanager
def open_backend(
    kind: str | Port, target: Target, waves: harness.Waves | None = None
) -> Iterator[Backend]:
    def through(start: Callable[[harness.Request], model.Outcome]) -> Backend:
        return lambda name, inputs, draw=NO_DRAW: unpack(
            target.build, name, start(harness.request(target.build, name, inputs, draw)), draw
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
        yield lambda name, inputs, draw=NO_DRAW: run_plain(target.recipe, name, inputs, draw)
