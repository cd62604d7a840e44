"""The commands, and how their failures become a message and an exit status."""

from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from typing import Annotated, Any

import typer
from typer.core import TyperCommand, TyperGroup, TyperOption

from isocore.api.boundary import explaining
from isocore.cli import commands, display, leakage, params, report, strategy, sweep, synth, tools
from isocore.host.errors import Error, InputError
from isocore.protocols.catalog import PROTOCOLS, WARNING


def _unlabelled(parameters: list[Any]) -> list[Any]:
    """A switch takes no value, so its help shows no type."""
    for parameter in parameters:
        if isinstance(parameter, TyperOption) and parameter.is_flag:
            parameter.metavar = ""
    return parameters


class _Command(TyperCommand):
    def get_params(self, ctx: Any) -> list[Any]:
        return _unlabelled(super().get_params(ctx))


class _Group(TyperGroup):
    def get_params(self, ctx: Any) -> list[Any]:
        return _unlabelled(super().get_params(ctx))


def _group(text: str, **members: Any) -> typer.Typer:
    group = typer.Typer(
        cls=_Group,
        help=text,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    for name, member in members.items():
        if isinstance(member, typer.Typer):
            group.add_typer(member, name=name)
        else:
            group.command(name, cls=_Command)(member)
    return group


app = _group(
    f"An FPGA accelerator for isogeny-based cryptography.\n\n{WARNING}",
    run=commands.run,
    kat=commands.kat,
    build=commands.build,
    upload=commands.upload,
    synth=synth.synth,
    sweep=sweep.sweep,
    report=report.report,
    leakage=leakage.leakage,
    strategy=strategy.strategy,
    params=_group(
        "List, show, find and make parameter sets.",
        list=params.list_sets,
        show=params.show,
        search=params.search,
        new=params.new,
    ),
    tools=_group(
        "Install and check Verilator, Yosys and the ECP5 tools.",
        check=tools.check,
        install=tools.install,
    ),
)


@app.callback(cls=_Group, invoke_without_command=True)
def _root(
    context: typer.Context,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    if show_version:
        display.show(f"isocore {version('isocore')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        raise InputError("give a command; `isocore --help` lists them")


def _joined_protocols(arguments: Sequence[str]) -> list[str]:
    """Lets `--protocol` take several words, which the parser has no way to say."""
    joined: list[str] = []
    for argument in arguments:
        if joined[-2:-1] == ["--protocol"] and argument in PROTOCOLS:
            joined[-1] += f",{argument}"
        else:
            joined.append(argument)
    return joined


def _invoke(arguments: Sequence[str]) -> int:
    try:
        return int(app(_joined_protocols(arguments), "isocore", standalone_mode=False) or 0)
    except typer.TyperException as error:
        raise InputError(error.format_message()) from None
    except typer.Abort:
        raise InputError("standard input ended before a value") from None


def dispatch(arguments: Sequence[str]) -> int:
    try:
        with explaining(arguments):
            return _invoke(arguments)
    except Error as error:
        with suppress(OSError):
            display.notice(f"error: {error}")
        if "--json" in arguments:
            with suppress(Error, typer.Exit):
                display.show_json({"error": str(error)})
        return error.exit_status
