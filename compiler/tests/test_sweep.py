"""`isocore sweep`: its table and plot, and how it resumes."""

import csv
import io
import re
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest

from isocore.host.errors import CheckError, InputError
from isocore.reports.sweep import point, sweep, table
from support import P64, exchange_cycles, long, target

SWEEP = "sweep p64.toml --core fast,classic --multipliers 2,4 --effort 0 --target estimate -o t.csv"
OWN = "sweep --program own.py --effort 0 --target estimate -o t.csv --json"
COUNTDOWN = """
from isocore.lang import *

@operation("down", x=Fp)
def down(x):
    reject_if(declassify(x.is_zero(), "x is zero"))
    return {"y": repeat_while(lambda a: (a - 1, declassify(~(a - 1).is_zero(), "more")), x)}
"""
CUBE = "from isocore.lang import *\nf = operation('f', x=Fp)(lambda x: {'y': x * x * x})\n"
# As release 9c09434 wrote it.
OLD_TABLE = """\
params,core,multipliers,operation,target,cycles,dsp,lut,ff,bram,logic_delay_ps,fmax_mhz,\
milliseconds,cycles_x_dsp,cycles_x_lut,fits,build_id,note
p64,fast,2,sidh-exchange,estimate,56124,48,,,,,,,2693952,,,3bab6fd03485e70e,
p64,fast,4,sidh-exchange,estimate,55646,96,,,,,,,5342016,,,5613003d36c2e62e,
"""


