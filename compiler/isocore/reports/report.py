"""Gathers what a report needs, compiles the other multiplier counts, and writes the page."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from isocore.backend.compiler import Compiled
from isocore.design import timing
from isocore.design.builder import build
from isocore.design.folder import Build
from isocore.design.recipe import Recipe
from isocore.host import cache, progress
from isocore.host.errors import Error, InputError
from isocore.host.files import write_text
from isocore.lang.context import ProgramError
from isocore.machine.cores import MAX_MULTIPLIERS, Core
from isocore.reports.page.page import render
from isocore.reports.page.runs import Trials, Variant
from isocore.run.backends import Target

SUFFIXES = (".html", ".htm")


def default_counts(core: Core) -> list[int]:
    """Half and double the core's count; where it cannot halve, double and four times."""
    least = core.multiplier.phases
    half = core.lanes // (2 * least) * least
    counts = (half, 2 * core.lanes) if half else (2 * core.lanes, 4 * core.lanes)
    return [min(count, MAX_MULTIPLIERS) for count in counts]


def _require_destination(path: Path) -> None:
    """Fails before the long compiles, and creates nothing."""
    if path.exists() and not path.is_file():
        raise InputError(
            f"cannot write {path}: it is {'a folder' if path.is_dir() else 'not a file'}"
        )
    if path.suffix.lower() not in SUFFIXES:
        raise InputError(f"cannot write {path}: a report's name must end in .html")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"cannot write {path}: {folder} is not a folder")
    if not os.access(folder, os.W_OK):
        raise InputError(f"cannot write {path}: {folder} is read-only")


def _with_multipliers(recipe: Recipe, count: int) -> Recipe:
    try:
        return replace(recipe, core=replace(recipe.core, multipliers=count), onto=None)
    except InputError as error:
        raise InputError(f"--counts cannot take {count}: {error}") from None


def _compiled(target: Target) -> Compiled | str:
    """The compile that made the ROM, or why it cannot be had.

    A build folder keeps no schedules or strategies, so its recipe is compiled again.
    """
    if isinstance(target.design, Recipe):
        return target.design.compiled
    built = target.design
    try:
        compiled = target.recipe.compiled
    except Error as error:
        reason = f"This folder's source cannot be compiled ({error})"
    else:
        stored, image = built.image, compiled.image
        # A ROM file is padded to the ROM's size.
        words = stored.words[: len(image.words)], stored.constants[: len(image.constants)]
        if words == (image.words, image.constants) and stored.core == image.core:
            return compiled
        reason = (
            "This folder's source now compiles to other microcode, because isocore or the program "
            "has changed"
        )
    for name, data in built.roms.items():
        if cache.digest(data) != built.record.files.get(name):
            raise InputError(
                f"the microcode in {built.folder} is not what its recipe compiles to: {name} was "
                "edited, so the manifest no longer describes it; build it again"
            )
    return (
        f"{reason}. Every figure is that of the folder's own ROM, from its manifest and the "
        "model; build it again for its schedules, its strategies and other multiplier counts."
    )


def _variants(recipes: dict[int, Recipe], given: timing.Given) -> Iterator[Variant]:
    total = len(recipes)
    for done, count in enumerate(list(recipes)):
        recipe = recipes.pop(count)  # it holds on to its whole compile, so each is let go in turn
        with progress.step(f"compiling with --multipliers {count}", done, total):
            try:
                variant = Trials(recipe, build(recipe), given).variant()
            except ProgramError as error:
                variant = Variant(count, {}, str(error))
        yield variant


def omissions(variants: Sequence[Variant]) -> list[str]:
    """What a page lacks, and why."""
    untimed = dict.fromkeys(name for v in variants for name, work in v.work.items() if not work)
    unbuilt = (v for v in variants if v.problem)
    return [
        *(v.no_source for v in variants if v.no_source),
        *map(timing.needs_inputs, untimed),
        *(f"--multipliers {v.multipliers} is left out: {v.problem}" for v in unbuilt),
    ]


def write_report(
    target: Target,
    path: Path,
    counts: Sequence[int] | None = None,
    given: timing.Given | None = None,
) -> list[Variant]:
    """Returns the figures for the build's own count, and for each of `counts` that it can."""
    _require_destination(path)
    design, core, given = target.design, target.core, given or {}
    others = sorted(set(default_counts(core) if counts is None else counts) - {core.lanes})
    # Bad counts and inputs fail before the compile.
    bare = design.recipe(with_program=False) if isinstance(design, Build) else design
    for count in others:
        _with_multipliers(bare, count)
    timing.sample_inputs(design, given)

    built, source = target.build, _compiled(target)
    compiled, no_source = (None, source) if isinstance(source, str) else (source, "")
    runs = Trials(design, built, given).runs(compiled)
    work = {name: runs.accounts.get(name) for name in built.signatures}
    variants = [Variant(core.lanes, work, no_source=no_source)]
    if compiled:  # or else they would be another compiler's figures, beside this ROM's
        variants += _variants({n: _with_multipliers(target.recipe, n) for n in others}, given)
    variants.sort(key=lambda variant: variant.multipliers)
    progress.report("drawing the report")
    write_text(path, render(target, source, runs, variants))
    return variants
