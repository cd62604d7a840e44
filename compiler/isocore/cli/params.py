"""The `params` commands."""

from pathlib import Path
from typing import Annotated, Any

import typer

from isocore.api.core import prepare
from isocore.cli import display
from isocore.cli.design import Json, Source
from isocore.host import progress
from isocore.host.errors import CheckError, InputError
from isocore.host.files import write_text
from isocore.params import parameter_file
from isocore.params.csidh import DEFAULT_BOUND, SCHEMES
from isocore.params.primes import BUILT_IN, Params
from isocore.params.search import DEFAULT_COFACTOR, DEFAULT_COUNT
from isocore.params.search import search as search_primes
from isocore.protocols.catalog import WARNING


def _show_sets(sets: list[Params], as_json: bool) -> None:
    if as_json:
        display.show_json({"params": [params.summary() for params in sets]})
    else:
        rows = ((p.name, p.bits, p.purpose, p.formula) for p in sets)
        display.show_table(("name", "bits", "for", "p"), rows)
    display.show_notes([WARNING])


def list_sets(as_json: Json = False) -> None:
    """List the built-in sets."""
    _show_sets([make(name=name) for name, make in BUILT_IN.items()], as_json)


def show(params: Source, as_json: Json = False) -> None:
    """Show a prime, its sizes on the wire and its torsion bases."""
    details = prepare(params).params.details()
    if as_json:
        display.show_json(details)
    else:
        display.show_pairs(
            {k: "{} + {} i".format(*v) if isinstance(v, list) else v for k, v in details.items()}
        )


def search(
    bits: Annotated[int, typer.Option(help="The exact size of p.")],
    count: Annotated[int, typer.Option(help="How many to find.")] = DEFAULT_COUNT,
    max_cofactor: Annotated[int, typer.Option(help="The largest f to try.")] = DEFAULT_COFACTOR,
    seed: Annotated[int | None, typer.Option(help="Pick at random, not by least f.")] = None,
    as_json: Json = False,
) -> None:
    """Find primes 2^e2 * 3^e3 * f - 1 with balanced sides."""
    with display.showing_progress():
        progress.report("searching")
        found = search_primes(bits, count, max_cofactor, seed)
    if not found:
        raise CheckError(f"no such prime has {bits} bits; raise --max-cofactor")
    _show_sets(found, as_json)


def new(
    output: Annotated[Path, typer.Option("--output", "-o", metavar="FILE.toml")],
    e2: Annotated[int | None, typer.Option(help="The power of 2 in p + 1.")] = None,
    e3: Annotated[int | None, typer.Option(help="p = 2^e2 * 3^e3 * cofactor - 1.")] = None,
    e5: Annotated[int | None, typer.Option(help="For eSIDH: p + 1 has 5^e5 too.")] = None,
    degrees: Annotated[
        str | None,
        typer.Option(
            metavar="3,5,7,...", help="p = 2^e2 * these * cofactor - 1. By default e2 is 2."
        ),
    ] = None,
    scheme: Annotated[
        str | None, typer.Option(help=f"Whose keys the degrees take: {', '.join(SCHEMES)}.")
    ] = None,
    batches: Annotated[
        str | None, typer.Option(metavar="2,3,...", help="The degrees in each batch of CTIDH.")
    ] = None,
    bounds: Annotated[
        str | None, typer.Option(metavar="10,14,...", help="The isogenies of each batch.")
    ] = None,
    key_degrees: Annotated[
        int | None, typer.Option(help="How many degrees a key of SQALE uses. Default: all.")
    ] = None,
    bound: Annotated[
        int | None, typer.Option(help=f"CSIDH's largest exponent. Default: {DEFAULT_BOUND}.")
    ] = None,
    cofactor: Annotated[int | None, typer.Option(help="The rest of p + 1.")] = None,
    prime: Annotated[str | None, typer.Option(help="Any odd prime, such as 2^255-19.")] = None,
    name: Annotated[
        str | None, typer.Option(help="Default: p or the scheme, and its bits.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Overwrite another file.")] = False,
    as_json: Json = False,
) -> None:
    """Write a parameter file."""
    given: dict[str, Any] = {
        "name": name,
        "e2": e2,
        "e3": e3,
        "e5": e5,
        "cofactor": cofactor,
        "prime": prime,
        "scheme": scheme,
        "bound": bound,
        "key_degrees": key_degrees,
    }
    lists = {"degrees": degrees, "batches": batches, "bounds": bounds}
    given |= {key: text and text.replace(",", " ").split() for key, text in lists.items()}
    table = {key: value for key, value in given.items() if value is not None}
    params = parameter_file.from_table({"format": parameter_file.FORMAT, **table})
    details, text = params.details(), parameter_file.to_toml(params)
    if output.is_file() and output.read_bytes() != text.encode() and not force:
        raise InputError(f"{output} exists; pass --force to overwrite it")
    write_text(output, text)
    if as_json:
        display.show_json(details | {"file": str(output)})
    else:
        display.show(f"wrote {output}: {params.name} = {params.formula}")
    if not params.has_fp2:
        display.show_notes(["p is 1 mod 4, so programs can use Fp, but not Fp2."])
