"""The command line: inputs, messages, build folders and waveforms."""

import json
import re
import shutil
import signal
import subprocess
import sys
from importlib.metadata import version

import pytest
from hypothesis import given
from hypothesis import strategies as st

import isocore
from isocore.run import kat
from isocore.run.inputs import parse_hex
from support import P64, exchange_cycles, expected_exchange, keys, long, target

KEYS = keys(P64)
EXPECTED = expected_exchange(P64, KEYS)
SKA, PKB = KEYS["ska"].hex(), EXPECTED["pkb"].hex()
DERIVE = "run p64.toml sidh-derive-a"
UNCHECKED = "run p64.toml sidh-derive-unchecked-a"
MAIN = "from isocore.cli.main import main; main()"
NOT_BELOW_P = P64.p.to_bytes(8, "little").hex()

COUNTDOWN = """
from isocore.lang import Fp, declassify, operation, reject_if, repeat_while

@operation("sike-count", x=Fp)
def count(x):
    reject_if(declassify(x.is_zero(), "x is zero"))
    return {"y": repeat_while(lambda n: (n - 1, declassify(~(n - 1).is_zero(), "more")), x)}
"""


def test_an_exchange_draws_its_keys_and_prints_the_check(cli):
    done = cli("run p64.toml sidh-exchange --json")
    outputs = {name: bytes.fromhex(value) for name, value in done.json["outputs"].items()}
    drawn = {name: outputs.pop(name) for name in ("ska", "skb")}
    assert outputs == expected_exchange(P64, drawn)
    assert done.json["cycles"] == exchange_cycles(target(P64))
    assert "broken" in done.err
    text = cli("run p64.toml sidh-exchange").out
    assert "the shared secrets agree" in text and drawn["ska"].hex() not in text


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (f"{DERIVE} sk={SKA}00 pk={PKB}", ["sk must be 5 bytes", "is 6"]),
        (f"{DERIVE} sk={SKA} pk={PKB[:-1]}", ["pk", "odd number"]),
        (f"{DERIVE} sk={SKA} pk={PKB[:-1]}g", ["pk is not hex", "digit 96"]),
        (f"{DERIVE} sk=0x{SKA} pk={PKB}", ["0x", "wire order"]),
        (f"{DERIVE} sk=0000000002 pk={PKB}", ["sk is out of range", "2^33"]),
        (f"{UNCHECKED} pk={PKB[:-16]}{NOT_BELOW_P}", ["not below p", "bytes 40 to 47"]),
        (f"{DERIVE} sk={SKA}", ["pk is missing"]),
        (f"{DERIVE} sk={SKA} sk={SKA}", ["twice"]),
        (f"{DERIVE} pub={PKB}", ["unknown input", "'pub'"]),
        (f"{DERIVE} pk=@nowhere", ["cannot read", "nowhere"]),
        (f"{DERIVE} {PKB}", ["NAME=HEX"]),
        (f"run p64.toml sike-decaps sk={'ff' * 68} ct={'00' * 64}", ["skb in sk", "out of range"]),
        ("run p435 sidh-exchange", ["unknown parameter set", "p434"]),
        ("run p434 sidh-exchang", ["unknown operation", "mean 'sidh-exchange'"]),
        ("run p434 sidh-exchange --core quick", ["unknown core"]),
        ("run p434 sidh-exchange --backend iverilog", ["unknown back end"]),
        ("run p434 sidh-exchange --protocol rsa", ["unknown protocol"]),
        ("run p434 sidh-exchange --core classic --multipliers 5", ["even"]),
        ("run p434 sidh-exchange --multipliers 0", ["1 to 32"]),
        ("run p434 sidh-exchange --multipliers many", ["--multipliers"]),
        ("run p434 sidh-exchange --digit-bits 47", ["limbs"]),
        ("run p434 sidh-exchange --waves a.txt", [".fst or .vcd"]),
        ("run p434 sidh-exchange --waves a.vcd --backend model", ["--backend rtl"]),
        ("run p434 sidh-exchange --no-such-flag", ["--no-such-flag"]),
        ("run p64.toml sidh-exchange --registers 20", ["overflows", "--registers"]),
        ("run p434 sidh-exchange --baud 115200", ["need --port"]),
        ("kat p434 a.rsp --port-timeout 5", ["need --port"]),
        ("run p434 sidh-exchange --waves-cycles 0:10000", ["needs --waves"]),
        ("run . sidh-exchange", ["not a build folder"]),
        ("synth p434 --target asic", ["unknown target"]),
    ],
)
def test_bad_usage_gets_one_message_and_status_2(cli, line, words):
    cli(line).refused(*words)
    assert list(cli(line, "--json").json) == ["error"]


