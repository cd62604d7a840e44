"""CSIDH against published vectors, and against affine points on plain integers."""

import hashlib
import random
from dataclasses import replace
from statistics import mean

import pytest

import odd_reference as reference
from isocore.checker.check import check
from isocore.host.errors import CheckError
from isocore.machine.isa import Op
from isocore.params.parameter_file import load, to_toml
from isocore.params.primes import csidh_prime, with_bound
from isocore.protocols.csidh import action
from isocore.run.backends import open_backend
from isocore.strategy.mixed import Tree
from odd_reference import key, wire
from support import CSIDH51, long, needs_vectors, run, target, vector_file

CSIDH512 = load("csidh512")
SEED = bytes(range(32))
EXPONENTS = [2, -2, 1, 0, -1, 2, 0, 1, -2, -1, 0, 2]
A = reference.action(CSIDH51, 0, EXPONENTS)

on_both_cores = pytest.mark.parametrize("core", ["fast", "turbo"])


def small():
    return target(CSIDH51, protocol="csidh", effort=0)


def full(params=CSIDH512, core="fast", **options):
    return target(params, core, "csidh", **options)


def act(chosen, backend, exponents, a=None, seed=SEED):
    """The wire bytes of the image curve, and the cycles."""
    name, peer = (
        ("csidh-keygen", {}) if a is None else ("csidh-derive", {"pk": wire(chosen.params, a)})
    )
    result = run(chosen, name, backend, sk=key(exponents), seed=seed, **peer)
    return *result.outputs.values(), result.cycles


def test_random_keys_and_seeds_on_the_rtl_and_the_model():
    generator = random.Random(1)
    keys = [
        [0] * 12,
        [2] * 12,
        [-2] * 12,
        *(generator.choices(range(-2, 3), k=12) for _ in range(5)),
    ]
    for exponents in keys:
        for a in (None, A):
            seed = generator.randbytes(32)
            found = act(small(), "rtl", exponents, a, seed)
            assert found[0] == wire(CSIDH51, reference.action(CSIDH51, a or 0, exponents))
            assert found == act(small(), "model", exponents, a, seed)


def test_a_cofactor_and_several_trees(monkeypatch):
    params = csidh_prime([3, 5, 11, 13, 17, 19, 23, 29], bound=3, cofactor=41)
    exponents = [3, -3, 1, 0, -2, 2, -1, 3]
    monkeypatch.setattr(action, "forest", lambda *_: [Tree((k,)) for k in range(8)])
    found = run(full(params), "csidh-keygen", "plain", sk=key(exponents), seed=SEED)
    assert found.outputs == {"pk": wire(params, reference.action(params, 0, exponents))}


def test_no_point_follows_from_the_seed_alone(monkeypatch):
    """With one seed, walks that differ in one exponent or in the peer's key share no point."""
    elligator, drawn = action.elligator, []

    def watched(u, curve):
        drawn[-1].append(int(u.handle))
        return elligator(u, curve)

    monkeypatch.setattr(action, "elligator", watched)
    walks = [(EXPONENTS, None), ([*EXPONENTS[:-1], 1], None), (EXPONENTS, A), (EXPONENTS, -A)]
    for exponents, a in walks:
        drawn.append([])
        act(small(), "plain", exponents, a)
        digest = hashlib.shake_256(SEED + key(exponents) + wire(CSIDH51, a or 0))
        first = int.from_bytes(digest.digest(CSIDH51.element_bytes), "little")
        assert drawn[-1][0] == first % CSIDH51.p
    points = [u for walk in drawn for u in walk]
    assert len(set(points)) == len(points) >= 2 * len(walks)


