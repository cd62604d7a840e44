"""Runs the project's own benches on simulators whose RTL has been rewritten."""

import contextlib
import io
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from unittest import mock

import pytest

from isocore.design.sources import SWITCHED_FOLDERS
from isocore.emit.switches import resolved
from isocore.host import cache, verilate

ROOT = Path(__file__).parents[1]
# The RTL of a build that is not loadable, and has no random source.
RTL = {
    path.stem: path
    for path in sorted((ROOT / "rtl").rglob("*.sv"))
    if f"rtl/{path.parent.name}/" not in SWITCHED_FOLDERS
}
del RTL["isocore_armed"]  # it serves only assertions
SOURCES = {module: resolved(path.read_text(), ()) for module, path in RTL.items()}
CPU_SECONDS = 60  # a simulator that takes longer has hung

Rewrite = Callable[[dict[str, bytes], str], dict[str, bytes]]


@contextlib.contextmanager
def simulators(rewrite: Rewrite, more_options: Sequence[str] = ()) -> Iterator[None]:
    """Meanwhile, every simulator is built from `rewrite(files, top)`, and finds a RUN_ID set."""
    build = verilate.simulator

    def simulator(
        files: Mapping[str, bytes], top: str, options: Sequence[str], parameters: Sequence[str] = ()
    ) -> Path:
        binary = build(rewrite(dict(files), top), top, [*options, *more_options], parameters)
        text = (
            f'#!/bin/sh\nulimit -t {CPU_SECONDS}\nRUN_ID=$$ exec {shlex.quote(str(binary))} "$@"\n'
        )

        def make(folder: Path) -> None:
            (folder / verilate.BINARY).write_text(text)
            (folder / verilate.BINARY).chmod(0o755)

        return cache.entry("simulators", cache.digest(text), make) / verilate.BINARY

    with mock.patch.object(verilate, "simulator", simulator):
        yield


def failure(bench: str) -> str | None:
    """What pytest says if a test of `bench` fails. One process serves all, to keep the builds."""
    said = io.StringIO()
    with contextlib.redirect_stdout(said):
        options = ["-xq", "--tb=short", "-p", "no:cacheprovider", "-p", "no:hypothesispytest"]
        status = pytest.main([*options, str(ROOT / bench)])
    if status not in (pytest.ExitCode.OK, pytest.ExitCode.TESTS_FAILED):
        raise SystemExit(f"cannot run {bench}:\n{said.getvalue()}")
    return said.getvalue() if status else None


def require(bench: str) -> None:
    if said := failure(bench):
        raise SystemExit(f"{bench} fails on the unchanged RTL:\n{said}")
