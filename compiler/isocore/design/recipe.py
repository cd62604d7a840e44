"""Everything that decides a build."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, fields, replace
from functools import cached_property, partial
from typing import Any

from isocore.backend.compiler import DEFAULT_EFFORT, Compiled, compile_operations
from isocore.backend.fitting import Fitting
from isocore.backend.loadable import NEW_CORE, InNewRam, Misfit, Onto
from isocore.chains.techniques import Techniques
from isocore.design.base import Base
from isocore.design.imports import one_thread
from isocore.design.program_file import Loaded, ProgramFile, running
from isocore.emit.prefix import DEFAULT_PREFIX, require_prefix
from isocore.host import progress
from isocore.host.errors import InputError
from isocore.lang.audit import Doubt
from isocore.lang.context import Overflow
from isocore.lang.drawing import with_draws
from isocore.lang.operations import Operation, Replacement
from isocore.machine.cores import (
    MAX_REGISTERS,
    MAX_ROM_WORDS,
    PRESETS,
    CoreOptions,
    configure,
    usual_digit_bits,
)
from isocore.machine.hardware import index_bits
from isocore.machine.noise import DEFAULT_ENTROPY, Noise
from isocore.params.primes import Params
from isocore.protocols import sike_compressed
from isocore.protocols.catalog import Program, default_protocols, gather

MAX_EFFORT = 10_000


@dataclass(frozen=True)
class Recipe:
    """Whatever is left to a default is filled in at once, so equal designs are equal recipes."""

    params: Params
    core: CoreOptions = field(default_factory=CoreOptions)
    techniques: Techniques = field(default_factory=Techniques)
    effort: int = DEFAULT_EFFORT
    protocols: tuple[str, ...] | None = None  # None for the prime's own
    program_file: ProgramFile | None = None
    prefix: str = DEFAULT_PREFIX
    degree: int | None = None  # of the `isogeny` operation, if the build has it
    declarations: tuple[object, ...] = ()  # a program that was made in Python, with no file
    loadable: bool = False
    onto: Base | None = None  # loadable hardware that is already built
    noise: Noise | None = None  # the random source
    # Options that the user gave, of which only the compile can tell whether they have a use.
    insisted: frozenset[str] = field(default=frozenset(), compare=False)

    def __post_init__(self) -> None:
        if not 0 <= self.effort <= MAX_EFFORT:
            raise InputError(f"--effort must be from 0 to {MAX_EFFORT}, not {self.effort}")
        require_prefix(self.prefix)
        configure(self.params, self.core)
        if self.loadable and (self.core.registers or 1).bit_count() != 1:
            reason = "or a program could hide a value in a word of RAM that no wipe reaches"
            raise InputError(f"with --loadable, --registers must be a power of two, {reason}")
        named = self.protocols
        if named is None:
            named = default_protocols(self.params, degree=self.degree)
        object.__setattr__(self, "protocols", tuple(sorted(set(named) - {"none"})))
        for part in ("core", "techniques"):
            chosen = getattr(self, part)
            unset = {name: self.defaults[name] for name, v in vars(chosen).items() if v is None}
            object.__setattr__(self, part, replace(chosen, **unset))

    @cached_property
    def defaults(self) -> dict[str, Any]:
        """What odd degrees and SQIsign need follows from their sizes, so no preset binds them."""
        is_large = self.degree is not None or not {"csidh", "sqisign"}.isdisjoint(
            self.chosen_protocols
        )
        limits = {"registers": MAX_REGISTERS, "rom_words": MAX_ROM_WORDS}
        core = configure(self.params, replace(self.core, multipliers=None))
        usual = configure(self.params, CoreOptions(self.core.core))
        chosen = {"multipliers": core.lanes, "fp2": usual.multiplier.fp2}
        chosen["digit_bits"] = usual_digit_bits(self.params, self.core)
        if sike_compressed.SCHEME.name in self.chosen_protocols:
            chosen["registers"] = max(usual.register_budget, sike_compressed.registers(self.params))
        if self.loadable:  # it would take the whole of a budget
            chosen["rom_words"] = MAX_ROM_WORDS
            chosen["registers"] = 1 << index_bits(chosen.get("registers", usual.register_budget))
        return defaults(self.core.core) | chosen | (limits if is_large else {})

    @property
    def settings(self) -> dict[str, Any]:
        """Each option's value, but for the prime, the protocols and the program."""
        own = {"effort": self.effort, "prefix": self.prefix, "degree": self.degree}
        # Sweep tables store a digest of these, so the later options show only if they are used.
        later: dict[str, Any] = {"loadable": self.loadable, "onto": self.onto and self.onto.digest}
        later |= {"random": bool(self.noise), "entropy": self.noise and self.noise.entropy}
        used = {name: value for name, value in later.items() if value}
        return vars(self.core) | vars(self.techniques) | own | used

    @property
    def chosen_protocols(self) -> list[str]:
        return list(self.protocols or ())

    @property
    def has_own_program(self) -> bool:
        return bool(self.program_file or self.declarations)

    def running(self) -> AbstractContextManager[None]:
        """Around anything that may call the user's program."""
        return running(self.program_file, is_listed=bool(self.declarations))

    @property
    def declared(self) -> tuple[object, ...]:
        """The user's operations, exchanges and replacements."""
        return self.program_file.loaded.declarations if self.program_file else self.declarations

    def _gathered(self, techniques: Techniques, declared: Sequence[object]) -> Program:
        protocols, harden = self.chosen_protocols, self.core.harden
        return gather(self.params, protocols, techniques, harden, declared, self.degree)

    @cached_property
    def program(self) -> Program:
        with self.running():
            return self._gathered(self.techniques, self.declared)

    def as_compiled(self, operation: Operation) -> Operation:
        """On a core with a random source, it takes a draw too. Call this while `running`."""
        if self.noise is None:
            return operation
        return with_draws(operation, operation.inputs(self.params), self.noise.seed_bytes)

    def _doubts(self, program: Program, techniques: Techniques) -> dict[str, Doubt]:
        """For each operation that runs any of the user's code."""

        def again(name: str) -> Operation:
            if self.program_file is None:
                return self.as_compiled(program.operations[name])
            fresh = Loaded(self.program_file)
            with fresh.modules.visible():
                twin = self._gathered(techniques, fresh.declarations).operations[name]
                twin = self.as_compiled(twin)
            return replace(twin, function=fresh.bound(twin.function))

        lines = {item.name: item.line for item in self.declared if isinstance(item, Operation)}
        if replaced := [item.line for item in self.declared if isinstance(item, Replacement)]:
            lines |= dict.fromkeys(program.narrowable, replaced[0])
        return {name: Doubt(partial(again, name), line) for name, line in lines.items()}

    @cached_property
    def compiled(self) -> Compiled:
        """If a built-in protocol overflows a budget, its techniques are narrowed until it fits."""
        core = configure(self.params, self.core)
        fitting: Fitting = InNewRam() if self.loadable else Fitting()
        if self.onto:
            core, fitting = self.onto.core(self.core.harden), Onto(self.onto.hardware)
        progress.report("compiling")
        with one_thread, self.running():
            for techniques in self.techniques.narrowing():
                program = self._gathered(techniques, self.declared)
                operations = list(map(self.as_compiled, program.operations.values()))
                doubts = self._doubts(program, techniques)
                try:
                    how = self.effort, progress.report, doubts, techniques.overlap, fitting
                    compiled = compile_operations(self.params, core, operations, *how)
                    hardware = replace(compiled.image.hardware, noise=self.noise)
                    return replace(compiled, image=replace(compiled.image, hardware=hardware))
                except Overflow as error:
                    overflow = error
                    if overflow.operation not in program.narrowable:
                        break
            if self.onto and not isinstance(overflow, Misfit):
                overflow.args = (f"{overflow}. That size is the hardware's. {NEW_CORE}",)
            raise overflow


def defaults(core: str = CoreOptions.core) -> dict[str, Any]:
    """Each option's default on a core, by its keyword."""
    values = vars(CoreOptions(core)) | vars(Techniques())
    preset = {name: getattr(PRESETS[core], name) for name, value in values.items() if value is None}
    own = {"effort": DEFAULT_EFFORT, "prefix": DEFAULT_PREFIX, "degree": None}
    return values | preset | own | {"loadable": False, "random": False, "entropy": DEFAULT_ENTROPY}


def among(kind: Any, options: Mapping[str, Any]) -> dict[str, Any]:
    """Those of the options that are fields of a dataclass."""
    return {f.name: options[f.name] for f in fields(kind) if f.name in options}
