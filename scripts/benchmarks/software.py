"""SQIsign's verifier in software, on this machine: the crate sqisign-verify."""

import json
import shutil
import subprocess
import tempfile
from pathlib import Path
from statistics import median

from benchmarks.common import ROOT

RECORD = ROOT / "compiler/tests/fixtures/sqisign1-record.json"
RUNS = 500


def milliseconds() -> tuple[float, float] | None:
    """The median and the least time of one level-1 verification; None without cargo."""
    if not shutil.which("cargo"):
        return None
    record = json.loads(RECORD.read_text())
    with tempfile.TemporaryDirectory() as scratch:
        times = subprocess.run(
            ["cargo", "run", "--quiet", "--release", "--", str(RUNS)],
            cwd=shutil.copytree(ROOT / "scripts/software", Path(scratch) / "software"),
            input=bytes.fromhex(record["pk"] + record["sig"] + record["msg"]),
            stdout=subprocess.PIPE,
            check=True,
        ).stdout.split()
    return median(map(int, times)) / 1e6, min(map(int, times)) / 1e6
