"""CTIDH, dCTIDH and SQALE, against published vectors and plain integers."""

import json
import math
import random
from functools import cache
from statistics import mean

import pytest

import isocore
import odd_reference as reference
from isocore.curves import Curve, Point, affine
from isocore.curves.addition_chains import by_chain, shortest
from isocore.curves.odd_degree import Method
from isocore.curves.secret_multiples import Multiplication, multiply_together
from isocore.curves.sqrt_velu import IndexSystem
from isocore.curves.velu import curve_powers
from isocore.host.errors import CheckError
from isocore.lang import Bit, Fp
from isocore.lang.context import evaluating
from isocore.lang.plain import Plain
from isocore.lang.sheets import Sheet
from isocore.params.parameter_file import load
from isocore.params.primes import csidh_prime
from isocore.protocols.csidh import action
from isocore.run.backends import open_backend
from odd_reference import exponents_of, key, wire
from support import CSIDH51, CTIDH51, DCTIDH61, ROOT, SQALE51, VECTORS, long, quick, run, target

PUBLISHED = VECTORS.parent / "schemes/ctidh/vectors"
FILES = {f"ctidh{size}": f"ctidh-{size}" for size in (511, 512, 1024, 2048)}
FILES["dctidh2048"] = "dctidh-2048-194"
SMALL = {params.scheme: params for params in (CSIDH51, CTIDH51, DCTIDH61, SQALE51)}

needs_published = pytest.mark.skipif(not PUBLISHED.is_dir(), reason="no outside vectors")
each_new_scheme = pytest.mark.parametrize("scheme", ["ctidh", "dctidh", "sqale"])


def small(scheme, **options):
    return target(SMALL[scheme], protocol="csidh", effort=0, **options)


def seeded(params, generator):
    return {} if params.is_deterministic else {"seed": generator.randbytes(32)}


def public_key(params, a):
    if not params.is_deterministic:
        return wire(params, a)
    u = next(u for u in range(2, 9999) if reference.has_full_order(params, a, u))
    return wire(params, a) + u.to_bytes(8, "little")


def assert_an_exchange(chosen, backends, generator, **more):
    """It returns the derivation's cycles."""
    params, curves = chosen.params, [0]
    first, second = (params.key_space.draw(generator) for _ in range(2))
    for sk in (first, second):
        curves.append(reference.action(params, curves[-1], exponents_of(params, sk)))
    pk, seed, cycles = public_key(params, curves[1]), seeded(params, generator) | more, set()
    for backend in backends:
        made = run(chosen, "csidh-keygen", backend, sk=first, **seed)
        derived = run(chosen, "csidh-derive", backend, sk=second, pk=pk, **seed)
        assert (made.outputs, derived.outputs) == ({"pk": pk}, {"ss": wire(params, curves[2])})
        cycles.add((made.cycles, derived.cycles))
    [(_, derivation)] = cycles
    return derivation


@each_new_scheme
@pytest.mark.parametrize("backends", quick([("model",), ("model", "rtl")], ("model",)))
def test_random_keys(scheme, backends):
    generator = random.Random(1)
    cycles = {assert_an_exchange(small(scheme), backends, generator) for _ in range(4)}
    assert (len(cycles) == 1) == (scheme == "dctidh")


@long
@pytest.mark.parametrize("scheme", SMALL)
@pytest.mark.parametrize(
    "options", [{"harden": True}, {"core": "turbo", "multipliers": 1}, {"core": "classic"}]
)
def test_other_cores(scheme, options):
    generator = random.Random(2)
    seed = {"seed": generator.randbytes(32)} if "harden" in options else {}
    for _ in range(3):
        assert_an_exchange(small(scheme, **options), ["model"], generator, **seed)


@pytest.mark.parametrize("scheme", SMALL)
def test_hardening_scales_the_curve_by_the_seed(scheme, monkeypatch):
    first_curves, run_round = [], action._Round.run

    def watched(self, pair):
        first_curves.append((int(self.curve.a24.handle), int(self.curve.c24.handle)))
        run_round(self, pair)

    monkeypatch.setattr(action._Round, "run", watched)
    params, starts = SMALL[scheme], set()
    sk = params.key_space.draw(random.Random(3))
    pk = public_key(params, reference.action(params, 0, exponents_of(params, sk)))
    for seed in (bytes(32), bytes(range(32))):
        first_curves.clear()
        made = run(small(scheme, harden=True), "csidh-keygen", "plain", sk=sk, seed=seed)
        assert made.outputs == {"pk": pk}
        starts.update(first_curves[0])
    assert len(starts - {2, 4}) == 4


