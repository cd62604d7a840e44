"""SIDH against published vectors and a plain-integer reference, on every back end."""

import itertools

import pytest

from isocore.chains.techniques import Techniques
from isocore.params.parameter_file import load
from isocore.params.primes import sidh_prime
from isocore.params.search import search
from isocore.strategy.moves import Strategy
from support import (
    CORES,
    P64,
    SIKE_SETS,
    exchange_cycles,
    expected_exchange,
    key,
    keys,
    long,
    needs_vectors,
    quick,
    run,
    target,
    vector_file,
)

FIELDS = {"pka": "pkA", "pkb": "pkB", "ssa": "j", "ssb": "j"}


def published(name):
    for case in vector_file(f"sidh/sidh_{name}.json")["cases"]:
        secrets = {"ska": bytes.fromhex(case["skA"]), "skb": bytes.fromhex(case["skB"])}
        yield secrets, {ours: bytes.fromhex(case[theirs]) for ours, theirs in FIELDS.items()}


def assert_exchanges(chosen, cases, backend="rtl"):
    """Each case matches, in the cycles that the compiler announced, whatever the keys."""
    assert cases
    for secrets, expected in cases:
        result = run(chosen, "sidh-exchange", backend, **secrets)
        assert (result.outputs, result.agreed) == (expected, True)
        assert result.cycles == (None if backend == "plain" else exchange_cycles(chosen))


def random_case(params, seed=0):
    return keys(params, seed), expected_exchange(params, keys(params, seed))


def extreme_cases(params):
    sizes = params.alice_key_bits, params.bob_key_bits
    for a, b in itertools.product(*([key(n, v) for v in (0, 1, 2**n - 1)] for n in sizes)):
        yield {"ska": a, "skb": b}, expected_exchange(params, {"ska": a, "skb": b})


@needs_vectors
@pytest.mark.parametrize("name", ["p377", "p434"])
def test_the_reference_itself_matches_published_vectors(name):
    secrets, expected = next(published(name))
    assert expected_exchange(load(name), secrets) == expected


@long
@needs_vectors
@pytest.mark.parametrize(
    ("name", "core", "count"),
    [
        *((name, "fast", 25) for name in SIKE_SETS),
        *((name, "classic", 10) for name in ("p503", "p751")),
        *((name, "small", 2) for name in ("p503", "p751")),
    ],
)
def test_published_vectors_on_the_rtl(name, core, count):
    cases = list(published(name))[:count]
    assert len(cases) == count
    assert_exchanges(target(name, core), cases)


@long
@needs_vectors
@pytest.mark.parametrize("name", SIKE_SETS)
def test_published_vectors_on_turbo(name):
    chosen, cases = target(name, "turbo", effort=0), list(published(name))
    assert_exchanges(chosen, cases, "model")
    if name == "p434":
        assert_exchanges(chosen, cases[:10])


@pytest.mark.parametrize("core", quick(CORES, "fast"))
@pytest.mark.parametrize("backend", ["rtl", "model", "plain"])
def test_extreme_keys(core, backend):
    assert_exchanges(target(P64, core), list(extreme_cases(P64)), backend)


@long
@pytest.mark.parametrize("name", ["p434", "p751"])
def test_extreme_keys_at_full_size(name):
    assert_exchanges(target(name), list(extreme_cases(load(name)))[::4])


@pytest.mark.parametrize(
    ("params", "core"),
    [
        (P64, "fast"),
        *(pytest.param(P64, core, marks=long) for core in ("classic", "small")),
        pytest.param(load("p434"), "fast", marks=long),
    ],
)
def test_cocotb_gives_the_same_outputs_and_cycles(params, core):
    assert_exchanges(target(params, core), [random_case(params, 1)], "cocotb")


def planned_cycles(chosen):
    return sum(n.plan.cycles for trace in chosen.recipe.compiled.traces for n in trace.annotations)


