"""Turns a recipe into the files of a build, and keeps them in the cache."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from functools import cache as memoised
from importlib.metadata import version
from pathlib import Path
from typing import Any

from isocore.design import soc
from isocore.design.folder import FILE_LIST, LISTING, MANIFEST, Build, identity
from isocore.design.recipe import Recipe
from isocore.design.rom_file import uncommented_lines
from isocore.design.sources import PROGRAM_FILE, ROM_IMAGES, core_files
from isocore.design.unused import require_used
from isocore.emit import integration, listing, loadable
from isocore.emit.prefix import renamed, renamed_files
from isocore.emit.switches import switches_of
from isocore.host import cache
from isocore.ir.signature import Exchange
from isocore.lang.drawing import draws
from isocore.machine import stream
from isocore.params import parameter_file

PARAMS_COPY = "params.toml"


def listing_header(operations: Iterable[Mapping[str, Any]]) -> str:
    def cycles(operation: Mapping[str, Any]) -> str:
        if not operation["branches"]:
            return f"{operation['cycles']} cycles"
        if operation["cycles"] is None:
            return "it branches, so its cycles depend on its inputs"
        return f"{operation['cycles']} cycles in one accepted run; it branches, so others differ"

    return "".join(f"; {operation['name']}: {cycles(operation)}\n" for operation in operations)


def _operations(recipe: Recipe) -> list[dict[str, Any]]:
    """The compiler counts each branch's body once, which no run need do; timing.py makes one."""
    operations = listing.operation_figures(recipe.compiled)
    for figures, trace in zip(operations, recipe.compiled.traces, strict=True):
        with recipe.running():
            inputs = recipe.program.operations[trace.name].inputs(recipe.params)
        figures["cycles"] = None if figures["branches"] else figures["cycles"]
        figures["inputs"] = [asdict(spec) for spec in inputs]
        figures["draws"] = draws(inputs) if recipe.noise else {}
        own_outputs = len(trace.output_sizes) - any(figures["draws"].values())
        figures["outputs"] = dict(list(trace.output_sizes.items())[:own_outputs])
    return operations


def _exchange(exchange: Exchange) -> dict[str, Any]:
    rounds = [{"operation": step.operation, "names": dict(step.names)} for step in exchange.rounds]
    return {"name": exchange.name, "rounds": rounds, "agree": list(exchange.agree)}


def _recorded(recipe: Recipe) -> dict[str, Any]:
    return recipe.settings | {
        "params": parameter_file.to_table(recipe.params),
        "protocols": recipe.chosen_protocols,
        "program": recipe.program_file and recipe.program_file.path.name,
        "listed_program": bool(recipe.declarations),
    }


def _hardware(recipe: Recipe, sizes: list[int]) -> tuple[dict[str, bytes], str]:
    """Every file but those that hold the build id, and that id."""
    image, prefix = recipe.compiled.image, recipe.prefix
    texts = soc.common_files(prefix, switches_of(image.hardware))
    if recipe.onto:
        around = {name: text.encode() for name, text in texts.items() if not _is_rtl(name)}
        return around | dict(recipe.onto.files), recipe.onto.build_id
    texts = renamed_files(core_files(image, sizes), prefix) | texts
    files = {name: text.encode() for name, text in texts.items()}
    rtl, roms = ([name for name in texts if name.endswith(kind)] for kind in (".sv", ".hex"))
    build_id = identity({name: files[name] for name in (*rtl, *roms)})
    rtl.insert(rtl.index(renamed(soc.TOP_FILE, prefix)), renamed(soc.BUILD_PACKAGE, prefix))
    return files | {FILE_LIST: "".join(f"{name}\n" for name in rtl).encode()}, build_id


def _is_rtl(name: str) -> bool:
    return name.startswith("rtl/")


def _contents(recipe: Recipe) -> dict[str, bytes]:
    from isocore.design import hardware_record, manifest  # slow to import

    compiled, prefix, operations = recipe.compiled, recipe.prefix, _operations(recipe)
    sizes = [sum(spec["size"] for spec in entry["inputs"]) for entry in operations]
    files, build_id = _hardware(recipe, sizes)
    roms = [renamed(name, prefix) for name in ROM_IMAGES]
    tags = [int(files[name].split()[-1], 16) for name in roms]
    facts = integration.Facts(
        build_id,
        prefix,
        recipe.params,
        recipe.core.core,
        recipe.chosen_protocols,
        recipe.core.harden,
        operations,
        noise=recipe.noise,
    )
    if recipe.loadable:
        about = tags[0], soc.features(facts), loadable.driver_notes(facts), sizes
        files[PROGRAM_FILE] = stream.Stream(*about, compiled.image).packed()
    program = files.get(PROGRAM_FILE, b"")
    listed = " ".join(uncommented_lines(files[FILE_LIST].decode(errors="replace"))).split()
    texts = soc.own_files(facts, listed, roms, program)
    texts[LISTING] = listing_header(operations) + listing.listing(compiled)
    texts[PARAMS_COPY] = parameter_file.to_toml(recipe.params)
    # Under --onto, the package that holds the build id is among the files already.
    files = {name: text.encode(errors="replace") for name, text in texts.items()} | files
    if recipe.program_file:
        files |= recipe.program_file.copies()
    fields = {
        "format": manifest.FORMAT,
        "isocore": version("isocore"),
        "build_id": build_id,
        "recipe": _recorded(recipe),
        **hardware_record.describe(compiled.image),
        "used": {"registers": compiled.registers_used, "rom_words": len(compiled.image.words)},
        "operations": operations,
        "exchanges": [_exchange(exchange) for exchange in recipe.program.exchanges.values()],
        "routines": listing.routine_figures(compiled),
        "rom_tags": tags,
        "boot_words": compiled.image.hardware.boot_words,
        "program_id": stream.program_id(program) if program else None,
        "noise": recipe.noise and asdict(recipe.noise),
        "files": {name: cache.digest(data) for name, data in files.items()},
    }
    return files | {MANIFEST: manifest.made(fields).text().encode()}


@memoised
def own_digest() -> str:
    """Of all that a build is made from: the whole package, the RTL and the drivers."""
    folders = map(cache.data_path, ("rtl", *soc.COPIED))
    versions = map(version, ("isocore", "peakrdl-regblock"))
    return cache.digest(*versions, cache.tree_digest(cache.PACKAGE, *folders))


def build(recipe: Recipe) -> Build:
    """The recipe's build, in the cache. A user's program can read anything, so it always runs."""

    def make(folder: Path) -> None:
        cache.write_files(folder, _contents(recipe))

    if recipe.has_own_program:
        built = Build(cache.holding("builds", _contents(recipe)))
    else:
        key = cache.digest(own_digest(), json.dumps(_recorded(recipe)))
        built = Build(cache.entry("builds", key, make))
    require_used(recipe, built.image)
    return built