def test_dctidh_judges_curves_and_seeds_as_plain_integers_do():
    params, generator = DCTIDH61, random.Random(4)
    a = reference.action(params, 0, [1, -1, 0, 1] * 3)
    cases = [(a, u) for u in (*range(40), params.p - 1)] + [(0, u) for u in range(12)]
    cases += [(other, u) for other in (2, -2, generator.randrange(params.p)) for u in range(2, 6)]
    verdicts = {
        wire(params, a) + u.to_bytes(8, "little"): reference.has_full_order(params, a, u)
        for a, u in cases
    }
    good = int.from_bytes(public_key(params, a), "little")
    verdicts |= {
        (good + extra).to_bytes(16, "little"): False for extra in (params.p, params.p << 64)
    }
    assert 2 <= sum(verdicts.values()) < len(verdicts) / 2
    sk = params.key_space.draw(generator)
    with open_backend("model", small("dctidh")) as backend:
        for pk, is_valid in verdicts.items():
            assert backend("csidh-validate", pk).outputs == {"valid": bytes([is_valid])}
            if not is_valid:
                with pytest.raises(CheckError, match="rejected"):
                    backend("csidh-derive", sk + pk)


@each_new_scheme
def test_the_core_refuses_just_the_keys_that_the_host_does(scheme):
    params, generator, refused = SMALL[scheme], random.Random(5), []
    seed = b"".join(seeded(params, generator).values())
    with open_backend("plain", small(scheme)) as backend:
        for _ in range(50):
            sk = bytearray(params.key_space.draw(generator))
            place = generator.randrange(len(sk))
            sk[place] = generator.choice([sk[place] ^ 1 << generator.randrange(8), 0, 2, 3, 128])
            refused.append(bool(params.key_space.fault(bytes(sk))))
            if refused[-1]:
                with pytest.raises(CheckError, match="rejected"):
                    backend("csidh-keygen", bytes(sk) + seed)
            else:
                pk = backend("csidh-keygen", bytes(sk) + seed).outputs["pk"]
                a = reference.action(params, 0, exponents_of(params, bytes(sk)))
                assert pk[:8] == wire(params, a)
    assert 5 <= sum(refused) <= 48


def test_only_documented_bits_steer_the_actions():
    manual = (ROOT / "docs/csidh.md").read_text()
    figures = (entry for scheme in SMALL for entry in small(scheme).build.figures.values())
    names = {name for entry in figures for name in entry["declassified"]}
    assert len(names) == 6 and [name for name in names if f"`{name}`" not in manual] == []
    assert small("ctidh").build.figures["csidh-validate"]["declassified"] == []


def test_a_coin_makes_each_degree_succeed_as_often_as_the_least():
    for least, degree in ((3, 3), (3, 5), (197, 239)):
        chance = (1 - 1 / degree) * action.agreement(degree, least, 64) / 2**64
        assert chance == pytest.approx(1 - 1 / least, abs=1e-15)


@pytest.mark.parametrize("system", [None, IndexSystem(1, None), IndexSystem(2, 1)])
@pytest.mark.parametrize(("least", "most"), [(3, 37), (19, 101), (101, 107)])
def test_a_matryoshka_isogeny_serves_each_degree_of_its_window(system, least, most):
    p, generator = CSIDH51.p, random.Random(6)
    for degree in (degree for degree in CSIDH51.degrees if least <= degree <= most):
        kernel, x = reference.kernel_of(p, 6, degree, generator), generator.randrange(p)
        with evaluating(Plain(CSIDH51)):
            curve = Curve(Fp(8), Fp(4))
            image, points = Method(least, system, most - least)(
                Point(Fp(kernel), Fp(1)),
                curve,
                [Point(Fp(x), Fp(1))],
                curve_powers(curve, degree),
                lambda other, degree=degree: Bit(int(degree >= other)),
            )
            found = affine([Point(4 * image.a24 - 2 * image.c24, image.c24), *points])
        assert tuple(x.handle for x in found) == reference.isogeny(p, 6, degree, kernel, [x])