@pytest.mark.parametrize(
    "switch",
    [
        {"strategy": "optimal"},
        {"strategy": "pcp"},
        {"batch": 1, "overlap": False, "lag": 0},
        {"tables": False},
        {"multiples": False},
        {"odd_power": False},
    ],
    ids=str,
)
def test_techniques_change_cycles_but_not_outputs(switch):
    chosen = target(P64, multipliers=2, techniques=Techniques(**switch))
    assert_exchanges(chosen, [random_case(P64)], "model")
    # The planner prices steps before any are fused, so a strategy is judged by its plans.
    cycles = planned_cycles if "strategy" in switch else exchange_cycles
    assert cycles(chosen) >= cycles(target(P64, multipliers=2))


@pytest.mark.parametrize("exponents", [(4, 2, 14913107), (5, 17, 11), (28, 2, 17)], ids=str)
def test_the_shortest_chains(exponents):
    e2, e3, start = exponents
    params = next(filter(None, (_prime_or_none(e2, e3, f) for f in itertools.count(start))))
    assert_exchanges(target(params), [random_case(params)], "model")


def _prime_or_none(e2, e3, cofactor):
    p = 2**e2 * 3**e3 * cofactor - 1
    return (
        sidh_prime(e2, e3, cofactor) if cofactor % 6 in (1, 5) and pow(2, p - 1, p) == 1 else None
    )


def test_a_small_register_budget_narrows_the_plan():
    chosen = target(P64, registers=96)
    assert chosen.build.used["registers"] <= 96
    assert target(P64).build.used["registers"] > 96
    assert_exchanges(chosen, [random_case(P64)], "model")


# At and beside multiples of 48, 17 and 16 bits, and on both sides of the folding threshold.
SIZES = (
    64,
    67,
    68,
    94,
    95,
    96,
    97,
    127,
    143,
    144,
    145,
    190,
    255,
    287,
    288,
    289,
    334,
    382,
    384,
    400,
)


def searched(bits):
    return search(bits, 1, 1 if bits in (64, 334) else 200, seed=bits) or search(bits, 1, 200, bits)


def test_the_searched_primes_are_varied():
    primes = [searched(bits)[0] for bits in SIZES]
    assert [params.bits for params in primes] == list(SIZES)
    assert {params.e2 % 2 for params in primes} == {0, 1}
    assert {params.cofactor > 1 for params in primes} == {False, True}


@long
@pytest.mark.parametrize("core", CORES)
@pytest.mark.parametrize("bits", SIZES)
def test_searched_primes_on_the_rtl(bits, core):
    params = searched(bits)[0]
    assert_exchanges(target(params, core, effort=0), [random_case(params)])


@long
@pytest.mark.parametrize("core", ["fast", "classic"])
@pytest.mark.parametrize("name", ["p964", "p1019", "p1533"])
def test_large_primes_on_the_rtl(name, core):
    options = {"multipliers": 2, "effort": 0} if core == "classic" else {}  # to simulate sooner
    assert_exchanges(target(name, core, **options), [random_case(load(name))])


@long
def test_the_hardened_build_gives_the_same_outputs():
    result = run(target(P64, harden=True), "sidh-exchange", seed=bytes(32), **keys(P64))
    assert result.outputs == expected_exchange(P64, keys(P64))


def test_a_strategy_that_multiplies_on_an_earlier_curve():
    """The second column's leaf comes from the first, so its own multiples are not urgent."""
    leaves = P64.e3
    moves = [("mul", 0, row) for row in range(1, leaves)]
    moves += [("eval", 1, 0), ("eval", 1, leaves - 2)]
    moves += [("mul", 1, row) for row in range(1, leaves - 2)]
    moves += [("eval", col, row) for col in range(2, leaves) for row in range(leaves - col)]
    chosen = target(P64, techniques=Techniques(given=(Strategy(moves),)))
    assert_exchanges(chosen, [random_case(P64)], "model")
