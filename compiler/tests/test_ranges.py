"""The range argument accepts every multiplier that the compiler makes, and rejects narrow ones."""

import random
import subprocess
from dataclasses import asdict, replace

import gmpy2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from isocore.backend import compiler
from isocore.host import tools
from isocore.host.errors import CheckError
from isocore.machine.cores import KINDS, CoreOptions, configure
from isocore.machine.lazy import LARGEST, PRODUCT
from isocore.machine.multipliers import Wanted
from isocore.machine.multipliers.piecewise import PiecewiseSizes
from isocore.machine.multipliers.wide import Wide, WideSizes
from isocore.machine.ranges import check_ranges, claims
from isocore.model.model import integers
from isocore.params.parameter_file import load
from isocore.params.primes import BUILT_IN, plain_prime
from stress import exact_product, resting_and_largest, stressing_pairs
from support import CORES, P64, ROOT, quick

SLOW_TO_STRESS = ("sqale5120", "sqale6144", "sqale8192", "sqale9216")


def kind_of(params, core):
    return configure(params, CoreOptions(core)).multiplier


@pytest.mark.parametrize("name", quick(BUILT_IN, *(set(BUILT_IN) - set(SLOW_TO_STRESS))))
def test_no_stressed_product_passes_the_claimed_largest(name):
    for core in CORES:
        kind = kind_of(load(name), core)
        check_ranges(kind)
        largest = max(claim.largest for claim in claims(kind) if claim.what == "a product")
        reached = max(exact_product(kind, *pair) for pair in stressing_pairs(kind)[-40:])
        assert largest // 2 < reached <= largest


@pytest.mark.parametrize(("name", "core"), [("p434", "fast"), ("p751", "fast"), ("p751", "small")])
def test_products_at_the_top_of_the_lazy_bounds(name, core):
    machine = configure(load(name), CoreOptions(core))
    kind, modelled = machine.multiplier, integers(machine)
    p, pairs = kind.prime, list(resting_and_largest(kind))
    assert (LARGEST * p, LARGEST * p) in pairs
    assert max(exact_product(kind, a, b) for a, b in pairs) < PRODUCT * p
    by_one = {exact_product(kind, a, b) for a, b in pairs if b == 1}
    assert min(by_one) > 0 and max(by_one) == p
    for a, b in stressing_pairs(kind):
        assert modelled.mul(a, b) == exact_product(kind, a, b)


@given(st.integers(32, 600), st.integers(1, 600), st.sampled_from([8, 16, 17, 34, 48, 64]))
def test_any_prime_and_digit_pass(bits, zero_bits, digit_bits):
    zero_bits = min(zero_bits, bits - 16)
    factor = random.Random(bits).getrandbits(bits - zero_bits) | 1 << bits - zero_bits - 1
    while not gmpy2.is_prime((factor << zero_bits) - 1):
        factor += 1
    params = plain_prime((factor << zero_bits) - 1)
    kinds = [kind.design(Wanted(params, digit_bits, (24, 17), 0)) for kind in KINDS.values()]
    kinds += filter(None, [kind.in_logic() for kind in kinds if isinstance(kind, Wide)])
    assert [claim for kind in kinds for claim in claims(kind) if claim.largest >= claim.limit] == []


