"""Runs the firmware on the system, and holds all that it prints against `isocore run`."""

import argparse
import json
import secrets
import sys
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from simulate import HERE, console

import isocore
from isocore.cli import display

PRIME = HERE.parent / "cocotb/p64.toml"
RECORD = HERE.parents[1] / "compiler/tests/fixtures/sqisign1-record.json"
BUSES = ("wishbone", "axi-lite")
HEADINGS = ("Call", "Core's cycles", "Whole call's cycles")
OK, REJECTED, ERASED = 0, -6, -7  # what the driver returns

Lines = dict[tuple[str, str], bytes]  # by call and name


class Timing(NamedTuple):
    call: str
    core: int
    whole: int


def _word(number: int) -> bytes:
    return number.to_bytes(4, "little", signed=True)


def _call(call: str, status: int, result: isocore.Result, *shown: str) -> Lines:
    figures = {"status": _word(status), "core": _word(result.cycles or 0)}
    return {(call, name): data for name, data in (figures | {n: result[n] for n in shown}).items()}


def sike_plan(core: isocore.Core) -> tuple[dict[str, bytes], Lines]:
    """The firmware's inputs, which are new in every run, and the lines that it must print."""
    inputs = dict[str, bytes]()
    lines = {("sike-init", "status"): _word(OK), ("interrupts", "count"): _word(3)}
    specs = {spec["name"]: spec for spec in core.operations["sike-keygen"]["inputs"]}
    size = specs["s"]["size"]
    for way in ("polling", "interrupt"):
        s, m = secrets.token_bytes(size), secrets.token_bytes(size)
        skb = secrets.randbits(specs["skb"]["bits"]).to_bytes(specs["skb"]["size"], "little")
        inputs |= {f"{way}_keys": s + skb, f"{way}_m": m}
        keys = core.run("sike-keygen", {"s": s, "skb": skb}, "model")
        sent = core.run("sike-encaps", {"pk": keys["pk"], "m": m}, "model")
        received = core.run("sike-decaps", {"sk": keys["sk"], "ct": sent["ct"]}, "model")
        if sent["ss"] != received["ss"]:
            raise isocore.CheckError("the shared secrets differ")
        lines |= _call(f"{way}-keygen", OK, keys, "pk", "sk")
        lines |= _call(f"{way}-encaps", OK, sent, "ct", "ss")
        lines |= _call(f"{way}-decaps", OK, received, "ss")
    return inputs, lines | {("alarm", "status"): _word(ERASED), ("alarm", "ss"): bytes(size)}


def sqisign_plan(core: isocore.Core) -> tuple[dict[str, bytes], Lines]:
    record = json.loads(RECORD.read_text())
    pk, sig, message = (bytes.fromhex(record[name]) for name in ("pk", "sig", "msg"))
    inputs, lines = {"signer": pk, "signature": sig}, {("sqisign-init", "status"): _word(OK)}
    for call, msg, status in (("signed", message, OK), ("forged", message + b"!", REJECTED)):
        result = core.run("sqisign-verify", {"pk": pk, "sig": sig, "msg": msg}, "model")
        if (result.problem is None) != (status == OK):
            raise isocore.CheckError(f"the model gives the {call} message the wrong verdict")
        inputs[f"{call}_message"] = msg
        lines |= _call(call, status, result)
    return inputs, lines


def compared(text: str, expected: Mapping[tuple[str, str], bytes]) -> list[Timing]:
    """Each call's cycles, if the console shows every expected value."""
    rows = (words for words in map(str.split, text.splitlines()) if len(words) == 3)
    printed = {(call, name): value for call, name, value in rows}
    if wrong := [" ".join(key) for key, data in expected.items() if printed.get(key) != data.hex()]:
        raise isocore.CheckError(f"the firmware and `isocore run` differ on {', '.join(wrong)}")

    def cycles(call: str, name: str) -> int:
        return int.from_bytes(bytes.fromhex(printed[call, name]), "little")

    calls = (call for call, name in expected if name == "core")
    return [Timing(call, cycles(call, "core"), cycles(call, "whole")) for call in calls]


def checked(
    folder: Path, bus: str, sike: isocore.Core, sqisign: isocore.Core | None = None
) -> list[Timing]:
    inputs, expected = sike_plan(sike)
    if sqisign:
        more_inputs, more_expected = sqisign_plan(sqisign)
        inputs, expected = inputs | more_inputs, expected | more_expected
    return compared(console([sike, sqisign] if sqisign else [sike], bus, inputs, folder), expected)


def both_cores() -> tuple[isocore.Core, isocore.Core]:
    """Each has its own prefix, so that they can share a chip."""
    sike = isocore.build(PRIME, protocol="sike", prefix="sike")
    return sike, isocore.build("sqisign1", prefix="sqisign")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bus", choices=BUSES, default=BUSES[0])
    parser.add_argument("--output", "-o", type=Path, default=Path("build/soc"))
    parser.add_argument("--json", action="store_true", help="print each call's two cycle counts")
    arguments = parser.parse_args()
    try:
        with display.showing_progress():
            sike, sqisign = both_cores()
            timings = checked(arguments.output, arguments.bus, sike, sqisign)
    except (isocore.Error, OSError) as error:
        sys.exit(f"error: {error}")
    display.show_notes(sike.notes)
    if arguments.json:
        display.show_json({call: cycles for call, *cycles in timings})
        return
    display.show_table(HEADINGS, timings)
    display.show("\nPASS: every output, status and cycle count of the cores equals `isocore run`'s")


if __name__ == "__main__":
    main()
