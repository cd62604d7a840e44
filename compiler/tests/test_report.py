"""`isocore report`, judged by the page that it writes."""

import io
import json
import re
import shutil
import tarfile
from contextlib import redirect_stderr, redirect_stdout
from itertools import pairwise
from pathlib import Path
from random import Random
from xml.etree import ElementTree

import pytest

from isocore.api.core import prepare
from isocore.cli.main import execute
from isocore.design import timing
from isocore.model import interpreter, model
from isocore.params.parameter_file import to_toml
from isocore.protocols.catalog import WARNING
from isocore.reports import report
from isocore.reports.page import course
from isocore.reports.page.timeline import MAX_DETAILED_CYCLES
from support import CSIDH51

HOSTILE = '<script>alert("x")</script> & <img src=x>'
HOSTILE_FILE = "<b onclick='x'>&amp;.py"
BRANCHY_INPUTS = "x=" + "01" * 8, "y=" + "01" * 8
PROGRAM = f"""
from isocore.lang import *

@routine
def cube(x):
    return x * x * x

@operation("branchy", x=Fp, y=Fp)
def branchy(x, y):
    def guarded(z):
        z = repeat(3, lambda a, _: repeat(2, lambda b, _: cube(b) + y, cube(a)), z)
        reject_if(declassify(y.is_zero(), "y is zero"))
        return z

    z = when(declassify(~x.is_zero(), {HOSTILE + chr(0)!r}), guarded, x)
    z = repeat_while(lambda a: (a * y, declassify(y.is_zero(), "again")), z)
    return {{"z": z + x}}

@operation("long", x=Fp)
def long(x):
    for _ in range(600):
        x = x * x
    return {{"x": x}}

@operation("rounds", n=Fp)
def rounds(n):
    reject_if(declassify(n.is_zero(), "no rounds"))
    def again(state):
        return (state[0] - 1, cube(state[1])), declassify(~(state[0] - 1).is_zero(), "more")
    return {{"z": repeat_while(again, (n, n))[1]}}
"""


def isocore(*arguments):
    out, err = io.StringIO(), io.StringIO()
    with redirect_stdout(out), redirect_stderr(err):
        status = execute([str(argument) for argument in arguments])
    return status, out.getvalue(), err.getvalue()


def answer(*arguments):
    status, out, err = isocore(*arguments, "--json")
    assert status == 0, err
    return json.loads(out)


def text(element):
    return "".join(element.itertext())


def number(cell):
    return int(cell.replace(",", ""))


def rows(element):
    return [[text(cell) for cell in row] for row in element.iterfind(".//tbody/tr")]


class Page:
    """Parsed as XML, which forgives no unclosed tag and no stray bracket."""

    def __init__(self, path, *arguments):
        self.printed = answer("report", *arguments, "-o", path)
        self.source = path.read_text("utf-8")
        self.root = ElementTree.fromstring(self.source)

    def section(self, key):
        return self.root.find(f".//section[@id='{key}']")

    def cards(self, key):
        return {text(card.find("h3")): card for card in self.section(key).iter("article")}


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ISOCORE_CACHE", str(folder / "cache"))
        answer("params", "new", "--e2", 33, "--e3", 19, "-o", folder / "p64.toml")
        (folder / HOSTILE_FILE).write_text(PROGRAM)
        yield folder


@pytest.fixture(scope="module")
def sidh(home):
    return home / "p64.toml", "--effort", 0


@pytest.fixture(scope="module")
def own(home, sidh):
    return *sidh, "--protocol", "none", "--program", home / HOSTILE_FILE


@pytest.fixture(scope="module")
def page(home, sidh):
    return Page(home / "sidh.html", *sidh, "--counts", 2)


@pytest.fixture(scope="module")
def built(home, sidh, page):
    return answer("build", *sidh, "-o", home / "built")


@pytest.fixture(scope="module")
def own_page(home, own):
    return Page(home / "own.html", *own)


def test_the_page_stands_alone(page):
    assert page.source.startswith("<!DOCTYPE html>")
    assert not re.search(r"<(script|link|img|iframe|object)|src=|url\(|@import", page.source)
    targets = [f"#{section.get('id')}" for section in page.root.iter("section")]
    assert re.findall(r'href="([^"]*)"', page.source) == targets


def test_only_sidh_and_sike_are_called_broken(page, own_page):
    assert WARNING in text(page.root.find(".//header"))
    assert WARNING not in text(own_page.root)