@pytest.mark.parametrize(
    ("name", "core", "change", "cause"),
    [
        ("p377", "fast", {"width": 377}, "the adder's bound"),
        ("p377", "fast", {"digits": 7}, "the digits of an operand"),
        ("p377", "fast", {"guard_bits": 0}, "a product"),
        ("p751", "fast", {"width": 757}, "the largest sum"),
        ("p751", "fast", {"guard_bits": 1}, "the shift of a store"),
        ("p434", "small", {"lazy": True, "guard_bits": 0, "width": 441}, "a product of sums"),
        ("p751", "fast", {"zero_bits": 373}, "the low part of p"),
        ("p751", "fast", {"zero_bits": 143}, "the quotient loop"),
        ("p751", "fast", {"zero_bits": 0}, "a product"),
        ("p751", "fast", {"limb_bits": 17}, "the odd bits of a digit"),
        ("p751", "turbo", {"logic_stages": 2}, "a column|the count of tiles"),
        ("p377", "turbo", {"logic_stages": 3}, "the quotient loop in logic"),
        ("sqale4096", "fast", {"digits": 7}, "a product of sums"),
        ("sqale4096", "fast", {"limb_bits": 15}, "the odd bits of a piece"),
        ("sqale4096", "fast", {"limb_bits": 4}, "what rounding drops"),
        ("p751", "classic", {"digits": 47}, "a product"),
        ("p751", "classic", {"modulus": 3}, "modulo p"),
        ("p751", "classic", {"modulus": 3 * load("p751").p, "guard_bits": 2, "width": 753}, "word"),
    ],
)
def test_a_narrow_multiplier_is_rejected(name, core, change, cause):
    with pytest.raises(CheckError, match=cause):
        check_ranges(replace(kind_of(load(name), core), **change))


@pytest.mark.parametrize(
    ("size", "less", "cause"),
    [
        ("rows", 1, "the rows"),
        ("sum_bits", 1, "an accumulator"),
        ("layers", 1, "a layer"),
        ("spread", 2, "enters a window"),
        ("column_bits", 1, "a column"),
    ],
)
def test_a_smaller_size_is_rejected(size, less, cause, monkeypatch):
    kind = kind_of(load("p751"), "fast")
    sizes = WideSizes.of(kind)
    smaller = replace(sizes, **{size: getattr(sizes, size) - less})
    monkeypatch.setattr(WideSizes, "of", lambda _: smaller)
    with pytest.raises(CheckError, match=cause):
        check_ranges(kind)


def test_every_build_runs_it():
    core = configure(P64, CoreOptions())
    narrow = replace(core, multiplier=replace(core.multiplier, guard_bits=1))
    with pytest.raises(CheckError, match="the range check rejects a product"):
        compiler.compile_operations(P64, narrow, [])


def shape_of(kind):
    shape = {"row_bits": kind.row_bits, "limb_bits": kind.limb_bits}
    if kind.kind == "piecewise":
        return shape | {"pieces": kind.digits, "piece_bits": kind.digit_bits}
    shape |= {f: getattr(kind, f) for f in ("width", "zero_bits", "digits", "digit_bits")}
    return shape | {"logic_stages": kind.logic_stages, "prime_bits": kind.prime.bit_length()}


@pytest.mark.parametrize(("package", "sizes"), [("wide", WideSizes), ("piecewise", PiecewiseSizes)])
def test_the_rtl_derives_the_same_sizes(package, sizes, tmp_path):
    kinds = [kind_of(load(name), core) for name in BUILT_IN for core in ("fast", "small", "turbo")]
    kinds = [kind for kind in kinds if kind.kind == package]
    lines = []
    for kind in kinds:
        shape = ", ".join(f"{field}: {value}" for field, value in shape_of(kind).items())
        for size in asdict(sizes.of(kind)):
            lines.append(f"""$display("size %0d", {size}(shape_t'{{{shape}, default: 0}}));""")
    name = f"isocore_{package}_pkg"
    source = f"module top; import {name}::*; initial begin {' '.join(lines)} end endmodule"
    (tmp_path / "top.sv").write_text(source)
    script = f"read_slang -j 1 {ROOT / 'rtl/mult' / package / name}.sv top.sv; proc; sim -n 1"
    command = [tools.find("yosys"), "-p", script]
    log = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=True).stdout
    found = [int(line.split()[1]) for line in log.splitlines() if line.startswith("size ")]
    assert found == [value for kind in kinds for value in asdict(sizes.of(kind)).values()] != []
