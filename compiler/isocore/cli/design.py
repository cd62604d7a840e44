"""The flags that choose a design, shared by every command that builds one."""

import inspect
from collections.abc import Callable, Iterable
from dataclasses import fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from isocore.curves import odd_degree
from isocore.design.options import Options
from isocore.design.recipe import defaults
from isocore.machine.cores import PRESETS
from isocore.protocols.catalog import PROTOCOLS
from isocore.strategy import planning

Json = Annotated[bool, typer.Option("--json", help="Print one JSON object.")]
Source = Annotated[
    str,
    typer.Argument(metavar="PARAMS", help="A built-in name, a TOML file or a build folder."),
]


def _shown(value: object) -> str:
    if value is None:
        return "by the prime"
    if isinstance(value, bool):
        return "on" if value else "off"
    return "x".join(map(str, value)) if isinstance(value, tuple) else str(value)


def _default(name: str) -> str:
    """A flag's default in words, for each core if they differ."""
    if name == "core":
        return "fast; turbo for the sets of SQIsign, CTIDH and dCTIDH"
    usual, by_core = defaults().get(name), {core: defaults(core).get(name) for core in PRESETS}
    if set(by_core.values()) != {usual}:
        return ", ".join(f"{_shown(value)} for {core}" for core, value in by_core.items())
    return "" if usual is None else _shown(usual)


def _one_of(names: Iterable[str]) -> str:
    *others, last = names
    return f"{', '.join(others)} or {last}"


# Each flag's help, and where its value is not a plain number or a switch, its type and label.
DESIGN: dict[str, Any] = {
    "core": (f"{_one_of(PRESETS)}.", str, "NAME"),
    "multipliers": "Products in flight.",
    "protocol": (f"One or more: {_one_of(PROTOCOLS)}.", list[str], "NAMES"),
    "program": ("Your operations and formulas.", Path, "FILE.py"),
    "degree": "Adds the operation `isogeny`, of this odd degree.",
    "bound": "CSIDH's largest exponent, if not the prime's own.",
    "harden": "Randomise coordinates, from a `seed` input.",
    "digit_bits": "Bits of a product that each step takes.",
    "lane_dsp": "The most DSPs in a lane, which then takes both factors in pieces.",
    "tile": ("Unsigned bits that one DSP multiplies.", str, "AxB"),
    "deep": "More cycles, for fewer wires and LUTs.",
    "serial_hash": "A slow, tiny Keccak.",
    "fp2": "Registers, sums and products in Fp2.",
    "inverter": "A unit that inverts, beside the multipliers.",
    "registers": "The most to use.",
    "rom_words": "The most to use.",
    "prefix": ("Starts module names and C symbols.", str, "NAME"),
    "loadable": "Keep the program in RAM, for the host to load.",
    "onto": ("Compile for the hardware of this loadable build.", Path, "FOLDER"),
    "random": "Draw secrets and seeds on the core, from the port noise_i.",
    "entropy": ("The least that a sample of noise is assumed to have.", float, "BITS"),
}
TECHNIQUES: dict[str, Any] = {
    "strategy": (f"{_one_of([*planning.METHODS, 'a file from `strategy`'])}.", list[str], "NAME"),
    "batch": "The most evaluations in one step.",
    "overlap": "Evaluate beside point multiplications, and fuse frequent calls.",
    "lag": "Isogenies kept for points that lag.",
    "tables": "Keep fixed doublings in ROM.",
    "multiples": "Multiply Alice's kernel beside her ladder.",
    "odd_power": "Elkhatib's method; patents may cover it.",
    "pairing": "Overlap encapsulation's two isogenies.",
    "method": (f"For odd degrees: {_one_of(odd_degree.METHODS)}.", str, "NAME"),
    "index_system": (f"sqrt-velu's: {_one_of(odd_degree.INDEX_SYSTEMS)}.", str, "NAME"),
    "effort": "How long the scheduler searches.",
}


def _flag(name: str, kind: Any) -> inspect.Parameter:
    """It is None unless it is given, so that a flag that equals its default still counts."""
    text, metavar = (DESIGN | TECHNIQUES)[name], "N"
    if isinstance(text, tuple):
        text, kind, metavar = text
    if default := _default(name):
        text += f" Default: {default}."
    panel = "Design" if name in DESIGN else "Techniques"
    option = typer.Option(help=text, metavar=metavar, rich_help_panel=panel)
    annotation = Annotated[kind | None, option]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )


FLAGS = [_flag(field.name, field.type) for field in fields(Options)]


def with_design(command: Callable[..., None]) -> Callable[..., None]:
    """Spreads a command's `design: Options` into one flag for each field that it lacks."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "design"]
    taken = {p.name for p in own}
    shared = [p for p in FLAGS if p.name not in taken]
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (*own, *shared)]

    @wraps(command)
    def spread(**given: Any) -> None:
        command(design=Options(**{p.name: given.pop(p.name) for p in shared}), **given)

    spread.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    spread.__annotations__ = {p.name: p.annotation for p in parameters}
    return spread
