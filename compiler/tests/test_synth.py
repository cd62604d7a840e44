"""`isocore synth`: its counts, its reports, and what a failure leaves behind."""

import json
import subprocess
import sys
from dataclasses import fields

import pytest

from isocore.design.folder import Build
from isocore.host import tools
from isocore.host.errors import CheckError, InputError
from isocore.synth import boards, ecp5, flow, modules, netlist, outputs, parts, yowasp
from isocore.synth import xc7 as synth
from isocore.synth.parts import Area
from support import P64, ROOT, long, target

ECP5 = "synth p64.toml --core small --target ecp5 -o out"
RESOURCES = ("lut", "ff", "dsp", "bram")


@pytest.fixture
def bitstream(tmp_path):
    """What an earlier run left in the folder `out`."""
    path = tmp_path / "out" / ecp5.BITSTREAM
    path.parent.mkdir()
    path.write_bytes(b"stale")
    return path


def test_every_kind_of_cell_is_counted():
    cells = {"LUT6": 3, "INV": 1, "SRL16E": 2, "RAM64M": 2, "FDRE": 5, "FDSE": 1, "CARRY4": 9}
    cells |= {"RAMB36E1": 2, "RAMB18E1": 1, "DSP48E1": 7}
    assert parts.area_of(cells, parts.XC7_CELLS) == Area(14, 6, 7, 2.5)
    with pytest.raises(CheckError, match="LDCE"):
        parts.area_of({"LDCE": 1}, parts.XC7_CELLS)


def test_a_part_names_all_that_it_is_short_of():
    artix = parts.XC7_PARTS["xc7a35t"]
    assert artix.shortage(Area(20_800, 41_600, 90, 50)) is None
    problem = artix.shortage(Area(20_801, 41_600, 90, 50.5))
    assert "20,801 LUTs of 20,800, and 50.5 block RAMs of 50" in problem and "DSP" not in problem


@pytest.mark.parametrize(("asked", "made"), [(80, 80), (60, 60), (100, 100), (10, 10), (73, 72.7)])
def test_the_pll_is_in_range_and_never_faster_than_asked(asked, made):
    pll = boards.choose_pll(asked)
    assert 400 <= 25 * pll.multiply <= 800
    assert 25 * pll.multiply / pll.divide == pytest.approx(made, abs=0.05)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--board arty", ["unknown board", "ulx3s"]),
        ("--mhz 900", ["--mhz must be"]),
        ("--mhz nan", ["--mhz must be"]),
        ("--baud 20000000", ["--baud must be"]),
        ("--baud 9500000", ["within 2%"]),
        ("--pins nowhere.lpf", ["cannot read", "nowhere.lpf"]),
        ("--seed 0", ["--seed must be from 1"]),
        ("--part xc7a35t", ["--part does not apply"]),
    ],
)
def test_bad_ecp5_options_leave_no_bitstream(cli, bitstream, options, words):
    cli(f"{ECP5} {options}").refused(*words)
    assert not bitstream.exists()


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--part xc7a36t", ["unknown part", "mean 'xc7a35t'"]),
        ("--board ulx3s", ["--board does not apply"]),
        ("--route --part xc7a35t", ["--route works only for --part xc7a200t"]),
        ("--seed 2", ["--seed does not apply", "without --route"]),
        ("--route --seed 0", ["--seed must be from 1"]),
        ("--mhz 0", ["--mhz must be"]),
        ("--timeout 0", ["--timeout must be"]),
        ("--target ice40", ["unknown target", "xc7, ecp5"]),
        ("-o p64.toml/below", ["cannot write"]),
        ("-o p64.toml", ["cannot write"]),
        ("--target ecp5 -o p64.toml", ["it is a file"]),
    ],
)
def test_other_bad_options(cli, options, words):
    cli(f"synth p64.toml {options}").refused(*words)


@pytest.mark.parametrize(
    ("was", "becomes", "words"),
    [
        ('LOCATE COMP "tx_o"', '# LOCATE COMP "tx_o"', ["no LOCATE COMP for tx_o"]),
        ("25 MHZ", "12 MHZ", ["must say", "25 MHZ"]),
    ],
)
def test_a_pin_file_is_checked_before_synthesis(cli, tmp_path, was, becomes, words):
    text, path = boards.Board().constraints(), tmp_path / "mine.lpf"
    path.write_bytes(text.replace("\n", "\r\n").encode("utf-8-sig"))
    assert boards.Board(pins=path).constraints() == text
    path.write_text(text.replace(was, becomes))
    cli(f"{ECP5} --pins mine.lpf").refused("mine.lpf", *words)


