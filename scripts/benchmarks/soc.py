"""What a processor waits for, beside the core's own cycles, in the system of `make soc`."""

import json
import subprocess
import sys

from benchmarks.common import ROOT, table

CALLS = {
    "polling-keygen": "`crypto_kem_keypair`",
    "polling-encaps": "`crypto_kem_enc`",
    "polling-decaps": "`crypto_kem_dec`",
    "interrupt-keygen": "Key generation, by interrupt",
    "interrupt-encaps": "Encapsulation, by interrupt",
    "interrupt-decaps": "Decapsulation, by interrupt",
    "signed": "`isocore_sqisign_verify`, level 1",
}


def calls() -> str:
    command = [sys.executable, "examples/litex/check.py", "--json"]
    timings = json.loads(subprocess.check_output(command, cwd=ROOT))
    rows = (
        (title, core, whole, whole - core)
        for call, title in CALLS.items()
        for core, whole in [timings[call]]
    )
    return table(("Call", "The core's cycles", "The whole call's", "Difference"), rows)


SECTIONS = {"soc": calls}
