"""run, kat and build."""

import re
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

import typer

from isocore.api import core as api
from isocore.cli import display
from isocore.cli.design import Json, Source, with_design
from isocore.design.options import Options
from isocore.design.timing import needs_inputs
from isocore.host.errors import InputError
from isocore.host.files import read_bytes
from isocore.run.backends import BACKENDS
from isocore.run.harness import Waves
from isocore.run.inputs import MAX_RAW_BYTES, parse_assignments
from isocore.run.job import Result
from isocore.run.kat import operation_for
from isocore.run.runner import DEFAULT_BACKEND
from isocore.run.serial.link import Port

ROUTINES_SHOWN = 12
BAD_WAVES_CYCLES = "--waves-cycles takes FIRST:END, such as 500:900, and needs --waves"


def _option(metavar: str, text: str, default: object = None) -> Any:
    suffix = "" if default is None else f" Default: {default}."
    return typer.Option(metavar=metavar, help=text + suffix)


def _values(text: str) -> Any:
    return typer.Argument(
        metavar="NAME=VALUE", help=f"Hex, @FILE, @raw:FILE, or @- for standard input. {text}"
    )


BackendName = Annotated[str | None, _option("NAME", f"{', '.join(BACKENDS)}.", DEFAULT_BACKEND)]
Device = Annotated[str | None, _option("DEVICE", "Run on the board at this serial port.")]
Baud = Annotated[int | None, _option("N", "The port's rate, as given to `synth`.", Port.baud)]
Silence = Annotated[float | None, _option("SECONDS", "How long to wait for a reply.", Port.timeout)]


def parse_span(text: str | None, refusal: str) -> tuple[int, int] | None:
    if text is None:
        return None
    if not (span := re.fullmatch(r"(\d{1,18}):(\d{1,18})", text)):
        raise InputError(refusal)
    return int(span[1]), int(span[2])


def _show_result(about: dict[str, Any], result: Result, check: bool, as_json: bool) -> None:
    if result.saved:
        key, values = "saved", {name: str(path) for name, path in result.saved.files.items()}
        display.show_notes(
            f"the earlier {result.saved.files[name]} is now {path}."
            for name, path in result.saved.earlier.items()
        )
    else:
        key, values = "outputs", {name: value.hex() for name, value in result.outputs.items()}
    if as_json:
        agreement = {} if result.agreed is None else {"agree": result.agreed}
        figures = {key: values, "cycles": result.cycles, "rounds": result.rounds}
        display.show_json(about | {"backend": result.backend} | figures | agreement)
        return
    summary = about | {"backend": "plain, model and rtl agree" if check else result.backend}
    if result.cycles is not None:
        summary |= (result.rounds if len(result.rounds) > 1 else {}) | {"cycles": result.cycles}
    if result.agreed is not None:
        summary["check"] = f"the shared secrets {'agree' if result.agreed else 'DIFFER'}"
    display.show_pairs(values)
    display.show()
    display.show_pairs(summary)


