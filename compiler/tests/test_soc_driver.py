"""The C driver, compiled against the Verilated top."""

import subprocess
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import pytest

from isocore.design import soc
from isocore.design.builder import build
from isocore.host import verilate
from isocore.machine.cores import CoreOptions
from isocore.run import kat
from soc_builds import SEED_BYTES, full_size, plain_values, small, vector_file
from test_compressed import PROTOCOL, small_record

OK, NO_DEVICE, ARGUMENT, TIMEOUT, BUSY = 0, -1, -3, -4, -5
REJECTED, ERASED, FAULT, RANDOM, BAD_ROM = -6, -7, -8, -9, -10
CYCLES, OUTPUT_WINDOW = 0x24, 0x10000
SHELL = Path(__file__).with_name("soc_driver_shell.cpp")


class Reply(NamedTuple):
    returned: int
    accesses: int
    draws: list[int]
    output: bytes


@contextmanager
def shell(recipe, rom_folder=None):
    built = build(recipe)
    bus_model = built.folder / "sim" / "isocore_verilated_bus.h"
    host_files = (*sorted((built.folder / "driver").iterdir()), bus_model, SHELL)
    files = built.top_sources | {path.name: path.read_bytes() for path in host_files}
    binary = verilate.simulator(files, soc.TOP, ["--timescale", "1ns/1ns"])
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([binary], cwd=rom_folder or built.folder, text=True, **pipes) as process:

        def call(*words):
            line = (f"x{word.hex()}" if isinstance(word, bytes) else word for word in words)
            print(*line, file=process.stdin, flush=True)
            answer = next(line for line in process.stdout if line.startswith("@"))
            returned, accesses, draws, output = answer.split()[1:]
            sizes = [int(size) for size in draws.split(",") if size]
            return Reply(int(returned), int(accesses), sizes, bytes.fromhex(output[1:]))

        yield call


@pytest.fixture
def call():
    with shell(small(harden=True)) as call:
        assert call("init").returned == OK
        yield call


@pytest.fixture(scope="module")
def known():
    return plain_record(bytes(range(48)))


def plain_record(nist_seed):
    return plain_values(small(harden=True), nist_seed) | {"seed": nist_seed}


