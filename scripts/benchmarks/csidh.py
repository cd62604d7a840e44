"""The CSIDH family: cycles, routed time, and the cost of compiling the largest sets."""

import os
import random
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks.common import ROUTED, table
from isocore import Core, build
from isocore.params.csidh import CsidhPrime
from isocore.protocols.csidh.operations import sample_key
from isocore.synth.xc7 import RoutedReport

SEEDS = 20
DESIGNS = (
    ("csidh512", "fast"),
    *((name, "turbo") for name in ("csidh512", "ctidh511", "ctidh512", "ctidh1024", "ctidh2048")),
    ("dctidh2048", "turbo"),
)
PUBLISHED = (
    ("CTIDH-512 on a Skylake processor (Banegas et al., published)", "125,530,000", "", ""),
    ("CSIDH-512 on a Zynq UltraScale+ (Bagheri et al., published)", "103,000,000", "200", "515"),
)


@cache
def _built(name: str, core: str) -> Core:
    return build(name, core=core)


def _cycles(built: Core, operation: str) -> int:
    """Of one that takes the same for every valid input."""
    return built.cycles(names=[operation])[operation] or 0


@cache
def _mean_cycles(name: str, core: str) -> int:
    built, generator = _built(name, core), random.Random(0)
    params = built.params
    assert isinstance(params, CsidhPrime)
    if params.is_deterministic:
        return _cycles(built, "csidh-derive")
    secrets = (
        {"sk": params.key_space.draw(generator), "seed": generator.randbytes(32)}
        for _ in range(SEEDS)
    )
    runs = (built.run("csidh-derive", given | sample_key(params), "model") for given in secrets)
    return round(mean(run.cycles or 0 for run in runs))


def cycles() -> str:
    def row(name: str, core: str) -> tuple[object, ...]:
        built = _built(name, core)
        machine, used = built.target.core, built.target.build.used
        counts = _mean_cycles(name, core), _cycles(built, "csidh-validate")
        return (
            f"`{name}` on `{core}`",
            *counts,
            machine.lanes * machine.multiplier.dsp,
            *used.values(),
        )

    headings = "Derivation", "Of which validation", "DSP", "Registers", "ROM words"
    return table(("", *headings), (row(*design) for design in DESIGNS))


def routed() -> str:
    report, count = (
        _built("ctidh512", "turbo").synthesise("xc7", route=True),
        _mean_cycles("ctidh512", "turbo"),
    )
    assert isinstance(report, RoutedReport)
    clock = f"{report.fmax_mhz:.1f}", f"**{count / report.fmax_mhz / 1000:.1f}**"
    own = (
        "`ctidh512` on an Artix-7 200T",
        count,
        *clock,
        report.dsp,
        report.lut,
        report.ff,
        report.bram,
    )
    return table(("", *ROUTED), [own, *((*row, *[""] * 4) for row in PUBLISHED)])


def compiling() -> str:
    def row(name: str) -> tuple[object, ...]:
        with tempfile.TemporaryDirectory() as folder:
            command = [
                f"{Path(sys.executable).parent}/isocore",
                "build",
                name,
                "-o",
                f"{folder}/build",
            ]
            child = subprocess.Popen(
                command, env=os.environ | {"ISOCORE_CACHE": folder}, stdout=subprocess.DEVNULL
            )
            _, status, usage = os.wait4(child.pid, 0)
        if status:
            sys.exit(f"{name} did not build")
        return f"`{name}`", round(usage.ru_utime + usage.ru_stime), f"{usage.ru_maxrss / 2**20:.1f}"

    return table(("", "Processor seconds", "Memory (GiB)"), map(row, ("dctidh2048", "sqale9216")))


SECTIONS = {"csidh": cycles, "ctidh-routed": routed, "csidh-compiling": compiling}
