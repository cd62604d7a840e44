"""The core presets, and one core's units and timing."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

from isocore.hashing.keccak import KECCAK_ROUNDS
from isocore.host.errors import InputError, unknown
from isocore.machine import isa
from isocore.machine.inverter import Inverter
from isocore.machine.isa import SPECS, Op, OpSpec, Result, UnitName
from isocore.machine.multipliers import Multiplier, Wanted, ceil_div
from isocore.machine.multipliers.piecewise import Piecewise
from isocore.machine.multipliers.systolic import Systolic
from isocore.machine.multipliers.wide import Wide
from isocore.machine.pipeline import DEEP, SHALLOW, Pipeline, Unit, Use
from isocore.machine.trimmer import Trimmer
from isocore.params.primes import CsidhPrime, Params
from isocore.params.sqisign import SqisignPrime

MAX_MULTIPLIERS = 32
MIN_REGISTERS, MAX_REGISTERS = 2, 1 << 16
MAX_ROM_WORDS = 1 << 20
MIN_DIGIT_BITS, MAX_DIGIT_BITS = 8, 128
LONG_DIGIT_BITS = 68  # three rows of four limbs, which nearly fill their DSPs
MAX_LANE_DSP = 3600
DSP48 = (24, 17)
FP2_STAGES = 2  # around the bank: one picks its operands, and one sums its products
# The paper's largest core at p751, and for longer primes all of an Artix-7 200T.
DSP_BUDGET, LONG_PRIME_DSP_BUDGET, LONG_PRIME_BITS = 576, 740, 1024
LONGEST_WIDE_BITS = 2048  # up to here a lane stays wide, even on so small a --tile that it is large


class Preset(NamedTuple):
    kind: type[Multiplier]
    digit_bits: int
    multipliers: int | None  # None for as many as the DSP budget allows
    registers: int = 512
    rom_words: int = 1 << 17
    tables: bool = True  # of fixed doublings, which cost block RAM
    batch: int = 3  # evaluations in a step; with fewer kinds of step, more of them can be fused
    deep: bool = False
    serial_hash: bool = False
    fp2: bool = False  # on primes whose schemes work in Fp2
    inverter: bool = False
    trimmer: bool = False  # where it pays
    lane_dsp: int | None = None  # None for its own kind, on primes that allow it


PRESETS = {
    "fast": Preset(Wide, digit_bits=48, multipliers=4, trimmer=True),
    "classic": Preset(Systolic, digit_bits=16, multipliers=12, batch=4),
    "small": Preset(Wide, digit_bits=17, multipliers=1, tables=False, deep=True, serial_hash=True),
    "turbo": Preset(Wide, digit_bits=48, multipliers=None, fp2=True, inverter=True, trimmer=True),
}
KINDS = {preset.kind.kind: preset.kind for preset in PRESETS.values()} | {Piecewise.kind: Piecewise}


@dataclass(frozen=True)
class Core:
    """All of the machine that is known before a program is: its pipeline, units and budgets."""

    name: str
    multiplier: Multiplier
    lanes: int
    pipeline: Pipeline
    register_budget: int
    rom_budget: int
    hardened: bool = False
    serial_hash: bool = False  # Keccak takes a slice in each cycle, not a round
    inverter: Inverter | None = None
    trimmer: Trimmer | None = None

    @property
    def fp2(self) -> bool:
        return self.multiplier.fp2

    @property
    def halves(self) -> int:
        """The elements of Fp in a register."""
        return 2 if self.fp2 else 1

    @property
    def register_bits(self) -> int:
        return self.halves * self.multiplier.width

    @property
    def spacing(self) -> int:
        """Cycles between the products inside an instruction: as far apart as costs no lane time."""
        interval = self.multiplier.interval
        return max(1, interval // self.lanes) if self.lanes > 2 else ceil_div(interval, self.lanes)

    @cached_property
    def ops(self) -> frozenset[Op]:
        """The instructions that it has units for."""
        return isa.ops_where(lambda spec: spec.unit in self.units and self.fp2 >= spec.fp2)

    @property
    def element_bytes(self) -> int:
        return (self.multiplier.prime.bit_length() + 7) // 8

    @property
    def permute_steps(self) -> int:
        return KECCAK_ROUNDS * (isa.SERIAL_ROUND_STEPS if self.serial_hash else 1)

    @property
    def spares_products(self) -> bool:
        """Whether a product is cheaper than two sums: the issue slot fills before the lanes."""
        return not self.fp2 and self.multiplier.interval < 2 * self.lanes

    @cached_property
    def units(self) -> dict[UnitName, Unit]:
        kind = self.multiplier
        units = [
            Unit(UnitName.SEQUENCER, latency=0),
            Unit(UnitName.ADDER, self.pipeline.adder, read_port=True),
            Unit(UnitName.CONSTANTS, self.pipeline.adder, read_port=True),
            Unit(
                UnitName.MULTIPLIER,
                kind.latency + FP2_STAGES * self.fp2,
                count=self.lanes,
                interval=kind.interval,
                phases=kind.phases,
                read_port=True,
            ),
            Unit(UnitName.FLAGS, latency=2, read_port=True),
            Unit(UnitName.PUBLIC, latency=1),
            Unit(UnitName.BYTES, latency=2, in_order=True),
        ]
        if self.fp2:
            units += Unit(UnitName.FEEDER, 0), Unit(UnitName.HALVES, latency=1, read_port=True)
        serial = {
            UnitName.INVERTER: self.inverter and self.inverter.symbol_latency,
            UnitName.TRIMMER: self.trimmer and self.trimmer.latency,
        }
        units += (Unit(name, n + 1, interval=n, read_port=True) for name, n in serial.items() if n)
        return {unit.name: unit for unit in units}

    def unit(self, op: Op) -> Unit:
        return self.units[SPECS[op].unit]

    def latency(self, op: Op, span: int = 0) -> int:
        """Cycles from issue to the first issue that can use the result."""
        return self._latencies[op] + SPECS[op].steps.per_byte * span

    def hold(self, op: Op, span: int = 0) -> int:
        """Cycles from issue to the first issue that can take the last copy that it used."""
        unit = self.unit(op)
        if not unit.in_order:
            return self._last_step(SPECS[op]) + self._steps(SPECS[op]) + unit.interval
        # Forwarding may let a reader issue while the unit is still at work.
        early = max(0, -self._write_back(SPECS[op]))
        return self.latency(op, span) + early

    def uses(self, op: Op, span: int = 0) -> tuple[Use, ...]:
        """What it holds of the units that can be busy, each unit's uses in order."""
        return (Use(self.unit(op), 0, self.hold(op, span)),) if span else self._uses[op]

    def duration(self, op: Op, span: int = 0) -> int:
        """Cycles from issue until nothing of the instruction is in flight."""
        return max(self.latency(op, span), self.hold(op, span))

    def write_cycle(self, ready: int) -> int:
        """When the RAM takes a result that is ready at `ready`."""
        return ready + self.pipeline.head_start

    @cached_property
    def _latencies(self) -> dict[Op, int]:
        return {op: self._least_latency(SPECS[op]) for op in self.ops}

    @cached_property
    def _uses(self) -> dict[Op, tuple[Use, ...]]:
        return {op: tuple(self._find_uses(SPECS[op])) for op in self.ops}

    def _find_uses(self, spec: OpSpec) -> Iterator[Use]:
        unit, last = self.units[spec.unit], self._last_step(spec)
        if self.fp2 and spec.products:
            yield Use(self.units[UnitName.FEEDER], spec.lead, last - spec.lead + 1)
            for start in range(spec.lead, last + 1, self.spacing):
                yield Use(unit, start, unit.interval)
        elif not unit.is_never_busy:
            yield Use(unit, 0, self.hold(spec.op))

    def _last_step(self, spec: OpSpec) -> int:
        """The cycles from an instruction's operands to the start of its last product."""
        return spec.lead + max(0, spec.products - 1) * self.spacing

    def _steps(self, spec: OpSpec) -> int:
        return (
            spec.steps.fixed
            + spec.steps.elements * self.element_bytes
            + spec.steps.permutations * self.permute_steps
            + spec.steps.halvings * (self.inverter.halvings if self.inverter else 0)
        )

    def _least_latency(self, spec: OpSpec) -> int:
        if spec.is_setting:
            return 1
        unit, pipeline = self.units[spec.unit], self.pipeline
        # A unit that starts at once needs its operand only in the last of its own stages.
        waits = unit.read_port or (spec.reads and pipeline.read > 1 + unit.latency)
        start = pipeline.read if waits else 1
        # A load shares its way to the write port with any of these units, in one more stage.
        gathering = spec.op is Op.LOAD and bool(self.fp2 or self.inverter or self.trimmer)
        inside = self._last_step(spec) + self._steps(spec) + unit.latency + gathering
        return start + inside + self._write_back(spec)

    def _write_back(self, spec: OpSpec) -> int:
        """From the cycle in which a result leaves its unit to the issue of its first reader."""
        is_written = spec.writes is Result.REGISTER
        return self.pipeline.write - self.pipeline.head_start if is_written else 0