def test_chains_and_secret_ladders_give_the_multiples():
    assert [len(shortest(prime).steps) for prime in (3, 89, 587)] == [0, 7, 12]
    p, xs, primes = CSIDH51.p, (11, 12), (3, 5, 89, 1187, 6481)
    with evaluating(Plain(CSIDH51)):
        curve, pair, sheet = Curve(Fp(8), Fp(4)), [Point(Fp(x), Fp(1)) for x in xs], Sheet()
        jobs = [Multiplication(pair, sheet.number(Fp(n), n.bit_length() + n % 3)) for n in primes]
        sheet.store()
        for prime, by_ladder in zip(primes, multiply_together(jobs, curve), strict=True):
            for found in (by_ladder, by_chain(pair, prime, curve)):
                assert [x.handle for x in affine(found)] == [
                    reference.times(p, 6, prime, x) for x in xs
                ]


def test_a_chain_fails_only_on_an_order_that_it_does_not_suit():
    p, generator, failed = CSIDH51.p, random.Random(7), set()
    for order in CSIDH51.degrees:
        x = reference.kernel_of(p, 6, order, generator)
        with evaluating(Plain(CSIDH51)):
            [found] = by_chain([Point(Fp(x), Fp(1))], 587, Curve(Fp(8), Fp(4)))
        failed.add(is_lost := (found.x.handle, found.z.handle) == (0, 0))
        assert is_lost != shortest(587).suits(order)
    assert failed == {False, True}


def test_the_commands(cli, tmp_path):
    new = f"params new --degrees {','.join(map(str, CSIDH51.degrees))}"
    cli(f"{new} --batches 3,4,1,4 --bounds 3,2,1,2 -o c.toml")
    cli(f"{new} --scheme sqale --key-degrees 9 -o s.toml")
    cli(f"{new} --scheme dctidh --e2 9 --cofactor 7 --batches 5,1,6 --bounds 2,1,3 -o d.toml")
    assert [load(str(tmp_path / name)) for name in ("c.toml", "s.toml")] == [CTIDH51, SQALE51]
    for name in "csd":
        assert cli(f"run {name}.toml csidh-exchange --backend plain --json").json["agree"]
    cli(f"run c.toml csidh-keygen sk={key([2, -2] + [0] * 10).hex()}").refused("sk has a batch")
    cli(f"run s.toml csidh-keygen sk={key([1] * 8 + [0] * 4).hex()}").refused("not 1 or -1")
    cli("run d.toml csidh-keygen sk=010005060708" + "00" * 6).refused("do not ascend")
    cli("run d.toml csidh-keygen sk=000105060708" + "03" * 6).refused("not 0, 1 or 2")
    cli("run d.toml csidh-keygen seed=" + "00" * 32).refused("seed")
    cli("run c.toml csidh-keygen --bound 3").refused("those of CTIDH")


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--batches 3,4 --bounds 1,1", "add up to the 12 degrees"),
        ("--batches 6,6 --bounds 1", "each of the 2 batches"),
        ("--batches 6,6 --bounds 0,0", "not all 0"),
        ("--batches 6,6 --bounds 1,1 --bound 2", "'bound' is for the scheme csidh"),
        ("--scheme ctidh", "'batches' must be"),
        ("--scheme sqael", "sqale"),
        ("--scheme sqale --key-degrees 13", "from 1 to 12"),
        ("--scheme dctidh --batches 6,6 --bounds 7,1", "past its batch's size"),
        ("--e2 1", "'e2' must be from 2"),
        ("--e2 9200", "32 to 9216 bits"),
        ("--cofactor 2", "odd"),
    ],
)
def test_a_bad_key_space_is_refused(cli, tmp_path, flags, words):
    degrees = ",".join(map(str, CSIDH51.degrees))
    cli(f"params new --degrees {degrees} {flags} -o c.toml").refused(words)
    assert not (tmp_path / "c.toml").exists()


def test_dctidh_refuses_a_prime_whose_odd_part_proves_nothing(cli):
    product = math.prod(CSIDH51.degrees)
    e2 = next(e2 for e2 in range(50, 999) if pow(2, (product << e2) - 2, (product << e2) - 1) == 1)
    assert csidh_prime(CSIDH51.degrees, e2=e2).p + 1 == product << e2
    flags = f"--degrees {','.join(map(str, CSIDH51.degrees))} --batches 12 --bounds 2 --e2 {e2}"
    cli(f"params new {flags} --scheme dctidh -o d.toml").refused("4 sqrt(p)")


@cache
def published(name):
    return json.loads((PUBLISHED / f"{name}.json").read_text())


