"""Messages of any length, against hashlib, on every way into the core."""

import hashlib
import io
import random
from dataclasses import replace
from pathlib import Path

import pytest

import isocore
from boards import plugged, rtl_simulator
from isocore.hashing.pieces import FEED_OPERATION, PIECE_BYTES, pieces
from isocore.lang import Bit, Claim, Fp, Joined, Message, operation, repeat, shake256
from isocore.machine.isa import Status
from isocore.run import harness
from isocore.run.serial.link import Port
from message_programs import PREFIXES
from support import P64, core_of, long, run, target
from test_soc_driver import CYCLES, ERASED, OK, shell

PROGRAM = Path(__file__).with_name("message_programs.py")
PREFIX = random.Random(0).randbytes(300)
RATE = 136
HASH32 = 5  # the operation's number


def hashing(core="fast"):
    return target(P64, core, "none", PROGRAM, effort=0, multipliers=2)


def message(size):
    return random.Random(size).randbytes(size)


def digest(size, msg):
    return hashlib.shake_256(PREFIX[:size] + msg).digest(32)


@pytest.mark.parametrize("size", PREFIXES)
def test_every_length_across_two_blocks(size):
    for length in range(2 * RATE + 2):
        inputs = {"prefix": PREFIX, "msg": message(length)}
        result = run(hashing(), f"hash{size}", **inputs)
        assert result["digest"] == digest(size, inputs["msg"]), length
        if length % RATE in (0, 1, RATE - 1) or (size + length + 1) % RATE < 3:
            modelled = run(hashing(), f"hash{size}", "model", **inputs)
            assert (modelled, modelled.cycles) == (result, result.cycles)
            assert run(hashing(), f"hash{size}", "plain", **inputs) == result


@pytest.mark.parametrize("core", ["fast", pytest.param("small", marks=long)])
@pytest.mark.parametrize("x", [0, 7])
def test_values_outlive_the_wait_and_a_message_can_be_hashed_twice(x, core):
    msg, square = message(RATE + 9), (x * x).to_bytes(8, "little")
    first = hashlib.shake_256(b"one" + square + msg).digest(150)
    second = int.from_bytes(hashlib.shake_256(first + msg).digest(4), "little") + x * x if x else 0
    result = core_of(hashing(core)).run("twice", {"x": x, "msg": msg}, check=True)
    expected = {"first": first, "second": second.to_bytes(8, "little"), "is_zero": bytes([not x])}
    assert result.outputs == expected


def test_the_ports_keep_a_paused_operation_apart_from_all_else():
    build = hashing().build
    paused = harness.request(build, "hash32", PREFIX)
    feed = replace(paused, number=FEED_OPERATION, inputs=next(pieces(b"abc")))
    echo = replace(harness.request(build, "echo", b""), expected_cycles=None)
    with harness.session(build) as session:
        start = session._ask
        assert start(feed).status == Status.UNKNOWN_OPERATION
        assert start(paused)[:2] == (Status.MORE, bytes(32))
        assert start(echo).status == Status.MISSING_INPUT  # it cannot read the paused one's inputs
        assert start(feed).status == Status.UNKNOWN_OPERATION

        assert start(paused).status == Status.MORE
        assert start(replace(echo, inputs=PREFIX))[:2] == (Status.OK, PREFIX)
        assert start(feed).status == Status.UNKNOWN_OPERATION

        whole = replace(feed, inputs=next(pieces(bytes(RATE))))
        assert start(paused).status == start(whole).status == Status.MORE
        assert start(replace(feed, inputs=feed.inputs[:-1])).status == Status.MISSING_INPUT

        # Any count from a block's on means a whole block, and bytes past a count are not read.
        assert start(paused).status == Status.MORE
        assert start(replace(feed, inputs=b"\xff" * PIECE_BYTES)).status == Status.MORE
        last = start(replace(feed, inputs=b"\x02" * PIECE_BYTES))
        assert last[:2] == (Status.OK, digest(32, b"\xff" * RATE + b"\2\2"))