@dataclass(frozen=True)
class CoreOptions:
    """A preset, and the choices that override it."""

    core: str = "fast"
    multipliers: int | None = None
    digit_bits: int | None = None
    tile: tuple[int, int] = DSP48
    registers: int | None = None
    rom_words: int | None = None
    harden: bool = False
    deep: bool | None = None
    serial_hash: bool | None = None
    fp2: bool | None = None
    inverter: bool | None = None
    lane_dsp: int | None = None


def usual_core(params: Params) -> str:
    """The preset that a prime gets if none is named."""
    is_batched = isinstance(params, CsidhPrime) and params.scheme in ("ctidh", "dctidh")
    return "turbo" if is_batched or isinstance(params, SqisignPrime) else CoreOptions.core


def usual_digit_bits(params: Params, options: CoreOptions) -> int:
    """On a long prime, so few lanes fit that a longer digit may use much more of the DSP budget."""
    preset = PRESETS[options.core]
    is_long = LONG_PRIME_BITS < params.bits <= LONGEST_WIDE_BITS
    if not is_long or preset.multipliers or options.tile != DSP48 or options.lane_dsp:
        return preset.digit_bits

    def cost(digit_bits: int) -> tuple[bool, float]:
        core = configure(params, replace(options, digit_bits=digit_bits, multipliers=None))
        return core.multiplier.dsp > LONG_PRIME_DSP_BUDGET, core.multiplier.interval / core.lanes

    return min((preset.digit_bits, LONG_DIGIT_BITS), key=cost)


