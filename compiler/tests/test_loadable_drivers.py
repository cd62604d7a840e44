"""The drivers of builds with `--loadable` and `--random`, in an integrator's tools."""

import pytest

from isocore.design import soc
from isocore.design.builder import build
from isocore.design.export import export
from isocore.design.recipe import Recipe
from isocore.machine.cores import CoreOptions
from isocore.run.cocotb_host import run_module
from loadable_builds import NOISE, base
from support import CSIDH51, P64, long
from test_soc_tools import STRICT_C, conda_tool, fusesoc, succeeds


@long
def test_both_cocotb_drivers(monkeypatch):
    monkeypatch.syspath_prepend(base().folder / "sim")
    run_module("loadable_bench", base().top_sources, soc.TOP, {}, (), base().roms)


@long
@pytest.mark.parametrize(
    ("params", "protocol", "is_loadable"),
    [(P64, "sike", True), (CSIDH51, "csidh", False)],
    ids=["sike", "csidh"],
)
def test_the_protocols_functions_draw_on_the_core(params, protocol, is_loadable, tmp_path):
    options = {"prefix": "left", "loadable": is_loadable, "noise": NOISE}
    core = CoreOptions("fast", 1, harden=is_loadable)
    export(build(Recipe(params, core, effort=0, protocols=(protocol,), **options)), tmp_path)
    sources = sorted(tmp_path.glob("driver/*.c"))
    assert not any("randombytes(" in path.read_text() for path in sources)
    succeeds(tmp_path, conda_tool("gcc"), *STRICT_C, "-c", *sources)
    (tmp_path / "fusesoc.conf").write_text(f"[main]\ncache_root = {tmp_path / 'cache'}\n")
    assert "the shared secrets agree\nPASS" in succeeds(tmp_path, *fusesoc("sim"))
