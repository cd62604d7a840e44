"""`--loadable` and `--onto`: what they build, and what they refuse."""

import hashlib
import zlib
from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import isocore
from boards import plugged, rtl_simulator
from isocore.design import soc
from isocore.design.builder import build
from isocore.design.export import export
from isocore.design.sources import rtl_sources
from isocore.emit.switches import LOADABLE, SWITCHES, resolved
from isocore.lang import Data, Fp, Message, collect, lookup, operation, repeat, shake256
from isocore.machine import stream
from isocore.params.parameter_file import to_toml
from loadable_builds import HARDWARE, base, digest, onto, power
from support import EXAMPLES, P64, P105, expected_exchange, keys, long

ROOTS = f"--protocol none --program {EXAMPLES / 'square_root.py'} --effort 0"
KEYS = keys(P64)


def files_in(folder):
    return {p.relative_to(folder): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


@pytest.fixture
def hardware(tmp_path):
    return export(base(), tmp_path / "hardware").folder


def test_onto_keeps_the_rtl_and_its_id(cli, hardware, tmp_path):
    with (hardware / "rtl/isocore_top.sv").open("a") as top:
        top.write("// mine\n")
    (hardware / "rtl/notes.txt").write_text("mine too")
    built = cli(f"build p64.toml --onto hardware {ROOTS} -o roots --json").json
    assert files_in(tmp_path / "roots/rtl") == files_in(hardware / "rtl")
    for name in ("files.f", "program.hex", "constants.hex"):
        assert (tmp_path / "roots" / name).read_bytes() == (hardware / name).read_bytes()
    assert built["build_id"] == isocore.load(hardware).build_id != base().id
    assert built["program_id"] == isocore.load("roots").program_id != base().program_id
    done = cli("run roots square-root x=0900000000000000 --backend model --json").json
    assert int.from_bytes(bytes.fromhex(done["outputs"]["root"]), "little") in (3, P64.p - 3)


def test_the_hardware_does_not_depend_on_a_program_that_has_room():
    other = build(replace(HARDWARE, protocols=(), declarations=(power,)))
    assert other.id == base().id and other.program == onto(power).program


@operation("table", x=Fp)
def table(x):
    return {"y": repeat(600, lambda y, index: y * lookup(range(2, 602), index), x)}


@operation("long", data=Data(3000))
def long_input(data):
    return {"y": data ^ data[1:] + data[:1]}


@operation("hoard", x=Fp)
def hoard(x):
    y, powers = collect(600, lambda y, _: (y * x, y), x)
    return {"y": repeat(600, lambda y, index: y * lookup(powers, index), y)}


@pytest.mark.parametrize(
    ("program", "words"),
    [
        (hoard, r"needs at least 60\d registers, and overflows the 512 .* Build a new core"),
        (table, r"it needs 60\d constants, and the core has 512\."),
        (
            long_input,
            r"needs 3000 bytes of input, and the core has 1024; it needs \d+ bytes of buf",
        ),
    ],
)
def test_a_program_that_does_not_fit_is_refused_with_its_size(program, words):
    with pytest.raises(isocore.InputError, match=words):
        onto(program)


@long
def test_the_size_that_is_named_is_enough(cli):
    cli(f"build p64.toml --loadable --registers 128 --rom-words 512 {ROOTS} -o small")
    refused = cli("build p64.toml --onto small --effort 0 -o sidh")
    refused.refused("program words, and the core has 512")
    words = int(refused.err.split("it needs ")[1].split()[0])
    cli(f"build p64.toml --loadable --registers 128 --rom-words {words} {ROOTS} -o larger")
    assert cli("build p64.toml --onto larger --effort 0 -o sidh --json").json["rom_words"] == words


def test_what_onto_refuses(cli, hardware, tmp_path):
    (tmp_path / "p105.toml").write_text(to_toml(P105))
    cli(f"build p64.toml {ROOTS} -o fixed")
    cli("build p64.toml --onto fixed -o out").refused("made with --loadable")
    cli("build p64.toml --onto nowhere -o out").refused("not a build folder")
    cli("build p105.toml --onto hardware -o out").refused("another prime")
    cli("build p64.toml --onto hardware --multipliers 3 -o out").refused("--multipliers cannot")
    cli("build p64.toml --onto hardware --no-loadable -o out").refused("--loadable cannot")
    cli("build p64.toml --loadable --registers 300 -o out").refused("power of two")
    cli(f"build p64.toml --loadable --rom-words 400 {ROOTS} -o out").refused("--rom-words 1024")
    cli("upload fixed --port none").refused("--loadable")
    assert not (tmp_path / "out").exists()


def test_a_folder_with_a_wrong_program_is_refused(cli, hardware):
    program = hardware / "program.bin"
    for data, words in (
        (base().program[:-4], "damaged or cut short"),
        (b"", "damaged or cut short"),
        (onto(power).program, "not the one"),
    ):
        program.write_bytes(data)
        cli("run hardware sidh-keygen-a").refused("program.bin", words)


@settings(max_examples=50)
@given(st.data())
def test_a_stream_is_read_back_or_explained(data):
    built, tag = onto(digest), base().record.rom_tags[0]
    found = stream.unpacked(built.program, built.image.hardware, tag)
    assert (found.packed(), list(found.input_sizes)) == (built.program, [5])
    place = data.draw(st.integers(0, len(built.program) - 5))
    body = bytearray(built.program[:-4])
    body[place] ^= data.draw(st.integers(1, 255))
    with pytest.raises(ValueError, match="damaged"):
        stream.unpacked(bytes(body) + built.program[-4:], built.image.hardware, tag)
    try:
        resealed = bytes(body) + zlib.crc32(body).to_bytes(4, "little")
        assert stream.unpacked(resealed, built.image.hardware, tag).image.misfit is None
    except ValueError:
        pass


def test_switches_nest_and_leave_other_directives():
    ours = f"`ifdef {LOADABLE}\nb\n#if X\n#else\n#endif\n`else\nc\n`endif\n"
    text = f"a\n`ifndef SYNTHESIS\n{ours}`endif\n"
    assert resolved(text, ()) == "a\n`ifndef SYNTHESIS\nc\n`endif\n"
    assert resolved(text, SWITCHES) == "a\n`ifndef SYNTHESIS\nb\n#if X\n#else\n#endif\n`endif\n"


def test_a_build_without_the_options_has_no_trace_of_them():
    files = rtl_sources() | soc.common_files("isocore")
    words = (*SWITCHES, "lock_i", "LOAD_DATA", "PROGRAM_LOW", "noise_i")
    hardware = {name: text for name, text in files.items() if not name.endswith(".py")}
    assert [(name, word) for name, text in hardware.items() for word in words if word in text] == []


@long
def test_one_board_runs_sidh_and_two_other_programs_and_is_locked(cli, hardware, tmp_path):
    export(onto(power), tmp_path / "power")
    export(onto(digest), tmp_path / "digest")
    with plugged(rtl_simulator(base()), hardware) as board:
        port = f"--port {board.device} --port-timeout 120 --json"
        given = " ".join(f"{name}={value.hex()}" for name, value in KEYS.items())
        done = cli(f"run hardware sidh-exchange {given} {port}").json
        assert done["outputs"] == {k: v.hex() for k, v in expected_exchange(P64, KEYS).items()}
        power_line = f"run power power x=0300000000000000 exponent=e803 {port}"
        expected = {"y": pow(3, 1000, P64.p).to_bytes(8, "little").hex()}
        assert cli(power_line).json["outputs"] == expected
        done = cli(f"run digest digest data={b'hello'.hex()} {port}").json
        assert done["outputs"] == {"y": hashlib.shake_256(b"hello").hexdigest(12)}
        assert (done["build_id"], done["program_id"]) == (base().id, onto(digest).program_id)

        assert cli(f"upload digest {port}").json.items() >= {"sent": False, "locked": False}.items()
        locked = cli(f"upload power --lock {port}").json
        assert locked.items() >= {"sent": True, "locked": True}.items()
        cli(f"upload digest {port}").refused("is locked", locked["program_id"], status=1)
        assert cli(power_line).json["outputs"] == expected


@operation("hash", salt=Data(3), text=Message)
def salted(salt, text):
    return {"y": shake256(8, salt, text)}


@long
@pytest.mark.parametrize("options", [{"core": "small", "prefix": "other"}, {"core": "turbo"}])
def test_other_cores_and_back_ends(options, tmp_path):
    (tmp_path / "p64.toml").write_text(to_toml(P64))
    design = {"params": tmp_path / "p64.toml", "effort": 0}
    isocore.build(**design, **options, loadable=True).write(tmp_path / "first")
    with isocore.load(tmp_path / "first") as first:
        assert first.run("sidh-exchange", KEYS, check=True) == expected_exchange(P64, KEYS)
    second = isocore.build(**design, onto=tmp_path / "first", protocol="none", program=[salted])
    inputs, expected = {"salt": b"abc", "text": bytes(200)}, hashlib.shake_256(b"abc" + bytes(200))
    for backend in ("rtl", "cocotb", "model"):
        assert second.run("hash", inputs, backend)["y"] == expected.digest(8)
    second.close()