def test_far_too_many_dsps_are_refused_before_compiling(cli, bitstream):
    cli("synth p751 --target ecp5 -o out").refused("does not fit the LFE5U-85F", "DSPs", status=1)
    assert not bitstream.exists()


def test_a_missing_yosys(cli, bitstream, tmp_path, monkeypatch):
    monkeypatch.setenv("ISOCORE_TOOLS", str(tmp_path / "empty"))
    cli(ECP5).refused("yosys is not installed", "isocore tools install")
    assert not bitstream.exists()


def test_a_nextpnr_that_cannot_be_installed(cli, bitstream, tmp_path, monkeypatch):
    monkeypatch.setattr(yowasp, "folder", lambda: tmp_path / "ecp5")
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    cli(ECP5).refused("nextpnr-ecp5 and ecppack are not installed", "pip failed")
    assert not bitstream.exists() and not yowasp.is_installed()


def test_a_tool_that_runs_out_of_time(tmp_path):
    command = [sys.executable, "-c", "import time; time.sleep(600)"]
    with pytest.raises(CheckError, match=r"router did not finish within 0\.1 s"):
        tools.run(command, tmp_path, tmp_path / "log", "", tools.Deadline(0.1), name="router")


@pytest.mark.parametrize("flag", [{"mhz": "fast"}, {"seed": 1.5}, {"output": 3}, {"part": True}])
def test_a_flag_of_the_wrong_type(flag):
    with pytest.raises(InputError, match=f"--{next(iter(flag))} must be a"):
        flow.synthesise(lambda: pytest.fail("it compiled first"), **flag)


def test_outputs_arrive_together_or_not_at_all(tmp_path):
    outputs.write(tmp_path, {"first": b"old"})
    (tmp_path / "second").mkdir()
    with pytest.raises(InputError, match="it is a folder"):
        outputs.write(tmp_path, {"first": b"new", "second": b"new"})
    assert (tmp_path / "first").read_bytes() == b"old"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["first", "second"]


def test_a_failed_synthesis_writes_nothing(cli, tmp_path):
    cli("build p64.toml --effort 0 --multipliers 1 --protocol sidh -o built")
    (tmp_path / "built/rtl/isocore_top.sv").write_text("module isocore_top (;")
    cli("synth built -o out").refused("yosys failed", status=1)
    assert not (tmp_path / "out").exists()


def test_units_are_labelled_and_equal_ones_are_mapped_once(cli, tmp_path):
    """The cells stay Yosys's own operators, since mapping them takes half a minute."""
    design = "--core classic --multipliers 4 --protocol sike --prefix left"
    cli(f"build p64.toml --effort 0 {design} -o out")
    sources = netlist.top_sources(Build(tmp_path / "out"))
    commands = (
        b"hierarchy -top unit; flatten -noscopeinfo; cd unit; write_json -selected netlist.json"
    )
    top = netlist.synthesise(sources, lambda _: commands, tools.Deadline(600))
    absent = {"clock and serial port", "multiplier lanes", "sums inside Fp2 products", "inverter"}
    absent.add("trimmer")
    assert {unit.label for unit in top.walk()} == set(netlist.LABELS.values()) - absent
    first, second = (unit for unit in top.walk() if unit.label == "systolic arrays")
    assert first.path != second.path and first.folder == second.folder

    # Joined again, the units hold the products and RAM ports of the design as slang flattens it.
    counting = b"hierarchy -top left_top; flatten; tee -o stat.json stat -json -top left_top"
    counts = []
    for reading in (sources.write(tmp_path), modules.write(tmp_path, top.joined("left_top"))):
        netlist.run_yosys(reading + counting, tmp_path, "", tools.Deadline(600))
        cells = json.loads((tmp_path / "stat.json").read_text())["design"]["num_cells_by_type"]
        counts.append((cells["$mul"], cells["$memwr_v2"]))
    assert counts == [(top.cells()["$mul"], top.cells()["$memwr_v2"])] * 2