def test_headline_figures_are_the_builds(page, built):
    assert page.printed["build_id"] == built["build_id"]
    assert built["build_id"] in text(page.root.find(".//header"))
    shown = {row[0]: list(map(number, row[1:4])) for row in rows(page.section("operations"))}
    expected = {o["name"]: [o["cycles"], o["products"], o["sums"]] for o in built["operations"]}
    rounds = [row for name, row in expected.items() if "keygen" in name or "unchecked" in name]
    assert shown == expected | {"sidh-exchange": list(map(sum, zip(*rounds, strict=True)))}


def test_each_breakdown_adds_up(page, built):
    routines = {routine["name"]: routine for routine in built["routines"]}
    calls = dict.fromkeys(routines, 0)
    for operation in built["operations"]:
        card = page.cards("breakdown")[operation["name"]]
        summary = rows(card.find("div"))
        assert sum(number(row[2]) for row in summary) == operation["cycles"]
        blocks = [row for row in rows(card) if row[0] in routines]
        for name, times, cycles, *_ in blocks:
            each, rest = divmod(number(cycles), number(times))  # a call counts to its last issue
            issues = routines[name]["products"] + routines[name]["sums"]
            assert issues <= each < routines[name]["cycles"] and not rest
            calls[name] += number(times)
        assert summary[-1][0] == "control"
        control = number(summary[-1][2])
        assert 0 < control == operation["cycles"] - sum(number(row[2]) for row in blocks)
    assert calls == {name: routine["calls"] for name, routine in routines.items()}


def check_timeline(card, routine, lanes):
    """Every product and sum is drawn once, and no multiplier holds two products at a time."""

    def spans(colour):
        paths = (path.get("d") for path in card.iterfind(f".//path[@class='{colour}']"))
        found = (re.findall(r"M(\d+) 1h([\d.]+)", path) for path in paths)
        return [[(int(x), int(x) + float(width)) for x, width in row] for row in found]

    products = spans("product")
    assert len(products) == lanes
    assert sum(map(len, products)) == routine["products"]
    assert all(a[1] <= b[0] for lane in products for a, b in pairwise(lane))
    assert len(spans("sum")[0]) == routine["sums"]
    bound = float(card.find(".//line[@class='limit']").get("x1").rstrip("%"))
    assert bound == pytest.approx(100 * routine["lower_bound"] / routine["cycles"], abs=0.01)


def test_turbos_page_draws_each_product_of_an_instruction(home, sidh):
    design = *sidh, "--core", "turbo", "--digit-bits", 11, "--multipliers", 3
    page = Page(home / "turbo.html", *design, "--counts", 3)
    built = answer("build", *design, "-o", home / "turbo")
    routines = {routine["name"]: routine for routine in built["routines"]}
    drawn = {name: card for name, card in page.cards("schedules").items() if name in routines}
    assert "quadruple+evaluate_4" in "".join(drawn)
    for name, card in drawn.items():
        check_timeline(card, routines[name], lanes=3)
    assert all(o["instructions"] < o["products"] for o in built["operations"])
    facts = text(page.root.find(".//header"))
    assert "Fp2 product latency" in facts and "inversion latency" in facts


def test_significant_blocks_have_true_timelines(page, built):
    cards = page.cards("schedules")
    total = sum(operation["cycles"] for operation in built["operations"])
    for routine in built["routines"]:
        if routine["name"] in cards or routine["cycles"] * routine["calls"] >= total / 100:
            check_timeline(cards[routine["name"]], routine, lanes=4)


def test_a_long_block_stays_small(own_page):
    card = own_page.cards("schedules")["long.1"]
    assert number(text(card.find("p")).split()[0]) > MAX_DETAILED_CYCLES
    assert len(ElementTree.tostring(card)) < 6000


