"""Cycle counts are exact, so they are held here. Other tests show that the RTL takes as many."""

import pytest

from isocore.chains.techniques import Techniques
from isocore.machine.cores import CoreOptions, configure
from isocore.params.parameter_file import load
from support import EXAMPLES, cycles_of, exchange_cycles, long, target

# Koziel et al., Table 8: millions of cycles with 6, 8, 10 and 12 multipliers.
TABLE_8 = {
    "p503": (3.34, 3.09, 3.00, 2.94),
    "p751": (7.46, 6.86, 6.56, 6.37),
    "p1019": (13.47, 12.45, 11.75, 11.41),
    "p1533": (30.06, 27.73, 26.00, 25.16),
}


def dsp(chosen):
    return chosen.build.core.multiplier.dsp * chosen.build.core.lanes


def sike_cycles(chosen):
    return cycles_of(chosen, "sike-encaps", "sike-decaps")


@pytest.mark.parametrize(
    ("name", "latency", "interval", "most_dsp"),
    [
        ("p503", 100, 69, 32),
        ("p751", 148, 101, 48),
        ("p1019", 196, 133, 64),
        ("p1533", 292, 197, 96),
    ],
)
def test_classic_has_the_papers_timing(name, latency, interval, most_dsp):
    multiplier = configure(load(name), CoreOptions("classic")).multiplier
    assert (multiplier.latency, multiplier.interval, multiplier.dsp) == (
        latency,
        interval,
        most_dsp,
    )


@long
@pytest.mark.parametrize("multipliers", [6, 8, 10, 12])
@pytest.mark.parametrize("name", TABLE_8)
def test_classic_is_no_slower_than_the_paper(name, multipliers):
    """Even without the scheduler's search, which takes most of a compile."""
    chosen = target(name, "classic", effort=0, multipliers=multipliers)
    assert exchange_cycles(chosen) <= TABLE_8[name][multipliers // 2 - 3] * 1e6


@pytest.mark.parametrize(
    ("name", "most_cycles", "most_dsp"),
    [
        pytest.param("p751", 1.25e6, 576, marks=long),
        pytest.param("p1019", 11.41e6 / 3, 768, marks=long),
        pytest.param("p1533", 25.16e6 / 3, 1152, marks=long),
    ],
)
def test_fast_exchange(name, most_cycles, most_dsp):
    assert exchange_cycles(target(name)) <= most_cycles
    assert dsp(target(name)) <= most_dsp


@pytest.mark.parametrize(
    ("name", "options", "most_cycles", "most_dsp"),
    [
        ("p434", {}, 0.48e6, 336),
        pytest.param("p751", {}, 1.1e6, 576, marks=long),
        pytest.param("p434", {"multipliers": 2}, 0.68e6, 200, marks=long),
        pytest.param("p434", {"core": "turbo"}, 0.36e6, 576, marks=long),
        pytest.param("p751", {"core": "turbo"}, 0.8e6, 576, marks=long),
        pytest.param("p434", {"core": "small"}, 3.4e6, 40, marks=long),
    ],
)
def test_sike(name, options, most_cycles, most_dsp):
    chosen = target(name, protocol="sike", **options)
    assert sike_cycles(chosen) <= most_cycles
    assert chosen.build.image.sizes.rom_words <= 1 << 15
    assert dsp(chosen) <= most_dsp


@long
@pytest.mark.parametrize("name", ["p434", "p751"])
def test_hardening_costs_at_most_three_percent(name):
    for protocol, cycles in (("sidh", exchange_cycles), ("sike", sike_cycles)):
        hardened, usual = (target(name, protocol=protocol, harden=on) for on in (True, False))
        assert cycles(hardened) <= 1.03 * cycles(usual)
        for operation, figures in usual.build.figures.items() if name == "p751" else ():
            if figures["cycles"]:  # one that branches has no count of its own
                assert cycles_of(hardened, operation) <= 1.03 * figures["cycles"]


@long
@pytest.mark.parametrize("name", ["p377", "p546", "p610"])
def test_the_odd_power_method_saves_cycles(name):
    without = target(name, techniques=Techniques(odd_power=False))
    assert exchange_cycles(target(name)) < exchange_cycles(without)


@long
def test_the_papers_own_protocol_is_no_slower_than_the_paper():
    chosen = target("p503", "classic", "none", EXAMPLES / "koziel.py")
    assert exchange_cycles(chosen, "koziel-exchange") <= TABLE_8["p503"][-1] * 1e6