def test_validation_on_the_rtl():
    p, generator = CSIDH51.p, random.Random(2)
    too_large = (int.from_bytes(wire(CSIDH51, A), "little") + k for k in (p, 1 << 56))
    bad = [wire(CSIDH51, a) for a in (2, -2, *(generator.randrange(p) for _ in range(8)))]
    bad += [number.to_bytes(8, "little") for number in (p, *too_large)]
    with open_backend("rtl", small()) as rtl:
        for a in (0, A, -A):
            assert rtl("csidh-validate", wire(CSIDH51, a) + SEED).outputs == {"valid": b"\1"}
        for pk in bad:
            assert rtl("csidh-validate", pk + SEED).outputs == {"valid": b"\0"}
            with pytest.raises(CheckError, match="rejected"):
                rtl("csidh-derive", key(EXPONENTS) + pk + SEED)


@pytest.mark.parametrize("exponent", [3, -3, 64, 127, -128])
def test_the_core_itself_refuses_an_exponent_past_the_bound(exponent):
    with open_backend("rtl", small()) as rtl, pytest.raises(CheckError, match="rejected"):
        rtl("csidh-keygen", key([*EXPONENTS[:-1], exponent]) + SEED)


def test_the_commands(cli, tmp_path):
    degrees = ",".join(map(str, CSIDH51.degrees))
    assert cli(f"params new --degrees {degrees} --bound 2 -o c.toml").status == 0
    assert (tmp_path / "c.toml").read_text() == to_toml(CSIDH51)
    exchanged = cli("run c.toml csidh-exchange --effort 0 --json")
    assert exchanged.json["agree"] and "broken" not in exchanged.err
    checked = cli(f"run c.toml csidh-keygen sk={key(EXPONENTS).hex()} --effort 0 --check --json")
    assert checked.json["outputs"]["pk"] == wire(CSIDH51, A).hex()
    assert len(checked.json["outputs"]["seed"]) == 64

    ordinary, large = wire(CSIDH51, 5).hex(), key([0] * 11 + [-3]).hex()
    verdict = cli(f"run c.toml csidh-validate pk={ordinary} --effort 0 --json")
    assert (verdict.status, verdict.json["outputs"]["valid"]) == (1, "00")
    cli(f"run c.toml csidh-derive pk={ordinary} --effort 0").refused("key is invalid", status=1)
    cli(f"run c.toml csidh-keygen sk={large}").refused("sk has an exponent", "bound of 2")
    assert cli(f"run c.toml csidh-keygen sk={large} --bound 3 --backend plain").status == 0
    cli("run c.toml csidh-keygen sk=00").refused("12 bytes")
    cli("run c.toml csidh-keygen --bound 0").refused("1 to 127")
    cli("run p434 csidh-keygen").refused("given by its degrees")
    cli("run p1792 csidh-keygen").refused("up to 4096")
    cli("run c.toml sidh-keygen-a").refused("e2 and e3")


@long
def test_the_report_lists_each_degree(cli, tmp_path):
    (tmp_path / "c.toml").write_text(to_toml(CSIDH51))
    assert cli("report c.toml --effort 0 --counts 4 -o c.html").status == 0
    page = (tmp_path / "c.html").read_text()
    assert all(f">{degree}</t" in page for degree in CSIDH51.degrees) and "sqrt-velu" in page


def test_the_checker_follows_key_generation_into_derivation():
    compiled = small().recipe.compiled
    image = compiled.image
    own = [k for k, note in enumerate(compiled.notes) if note.block.startswith("csidh-keygen")]
    spoilt = [k for k in own if image.instructions[k].op in (Op.JUMP, Op.FILL)]
    assert len(spoilt) == 2
    for address in spoilt:
        words, word = list(image.words), image.instructions[address]
        words[address] = image.encoding.encode(word._replace(imm=word.imm + 1))
        with pytest.raises(CheckError, match="csidh-keygen"):
            check(
                replace(image, words=tuple(words)),
                compiled.traces,
                compiled.witnesses,
                compiled.notes,
            )


def exchange_cases(record):
    pka, pkb, shared = (int(record[name], 16) for name in ("pkA", "pkB", "shared"))
    ea, eb = record["eA"], record["eB"]
    return [(ea, None, pka), (eb, None, pkb), (ea, pkb, shared), (eb, pka, shared)]