@with_design
def run(
    design: Options,
    params: Source,
    operation: Annotated[
        str, typer.Argument(metavar="OPERATION", help="For example, sidh-exchange.")
    ],
    values: Annotated[list[str] | None, _values("Missing keys are drawn.")] = None,
    save: Annotated[
        Path | None, _option("DIR", "Write each output to a private DIR/NAME.hex, and print none.")
    ] = None,
    backend: BackendName = None,
    port: Device = None,
    baud: Baud = None,
    port_timeout: Silence = None,
    check: Annotated[
        bool, typer.Option("--check", help="Compare plain, model and rtl, value by value.")
    ] = False,
    noise: Annotated[
        Path | None, _option("FILE", "With --random: recorded samples, eight to a byte.")
    ] = None,
    waves: Annotated[Path | None, _option("FILE", "Write a .fst or .vcd trace.")] = None,
    waves_cycles: Annotated[
        str | None, _option("FIRST:END", "The cycles to trace.", f"{Waves.first}:{Waves.end}")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run an operation, and print its outputs and cycles."""
    with api.prepare(params, operation, **design.given) as core:
        inputs = parse_assignments(values or [])
        with display.showing_progress():
            result = core.run(
                operation,
                inputs,
                backend,
                check=check,
                noise=read_bytes(noise, "the noise", MAX_RAW_BYTES) if noise else None,
                save=save,
                waves=waves,
                waves_cycles=parse_span(waves_cycles, BAD_WAVES_CYCLES),
                port=port,
                baud=baud,
                port_timeout=port_timeout,
            )
    display.show_notes([*core.notes, *result.notes])
    _show_result(core.target.identity, result, check, as_json)
    display.fail_on(result.problem)


@with_design
def kat(
    design: Options,
    params: Source,
    file: Annotated[Path, typer.Argument(metavar="FILE.rsp", help="NIST's, for SIKE or SQIsign.")],
    count: Annotated[int | None, _option("N", "Run only the first so many records.")] = None,
    backend: BackendName = None,
    port: Device = None,
    baud: Baud = None,
    port_timeout: Silence = None,
    as_json: Json = False,
) -> None:
    """Check each record of a known-answer file: SIKE's three operations, or a signature."""
    core = api.prepare(params, operation_for(api.prepare(params).params, file), **design.given)
    with core, display.showing_progress():
        verdict = core.kat(file, count, backend, port=port, baud=baud, port_timeout=port_timeout)
    for failure in verdict.failures:
        display.notice(f"record {failure.count} fails: {'; '.join(failure.problems)}")
    display.show_notes(core.notes)
    report = core.target.identity | asdict(verdict)
    if as_json:
        display.show_json(report)
    else:
        display.show_pairs({key: value for key, value in report.items() if key != "failures"})
    if verdict.failed:
        raise typer.Exit(1)


@with_design
def upload(
    design: Options,
    params: Source,
    port: Annotated[str, _option("DEVICE", "The board's serial port.")],
    lock: Annotated[bool, typer.Option("--lock", help="Allow no other until a reset.")] = False,
    baud: Baud = None,
    port_timeout: Silence = None,
    as_json: Json = False,
) -> None:
    """Load a program into the loadable core on a board."""
    with api.prepare(params, **design.given) as core, display.showing_progress():
        done = core.upload(port, lock=lock, baud=baud, port_timeout=port_timeout)
    display.show_notes(core.notes)
    (display.show_json if as_json else display.show_pairs)(core.target.identity | done._asdict())


def _show_figures(routines: list[dict[str, Any]], operations: list[dict[str, Any]]) -> None:
    costliest = sorted(routines, key=lambda routine: -routine["cycles"] * routine["calls"])
    display.show_table(
        ("costliest routines", "cycles", "lower bound", "calls"),
        (
            (r["name"], r["cycles"], r["lower_bound"], r["calls"])
            for r in costliest[:ROUTINES_SHOWN]
        ),
    )
    display.show()
    keys = ("name", "cycles", "products", "sums", "limit")
    rows = (["?" if entry[key] is None else entry[key] for key in keys] for entry in operations)
    display.show_table(("operation", *keys[1:]), rows)
    for operation in operations:
        if operation["branches"]:
            names = ", ".join(operation["declassified"])
            display.show(f"{operation['name']} branches on: {names}.")
    if any(operation["branches"] for operation in operations):
        display.show("Cycles are one accepted run's. Products and sums count each branch once.")
    display.show()


@with_design
def build(
    design: Options,
    params: Annotated[
        str, typer.Argument(metavar="PARAMS", help="A built-in name or a TOML file.")
    ],
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="The folder.")],
    values: Annotated[list[str] | None, _values("To time your operations that branch.")] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite edited files.")] = False,
    verilog: Annotated[
        bool, typer.Option("--verilog", help="Also write the top as one flat Verilog-2005 file.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Compile a core into a folder that stands alone."""
    inputs = parse_assignments(values or [])
    with display.showing_progress():
        built = api.build(params, **design.given)
        limits = built.limits(inputs)
        core = built.write(output, inputs, force=force, verilog=verilog)
    operations = [entry | {"limit": limits[name]} for name, entry in core.operations.items()]
    untimed = [needs_inputs(name) for name, limit in limits.items() if limit is None]
    display.show_notes([*core.notes, *untimed])
    about = core.target.identity | core.target.build.used | {"folder": str(output)}
    if as_json:
        display.show_json(about | {"routines": core.routines, "operations": operations})
    else:
        _show_figures(core.routines, operations)
        display.show_pairs(about)
