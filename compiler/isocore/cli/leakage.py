"""The `leakage` command."""

from pathlib import Path
from typing import Annotated

import typer

from isocore.api import core as api
from isocore.cli import display
from isocore.cli.commands import parse_span
from isocore.cli.design import Json, Source, with_design
from isocore.design.options import Options
from isocore.reports.leakage.sets import USUAL_SEED, USUAL_TRACES
from isocore.run.inputs import parse_assignments

LINES_SHOWN = 20
VARY_HELP = "Inputs that are fixed in one set and random in the other, or none. Default: the keys."
FRESH_HELP = "Inputs that are random in both sets, or none. Default: seed."


def _names(text: str | None) -> list[str] | None:
    if text is None:
        return None
    return [] if text == "none" else [name.strip() for name in text.split(",")]


@with_design
def leakage(
    design: Options,
    params: Source,
    operation: Annotated[
        str, typer.Argument(metavar="OPERATION", help="For example, sidh-keygen-b.")
    ],
    values: Annotated[
        list[str] | None, typer.Argument(metavar="[NAME=VALUE]...", help="The fixed inputs.")
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE.svg", help="The plot.")
    ] = None,
    traces: Annotated[int, typer.Option(metavar="N", help="In both sets together.")] = USUAL_TRACES,
    vary: Annotated[str | None, typer.Option(metavar="NAME,...", help=VARY_HELP)] = None,
    fresh: Annotated[str | None, typer.Option(metavar="NAME,...", help=FRESH_HELP)] = None,
    cycles: Annotated[
        str | None, typer.Option(metavar="FIRST:END", help="The cycles to trace. Default: all.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write the traces there, as private .npy.")
    ] = None,
    seed: Annotated[int, typer.Option(metavar="N", help="Of every random input.")] = USUAL_SEED,
    jobs: Annotated[
        int | None, typer.Option(metavar="N", help="Simulators. Default: by the processors.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Run a fixed-against-random t-test on the RTL's toggles, and name the lines that leak."""
    core, given = api.prepare(params, operation, **design.given), parse_assignments(values or [])
    with display.showing_progress():
        found = core.leakage(
            operation,
            given,
            traces=traces,
            vary=_names(vary),
            fresh=_names(fresh),
            cycles=parse_span(cycles, "--cycles takes FIRST:END, such as 500:900"),
            seed=seed,
            jobs=jobs,
            plot=output,
            save=save,
        )
    display.show_notes([*core.notes, *found.notes])
    about = core.target.identity | {"traces": found.traces, "cycles": len(found.cycles)}
    about |= {key: str(path) for key, path in (("plot", output), ("saved", save)) if path}
    if as_json:
        lines = [leak._asdict() for leak in found.lines]
        sets = {"varied": found.varied, "fresh": found.fresh, "threshold": found.threshold}
        verdict = {"max_t": found.max_t, "leaks": found.leaks, "lines": lines}
        display.show_json({**about, **sets, **verdict})
        return
    if found.lines:
        rows = (leak._replace(max_t=round(leak.max_t, 1)) for leak in found.lines[:LINES_SHOWN])
        display.show_table(("line", "samples", "largest |t|", "at cycle", "on"), rows)
        display.show()
    summary = {
        "varied": ", ".join(found.varied) or "nothing",
        "fresh": ", ".join(found.fresh) or "nothing",
        "largest |t|": f"{found.max_t:.1f}",
        "threshold": f"{found.threshold:.1f}",
        "lines that leak": len(found.lines),
    }
    display.show_pairs({**about, **summary})