@needs_published
@pytest.mark.parametrize(
    "name", quick([*FILES, *(f"sqale{n}" for n in (4096, 5120, 6144, 8192, 9216))], *FILES)
)
def test_the_sets_are_the_published_ones(name):
    params, sets = load(name), published("params")["sets"]
    [known] = (sets[own] for own in sets if own.lower().replace("-", "") in (name, f"{name}194"))
    assert (params.p, list(params.degrees)) == (int(known["p"], 16), known["primes"])
    details = params.details()
    assert all(details[k] == known[k] for k in ("sk_bytes", "pk_bytes", "key_space_bits"))
    if "batch_sizes" in known:
        batches = zip(known["batch_sizes"], known["batch_bounds"], strict=True)
        assert params.key_space.batches == tuple(batches)


def turbo(name):
    return target(name, "turbo", "csidh")


def steps_of(record):
    """An exchange's operations, with their keys and results."""
    ska, skb, pka, pkb, ss = (
        bytes.fromhex(record[f"{k}_wire"]) for k in ("skA", "skB", "pkA", "pkB", "ss")
    )
    made = [("csidh-keygen", sk, pk) for sk, pk in ((ska, pka), (skb, pkb))]
    return [*made, ("csidh-derive", ska + pkb, ss), ("csidh-derive", skb + pka, ss)]


def cycles_of(name, backend, steps):
    generator, cycles = random.Random(8), []
    with open_backend(backend, turbo(name)) as core:
        for operation, keys, expected in steps:
            result = core(operation, keys + b"".join(seeded(load(name), generator).values()))
            assert list(result.outputs.values()) == [expected]
            cycles.append(result.cycles)
    print(name, backend, cycles)
    return cycles


@long
@needs_published
@pytest.mark.parametrize("name", FILES)
def test_every_published_case_on_the_model(name):
    records = published(FILES[name])
    steps = [step for record in records["exchanges"] for step in steps_of(record)]
    for case in records.get("validation", ()):
        steps.append(("csidh-validate", bytes.fromhex(case["pk_wire"]), bytes([case["valid"]])))
    cycles = cycles_of(name, "model", steps)
    if name == "dctidh2048":
        [derivation] = {
            n for n, step in zip(cycles, steps, strict=True) if step[0] == "csidh-derive"
        }
        core = turbo(name).build.image.core
        assert derivation <= 20_000_000 and core.lanes * core.multiplier.dsp <= 740


@long
@needs_published
@pytest.mark.parametrize(("name", "chosen"), [("ctidh512", slice(8)), ("dctidh2048", slice(2, 3))])
def test_published_cases_on_the_rtl_with_the_models_cycles(name, chosen):
    steps = [step for record in published(FILES[name])["exchanges"] for step in steps_of(record)]
    assert cycles_of(name, "rtl", steps[chosen]) == cycles_of(name, "model", steps[chosen])


@long
def test_ctidh512_takes_at_most_2_4_million_cycles_on_turbo():
    chosen, generator = turbo("ctidh512"), random.Random(9)
    params, core = chosen.params, chosen.build.image.core
    secrets = (
        {"sk": params.key_space.draw(generator), "seed": generator.randbytes(32)} for _ in range(20)
    )
    runs = [run(chosen, "csidh-derive", "model", pk=wire(params, 6), **given) for given in secrets]
    assert mean(result.cycles for result in runs) <= 2_400_000
    assert core.lanes * core.multiplier.dsp <= 576


@long
@pytest.mark.parametrize(("name", "is_exchange"), [("sqale4096", True), ("sqale9216", False)])
def test_sqale_matches_plain_integers_on_the_model(name, is_exchange):
    core, generator = isocore.build(name), random.Random(10)
    params = core.params
    given = {who: params.key_space.draw(generator) for who in ("ska", "skb")}
    a = reference.action(params, 0, exponents_of(params, given["ska"]))
    if is_exchange:
        found = core.run("csidh-exchange", given, backend="model").outputs
        b, shared = (
            reference.action(params, k, exponents_of(params, given["skb"])) for k in (0, a)
        )
        expected = {"pka": a, "pkb": b, "ssa": shared, "ssb": shared}
    else:
        found, expected = (
            core.run("csidh-keygen", {"sk": given["ska"]}, backend="model").outputs,
            {"pk": a},
        )
    assert {k: found[k] for k in expected} == {k: wire(params, n) for k, n in expected.items()}