def _choice(what: str, chosen: int | None, default: int, least: int, most: int) -> int:
    if chosen is not None and not least <= chosen <= most:
        raise InputError(f"{what} must be from {least} to {most}, not {chosen}")
    return default if chosen is None else chosen


def _multiplier(preset: Preset, options: CoreOptions, wanted: Wanted) -> Multiplier:
    """The preset's own kind, unless a lane's DSPs are given, or a wide lane would have too many."""
    if options.lane_dsp is None:
        own = preset.kind.design(wanted)
        is_free = isinstance(own, Wide) and wanted.digit_bits == preset.digit_bits
        is_too_long = wanted.params.bits > LONGEST_WIDE_BITS and own.dsp > wanted.lane_dsp
        return Piecewise.design(wanted) if is_free and is_too_long else own
    if preset.kind is not Wide:
        raise InputError(f"--lane-dsp replaces the wide multiplier, and {options.core} has another")
    if wanted.digit_bits != preset.digit_bits:
        raise InputError("--lane-dsp sets the size of a product's pieces, so drop --digit-bits")
    return Piecewise.design(wanted)


def configure(params: Params, options: CoreOptions) -> Core:
    if options.core not in PRESETS:
        raise unknown("core", options.core, PRESETS)
    preset = PRESETS[options.core]
    digit_bits = options.digit_bits
    digit_bits = usual_digit_bits(params, options) if digit_bits is None else digit_bits
    deep = preset.deep if options.deep is None else options.deep
    pipeline = DEEP if deep else SHALLOW
    if not all(8 <= side <= 64 for side in options.tile):
        raise InputError("each side of --tile must be from 8 to 64 bits")
    if not MIN_DIGIT_BITS <= digit_bits <= MAX_DIGIT_BITS:
        bits = f"{MIN_DIGIT_BITS} to {MAX_DIGIT_BITS} bits"
        raise InputError(f"a digit must have {bits}, not {digit_bits}")
    fp2 = preset.fp2 and params.works_in_fp2 if options.fp2 is None else options.fp2
    if fp2 and not preset.kind.takes_fp2:
        raise InputError(f"--fp2 needs the wide multiplier, and {options.core} has another")
    budget = LONG_PRIME_DSP_BUDGET if params.bits > LONG_PRIME_BITS else DSP_BUDGET
    lane_dsp = _choice("--lane-dsp", options.lane_dsp, LONG_PRIME_DSP_BUDGET, 1, MAX_LANE_DSP)
    wanted = Wanted(params, digit_bits, options.tile, pipeline.dsp_stages, fp2, lane_dsp=lane_dsp)
    if preset.multipliers is None:
        wanted = wanted._replace(dsp_budget=budget, lanes=options.multipliers)
    multiplier = _multiplier(preset, options, wanted)
    # One product starts in a cycle, so more lanes than the cycles of one would never be busy.
    usual = preset.multipliers or max(1, min(budget // multiplier.dsp, multiplier.interval))
    usual = 1 if isinstance(multiplier, Piecewise) else usual
    lanes = _choice("--multipliers", options.multipliers, usual, 1, MAX_MULTIPLIERS)
    if lanes % (phases := preset.kind.phases):
        rule = "even" if phases == 2 else f"a multiple of {phases}"
        raise InputError(
            f"{options.core} has {phases} multipliers in each array, "
            f"so --multipliers must be {rule}"
        )
    inverts = preset.inverter if options.inverter is None else options.inverter
    trims = preset.trimmer and Trimmer.pays(multiplier)
    return Core(
        options.core,
        multiplier,
        lanes,
        pipeline if multiplier.lazy else pipeline.reducing(),
        _choice("--registers", options.registers, preset.registers, MIN_REGISTERS, MAX_REGISTERS),
        _choice("--rom-words", options.rom_words, preset.rom_words, 1, MAX_ROM_WORDS),
        options.harden,
        preset.serial_hash if options.serial_hash is None else options.serial_hash,
        Inverter.design(params.p) if inverts else None,
        Trimmer.design(multiplier.guard_bits, multiplier.width) if trims else None,
    )
