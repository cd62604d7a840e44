"""The LiteX core, and the system of `make soc`. Most of these need its packages."""

import importlib
import sys
from functools import cache

import pytest

import isocore
from isocore.host import tools
from support import EXAMPLES, P64, core_of, long, target

EXAMPLE = EXAMPLES / "litex"


def test_without_litex_the_import_says_what_to_install(monkeypatch):
    monkeypatch.delitem(sys.modules, "isocore.litex", raising=False)
    monkeypatch.setitem(sys.modules, "migen", None)
    with pytest.raises(ModuleNotFoundError, match=r"isocore\[litex\]"):
        importlib.import_module("isocore.litex")


@pytest.fixture
def example(monkeypatch):
    """Imports one of the example's modules."""
    for package in ("litex", "pythondata_cpu_vexriscv", "ziglang"):
        pytest.importorskip(package, reason="`make soc` installs it")
    monkeypatch.syspath_prepend(EXAMPLE)
    return importlib.import_module


@cache
def sike(**options):
    return isocore.build(EXAMPLES / "cocotb/p64.toml", protocol="sike", prefix="sike", **options)


def test_a_folder_gets_its_region_interrupt_roms_and_driver(example, tmp_path):
    from litex.soc.integration.builder import Builder

    from isocore.litex import add_isocore

    folder = core_of(target(P64, protocol="sike")).write(tmp_path / "core").folder
    system = example("system").System([], "wishbone")
    add_isocore(system, str(folder), origin=0x9000_0000)
    Builder(system, output_dir=tmp_path / "soc", compile_software=False).build()

    generated = tmp_path / "soc/software/include/generated"
    assert "ISOCORE_BASE 0x90000000" in (generated / "mem.h").read_text()
    assert "ISOCORE_INTERRUPT" in (generated / "soc.h").read_text()
    assert f'"{folder}/program.hex"' in (tmp_path / "soc/gateware/system.v").read_text()
    for source in (folder / "driver").iterdir():
        assert (tmp_path / "soc/software/isocore" / source.name).read_text() == source.read_text()


def test_mistakes_are_refused_before_the_system_changes(example, tmp_path):
    from isocore.litex import add_isocore

    core = core_of(target(P64, protocol="sike"))
    system = example("system").System([], "wishbone")
    sources, regions = list(system.platform.sources), dict(system.bus.regions)
    for build, options, words in (
        (core, {"origin": 0x4000_0000}, "uncached"),
        (core, {"origin": 0x8000_1000}, "multiple of 0x20000"),
        (core, {"origin": "high"}, "origin must be int"),
        (core, {"noise": system.platform.lookup_request("noise")}, "no such port"),
        (tmp_path, {}, "not a build folder"),
        (core.write(tmp_path / 'a "b"; $c'), {}, "cannot quote"),
    ):
        with pytest.raises(isocore.InputError, match=words):
            add_isocore(system, build, **options)
    assert (system.platform.sources, system.bus.regions) == (sources, regions)
    add_isocore(system, core)
    with pytest.raises(isocore.InputError, match="another --prefix"):
        add_isocore(system, core)


def test_the_comparison_notices_a_wrong_or_missing_line(example):
    compared = example("check").compared
    expected = {("call", "core"): b"\5\0", ("call", "ss"): b"\xab"}
    assert compared("call core 0500\ncall whole 0001\ncall ss ab\n", expected) == [("call", 5, 256)]
    for last in ("call ss aa", "call ss", ""):
        with pytest.raises(isocore.CheckError, match="call ss"):
            compared(f"call core 0500\ncall whole 0001\n{last}", expected)


@long
def test_yosys_gets_flat_verilog_that_it_can_read(example, tmp_path):
    from litex.build.generic_platform import Pins
    from litex.build.io import CRG
    from litex.build.lattice import LatticeECP5Platform
    from litex.soc.integration.builder import Builder
    from litex.soc.integration.soc_core import SoCCore

    from isocore.litex import add_isocore

    pins = [("clock", 0, Pins("G2"))]
    platform = LatticeECP5Platform("LFE5U-85F-6BG381C", pins, name="board", toolchain="trellis")
    soc = SoCCore(platform, 25_000_000, integrated_rom_size=0x1000, uart_name="stub")
    soc.crg = CRG(platform.request("clock"))
    add_isocore(soc, sike(effort=0))
    Builder(soc, output_dir=tmp_path, compile_software=False).build(run=False)

    script = (tmp_path / "gateware/board.ys").read_text().splitlines()
    reading = [line for line in script if line.startswith("read_")]
    assert sum("sike_top.v" in line for line in reading) == 1
    commands = "; ".join([*reading, "hierarchy -check -top board"])
    yosys = [tools.find("yosys"), "-q", "-p", commands]
    tools.run(yosys, tmp_path / "gateware", tmp_path / "log", "reading the system")


@long
def test_the_firmware_runs_sike_on_axi_lite(example, tmp_path):
    timings = example("check").checked(tmp_path, "axi-lite", sike(effort=0))
    assert len(timings) == 6 and all(0 < each.core < each.whole for each in timings)


@long
def test_a_loadable_core_with_its_own_randomness(example, tmp_path):
    from isocore.litex import add_isocore

    core, check = sike(effort=0, loadable=True, random=True), example("check")
    with pytest.raises(isocore.InputError, match="needs noise"):
        add_isocore(example("system").System([], "wishbone"), core)

    inputs, expected = check.sike_plan(core)
    text = example("simulate").console([core], "wishbone", inputs, tmp_path)
    # The calls by interrupt bring their own secrets. NIST's functions have the core draw them.
    drawn = {key for key in expected if key[0].startswith("polling") and key[1] != "status"}
    check.compared(text, {key: value for key, value in expected.items() if key not in drawn})
    rows = map(str.split, text.splitlines())
    printed = {(call.removeprefix("polling-"), n): bytes.fromhex(value) for call, n, value in rows}
    sk, ct, key_end = printed["keygen", "sk"], printed["encaps", "ct"], len(inputs["polling_keys"])
    assert sk[:16] not in (inputs["polling_keys"][:16], bytes(16))
    assert core.run("sike-keygen", {"s": sk[:16], "skb": sk[16:key_end]}, "plain")["sk"] == sk
    ss = core.run("sike-decaps", {"sk": sk, "ct": ct}, "plain")["ss"]
    assert ss == printed["encaps", "ss"] == printed["decaps", "ss"]


@long
def test_make_soc(example, tmp_path):
    check = example("check")
    calls = [each.call for each in check.checked(tmp_path, "wishbone", *check.both_cores())]
    assert calls[-2:] == ["signed", "forged"]