@pytest.fixture(scope="module")
def call():
    with shell(hashing().recipe) as call:
        assert call("init").returned == OK
        yield call


def through_the_c_driver(call, length):
    """The cycles of a right digest."""
    assert call("start_operation", HASH32, PREFIX, message(length)).returned == OK
    reply = call("finish", 32)
    assert (reply.returned, reply.output) == (OK, digest(32, message(length)))
    return call("peek", CYCLES).returned


def test_the_c_driver_feeds_a_message(call):
    for length in (0, 103, 104, 135, 136, 137, 1000):
        modelled = run(hashing(), "hash32", "model", prefix=PREFIX, msg=message(length))
        assert through_the_c_driver(call, length) == modelled.cycles


@long
def test_a_megabyte_takes_time_in_proportion(call):
    assert hashing().build.image.sizes.buffer_bytes <= 2048
    empty, one = (through_the_c_driver(call, length) for length in (0, RATE))
    blocks = 2**20 // RATE + 1
    assert through_the_c_driver(call, blocks * RATE) == empty + blocks * (one - empty)


def test_a_wipe_between_two_pieces_is_an_error(call):
    assert call("start_operation", HASH32, PREFIX, message(20 * RATE)).returned == OK
    call("zeroize", 1000)
    reply = call("finish", 32)
    call("none", 0)
    assert (reply.returned, reply.output) == (ERASED, bytes(32))


@pytest.mark.parametrize("backend", ["board", pytest.param("cocotb", marks=long)])
def test_the_other_back_ends(backend):
    chosen, inputs = hashing(), {"prefix": PREFIX, "msg": message(RATE + 110)}
    if backend == "board":
        with plugged(rtl_simulator(chosen.build), chosen.build.folder) as board:
            result = run(chosen, "hash32", Port(board.device, timeout=120), **inputs)
    else:
        result = run(chosen, "hash32", backend, **inputs)
    assert result["digest"] == digest(32, inputs["msg"])
    assert result.cycles == run(chosen, "hash32", "model", **inputs).cycles


def test_raw_bytes_on_the_command_line(cli, tmp_path, monkeypatch):
    data = b"\xef\xbb\xbf00\r\n\0\xff"
    (tmp_path / "a file").write_bytes(data)
    (tmp_path / "empty").touch()
    line = f"run p64.toml hash0 prefix={PREFIX.hex()} --program {PROGRAM} --backend plain --json"
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
    for value, msg in (("@raw:a file", data), ("@raw:-", data), ("@raw:empty", b""), ("", b"")):
        assert cli(line, f"msg={value}").json["outputs"] == {"digest": digest(0, msg).hex()}
    cli(line, "msg=@a file").refused("not text", "msg=@raw:FILE")
    cli(line, "msg=@raw:missing").refused("missing", "No such file")
    cli(line, "msg=@raw:/dev/zero").refused("limit of 256 MiB")
    cli(line).refused("msg is missing")


@pytest.mark.parametrize(
    ("inputs", "function", "words"),
    [
        ({"msg": Message, "x": Fp}, lambda msg, x: {"y": x}, "as its last input"),
        ({"both": Joined(x=Fp, msg=Message)}, lambda both: {"y": both["x"]}, "a part of"),
        ({"msg": Message}, lambda msg: {"y": msg[:4]}, "last part"),
        ({"msg": Message}, lambda msg: {"y": shake256(4, msg, msg)}, "last part"),
        ({"msg": Message}, lambda msg: {"y": msg}, "holds Message"),
        (
            {"msg": Message},
            lambda msg: {"y": repeat(2, lambda *_: shake256(1, msg).bit(0), Bit(0))},
            "inside a counted loop",
        ),
        ({"tag": Claim(4)}, lambda tag: {"y": tag}, "only the Bit 'valid'"),
    ],
)
def test_mistakes_name_their_line(inputs, function, words, tmp_path):
    with pytest.raises(isocore.InputError, match=rf"test_messages.py:\d+: .*{words}"):
        isocore.build("p434", protocol="none", program=[operation("f", **inputs)(function)])
