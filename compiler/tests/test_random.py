"""`--random`: the cut-offs, and what each back end and driver draws from given noise."""

import hashlib
import math
import random

import pytest

import isocore
from boards import plugged, rtl_simulator
from isocore.design.recipe import Recipe
from isocore.lang import Bytes, Claim, Data, Fp, Key, Message, operation, shake256
from isocore.lang.operations import Continuation
from isocore.machine.cores import CoreOptions
from isocore.machine.isa import Status
from isocore.machine.noise import WINDOW, Noise, repeat_cutoff, share_cutoff
from isocore.run.draws import Supply
from loadable_builds import HARDWARE, NOISE, REGS, Host, base, predicted, recipe_onto
from support import CSIDH51, P64, expected_exchange, keys, long
from test_soc_driver import ARGUMENT, OK, RANDOM, shell

GOOD = random.Random(0).randbytes(2 * NOISE.draw_bytes)
CORE = isocore.Core(HARDWARE)


def packed(bits):
    return int("".join(map(str, reversed(bits))), 2).to_bytes(len(bits) // 8, "little")


def with_run(length, value, end):
    bits = [k % 2 for k in range(2 * WINDOW + 1)]
    bits[end - length - 1 : end + 1] = [1 - value, *[value] * length, 1 - value]
    return packed(bits[: 2 * WINDOW])


def with_share(count, value, window):
    """The other value is spread evenly, so no run is long."""
    rare = {k * WINDOW // (WINDOW - count) for k in range(WINDOW - count)}
    windows = [[0, 1] * (WINDOW // 2)] * 2
    windows[window] = [value ^ (k in rare) for k in range(WINDOW)]
    return packed(windows[0] + windows[1])


def borderline(excess):
    """Draws that just pass, or with an excess of 1, just fail."""
    run, share = NOISE.repeat_cutoff - 1 + excess, NOISE.share_cutoff - 1 + excess
    runs = [with_run(run, 0, 200), with_run(run, 1, WINDOW + 30), with_run(run, 1, 2 * WINDOW)]
    return runs + [with_share(share, value, window) for value in (0, 1) for window in (0, 1)]


STUCK = [bytes(NOISE.draw_bytes), b"\xff" * NOISE.draw_bytes]
BIASED = packed(random.Random(1).choices((0, 1), (1, 9), k=2 * WINDOW))


def test_the_cut_offs_are_those_of_the_standard():
    """SP 800-90B's Table 2, and its example of a repetition count, at a false alarm in 2^20."""
    assert [share_cutoff(h, 20) for h in (0.2, 0.4, 0.6, 0.8, 1)] == [941, 840, 748, 664, 589]
    assert repeat_cutoff(2, 20) == 11
    tail = [
        sum(math.comb(WINDOW, k) for k in range(share_cutoff(1) - n, WINDOW + 1)) for n in (0, 1)
    ]
    assert tail[0] <= 2 ** (WINDOW - 40) < tail[1]
    for entropy in (0.05, 0.1, 0.3125, 0.31, 1):
        noise = Noise.design(entropy)
        assert (noise.samples - WINDOW) * entropy < 320 <= noise.samples * entropy
        assert noise.share_cutoff <= WINDOW


@pytest.fixture
def host():
    with shell(HARDWARE) as call:
        assert call("init").returned == OK
        yield Host(call)


def keygen(host):
    """Through the C driver: what it returns, the public key and the secret one."""
    size = (P64.alice_key_bits + 7) // 8
    reply = host.call("draw", 0, 48 + size, size)
    return reply.returned, reply.output[:48], reply.output[48:]


def test_keys_differ_from_run_to_run(host):
    found = [keygen(host) for _ in range(3)]
    assert len({sk for _, _, sk in found}) == 3
    for returned, pk, sk in found:
        assert (returned, pk) == (OK, expected_exchange(P64, keys(P64) | {"ska": sk})["pka"])
    cycles = base().figures["sidh-keygen-a"]["cycles"] + NOISE.draw_cycles
    assert host.read(REGS.REG_CYCLES) == cycles


def test_recorded_noise_gives_the_key_that_hashlib_predicts(host):
    for noise in (GOOD, *borderline(0)):
        host.call("noise", noise)
        returned, _, sk = keygen(host)
        assert [returned, sk] == [OK, *predicted(noise, P64.alice_key_bits)]
        assert NOISE.seed(noise[: NOISE.draw_bytes])


def test_unsound_noise_gives_a_fault_and_no_key_until_a_reset(host):
    for noise in (*STUCK, BIASED, *borderline(1)):
        assert NOISE.seed(noise) is None
        host.call("noise", noise)
        host.start(1 << REGS.COMMAND_DRAW_SHIFT, bytes(8))
        assert host.result() == Status.FAULT and host.outputs(56) == bytes(56)
        host.call("noise", GOOD)
        assert keygen(host) == (RANDOM, bytes(48), bytes(5))
        host.call("press")
        assert host.call("init").returned == OK
    assert keygen(host)[0] == OK


def test_a_failed_source_stops_only_draws_and_outlasts_a_load(host):
    host.call("noise", STUCK[0])
    assert keygen(host)[0] == RANDOM
    assert host.call("init").returned == OK
    assert host.read(REGS.REG_STATUS) & REGS.STATUS_NOISE_FAILED
    reply = host.call("run", 0, 48 + 5, keys(P64)["ska"])
    assert reply.output == expected_exchange(P64, keys(P64))["pka"] + bytes(5)


def test_a_host_can_neither_give_the_noise_nor_leave_out_an_input(host):
    number, draw = list(base().signatures).index, 1 << REGS.COMMAND_DRAW_SHIFT
    ska, expected = keys(P64)["ska"], expected_exchange(P64, keys(P64))
    host.call("noise", GOOD)
    host.start(0, ska + b"\xff" * 200)  # where the choice and the noise go
    assert (host.result(), host.outputs(56)) == (Status.OK, expected["pka"] + bytes(8))
    host.start(draw, b"\xff" * 200)
    assert (host.result(), host.outputs(56)[48:53]) == (Status.OK, *predicted(GOOD, 33))
    for command in (0, number("sidh-derive-a") | draw):
        host.call("wipe")
        host.start(command, bytes(4))
        assert (host.result(), host.outputs(8)) == (Status.MISSING_INPUT, bytes(8))
    assert host.call("draw", number("sidh-derive-a"), 16, ska, 48).returned == ARGUMENT
    assert host.call("draw", 0, 48, ska[:1], 4).returned == ARGUMENT


def test_a_zeroize_ends_a_draw(host):
    host.call("noise", GOOD)
    for cycles in (0, 1500, *range(NOISE.draw_cycles - 8, NOISE.draw_cycles + 2)):
        host.start(1 << REGS.COMMAND_DRAW_SHIFT, bytes(8))
        host.call("wait", cycles)
        assert host.call("wipe").returned == OK
        assert (host.result(), host.outputs(56)) == (Status.ZEROIZED, bytes(56))
    assert keygen(host)[2:] == (*predicted(GOOD, 33),)


@operation("mix", a=Key(12), x=Fp, seed=Key(256), b=Key(16), text=Message)
def mix(a, x, seed, b, text):
    return {"y": shake256(8, a, x.to_bytes(), seed, b, text)}


@operation("echo", k=Key(8), j=Data(1))
def echo(k, j):
    return {"y": k + j}


@operation("swapped", k=Key(8), j=Data(1))
def swapped(k, j):
    return Continuation(echo, {"k": j, "j": k}, ("z",))


@operation("constant", j=Data(1))
def constant(j):
    return Continuation(echo, {"k": Bytes(b"k"), "j": j}, ("z",))


@operation("guess", k=Key(8), sig=Claim(1))
def guess(k, sig):
    return {"valid": k.equals(sig)}


@pytest.mark.parametrize(
    "backend", ["model", "plain", *(pytest.param(b, marks=long) for b in ("rtl", "cocotb"))]
)
def test_each_back_end_draws_what_is_left_out(backend):
    with isocore.Core(recipe_onto(mix, swapped, constant, echo, guess)) as core:
        (a, seed, b), x = predicted(GOOD, 12, 256, 16), bytes(8)
        for given in ({}, {"a": b"\1\2"}, {"seed": bytes(32), "b": b"bb"}):
            used = {"a": a, "seed": seed, "b": b} | given
            y = hashlib.shake_256(used["a"] + x + used["seed"] + used["b"] + bytes(200)).digest(8)
            released = {name: used[name] for name in "ab" if name not in given}
            inputs = given | {"x": x, "text": bytes(200)}
            assert core.run("mix", inputs, backend, noise=GOOD) == released | {"y": y}
        with pytest.raises(isocore.CheckError, match="health test"):
            core.run("echo", {"j": b"j"}, backend, noise=BIASED)
        [k] = predicted(GOOD, 8)
        assert core.run("swapped", {"j": b"j"}, backend, noise=GOOD) == {"k": k, "z": b"j" + k}
        assert core.run("constant", {"j": b"j"}, backend) == {"z": b"kj"}
        assert core.run("guess", {"sig": k}, backend, noise=GOOD) == {"valid": b"\1"}


def test_an_exchange_takes_a_draw_for_each_key():
    [ska] = predicted(GOOD, P64.alice_key_bits)
    [skb] = predicted(GOOD[NOISE.draw_bytes :], P64.bob_key_bits)
    secrets = {"ska": ska, "skb": skb}
    expected = expected_exchange(P64, secrets)
    assert CORE.run("sidh-exchange", {}, "model", noise=GOOD) == secrets | expected
    derived = CORE.run("sidh-derive-a", {"pk": expected["pkb"]}, "model", noise=GOOD)
    assert derived == {"sk": ska, "ss": expected["ssa"]}
    assert "noise was not used" in CORE.run("sidh-exchange", secrets, "plain", noise=GOOD).notes[0]
    assert Supply().draw(1, NOISE) != Supply().draw(1, NOISE)


def test_what_is_refused(cli, tmp_path):
    (tmp_path / "short").write_bytes(GOOD[:100])
    (tmp_path / "keyless.py").write_text(
        "from isocore.lang import *\nsame = operation('same', x=Fp)(lambda x: {'y': x})"
    )
    run = "run p64.toml sidh-keygen-a --backend plain"
    cli(f"{run} --entropy 0.5").refused("it is for --random")
    for entropy in ("0", "1.5", "nan"):
        cli(f"{run} --random --entropy {entropy}").refused("--entropy must be from 0.05 to 1")
    cli(f"{run} --noise short").refused("--random")
    cli(f"{run} --random --noise short").refused("has 100 bytes", "takes 256")
    cli(f"{run} --random --noise absent").refused("absent")
    cli("run p64.toml sidh-keygen-a --random --noise short --port none").refused("its own noise")
    cli("run p64.toml sidh-derive-a --random --backend plain").refused("pk is missing")
    cli("build p64.toml --random --protocol none --program keyless.py -o out").refused(
        "no operation"
    )


@long
@pytest.mark.parametrize(
    ("params", "protocol", "options", "first"),
    [
        (P64, "sike", CoreOptions("small", harden=True), "sike-keygen"),
        (CSIDH51, "csidh", CoreOptions("fast", 2), "csidh-exchange"),
    ],
    ids=["sike", "csidh"],
)
def test_fixed_cores_agree_with_the_model_and_plain_integers(params, protocol, options, first):
    recipe = Recipe(params, options, effort=0, protocols=(protocol,), noise=Noise.design(0.2))
    with isocore.Core(recipe) as core:
        result, other = core.run(first, check=True), core.run(first)
    assert result.agreed is not False and "seed" not in result and result != other


@long
def test_a_board_draws_from_its_rings(cli):
    with plugged(rtl_simulator(base()), base().folder) as board:
        runs = [CORE.run("sidh-exchange", port=board.device, port_timeout=120) for _ in range(2)]
    assert runs[0]["ska"] != runs[1]["ska"]
    for result in runs:
        secrets = {name: result[name] for name in ("ska", "skb")}
        assert result == secrets | expected_exchange(P64, secrets)
