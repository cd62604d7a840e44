"""The multiplier bank, of each kind, with every lane restarted as soon as it may be."""

import itertools
import random
from collections import deque
from dataclasses import asdict

import cocotb
import pytest

from benches import begin, corner_values, cycle, joined, literal, report, run_unit
from isocore.machine.cores import KINDS, CoreOptions, configure
from isocore.machine.ranges import check_ranges
from isocore.params.parameter_file import load
from isocore.params.primes import BUILT_IN, plain_prime
from stress import exact_product, stressing_pairs


def differs_on_turbo(name):
    fast, turbo = (configure(load(name), CoreOptions(core)) for core in ("fast", "turbo"))
    return fast.multiplier != turbo.multiplier


@cocotb.test()
async def saturated_and_then_sparse(unit):
    job, generator = begin(unit), random.Random(0)
    kind, lanes = KINDS[job["kind"]](**job["multiplier"]), job["lanes"]
    p, bound = kind.prime, kind.bound
    pairs = deque(itertools.product(corner_values(p, bound, generator), repeat=2))
    pairs += stressing_pairs(kind)
    corners = len(pairs)
    pairs += [(generator.randrange(bound), generator.randrange(bound)) for _ in range(80)]
    pairs.append((256 ** ((p.bit_length() + 7) // 8) - 1, p - 1))  # a load, on its way in
    total = len(pairs)
    starts = [deque([-kind.interval], maxlen=lanes // kind.phases) for _ in range(kind.phases)]
    due, announced, waiting = {}, {}, deque([(0, 0)] * 2)
    await cycle(unit, rst_ni=0, valid_i=0)
    for now in itertools.count():
        recent = starts[now % kind.phases]
        is_free = len(recent) < recent.maxlen or now - recent[0] >= kind.interval
        starting = (
            bool(pairs) and is_free and (total - len(pairs) < corners or generator.random() < 0.3)
        )
        a, b = pairs.popleft() if starting else (generator.randrange(bound), bound - 1)
        if starting:
            recent.append(now)
            due[now + kind.latency] = now % 256, a, b
        waiting.append((a, b))
        a, b = waiting.popleft()
        await cycle(unit, rst_ni=1, valid_i=starting, tag_i=now % 256, a_i=a, b_i=b)
        assert int(unit.valid_o.value) == (now + 1 in due)
        if now + 1 in due:
            tag, *announced[now + 3] = due.pop(now + 1)
            assert int(unit.tag_o.value) == tag
        if now + 1 in announced:
            a, b = announced.pop(now + 1)
            product = joined(unit.product_o, unit.makes_o, unit.passes_o)
            assert product < bound and (product * kind.factor - a * b) % p == 0
            assert product == exact_product(kind, a, b)
        if not (pairs or due or announced):
            break
    report(total)


@pytest.mark.parametrize(
    ("params", "core", "lanes"),
    [
        pytest.param(load("p751"), "fast", 2, marks=pytest.mark.long),
        pytest.param(load("p503"), "classic", 4, marks=pytest.mark.long),
        pytest.param(load("p434"), "small", 1, marks=pytest.mark.long),
        (plain_prime(2**255 - 19), "fast", 3),
        (plain_prime(2**64 - 59), "classic", 2),
    ],
    ids=lambda value: str(getattr(value, "name", value)),
)
def test_bank(params, core, lanes):
    run_bank(params, core, lanes)


@pytest.mark.long
@pytest.mark.parametrize(
    ("name", "core", "lanes"),
    [*((name, "fast", 1) for name in BUILT_IN), ("p751", "classic", 2), ("csidh512", "classic", 2)],
)
def test_stress_on_every_prime(name, core, lanes):
    run_bank(load(name), core, lanes)


@pytest.mark.long
@pytest.mark.parametrize("name", [name for name in BUILT_IN if differs_on_turbo(name)])
def test_turbo_on_every_prime(name):
    run_bank(load(name), "turbo", 2)


@pytest.mark.parametrize(
    ("p", "stages"),
    [
        (5 * 2**248 - 1, 1),
        pytest.param(2**127 - 1, 1, marks=pytest.mark.long),
        pytest.param(3**13 * 2**51 - 1, 2, marks=pytest.mark.long),
        (3**60 * 2**73 - 1, 3),
    ],
    ids=["two_bits", "mersenne", "signed_powers", "odd_multiples"],
)
def test_reduction_in_logic(p, stages):
    kind = configure(plain_prime(p), CoreOptions(digit_bits=16)).multiplier.in_logic()
    assert kind.logic_stages == stages
    check_ranges(kind)
    run_kind(kind, 2)


@pytest.mark.parametrize(
    ("p", "options", "lanes", "shape"),
    [
        (2**521 - 1, {"lane_dsp": 12}, 3, (8, 68)),
        *(
            pytest.param(*case, marks=pytest.mark.long)
            for case in (
                (2**64 - 59, {"lane_dsp": 100}, 1, (2, 68)),
                (2**255 - 19, {"lane_dsp": 30}, 2, (3, 102)),
                (load("csidh512").p, {"lane_dsp": 4}, 1, (16, 34)),
                (load("p751").p, {"lane_dsp": 64, "tile": (8, 8)}, 2, (12, 64)),
                (load("p434").p, {"lane_dsp": 30, "tile": (26, 10)}, 1, (8, 60)),
            )
        ),
    ],
    ids=["eight", "two", "odd columns", "one column", "small tile", "long rows"],
)
def test_pieces(p, options, lanes, shape):
    kind = configure(plain_prime(p), CoreOptions(**options)).multiplier
    assert (kind.kind, kind.digits, kind.digit_bits) == ("piecewise", *shape)
    check_ranges(kind)
    run_kind(kind, lanes)


@pytest.mark.parametrize(
    ("name", "stages", "lanes"),
    [("sqisign1", 1, 7), ("sqisign3", 1, 8), ("p434", 0, 6), ("p751", 3, 6), ("csidh512", 0, 4)],
)
def test_only_turbo_reduces_in_logic_and_only_where_it_pays(name, stages, lanes):
    core = configure(load(name), CoreOptions("turbo"))
    assert (core.multiplier.logic_stages, core.lanes) == (stages, lanes)
    assert not configure(load(name), CoreOptions("fast")).multiplier.logic_stages


@pytest.mark.parametrize("core", ["fast", "classic"])
@pytest.mark.parametrize("params", [load("p751"), plain_prime(2**255 - 19)], ids=["p751", "p255"])
def test_the_stress_is_real(params, core):
    """Some products end in a run of zeros, and some in ones, across three quarters of a prime."""
    kind, run = configure(params, CoreOptions(core)).multiplier, 1 << params.bits * 3 // 4
    odd_pairs = [(a, b) for a, b in stressing_pairs(kind) if (a | b) & 1]
    assert {0, run - 1} <= {exact_product(kind, a, b) % run for a, b in odd_pairs}


def run_bank(params, core, lanes):
    run_kind(configure(params, CoreOptions(core)).multiplier, lanes)


def run_kind(kind, lanes):
    parameters = {
        "Kind": literal(int.from_bytes(kind.kind.encode()), 128),
        "Lanes": lanes,
        "Width": kind.width,
        "Latency": kind.latency,
        "Interval": kind.interval,
        "Phases": kind.phases,
        "ModulusBits": kind.modulus.bit_length(),
        "Modulus": literal(kind.modulus, kind.modulus.bit_length()),
        "Digits": kind.digits,
        "DigitBits": kind.digit_bits,
        "RowBits": kind.row_bits,
        "LimbBits": kind.limb_bits,
        "ZeroBits": kind.zero_bits,
        "DspStages": kind.dsp_stages,
        "LogicStages": kind.logic_stages,
    }
    job = {"kind": kind.kind, "multiplier": asdict(kind), "lanes": lanes}
    assert run_unit(__name__, "isocore_mult_bank", parameters, job, ["mult", "prim"]) > 200