def test_each_chain_has_its_triangle(page, own_page):
    leaves = {
        name: len(card.findall(".//{*}circle"))
        for names, card in page.cards("strategies").items()
        for name in names.split(", ")
    }
    sides, walks = {"a": 33 // 2, "b": 19}, ("keygen", "derive", "derive-unchecked")
    assert leaves == {f"sidh-{s}-{k}": n for s in walks for k, n in sides.items()}
    assert "no isogeny chains" in text(own_page.section("strategies"))


def test_other_counts_are_real_builds(home, sidh, page, built):
    two = answer("build", *sidh, "--multipliers", 2, "-o", home / "two")
    shown = {row[0]: list(map(number, row[1:])) for row in rows(page.section("scaling"))}
    for fewer, more in zip(two["operations"], built["operations"], strict=True):
        assert shown[more["name"]] == [fewer["cycles"], more["cycles"]]
        assert page.printed["scaling"][0]["cycles"][more["name"]] == fewer["cycles"]


def test_a_count_that_does_not_fit_is_named(home, own):
    design = *own, "--core", "classic", "--multipliers", 2, "--registers", 16
    words = answer("build", *design, "-o", home / "tight")["rom_words"]
    tight = Page(home / "tight.html", *design, "--rom-words", words, "--counts", 32)
    assert "overflows the ROM" in tight.printed["scaling"][1]["error"]
    assert re.search("With 32 multipliers: .*overflows the ROM", text(tight.section("scaling")))


@pytest.mark.parametrize(("core", "counts"), [("classic", [6, 12, 24]), ("small", [1, 2, 4])])
def test_other_cores(home, own, core, counts):
    other = Page(home / f"{core}.html", *own, *BRANCHY_INPUTS, "--core", core)
    assert [point["multipliers"] for point in other.printed["scaling"]] == counts
    figures = answer("build", *own, "--core", core, "-o", home / core)
    cube = next(routine for routine in figures["routines"] if routine["name"] == "cube")
    check_timeline(other.cards("schedules")["cube"], cube, figures["multipliers"])


@pytest.mark.parametrize("name", ["sidh-keygen-a", "branchy"])
def test_the_course_is_what_the_model_does(home, monkeypatch, name):
    program, protocol = (home / HOSTILE_FILE, "none") if name == "branchy" else (None, "sidh")
    target = prepare(home / "p64.toml", protocol=protocol, program=program, effort=0).target
    image, figures = target.build.image, target.build.figures
    lives, latest = [], {}

    class Watched(interpreter.Storage):
        def read(self, index, clock):
            if self.kind == "r":
                latest[index][1] = clock
            return super().read(index, clock)

        def write(self, index, value, clock, latency):
            if self.kind == "r":
                latest[index] = [clock, clock]
                lives.append(latest[index])
            super().write(index, value, clock, latency)

    monkeypatch.setattr(interpreter, "Storage", Watched)
    entry = list(figures).index(name)
    # With an observer, the model takes no shortcut past Storage.
    inputs = b"\1" * image.sizes.input_bytes
    cycles = model.run(image, entry, inputs, lambda *_: None).cycles
    live = [0] * cycles
    for start, end in lives:
        for cycle in range(start, end):
            live[cycle] += 1

    drawn = course.follow(image, entry, inputs, cycles)
    columns = list(pairwise(drawn.edges))
    assert drawn.live_registers == [max(live[start:end]) for start, end in columns]
    busy = sum(
        n * (end - start) for n, (start, end) in zip(drawn.busy_percent, columns, strict=True)
    )
    # These inputs take each branch of `branchy` once.
    products = figures[name]["products"] or 3 * (2 + 2 * 2) + 1
    use = products * image.core.multiplier.interval / (image.core.lanes * cycles)
    assert busy / cycles == pytest.approx(100 * use, abs=0.5)


def test_an_endless_operation_is_not_followed(home, own, monkeypatch):
    monkeypatch.setattr(course, "MAX_CYCLES", 2000)
    cards = Page(home / "endless.html", *own, n_of(2), "--counts", "none").cards("pressure")
    assert "Not drawn" in text(cards["long"])
    assert "live registers peak" in text(cards["rounds"])


def n_of(number):
    return f"n={number.to_bytes(8, 'little').hex()}"


def test_an_operation_that_branches_shows_a_real_run(home, own):
    shown = Page(home / "rounds.html", *own, n_of(9), "--counts", 1)
    run = "run", own[0], "rounds", *own[1:], n_of(9), "--backend", "model"
    fewer, cycles = (answer(*run, "--multipliers", count)["cycles"] for count in (1, 4))
    [headline] = (row for row in rows(shown.section("operations")) if row[0] == "rounds")
    blocks = {row[0]: row[1:3] for row in rows(shown.cards("breakdown")["rounds"])}
    [body] = (name for name in blocks if name.endswith("again"))
    assert (number(headline[1]), number(blocks[body][0])) == (cycles, 9)
    assert number(headline[2]) == 2 * 9 + 2  # one more converts the input, and one the output
    assert sum(number(spent) for _, spent in blocks.values()) == cycles
    assert ["rounds", f"{fewer:,}", f"{cycles:,}"] in rows(shown.section("scaling"))
    assert [point["cycles"]["rounds"] for point in shown.printed["scaling"]] == [fewer, cycles]


def test_without_inputs_it_shows_no_figure(own_page):
    assert not [row for row in rows(own_page.root) if row[0] == "rounds"]
    assert "rounds" not in {**own_page.cards("breakdown"), **own_page.cards("pressure")}
    assert "NAME=VALUE" in text(own_page.section("operations"))
    assert {point["cycles"]["rounds"] for point in own_page.printed["scaling"]} == {None}


def test_a_rejected_input_gives_no_page(own, tmp_path):
    status, _, err = isocore("report", *own, n_of(0), "-o", tmp_path / "page.html")
    assert (status, list(tmp_path.iterdir())) == (1, [])
    assert "rejected its input: no rounds" in err


def test_csidh_brings_its_own_inputs(home):
    (home / "csidh.toml").write_text(to_toml(CSIDH51))
    design = home / "csidh.toml", "--effort", 0
    shown = rows(Page(home / "csidh.html", *design, "--counts", "none").section("operations"))
    cycles = {row[0]: number(row[1]) for row in shown}
    [swept] = answer("sweep", *design, "--target", "estimate", "-o", home / "csidh.csv")["rows"]
    assert cycles["csidh-exchange"] == swept["cycles"]
    core = prepare(home / "csidh.toml", effort=0)
    for name, sample in core.target.recipe.program.samples.items():
        assert cycles[name] == core.run(name, sample(Random(timing.SEED)), backend="model").cycles


def test_hostile_names_stay_text(own_page):
    assert HOSTILE in text(own_page.section("operations"))
    assert HOSTILE_FILE in text(own_page.root.find(".//header"))
    assert not {"script", "img", "b"} & {element.tag for element in own_page.root.iter()}


def test_a_folder_gives_the_same_bytes(home, own, page, built, own_page):
    assert Page(home / "again.html", home / "built", "--counts", 2).source == page.source
    answer("build", *own, "-o", home / "own")
    assert Page(home / "again.html", home / "own").source == own_page.source


def test_a_folder_of_format_1_is_reported_as_it_is(tmp_path):
    with tarfile.open(Path(__file__).parent / "fixtures/format-1-folder.tar.xz") as archive:
        archive.extractall(tmp_path / "old", filter="data")
    (tmp_path / "old" / "program.py").write_text("raise RuntimeError('no longer runs')")
    shown = Page(tmp_path / "old.html", tmp_path / "old")
    assert shown.printed["scaling"] == [{"multipliers": 1, "cycles": {"cube": 122}}]
    assert shown.printed["build_id"] == "c9a974d4a0030021"
    assert "no longer runs" in text(shown.root.find(".//header"))
    assert rows(shown.section("operations"))[0][:2] == ["cube", "122"]
    assert len(shown.cards("pressure")["cube"].findall(".//path")) == 2


def test_a_folder_whose_source_compiles_differently_keeps_its_own_figures(own, tmp_path):
    answer("build", *own, "-o", tmp_path / "built")
    before = Page(tmp_path / "a.html", tmp_path / "built", n_of(9), "--counts", "none")
    (tmp_path / "built" / "program.py").write_text(PROGRAM.replace("x * x * x", "x * x"))
    after = Page(tmp_path / "b.html", tmp_path / "built", n_of(9), "--counts", 2)
    assert after.printed["scaling"] == before.printed["scaling"]
    assert rows(after.section("operations")) == rows(before.section("operations"))
    pressures = (ElementTree.tostring(page.section("pressure")) for page in (before, after))
    assert len(set(pressures)) == 1
    blocks = ({tuple(row[:3]) for row in rows(p.section("schedules"))} for p in (before, after))
    assert next(blocks) == next(blocks)
    assert "compiles to other microcode" in text(after.root.find(".//header"))
    assert not after.cards("breakdown") and "Not shown" in text(after.section("scaling"))


def test_an_edited_rom_is_refused(own, tmp_path):
    answer("build", *own, "-o", tmp_path / "edited")
    rom = tmp_path / "edited" / "program.hex"
    words = rom.read_text().split()
    rom.write_text("\n".join([words[1], words[0], *words[2:]]))
    status, _, err = isocore("report", rom.parent, "-o", tmp_path / "page.html")
    assert status == 2
    assert "is not what its recipe compiles to" in err
    shutil.rmtree(rom.parent)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("output", "options", "cause"),
    [
        (".", (), "it is a folder"),
        ("file/page.html", (), "file is not a folder"),
        ("file", (), "must end in .html"),
        ("new/page.html", ("--counts", "2,,4"), "--counts takes numbers"),
        ("new/page.html", ("--counts", "0"), "--counts cannot take 0"),
        ("new/page.html", ("--counts", "33"), "from 1 to 32"),
        ("new/page.html", ("--counts", "3", "--core", "classic"), "must be even"),
    ],
)
def test_bad_input_fails_early_and_leaves_nothing(
    sidh, tmp_path, monkeypatch, output, options, cause
):
    monkeypatch.setattr(report, "_compiled", lambda _: pytest.fail("it compiled first"))
    (tmp_path / "file").write_text("mine")
    status, out, err = isocore("report", *sidh, *options, "-o", tmp_path / output)
    assert (status, out) == (2, "")
    assert cause in err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == {"file": "mine"}