def check_record(call, recipe, record):
    """Feeds the driver NIST's generator, unmasked, and holds it to the reference code's draws."""
    generator = kat.Generator(record["seed"])
    params = recipe.params
    key_bits = params.bob_key_bits if "sike" in recipe.protocols else params.alice_key_bits
    sizes = (len(record["ss"]), (key_bits + 7) // 8, len(record["ss"]))
    s, skb, m = map(generator.draw, sizes)
    seed = [bytes(range(SEED_BYTES))] if recipe.core.harden else []
    for words, draws, expected in (
        (["keypair"], [s, skb, *seed], record["pk"] + record["sk"]),
        (["enc", record["pk"]], [m, *seed], record["ct"] + record["ss"]),
        (["dec", record["ct"], record["sk"]], seed, record["ss"]),
    ):
        call("random", b"".join(draws))
        reply = call(*words)
        assert (reply.returned, reply.output) == (OK, expected)
        assert reply.draws == [len(draw) for draw in draws]
        assert call("peek", OUTPUT_WINDOW).returned == 0, "the core still holds the result"


def keygen(call, known):
    packed = known["s"] + known["skb"] + bytes(SEED_BYTES)
    return call("run", 0, len(known["pk"] + known["sk"]), packed)


def test_the_kem_matches_the_plain_formulas(call):
    for number in range(4):
        check_record(call, small(harden=True), plain_record(bytes([number]) * 48))


@pytest.mark.long
def test_the_kem_passes_nist_known_answers_at_p434():
    recipe = full_size("p434")
    records = kat.read(vector_file("sike/PQCkemKAT_374.rsp"), recipe.params, 3)
    with shell(recipe) as call:
        assert call("init").returned == OK
        for record in records:
            check_record(call, recipe, record.values)


@pytest.mark.long
def test_the_kem_is_the_compressed_one_in_a_build_with_no_other():
    recipe = replace(small(harden=True), core=CoreOptions(harden=True), protocols=(PROTOCOL,))
    with shell(recipe) as call:
        assert call("init").returned == OK
        for seed in range(2):
            check_record(call, recipe, small_record(seed))
        assert call("random", bytes(48)).returned == OK
        assert call("enc", bytes(len(small_record()["pk"]))).returned == REJECTED


def test_nothing_runs_before_init(known):
    with shell(small(harden=True)) as call:
        assert keygen(call, known)[:2] == (NO_DEVICE, 0)


def test_bad_arguments_never_reach_the_bus(call, known):
    packed = known["s"] + known["skb"] + bytes(SEED_BYTES)
    size = len(known["pk"] + known["sk"])
    for words in (
        (3, size, packed),
        (0, size - 1, packed),
        (0, size + 1, packed),
        (0, size, packed[1:]),
        (0, size, packed + b"\0"),
    ):
        assert call("run", *words)[:2] == (ARGUMENT, 0)


def test_encapsulation_to_a_bad_key_gives_an_error_and_no_secret(call, known):
    call("random", bytes(range(100)))
    reply = call("enc", bytes(len(known["pk"])))
    assert (reply.returned, set(reply.output)) == (REJECTED, {0})


def test_a_run_leaves_only_its_cycles_on_the_bus(call, known):
    assert keygen(call, known).output == known["pk"] + known["sk"]
    assert call("peek", OUTPUT_WINDOW).returned == 0
    cycles = build(small(harden=True)).figures["sike-keygen"]["cycles"]
    assert call("peek", CYCLES).returned == cycles
    assert call("wipe").returned == OK
    assert call("peek", CYCLES).returned == 0


def test_a_finish_with_wrong_sizes_still_wipes(call, known):
    call("start_operation", 0, known["s"], known["skb"] + bytes(SEED_BYTES))
    call("idle")
    assert call("peek", OUTPUT_WINDOW).returned == int.from_bytes(known["pk"][:4], "little")
    assert call("finish", 1).returned == ARGUMENT
    assert call("peek", OUTPUT_WINDOW).returned == 0


@pytest.mark.parametrize("image", ["program.hex", "constants.hex"])
@pytest.mark.parametrize("damage", ["missing", "cut", "empty", "zeros", "ones", "foreign", "long"])
def test_a_bad_image_fails_init(image, damage, known, tmp_path):
    recipe = small(harden=True)
    roms = dict(build(recipe).roms)
    lines = roms.pop(image).splitlines(keepends=True)
    other = build(small()).roms[image]
    damaged = {
        "cut": b"".join(lines[:-1]),
        "empty": b"",
        "zeros": b"0\n" * len(lines),
        "ones": (b"f" * len(lines[0].strip()) + b"\n") * len(lines),
        "foreign": other,
        "long": other * 3,
    }
    verilate.stage(roms | ({image: damaged[damage]} if damage in damaged else {}), tmp_path)
    with shell(recipe, tmp_path) as call:
        assert call("init").returned == BAD_ROM
        assert keygen(call, known).returned == NO_DEVICE


@pytest.mark.parametrize("available", [0, 16, 20])
def test_failed_randomness_gives_no_key(call, available):
    call("random", bytes(available))
    reply = call("keypair")
    assert (reply.returned, reply.accesses, set(reply.output)) == (RANDOM, 0, {0})


@pytest.mark.parametrize("wipe", ["zeroize", "reset"])
def test_a_wipe_at_any_stage_is_reported(call, known, wipe):
    """The stages: among the inputs, at the start, in the wait, and among the outputs."""
    starting = call("start_operation", 0, known["s"], known["skb"] + bytes(SEED_BYTES)).accesses
    wiping = call("wipe").accesses
    total = keygen(call, known).accesses - wiping
    for access in (4, starting - 1, starting, total // 2, total - 20, total - 2, total):
        call(wipe, access)
        reply = keygen(call, known)
        assert (reply.returned, set(reply.output)) == (ERASED, {0}), access
    call("none", 0)
    assert keygen(call, known).output == known["pk"] + known["sk"]


@pytest.mark.parametrize(
    ("upset", "error"), [("start", BUSY), ("fault", FAULT), ("stuck", TIMEOUT)]
)
def test_an_upset_gives_its_error_and_no_key(call, known, upset, error):
    call(upset, 30)
    call("random", bytes(range(100)))
    reply = call("keypair")
    assert (reply.returned, set(reply.output)) == (error, {0})
    call("none", 0)
    check_record(call, small(harden=True), known)
