"""The `sweep` command."""

from pathlib import Path
from typing import Annotated

import typer

from isocore.cli import display
from isocore.cli.design import Json, with_design
from isocore.cli.report import VALUES_HELP, parse_counts
from isocore.design.options import Options
from isocore.run.inputs import parse_assignments

PARAMS_HELP = f"Built-in names or TOML files. NAME=VALUE: {VALUES_HELP}"
CORE_HELP = "Of fast, turbo, classic and small. Default: each prime's own."
TARGET_HELP = "xc7, ecp5, or estimate for no tools. Default: xc7."
OPERATION_HELP = "What to time. Default: an exchange, or encaps + decaps."
ROUTE_HELP = "Place and route each point, for its milliseconds. ecp5 always routes."
PART_HELP = "A 7-series part, as for synth."
SEEDS_HELP = "The placer's. Each gets a row."
JOBS_HELP = "Measure so many points side by side."
TYPESET_HELP = "Also write the table in this form."
CLUSTER_HELP = "Hand the points to this Dask scheduler."


def _names(text: str | None) -> list[str]:
    return [] if text is None else [name.strip() for name in text.split(",")]


def _numbers(text: str | None, flag: str, example: str) -> list[int]:
    return [] if text is None else parse_counts(text, f"{flag} must look like {example}, not")


def _is_assignment(word: str) -> bool:
    """A parameter file may have an equals sign in its name."""
    name, equals, value = word.partition("=")
    is_file_name = "/" in name or (value.endswith(".toml") and not value.startswith("@"))
    return bool(equals) and not is_file_name


@with_design
def sweep(
    design: Options,
    params: Annotated[
        list[str], typer.Argument(metavar="PARAMS... [NAME=VALUE]...", help=PARAMS_HELP)
    ],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="FILE.csv", help="The plot goes in FILE.svg.")
    ],
    core: Annotated[str | None, typer.Option(metavar="A,B", help=CORE_HELP)] = None,
    multipliers: Annotated[
        str | None, typer.Option(metavar="2,4,6", help="Default: each core's own.")
    ] = None,
    digit_bits: Annotated[
        str | None, typer.Option(metavar="17,34,48", help="Default: each core's own.")
    ] = None,
    family: Annotated[
        str | None, typer.Option("--target", metavar="FAMILY", help=TARGET_HELP)
    ] = None,
    operation: Annotated[str | None, typer.Option(metavar="A,B", help=OPERATION_HELP)] = None,
    route: Annotated[bool, typer.Option("--route", help=ROUTE_HELP)] = False,
    part: Annotated[str | None, typer.Option(metavar="NAME", help=PART_HELP)] = None,
    seeds: Annotated[str | None, typer.Option(metavar="1,2,3", help=SEEDS_HELP)] = None,
    timeout: Annotated[int | None, typer.Option(min=1, help="Seconds for a point.")] = None,
    jobs: Annotated[int | None, typer.Option(metavar="N", help=JOBS_HELP)] = None,
    cluster: Annotated[str | None, typer.Option(metavar="ADDRESS", help=CLUSTER_HELP)] = None,
    markdown: Annotated[Path | None, typer.Option(metavar="FILE.md", help=TYPESET_HELP)] = None,
    latex: Annotated[Path | None, typer.Option(metavar="FILE.tex", help=TYPESET_HELP)] = None,
    as_json: Json = False,
) -> None:
    """Tabulate and plot cycles, area and their product. The same command resumes a sweep."""
    from isocore.reports.sweep import sweep as sweeping  # slow to import
    from isocore.reports.sweep.grid import Grid

    given = parse_assignments([word for word in params if _is_assignment(word)])
    grid = Grid(
        [word for word in params if not _is_assignment(word)],
        design,
        cores=_names(core),
        counts=_numbers(multipliers, "--multipliers", "2,4,6"),
        family=Grid.family if family is None else family,
        timed=_names(operation),
        given=given,
        seconds=timeout,
        part=part,
        route=route,
        seeds=_numbers(seeds, "--seeds", "1,2,3"),
        digits=_numbers(digit_bits, "--digit-bits", "17,34,48"),
    )
    with display.showing_progress():
        done = sweeping.sweep(grid, output, jobs, cluster, markdown, latex)
    display.show_notes(done.notes)
    rows = [row.model_dump() for row in done.rows]
    files = {"table": str(output), "plot": done.plot and str(done.plot)}
    files |= {name: str(path) for name, path in (("markdown", markdown), ("latex", latex)) if path}
    if as_json:
        display.show_json({"rows": rows, "resumed": done.resumed} | files)
    else:
        shown = done.telling_columns
        cells = (["" if row[name] is None else row[name] for name in shown] for row in rows)
        display.show_table(shown, cells)
        display.show()
        display.show_pairs({"resumed": done.resumed} | {k: v for k, v in files.items() if v})
    display.fail_on(done.problem)