@long
def test_synthesis_reports_the_build_that_runs(cli, tmp_path):
    built = cli("build p64.toml --core classic --multipliers 2 -o out --json").json
    found = cli("synth out --target xc7 -o reports --json").json
    assert (found["build_id"], found["fits"]) == (built["build_id"], True)
    assert (tmp_path / found["vivado_script"]).is_file()

    # The totals are held against Yosys's own count of the flat netlist.
    top = synth.mapped(target(P64, "classic", multipliers=2).build, tools.Deadline(3600))
    counting = b"flatten -noscopeinfo; tee -o stat.json stat -json -top top"
    commands = modules.write(tmp_path, top.joined("top")) + counting
    netlist.run_yosys(commands, tmp_path, "", tools.Deadline(3600))
    cells = json.loads((tmp_path / "stat.json").read_text())["design"]["num_cells_by_type"]
    assert Area(*map(found.get, RESOURCES)) == parts.area_of(cells, parts.XC7_CELLS)
    for key in RESOURCES:
        assert sum(unit[key] for unit in found["units"].values()) == found[key] > 0

    report = flow.synthesise(Build(tmp_path / "out"), output="reports")
    assert {field.name for field in fields(report)} == {*found, "error"}
    assert report.to_json() == found

    arrays = found["units"]["systolic arrays"]
    assert (arrays["dsp"], arrays["bram"]) == (found["dsp"], 0)
    path = found["critical_path"]
    assert 2000 < path[-1]["arrival_ps"] <= found["logic_delay_ps"] < 6000
    sources = [step["source"].split(":") for step in path if step["source"]]
    assert sources and any(step["signal"] for step in path)
    for name, line in sources:
        assert (tmp_path / "out" / name).read_text().splitlines()[int(line) - 1].strip()


@long
@pytest.mark.parametrize("family", ["xc7", "ecp5"])
def test_a_design_that_does_not_fit_still_gets_its_report(cli, bitstream, monkeypatch, family):
    tiny = Area(100, 99_999, 99, 99)
    monkeypatch.setattr(parts, "LFE5U_85F", tiny)
    monkeypatch.setitem(parts.XC7_PARTS, "xc7vx690t", parts.Part("tiny", tiny))
    done = cli(f"synth p64.toml --core small --target {family} -o out --json")
    done.refused("does not fit", f"{done.json['lut']:,} LUTs of 100", status=1)
    assert done.json["fits"] is False and done.json["units"]["controller"]["lut"] > 0
    assert bitstream.exists() == (family == "xc7")


@long
def test_a_bitstream_for_the_ulx3s(cli, bitstream):
    done = cli(f"{ECP5} --board ulx3s --json").json
    assert done["fmax_mhz"] >= done["clock_mhz"] == 65
    assert done["build_id"] == cli("build p64.toml --core small -o built --json").json["build_id"]
    assert done["bitstream"] == f"out/{bitstream.name}" and done["critical_path"]
    # Lattice's preamble, and the command that checks the LFE5U-85F's JTAG id.
    assert b"\xff\xff\xbd\xb3" in bitstream.read_bytes()[:100]
    assert bytes.fromhex("e2000000 41113043") in bitstream.read_bytes()[:100]


@long
def test_a_missed_clock_leaves_no_bitstream(cli, bitstream):
    cli(f"{ECP5} --mhz 200").refused("its clock is 200 MHz", "no bitstream", status=1)
    assert not bitstream.exists()


@long
@pytest.mark.parametrize(
    ("was", "becomes", "words"),
    [
        ("always_ff @(posedge clk_i) if (write_i)", "always_latch if (write_i)", "@latches"),
        ("(posedge clk_i) if (write_i)", "(posedge write_i)", "@clocks"),
        ("(posedge clk_i) if (write_i)", "(negedge clk_i) if (write_i)", "@falling_edges"),
        ("written_q <= write_data_i", "written_q <= write_data_i << 999", "slang refuses"),
        ("written_q <= write_data_i", "written_q <= write_i", "Verilator refuses"),
    ],
)
def test_the_lint_finds_latches_clocks_and_warnings(cli, tmp_path, was, becomes, words):
    cli("build p64.toml --core small --no-deep -o out")
    edited = tmp_path / "out/rtl/regfile/isocore_regfile.sv"
    edited.write_text(edited.read_text().replace(was, becomes))
    command = [sys.executable, ROOT / "scripts/lint_rtl.py", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and words in done.stderr


def test_counting_six_addends_keeps_their_sum(tmp_path):
    (tmp_path / "sum.v").write_text(
        "module \\unit.u_low (input [1:0] a, b, c, d, e, f, input [4:0] base, output [4:0] y);\n"
        "  assign y = base + a + b + c + d + e + f;\n"
        "endmodule\n"
    )
    before = b"read_verilog sum.v; copy unit.u_low plain\n"
    after = (
        b"select -assert-count 6 t:LUT6; read_verilog +/xilinx/cells_sim.v\n"
        b"miter -equiv -make_assert plain unit.u_low both; hierarchy -top both\n"
        b"proc; flatten -wb; opt_clean; sat -verify -prove-asserts both\n"
    )
    script = before + netlist.script("xc7_sums.ys") + after
    netlist.run_yosys(script, tmp_path, "proving", tools.Deadline(120))
    assert "no model found: SUCCESS" in (tmp_path / netlist.LOG).read_text()