@pytest.mark.parametrize("backend", ["plain", "model"])
@pytest.mark.parametrize("operation", ["sidh-derive-a", "sike-encaps"])
def test_a_rejection_names_its_cause(cli, operation, backend):
    done = cli(f"run p64.toml {operation} pk={NOT_BELOW_P * 6} --backend {backend}")
    done.refused(f"{operation} rejected its input: ", "below p", status=1)


def test_kat_counts_a_rejected_record_and_goes_on(cli, tmp_path):
    core, seed = isocore.prepare("p64.toml", protocol="sike"), bytes(48)
    drawn = kat.secrets_of(seed, P64)
    pair = core.run("sike-keygen", {"s": drawn["s"], "skb": drawn["skb"]}, "plain")
    sent = core.run("sike-encaps", {"pk": pair["pk"], "m": drawn["m"]}, "plain")
    good = {"seed": seed, **pair, **sent}
    lines = [
        f"count = {count}\n" + "".join(f"{name} = {data.hex()}\n" for name, data in record.items())
        for count, record in enumerate([good | {"pk": bytes(48)}, good])
    ]
    (tmp_path / "a.rsp").write_text("".join(lines))
    done = cli("kat p64.toml a.rsp --backend plain --json")
    assert (done.status, done.json["passed"], done.json["failed"]) == (1, 1, 1)
    assert "sike-encaps rejected its input" in done.json["failures"][0]["problems"][1]


@pytest.mark.parametrize("line", ["run p434 sidh-exchange", "synth p434 --target xc7"])
def test_a_missing_tool(cli, tmp_path, monkeypatch, line):
    monkeypatch.setenv("ISOCORE_TOOLS", str(tmp_path / "empty"))
    cli(line).refused("not installed", "isocore tools install")
    cli("tools check").refused("missing", status=1)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_hex_from_a_file_in_any_spelling(cli, tmp_path, encoding):
    spaced = " ".join(re.findall("..", PKB.upper()))
    (tmp_path / "pk").write_bytes(f"{spaced[:50]}\r\n{spaced[50:]}\r\n".encode(encoding))
    done = cli(f"{DERIVE} pk=@pk --backend model --json", f"sk= {SKA.upper()}\n")
    assert done.json["outputs"] == {"ss": EXPECTED["ssa"].hex()}


@given(st.binary(), st.sampled_from([" ", "\t", "\r\n", "\u00a0"]), st.booleans())
def test_hex_survives_case_and_spacing(data, gap, upper):
    text = gap.join(data.hex())
    assert parse_hex("x", text.upper() if upper else text) == data


@long
def test_waves_cover_the_chosen_cycles(cli, tmp_path):
    assert cli("run p64.toml sidh-keygen-a --waves w.vcd --waves-cycles 100:120").status == 0
    text = (tmp_path / "w.vcd").read_text()
    assert "result_q" in text
    assert {int(time) // 10 for time in re.findall(r"^#(\d+)", text, re.M)} == set(range(100, 120))


@long
def test_compressed_waves(cli, tmp_path):
    assert cli("run p64.toml sidh-exchange --waves w.fst").status == 0
    assert (tmp_path / "w.fst").stat().st_size > 100_000


@long
def test_a_build_folder_stands_alone(cli, tmp_path):
    built = cli("build p64.toml --protocol sidh sike -o out --json").json
    assert {"name", "cycles", "calls", "lower_bound"} <= set(built["routines"][0])
    assert all(r["cycles"] >= r["lower_bound"] > 0 for r in built["routines"])
    cycles = {entry["name"]: entry["cycles"] for entry in built["operations"]}
    assert {"sidh-keygen-a", "sidh-validate-b", "sike-decaps"} <= set(cycles)
    (tmp_path / "p64.toml").unlink()
    shutil.move(tmp_path / "out", tmp_path / "moved here")
    for backend in ("rtl", "model", "plain"):
        values = f"sidh-derive-a sk={SKA} pk={PKB} --json --backend {backend}".split()
        done = cli("run", "moved here", *values).json
        assert done["outputs"] == {"ss": EXPECTED["ssa"].hex()}
        assert done["build_id"] == built["build_id"]
        assert done["cycles"] == (None if backend == "plain" else cycles["sidh-derive-a"])
    listing = (tmp_path / "moved here/listing.txt").read_text()
    assert re.search(r"mul +\S+, \S+, \S+ .*; montgomery.py:\d+", listing)


def test_a_folder_refuses_a_design_flag_that_equals_its_default(cli):
    assert cli("build p64.toml --core small --no-overlap --effort 0 -o out").status == 0
    for flag in ("--core fast", "--multipliers 4", "--overlap", "--effort 20"):
        cli(f"run out sidh-exchange {flag}").refused("already built", "cannot change")
    cli("build out -o other").refused("already built")


def test_build_gives_the_cycles_of_an_accepted_run(cli, tmp_path):
    (tmp_path / "count.py").write_text(COUNTDOWN)
    design, nine = "p64.toml --protocol none --program count.py --effort 0", "x=09" + "00" * 7
    untimed = cli(f"build {design} -o out --json")
    assert untimed.json["operations"][0]["cycles"] is None and "NAME=VALUE" in untimed.err
    real = cli(f"run {design} sike-count {nine} --backend model --json")
    timed = cli(f"build {design} {nine} -o out")
    assert re.search(rf"sike-count +{real.json['cycles']:,} ", timed.out)
    assert "broken" not in real.err + timed.err
    cli(f"build {design} x={'00' * 8} -o other").refused("rejected", "x is zero", status=1)
    assert not (tmp_path / "other").exists()


def test_build_writes_flat_verilog_on_request(cli, tmp_path):
    (tmp_path / "count.py").write_text(COUNTDOWN)
    line = "build p64.toml --protocol none --program count.py --effort 0 --core small -o out"
    assert cli(f"{line} --verilog").status == 0
    assert "module isocore_top(" in (tmp_path / "out/isocore_top.v").read_text()
    assert cli(line).status == 0
    assert not (tmp_path / "out/isocore_top.v").exists()


def test_build_keeps_edits_unless_forced(cli, tmp_path):
    assert cli("build p64.toml -o out").status == 0
    assert cli("build p64.toml --core small -o out").status == 0
    edited = tmp_path / "out/rtl/isocore_core.sv"
    edited.write_text(edited.read_text() + "// mine\n")
    before = (tmp_path / "out/program.hex").read_text()
    cli("build p64.toml -o out").refused("isocore_core.sv", "--force")
    assert "// mine" in edited.read_text() and (tmp_path / "out/program.hex").read_text() == before
    assert cli("build p64.toml -o out --force").status == 0
    assert "// mine" not in edited.read_text()


def test_broken_folders_are_explained(cli, tmp_path):
    cli("build p64.toml -o out")
    core, manifest = tmp_path / "out/rtl/isocore_core.sv", tmp_path / "out/manifest.json"
    core.write_text(core.read_text().replace("endmodule", "end module"))
    done = cli("run out sidh-exchange")
    done.refused("verilator failed", status=1)
    assert "isocore_core.sv" in done.err
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"format": 99}))
    cli("run out sidh-exchange").refused("newer format")
    manifest.write_text("{")
    cli("run out sidh-exchange").refused("damaged")