def rows(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def test_an_interrupted_sweep_resumes(cli, tmp_path, monkeypatch):
    measured, area = [], point._area

    def interrupted_once(built, *rest):
        measured.append((built.core.name, built.core.lanes))
        if len(measured) == 3:
            raise KeyboardInterrupt
        return area(built, *rest)

    monkeypatch.setattr(point, "_area", interrupted_once)
    assert cli(SWEEP).status == 130
    assert len(rows(tmp_path / "t.csv")) == 2
    assert cli(SWEEP, "--json").json["resumed"] == 2
    assert measured[2:] == [("classic", 2), ("classic", 2), ("classic", 4)]

    written = rows(tmp_path / "t.csv")
    assert len(written) == 4
    for row in written:
        built = target(P64, row["core"], effort=0, multipliers=int(row["multipliers"]))
        assert int(row["cycles"]) == exchange_cycles(built)
        assert int(row["cycles_x_dsp"]) == int(row["cycles"]) * int(row["dsp"])
    texts = "".join(ElementTree.parse(tmp_path / "t.svg").getroot().itertext())
    assert "p64 classic" in texts and "Cycles times DSPs" in texts


def x_of(number):
    return f"x={number.to_bytes(8, 'little').hex()}"


def test_an_operation_that_branches_is_timed_on_its_inputs(cli, tmp_path):
    (tmp_path / "own.py").write_text(COUNTDOWN)
    design = "p64.toml --protocol none"
    cli(f"{OWN} {design}").refused("1 of 1 points failed", "NAME=VALUE", status=1)
    cli(f"{OWN} {design}", x_of(0)).refused("rejected its input: x is zero", status=1)
    for number in (2, 9):
        cli(f"{OWN} {design}", x_of(number))
    run = f"run {design} down --program own.py --effort 0 --backend model --json"
    real = [str(cli(run, x_of(number)).json["cycles"]) for number in (2, 9)]
    assert real[0] != real[1]
    assert [row["cycles"] for row in rows(tmp_path / "t.csv")] == ["", "", *real]
    assert x_of(9) not in (tmp_path / "t.csv").read_text()

    table_text = (tmp_path / "t.csv").read_text()
    (tmp_path / "t.csv").write_text(table_text.replace(f",{real[1]},", ",7,"))
    assert cli(f"{OWN} {design}", x_of(9)).json["resumed"] == 0
    assert (tmp_path / "t.csv").read_text() == table_text


def test_no_point_takes_the_place_of_another(cli, tmp_path):
    for name, prime in (("a", "2^61 - 1"), ("b", "2^61 - 31")):
        (tmp_path / f"{name}.toml").write_text(f'format = 1\nprime = "{prime}"\n')
    (tmp_path / "own.py").write_text(CUBE)
    first = cli(f"{OWN} a.toml b.toml").json["rows"]
    assert [row["params"] for row in first] == ["p61", "p61"]
    cli(f"{OWN} a.toml --deep")
    (tmp_path / "own.py").write_text(CUBE.replace("x * x * x", "x * x"))
    cli(f"{OWN} a.toml")
    (tmp_path / "own.py").write_text(CUBE)
    again = cli(f"{OWN} b.toml a.toml").json
    assert (again["resumed"], again["rows"][:2]) == (2, first)
    assert len(again["rows"]) == len({row["build_id"] for row in again["rows"]}) == 4
    legend = ElementTree.parse(tmp_path / "t.svg").getroot().itertext()
    assert sum("p61 fast" in line for line in legend) == 4


def test_a_table_of_the_first_release_opens_whole(cli, tmp_path):
    (tmp_path / "t.csv").write_text(OLD_TABLE)
    line = "sweep p64.toml --effort 0 --target estimate -o t.csv --json"
    assert cli(line).json["resumed"] == 0
    *old, new = rows(tmp_path / "t.csv")
    for before, after in zip(csv.DictReader(io.StringIO(OLD_TABLE)), old, strict=True):
        assert before.items() <= after.items()

    miscounted = OLD_TABLE.replace("5613003d36c2e62e", new["build_id"]).replace("55646", "37321")
    (tmp_path / "t.csv").write_text(miscounted)
    assert cli(line).json["resumed"] == 0
    assert rows(tmp_path / "t.csv") == [old[0], new]


def test_an_outdated_build_of_a_point_is_replaced(cli, tmp_path):
    line = "sweep p64.toml --effort 0 --target estimate -o t.csv --json"
    [row] = cli(line).json["rows"]
    path = tmp_path / "t.csv"
    path.write_text(path.read_text().replace(row["build_id"], "older"))
    again = cli(line).json
    assert (again["resumed"], again["rows"]) == (0, [row])


def test_a_point_that_fails_gets_a_row_and_is_tried_again(cli, tmp_path, monkeypatch):
    def too_slow(*_):
        raise CheckError("Yosys ran out of time")

    line = "sweep p64.toml --effort 0 --target estimate -o t.csv"
    with monkeypatch.context() as patch:
        patch.setattr(point, "_area", too_slow)
        cli(line).refused("1 of 1 points failed", "out of time", status=1)
    assert "out of time" in rows(tmp_path / "t.csv")[0]["note"]
    assert cli(line).status == 0
    assert [row["note"] for row in rows(tmp_path / "t.csv")] == [""]


@pytest.mark.parametrize(
    ("flags", "part"), [("--route", "xc7a200tsbg484-1"), ("--target ecp5", None)]
)
def test_each_seed_gets_a_row_and_is_routed_once(cli, tmp_path, monkeypatch, flags, part):
    asked = []

    def routed(built, family, timeout, part, route, seed):
        asked.append((part, route, seed))
        return SimpleNamespace(dsp=9, lut=100, fits=True, fmax_mhz=seed / 1000)

    monkeypatch.setattr(point.flow, "synthesise", routed)
    monkeypatch.setattr(sweep, "require_tools", lambda _: None)
    (tmp_path / "own.py").write_text(CUBE)
    line = f"sweep p64.toml --protocol none --program own.py --effort 0 -o t.csv --json {flags}"
    cli(line)
    done = cli(f"{line} --seeds 1,4,2").json
    assert (done["resumed"], asked) == (1, [(part, True, seed) for seed in (1, 4, 2)])
    for row, seed in zip(done["rows"], (1, 4, 2), strict=True):
        assert (row["part"], row["seed"], row["fmax_mhz"]) == (part, seed, seed / 1000)
        assert row["milliseconds"] == row["cycles"] / seed


def test_a_table_as_a_spreadsheet_saves_it(tmp_path):
    headings = "Core;Params;multipliers;operation;target;cycles;bram;My remark;"
    saved = f"{headings}\r\nfast;p;2;f;xc7;56.124;1,5;ok;\r\n;;;;;;;;"
    (tmp_path / "t.csv").write_bytes(saved.encode("utf-8-sig"))
    [row] = table.read_table(tmp_path / "t.csv")
    assert (row.labels, row.cycles, row.bram) == (
        ("p", "fast", 2, "f", "xc7", None, None),
        56124,
        1.5,
    )
    table.write_table(tmp_path / "t.csv", [row])
    assert rows(tmp_path / "t.csv")[0]["My remark"] == "ok"
    (tmp_path / "t.csv").write_text(saved.replace("56.124", "56.000"))
    with pytest.raises(InputError, match=r"line 2: cycles .* ambiguous"):
        table.read_table(tmp_path / "t.csv")


def test_digit_sizes_and_typeset_tables(cli, tmp_path):
    (tmp_path / "a_b|c%.py").write_text(CUBE)
    line = "sweep p64.toml --protocol none --program a_b|c%.py --target estimate -o t.csv"
    done = cli(f"{line} --digit-bits 16,32,16 --markdown t.md --latex t.tex --json").json
    for row, bits in zip(done["rows"], (16, 32), strict=True):
        built = target(P64, "fast", "none", tmp_path / "a_b|c%.py", digit_bits=bits).build
        assert row["build_id"] == built.id and f"--digit-bits {bits}" in row["design"]
    head, rule, *body = (tmp_path / "t.md").read_text().splitlines()
    assert len(body) == 2 and r"a\_b\|c%.py" in body[0] and r"cycles\_x\_dsp" in head
    assert len({len(re.split(r"(?<!\\)\|", line)) for line in (head, rule, *body)}) == 1
    latex = (tmp_path / "t.tex").read_text()
    assert r"{-}-program a\_b\textbar{}c\%.py" in latex and latex.count(r"\\") == 3
    assert f"& {done['rows'][1]['cycles_x_dsp']:,} &" in latex
    cli(f"{line} --latex t.csv").refused("already writes t.csv")
    cli(f"{line} --digit-bits 16,x").refused("--digit-bits must look like")


def test_text_is_no_formula_in_a_spreadsheet(tmp_path):
    labels = {"params": "=1+1", "core": "fast", "multipliers": 1, "operation": "f", "target": "xc7"}
    row = table.Row(**labels, note='\'a,"b"', cycles=5)
    table.write_table(tmp_path / "t.csv", [row])
    assert rows(tmp_path / "t.csv")[0]["params"] == "'=1+1"
    assert table.read_table(tmp_path / "t.csv") == [row]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--core fast,quick", ["unknown core"]),
        ("--multipliers 2,x", ["like 2,4,6"]),
        ("--multipliers 2,99", ["1 to 32"]),
        ("--core classic --multipliers 3", ["even"]),
        ("--target asic", ["unknown target"]),
        ("--operation sidh-swap", ["unknown operation"]),
        ("p435", ["unknown parameter set"]),
        ("x=00", ["your own operations"]),
        ("--route", ["does not apply"]),
        ("--part xc7a200t", ["does not apply"]),
        ("--target xc7 --seeds 1,2", ["needs --route"]),
        ("--target xc7 --route --part xc7a35t", ["only for --part xc7a200t"]),
        ("--target ecp5 --seeds 1,0", ["from 1 to"]),
        ("--target ecp5 --seeds 1,x", ["like 1,2,3"]),
        ("--jobs 0", ["from 1 to 256"]),
        ("--jobs 2 --cluster=", ["cannot go with"]),
        ("--cluster=", ["address"]),
        ("-o t.txt", ["end in .csv"]),
        ("-o mine.csv", ["not a table"]),
    ],
)
def test_bad_usage_writes_nothing(cli, tmp_path, options, words):
    (tmp_path / "mine.csv").write_text("a,b\n1,2\n")
    cli(f"sweep p64.toml --target estimate -o t.csv {options}").refused(*words)
    assert sorted(path.name for path in tmp_path.iterdir()) == ["mine.csv", "p64.toml"]
    assert (tmp_path / "mine.csv").read_text() == "a,b\n1,2\n"


@long
def test_a_sweep_has_the_figures_of_synth(cli):
    design = "p64.toml --core classic --multipliers 2 --json"
    [row], report = cli(f"sweep {design} -o t.csv").json["rows"], cli(f"synth {design}").json
    for key in ("dsp", "lut", "ff", "bram", "logic_delay_ps", "build_id"):
        assert row[key] == report[key]
    assert row["cycles_x_lut"] == row["cycles"] * row["lut"]


@long
def test_a_routed_sweep_has_the_clock_of_synth(cli, tmp_path):
    (tmp_path / "p32.toml").write_text('format = 1\nprime = "2^32 - 5"\n')
    (tmp_path / "own.py").write_text(CUBE)
    design = "p32.toml --program own.py --multipliers 1 --effort 0 --route --json"
    swept = cli(f"sweep {design} --seeds 1,2 --jobs 2 -o t.csv").json["rows"]
    for row, seed in zip(swept, (1, 2), strict=True):
        report = cli(f"synth {design} --seed {seed}").json
        for key in ("seed", "part", "fmax_mhz", "lut", "build_id"):
            assert row[key] == report[key]
        assert row["milliseconds"] == report["milliseconds"]["f"]
