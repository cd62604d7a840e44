"""SQIsign's verifier against a published record, outside verdicts and a plain-integer oracle."""

import json
import random
import runpy
from functools import cache
from pathlib import Path

import pytest

from isocore.params import parameter_file
from support import VECTORS, core_of, long, run, target
from test_soc_driver import CYCLES, OK, REJECTED, shell

VERIFY = "sqisign-verify"
SCHEME = VECTORS.parent / "schemes" / "sqisign"
FIELDS = ("pk", "sig", "msg")
VALID, INVALID = {"valid": b"\1"}, {"valid": b"\0"}

needs_scheme = pytest.mark.skipif(not SCHEME.is_dir(), reason="no outside SQIsign vectors")


def inputs_of(case):
    return {name: bytes.fromhex(case[name]) for name in FIELDS}


RECORD = inputs_of(
    json.loads((Path(__file__).parent / "fixtures/sqisign1-record.json").read_text())
)


def verifier(level=1, core="turbo"):
    return target(f"sqisign{level}", core, "sqisign")


@cache
def cases(level):
    files = (SCHEME / f"vectors/{kind}{level}.json" for kind in ("kat", "rare", "invalid"))
    return [case for file in files if file.exists() for case in json.loads(file.read_text())]


def flipped(data, bit):
    return (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")


def most_cycles(chosen):
    """For a message of under 136 bytes: the compiler's count, with every search at its bound."""
    return chosen.recipe.compiled.profiles[0].most_cycles


def test_the_record_is_valid_on_the_rtl_and_not_with_one_bit_changed():
    chosen = verifier()
    result = run(chosen, VERIFY, **RECORD)
    assert result.outputs == VALID
    assert result.cycles == core_of(chosen).cycles()[VERIFY] <= 250_000
    assert chosen.core.lanes * chosen.core.multiplier.dsp <= 576
    changed = run(chosen, VERIFY, **RECORD | {"sig": flipped(RECORD["sig"], 1000)})
    assert (changed.outputs, changed.cycles) == (INVALID, result.cycles)
    assert core_of(chosen).limits() == {VERIFY: "multipliers"}


@pytest.mark.parametrize("name", FIELDS)
def test_each_input_counts_on_the_model(name):
    changed = RECORD | {name: flipped(RECORD[name], 9)}
    assert run(verifier(), VERIFY, "model", **changed).outputs == INVALID


def line(**inputs):
    return " ".join(f"{name}={value.hex()}" for name, value in (RECORD | inputs).items())


def test_the_command_lines_statuses(cli, tmp_path):
    (tmp_path / "message").write_bytes(RECORD["msg"])
    keys = f"pk={RECORD['pk'].hex()} sig={RECORD['sig'].hex()}"
    done = cli(f"run sqisign1 {VERIFY} {keys} msg=@raw:message --backend model --json")
    assert (done.status, done.json["outputs"], done.json["core"]) == (0, {"valid": "01"}, "turbo")
    for inputs in ({"msg": b""}, {"pk": RECORD["pk"][1:]}, {"sig": RECORD["sig"] + b"\0"}):
        done = cli(f"run sqisign1 {VERIFY} {line(**inputs)} --backend model --json")
        done.refused("not valid", status=1)
        assert done.json["outputs"] == {"valid": "00"}
    assert "sig has 201 bytes, not 200" in done.err and done.json["cycles"] is None
    cli(f"run p434 {VERIFY} {line()}").refused("SQIsign needs a set such as sqisign1")


def rsp(msg=RECORD["msg"], sig=RECORD["sig"]):
    fields = {"count": 0, "seed": "00" * 48, "mlen": len(msg), "msg": msg.hex() or "00"}
    fields |= {"pk": RECORD["pk"].hex(), "sk": "00" * 270}
    fields |= {"smlen": len(sig + msg), "sm": (sig + msg).hex()}
    return "".join(f"{name} = {value}\n" for name, value in fields.items())


def test_known_answer_files(cli, tmp_path):
    def outcome(text, params="sqisign1"):
        (tmp_path / "a.rsp").write_text(text)
        return cli(f"kat {params} a.rsp --backend model --json")

    done = outcome(f"\ufeff# SQIsign\n\n{rsp().upper()}\n{rsp(msg=b'')}".replace("\n", "\r\n"))
    assert (done.status, done.json["passed"], done.json["failed"]) == (1, 1, 1)
    assert "does not end with msg" in outcome(rsp().replace("msg = d8", "msg = 00")).err
    outcome(rsp()[:-3]).refused("smlen = 233", "truncated")
    outcome(rsp().partition("smlen")[0]).refused("has no smlen, sm")
    outcome(rsp(), "sqisign3").refused("seems to be for sqisign1")
    outcome(rsp(), "p434").refused("belongs to a signature")


def test_a_parameter_file_gives_the_same_set():
    params = parameter_file.load("SQIsign-1")
    text = parameter_file.to_toml(params)
    assert parameter_file.from_toml(text, "a.toml") == params
    assert (params.p, params.public_key_bytes, params.signature_bytes) == (3 * 2**324 - 1, 83, 200)
    for old, new in (("= 128", "= 129"), ("= 196", "= 323"), ("basis = [", "basis = [1, ")):
        with pytest.raises(parameter_file.InputError, match=r"a.toml:\d+: .*must"):
            parameter_file.from_toml(text.replace(old, new), "a.toml")


@long
def test_the_c_driver():
    pk, sig, msg = RECORD.values()
    with shell(verifier().recipe) as call:
        assert call("init").returned == OK
        assert call("verify", pk, sig, msg).returned == OK
        assert call("peek", CYCLES).returned == core_of(verifier()).cycles()[VERIFY]
        assert call("verify", pk, sig, b"").returned == REJECTED
        for misfit in ((pk[1:], sig), (pk, sig + b"\0"), (pk, b"")):
            assert call("verify", *misfit, msg)[:2] == (REJECTED, 0)
        for signed, returned, opened in (
            (sig + msg, OK, msg),
            (sig + msg[1:], REJECTED, b""),
            (sig[1:], REJECTED, b""),
        ):
            reply = call("open", pk, signed)
            assert (reply.returned, reply.output) == (returned, opened)


@long
@needs_scheme
@pytest.mark.parametrize("core", ["turbo", "fast"])
@pytest.mark.parametrize(("level", "count"), [(1, 119), (3, 115), (5, 25)])
def test_every_outside_verdict_on_the_model(level, count, core):
    assert len(cases(level)) == count
    for case in cases(level):
        result = run(verifier(level, core), VERIFY, "model", **inputs_of(case))
        assert result.outputs == (VALID if case["valid"] else INVALID), case["name"]


@long
@needs_scheme
@pytest.mark.parametrize("level", [1, 3, 5])
def test_outside_verdicts_on_the_rtl(level):
    every = cases(level)
    for case in every if level == 1 else every[:: len(every) // 5]:
        result, modelled = (
            run(verifier(level), VERIFY, b, **inputs_of(case)) for b in ("rtl", "model")
        )
        assert result.outputs == (VALID if case["valid"] else INVALID), case["name"]
        assert result.cycles == modelled.cycles, case["name"]


@long
def test_fast_on_the_rtl():
    result = run(verifier(core="fast"), VERIFY, **RECORD)
    assert result.outputs == VALID and result.cycles <= 700_000
    assert core_of(verifier(core="fast")).limits() == {VERIFY: "issue slot"}


@long
@pytest.mark.parametrize("core", ["small", "classic"])
def test_other_cores(core):
    chosen = target("sqisign1", core, "sqisign", effort=0)
    assert run(chosen, VERIFY, "model", **RECORD).outputs == VALID


def changed(inputs, generator):
    """A bit or a byte anywhere, a hint, or the matrix's top bits, which may leave it valid."""
    data = bytearray(inputs["pk"] + inputs["sig"])
    kind = generator.randrange(5)
    if kind == 0:
        data[generator.choice([82, -2, -1])] = generator.choice([0, 1, generator.randrange(256)])
    elif kind == 1:
        for entry in range(4):
            data[83 + 82 + 25 * entry + 24] ^= generator.randrange(4) << 4
    else:
        change = generator.randrange(1, 256) if kind == 2 else 1 << generator.randrange(8)
        data[generator.randrange(len(data))] ^= change
    return inputs | {"pk": bytes(data[:83]), "sig": bytes(data[83:])}


@long
@needs_scheme
@pytest.mark.parametrize("seed", range(8))
def test_changed_signatures_get_the_oracles_verdict(seed):
    oracle, generator = runpy.run_path(str(SCHEME / "oracle.py"))["verify"], random.Random(seed)
    valid = [inputs_of(c) for c in cases(1) if c["valid"] and len(c["msg"]) < 2 * 136]
    verdicts = set()
    for _ in range(250):
        inputs = changed(generator.choice(valid), generator)
        result = run(verifier(), VERIFY, "model", **inputs)
        verdicts.add(expected := oracle(1, *inputs.values()))
        assert result.outputs == (VALID if expected else INVALID), inputs
        assert result.cycles <= most_cycles(verifier())
    assert verdicts == {False, True}
