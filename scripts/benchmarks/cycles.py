"""Cycles by prime and by technique."""

from typing import Any

from benchmarks.common import cycles, table
from isocore import build
from isocore.machine.isa import Op
from isocore.params.primes import BUILT_IN, SidhPrime

SIKE_SETS = ("p377", "p434", "p503", "p546", "p610", "p697", "p751", "p443", "p765")
SWITCHES: dict[str, dict[str, Any]] = {
    "--strategy optimal": {"strategy": "optimal"},
    "--strategy pcp": {"strategy": "pcp"},
    "--no-overlap": {"overlap": False},
    "--lag 0": {"lag": 0},
    "--no-tables": {"tables": False},
    "--no-multiples": {"multiples": False},
    "--no-pairing": {"pairing": False},
    "--harden": {"harden": True},
    "--digit-bits 96 --multipliers 2": {"digit_bits": 96, "multipliers": 2},
}


def _change(changed: int, usual: int) -> str:
    return f"{changed:,} ({changed / usual - 1:+.1%})"


def primes() -> str:
    rows = []
    for name in (name for name, make in BUILT_IN.items() if isinstance(make(), SidhPrime)):
        sidh = build(name)
        core = sidh.target.core
        sike = cycles(build(name, protocol="sike")) if name in SIKE_SETS else ""
        rows.append((name, core.multiplier.interval, core.latency(Op.MUL), cycles(sidh), sike))
    return table(("Prime", "Interval", "Latency", "SIDH exchange", "SIKE encaps + decaps"), rows)


def techniques() -> str:
    def cell(protocol: str, switches: dict[str, Any]) -> str:
        if protocol == "sidh" and "pairing" in switches:
            return ""
        changed, usual = (build("p751", protocol=protocol, **flags) for flags in (switches, {}))
        return _change(cycles(changed), cycles(usual))

    rows = ((f"`{flag}`", cell("sidh", on), cell("sike", on)) for flag, on in SWITCHES.items())
    return table(("p751 with", "SIDH exchange", "SIKE encaps + decaps"), rows)


def odd_power() -> str:
    rows = (
        (name, _change(cycles(build(name, odd_power=False)), cycles(build(name))))
        for name in ("p377", "p546", "p610")
    )
    return table(("Prime", "SIDH exchange with `--no-odd-power`"), rows)


def turbo() -> str:
    def row(name: str, lanes: int | None) -> tuple[object, ...]:
        sike = build(name, core="turbo", protocol="sike", multipliers=lanes)
        core = sike.target.core
        return (
            name,
            core.lanes,
            core.lanes * core.multiplier.dsp,
            core.latency(Op.MUL2),
            cycles(sike),
        )

    rows = (row(*design) for design in (("p434", None), ("p751", None), ("p751", 4)))
    return table(("Prime", "Lanes", "DSP", "Latency in Fp2", "SIKE encaps + decaps"), rows)


SECTIONS = {
    "primes": primes,
    "turbo-cycles": turbo,
    "techniques": techniques,
    "odd-power": odd_power,
}