def test_a_build_takes_the_output_of_the_strategy_command(cli, tmp_path):
    for name, leaves in (("a", P64.e2 // 2), ("b", P64.e3)):
        found = cli(f"strategy --leaves {leaves} --mul 25.8 --eval 9 --cores 4 --steps 3000 --json")
        (tmp_path / f"{name}.json").write_bytes(found.out.encode("utf-8-sig"))
    line = f"run p64.toml sidh-exchange ska={SKA} skb={KEYS['skb'].hex()} --backend model --json"
    done = cli(f"{line} --strategy a.json --strategy b.json").json
    assert done["outputs"] == {name: value.hex() for name, value in EXPECTED.items()}
    assert done["cycles"] != exchange_cycles(target(P64))
    cli("build p434 --strategy a.json -o out").refused("16 leaves", "108 and 137")
    (tmp_path / "bad.json").write_text('{"leaves": 16, "steps": [[["mul", 0, 2]]]}')
    cli(f"{line} --strategy bad.json").refused("bad.json")


@pytest.mark.parametrize("command", ["", "run", "synth", "params", "params new", "tools install"])
def test_help_gives_a_switch_no_type(cli, command):
    text = cli(f"{command} --help").out
    assert (
        "--help" in text
        and "<bool>" not in text
        and "object" not in text.replace("JSON object", "")
    )


def test_help_quotes_the_defaults(cli):
    text = " ".join(cli("run --help").out.replace("│", " ").split())
    assert "Default: 4 for fast, 12 for classic, 1 for small" in text and "Default: 24x17" in text


def test_the_version(cli):
    assert cli("--version").out == f"isocore {version('isocore')}\n"


@pytest.mark.parametrize("buffering", ["-E", "-u"])
def test_a_full_disk_gets_one_message(buffering):
    command = [sys.executable, buffering, "-c", MAIN, "params", "show", "p434", "--json"]
    with open("/dev/full", "w") as full:  # noqa: PTH123
        done = subprocess.run(command, stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 2
    assert done.stderr == "error: cannot write standard output: No space left on device\n"


def test_an_interrupt_during_the_first_slow_import_is_quiet():
    interrupt = (
        "import os, signal, sys; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "sys.addaudithook(lambda event, about: event == 'import' "
        "and about[0] in ('typer', 'gmpy2', 'pydantic') and os.kill(os.getpid(), signal.SIGINT)); "
    )
    done = subprocess.run(
        [sys.executable, "-c", interrupt + MAIN, "--version"], capture_output=True
    )
    assert (done.returncode, done.stdout, done.stderr) == (128 + signal.SIGINT, b"", b"")
