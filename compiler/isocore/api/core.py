"""A core: one design, and everything that can be done with it."""

import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import nullcontext
from copy import deepcopy
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from isocore.api.boundary import PathName, as_path, explaining, optional_path, public, require_type
from isocore.design import soc, timing
from isocore.design.export import export
from isocore.design.folder import Build
from isocore.design.options import Options
from isocore.design.recipe import Recipe
from isocore.host.errors import InputError
from isocore.ir.signature import Exchange
from isocore.params.primes import Params
from isocore.reports.leakage import sets as input_sets
from isocore.run import kat, runner
from isocore.run.backends import Target
from isocore.run.draws import Supply
from isocore.run.job import Result, Run
from isocore.run.saving import saving
from isocore.run.serial import remote
from isocore.run.serial.link import Port
from isocore.synth import flat, flow
from isocore.synth.report import Report

if TYPE_CHECKING:
    from isocore.reports.leakage.assess import Leakage
    from isocore.reports.page.runs import Variant
    from isocore.run.toggles import Counts


class Core:
    """Made by `build`, `load` or `prepare`. Its simulator stays alive until it is closed."""

    def __init__(self, design: Recipe | Build) -> None:
        self.target = Target(design)
        self._runner = runner.Runner(self.target)
        weakref.finalize(self, self._runner.close)

    def close(self) -> None:
        """Ends the simulator. A later run starts another."""
        self._runner.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Core {' '.join(f'{key}={value}' for key, value in self.target.identity.items())}>"

    @property
    def _build(self) -> Build:
        with explaining(()):
            return self.target.build

    @property
    def params(self) -> Params:
        return self.target.params

    @property
    def build_id(self) -> str:
        return self._build.id

    @property
    def program_id(self) -> str | None:
        """Of a loadable build, whose `build_id` is that of its hardware alone."""
        return self._build.program_id

    @property
    def folder(self) -> Path:
        """In the cache, unless the core was loaded or written."""
        return self._build.folder

    @property
    def sources(self) -> list[Path]:
        """The RTL files, in the order that a tool must read them."""
        return [self.folder / name for name in self._build.top_sources if not name.endswith(".svh")]

    @property
    def top(self) -> str:
        return self._build.named(soc.TOP)

    @property
    def operations(self) -> dict[str, dict[str, Any]]:
        """Each operation's inputs, outputs and figures, as in `build --json`."""
        return deepcopy(self._build.figures)

    @property
    def routines(self) -> list[dict[str, Any]]:
        return deepcopy(self._build.routines)

    @property
    def exchanges(self) -> dict[str, Exchange]:
        return dict(self.target.exchanges)

    @property
    def notes(self) -> list[str]:
        """The warnings that the command line prints for this design."""
        return self.target.notes

    @public
    def run(
        self,
        operation: str,
        inputs: Mapping[str, Any] | None = None,
        backend: str | None = None,
        *,
        check: bool = False,
        noise: bytes | None = None,
        save: PathName | None = None,
        waves: PathName | None = None,
        waves_cycles: tuple[int, int] | list[int] | None = None,
        port: PathName | None = None,
        baud: int | None = None,
        port_timeout: float | None = None,
    ) -> Result:
        """Runs an operation or an exchange. A secret or a seed that is left out is drawn.

        `noise` is a recording for a core with a random source, in the place of the system's.
        """
        if noise is not None and not self.target.noise:
            raise InputError("--noise needs a core that was built with --random")
        if noise is not None and port is not None:
            raise InputError("a board has its own noise, so --port takes no --noise")
        span = _span("waves_cycles", waves_cycles)
        board = optional_path(port), baud, port_timeout
        choice = runner.choose(backend, *board, check, optional_path(waves), span)
        job = Run(self.target, operation, inputs or {}, supply := Supply(noise))
        with nullcontext() if save is None else saving(as_path(save)) as store:
            with self._runner.opened(choice) as opened:
                result = job.on(opened)
            result.backend, result.saved = choice.name, store(result.outputs) if store else None
        if supply.is_unused:
            result.notes.append("every key and seed was given, so the noise was not used.")
        if choice.waves and choice.waves.first >= (result.cycles or 0):
            result.notes.append(
                f"the run ends before cycle {choice.waves.first}, so {waves} is empty."
            )
        return result

    @public
    def kat(
        self,
        file: PathName,
        count: int | None = None,
        backend: str | None = None,
        *,
        port: PathName | None = None,
        baud: int | None = None,
        port_timeout: float | None = None,
    ) -> kat.Verdict:
        """Checks each record of a NIST .rsp file: SIKE's three operations, or SQIsign's one."""
        choice = runner.choose(backend, optional_path(port), baud, port_timeout)
        records = kat.read(as_path(file), kat.prime_of(self.target), count)
        kat.require_protocol(self.target, [records[0].protocol])
        with self._runner.opened(choice) as opened:
            failures = kat.failures(records, self.target, opened)
        return kat.Verdict(choice.name, len(records) - len(failures), len(failures), failures)

    @public
    def upload(
        self,
        port: PathName,
        *,
        lock: bool = False,
        baud: int | None = None,
        port_timeout: float | None = None,
    ) -> remote.Upload:
        """Loads the program into a board's loadable core, and may lock it until a reset."""
        board = runner.choose(None, as_path(port), baud, port_timeout).kind
        assert isinstance(board, Port)
        return remote.upload(board, self.target.build, lock)

    @public
    def cycles(
        self,
        inputs: Mapping[str, Any] | None = None,
        names: list[str] | tuple[str, ...] | None = None,
    ) -> dict[str, int | None]:
        """The cycles of accepted runs, of every operation or of the named ones and exchanges.

        A branching operation of the user's own gets None, unless `inputs` has its values.
        """
        for name in names or ():
            require_type("each of names", name, str)
        return timing.measure(self.target.design, self.target.build, inputs, names)

    @public
    def limits(self, inputs: Mapping[str, Any] | None = None) -> dict[str, str | None]:
        """What binds each operation: "issue slot", "multipliers" or "latency". As for `cycles`."""
        loads = timing.loads(self.target.design, self.target.build, inputs)
        return {name: load and load.limit(self.target.core) for name, load in loads.items()}

    @public
    def write(
        self,
        folder: PathName,
        inputs: Mapping[str, Any] | None = None,
        *,
        force: bool = False,
        verilog: bool = False,
    ) -> "Core":
        """Writes a build folder, and returns the core in it. `inputs` are as for `cycles`."""
        built, cycles = self.target.build, self.cycles(inputs)
        extra = {flat.flat_name(built): flat.flat_verilog(built)} if verilog else {}
        return Core(export(built, as_path(folder), force, extra, cycles))

    @public
    def synthesise(
        self,
        target: str | None = None,
        *,
        output: PathName | None = None,
        mhz: float | None = None,
        timeout: float | None = None,
        part: str | None = None,
        board: str | None = None,
        pins: PathName | None = None,
        baud: int | None = None,
        seed: int | None = None,
        route: bool = False,
    ) -> Report:
        """A design that misses its part or its clock gets a report too, with `error` set."""
        return flow.synthesise(
            lambda: self.target,
            target,
            output=optional_path(output),
            mhz=mhz,
            timeout=timeout,
            part=part,
            board=board,
            pins=optional_path(pins),
            baud=baud,
            seed=seed,
            route=route,
        )

    @public
    def report(
        self,
        file: PathName,
        counts: list[int] | tuple[int, ...] | None = None,
        inputs: Mapping[str, object] | None = None,
    ) -> "list[Variant]":
        """Writes the HTML page. `counts` are the other multiplier counts to compile and plot."""
        from isocore.reports.report import write_report  # slow to import

        chosen = None if counts is None else _integers("counts", counts)
        return write_report(self.target, as_path(file), chosen, inputs)

    @public
    def traces(
        self,
        operation: str,
        batch: Iterable[Mapping[str, Any]],
        *,
        cycles: tuple[int, int] | list[int] | None = None,
        jobs: int | None = None,
    ) -> "Iterator[Counts]":
        """For each dict of inputs, an array of the RTL's toggles by cycle and by signal."""
        from isocore.reports.leakage.assess import traces_of  # slow to import

        return traces_of(self.target, operation, batch, _span("cycles", cycles), jobs)

    @public
    def leakage(
        self,
        operation: str,
        inputs: Mapping[str, Any] | None = None,
        *,
        traces: int = input_sets.USUAL_TRACES,
        vary: list[str] | tuple[str, ...] | None = None,
        fresh: list[str] | tuple[str, ...] | None = None,
        sets: list[input_sets.Draw] | tuple[input_sets.Draw, ...] | None = None,
        cycles: tuple[int, int] | list[int] | None = None,
        seed: int = input_sets.USUAL_SEED,
        jobs: int | None = None,
        plot: PathName | None = None,
        save: PathName | None = None,
    ) -> "Leakage":
        """A t-test on those toggles: of fixed inputs against random ones, or between `sets`."""
        from isocore.reports.leakage.assess import assess  # slow to import
        from isocore.reports.leakage.plot import plotting

        target, span = self.target, _span("cycles", cycles)
        if sets is None:
            given = inputs or {}
            chosen = input_sets.fixed_against_random(target, operation, given, vary, fresh, seed)
        else:
            chosen = input_sets.own(sets, inputs, vary, fresh)
        with plotting(optional_path(plot)) as draw:
            found = assess(target, operation, chosen, traces, span, seed, jobs, optional_path(save))
            draw({f"{operation} at {self.params.name}": found})
        return found


def _integers(name: str, items: list[int] | tuple[int, ...]) -> list[int]:
    for item in items:
        require_type(f"each of {name}", item, int)
    return list(items)


def _span(name: str, cycles: list[int] | tuple[int, ...] | None) -> tuple[int, int] | None:
    if cycles is None:
        return None
    if len(_integers(name, cycles)) != 2:
        raise InputError(f"{name} must be a pair, such as (500, 900)")
    return cycles[0], cycles[1]


@public
def prepare(params: PathName, operation: str = "", **options: Any) -> Core:
    """As `build` or `load`, but nothing is compiled until it is needed, which `plain` never does.

    The default protocol is that of `operation`, if one is named.
    """
    return Core(Options.from_keywords(options).design(params, operation))


@public
def build(params: PathName, **options: Any) -> Core:
    """Compiles a core for a built-in name or a parameter file. Each design flag is a keyword."""
    core = Core(Options.from_keywords(options).design(params))
    if core.target.built:
        raise InputError(f"{params} is already built; load it, or build its params.toml")
    core.target.build  # noqa: B018 (so that a bad program fails here)
    return core


@public
def load(folder: PathName) -> Core:
    """The core in a build folder as it is now, edits included."""
    return Core(Build(as_path(folder)))