def circl_cases(record):
    pk, peer, shared = (int(record[name], 16) for name in ("pk", "peer_pk", "shared"))
    assert wire(CSIDH512, shared).hex() == record["shared_wire"]
    return [(record["e"], None, pk), (record["e"], peer, shared)]


def action_case(record):
    return record["e"], int(record["A_in"], 16) or None, int(record["A_out"], 16)


def assert_cases(chosen, cases, *backends):
    found = []
    for backend in backends:
        seeds = (random.Random(k).randbytes(32) for k in range(len(cases)))
        found.append([act(chosen, backend, *c[:2], s) for c, s in zip(cases, seeds, strict=True)])
        assert [image for image, _ in found[-1]] == [wire(chosen.params, c[2]) for c in cases] != []
    assert found[0] == found[-1]
    return [cycles for _, cycles in found[0]]


@long
@needs_vectors
@on_both_cores
@pytest.mark.parametrize("half", [0, 1])
def test_every_published_action_on_the_model(half, core):
    cases = list(map(action_case, vector_file("csidh/csidh512_reference.json")["actions"]))
    assert_cases(full(core=core), cases[half::2], "model")


@long
@needs_vectors
@pytest.mark.parametrize(
    ("file", "field", "cases_of"),
    [("reference", "exchanges", exchange_cases), ("circl", "cases", circl_cases)],
)
@on_both_cores
def test_published_exchanges(file, field, cases_of, core):
    records = vector_file(f"csidh/csidh512_{file}.json")[field]
    for chosen, backends in ((records[:2], ("rtl", "model")), (records[2:], ("model",))):
        cases = [case for record in chosen for case in cases_of(record)]
        assert_cases(full(core=core), cases, *backends)


@long
@needs_vectors
def test_a_ctidh_record_with_a_bound_of_14():
    actions = vector_file("csidh/csidh512_ctidh.json")["actions"]
    record = max(actions, key=lambda record: max(map(abs, record["e"])))
    assert max(map(abs, record["e"])) > 5
    assert_cases(full(with_bound(CSIDH512, 14), effort=0), [action_case(record)], "rtl", "model")


@long
@needs_vectors
def test_a_csidh1024_public_key():
    record = vector_file("csidh/csidh1024_reference.json")["exchanges"][0]
    assert_cases(full("csidh1024", effort=0), exchange_cases(record)[:1], "rtl", "model")


@long
@needs_vectors
@pytest.mark.parametrize("file", ["csidh512_ctidh", "csidh1024_reference"])
def test_the_other_published_records_on_turbos_model(file):
    records = vector_file(f"csidh/{file}.json")
    cases = list(map(action_case, records["actions"]))
    cases += [case for record in records.get("exchanges", ()) for case in exchange_cases(record)]
    bound = max(abs(exponent) for exponents, *_ in cases for exponent in exponents)
    params = with_bound(load(file.partition("_")[0]), bound)
    assert_cases(full(params, "turbo", effort=0), cases, "model")


@long
@needs_vectors
@on_both_cores
def test_published_verdicts(core):
    cases = vector_file("csidh/csidh512_validation.json")["cases"]
    numbers = (int(case["A"], 16) for case in cases)
    keys = [wire(CSIDH512, a) if a < CSIDH512.p else a.to_bytes(64, "little") for a in numbers]
    with open_backend("rtl" if core == "fast" else "model", full(core=core)) as backend:
        found = [backend("csidh-validate", pk + SEED).outputs["valid"] == b"\1" for pk in keys]
    assert found == [case["valid"] for case in cases] and len(found) == 82


@long
def test_csidh512_takes_under_5_million_cycles_and_no_more_on_turbo():
    def cycles(core):
        generator = random.Random(4)
        keys = (generator.choices(range(-5, 6), k=74) for _ in range(20))
        return mean(act(full(core=core), "model", e, 6, generator.randbytes(32))[1] for e in keys)

    assert cycles("turbo") <= cycles("fast") <= 5_000_000
