"""The instruction table of the manual."""

from dataclasses import replace

from isocore.machine.cores import Core, CoreOptions, configure
from isocore.machine.isa import SPECS, OpSpec, UnitName
from isocore.machine.pipeline import DEEP, SHALLOW
from isocore.params.primes import plain_prime

HEADER = (
    "| Opcode | Instruction | Unit | Latency | With `--deep` | Effect |",
    "|--:|---|---|---|---|---|",
)


def _latency(spec: OpSpec, core: Core) -> str:
    """As a formula: the core's latency, with letters for the parts that depend on a build."""
    inverter, trimmer = core.inverter, core.trimmer
    terms = (
        ("M", spec.unit is UnitName.MULTIPLIER, core.multiplier.latency),
        ("S", max(0, spec.products - 1), core.spacing),
        ("V", spec.unit is UnitName.INVERTER, inverter.symbol_latency if inverter else 0),
        ("H", spec.steps.halvings, inverter.halvings if inverter else 0),
        ("T", spec.unit is UnitName.TRIMMER, trimmer.latency if trimmer else 0),
        ("E", spec.steps.elements, core.element_bytes),
        ("K", spec.steps.permutations, core.permute_steps),
        ("n", spec.steps.per_byte, 0),
    )
    letters = [f"{times if times > 1 else ''}{letter}" for letter, times, _ in terms if times]
    rest = core.latency(spec.op) - sum(times * value for _, times, value in terms)
    return " + ".join([*letters, str(rest)])


def _row(spec: OpSpec, cores: list[Core]) -> str:
    any_core = next(core for core in cores if spec.op in core.ops)
    shallow, deep = (_latency(spec, replace(any_core, pipeline=p)) for p in (SHALLOW, DEEP))
    cells = (
        spec.op.value,
        f"`{' '.join((spec.op.name.lower(), *spec.operands))}`",
        spec.unit,
        "" if spec.jumps else shallow,
        "" if deep == shallow else deep,
        spec.effect.replace("*", "×"),  # noqa: RUF001
    )
    return f"| {' | '.join(map(str, cells))} |"


def isa_table() -> str:
    choices = (2**61 - 1, "fast"), (2**61 - 1, "turbo"), (2**255 - 19, "fast")
    cores = [configure(plain_prime(p), CoreOptions(name)) for p, name in choices]
    return "\n".join((*HEADER, *(_row(SPECS[op], cores) for op in sorted(SPECS))))
