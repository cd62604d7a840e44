"""Refuses the flags that a design has no use for, so that none is ignored in silence.

A flag at its default is never refused. Nor is one that turns a technique off: a design without
that technique is just what it asks for.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from isocore.chains.chain import ChainRecord
from isocore.design.recipe import Recipe, among
from isocore.host.errors import InputError
from isocore.lang.drawing import draws
from isocore.machine.cores import PRESETS
from isocore.machine.image import Image

CHAIN_OPTIONS = ("strategy", "batch", "lag", "overlap")
NO_CHAIN = "this build has no chain of isogenies; SIDH, SIKE, SQIsign and isogeny_chain have them"


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def _refusal(name: str, reason: str) -> InputError:
    return InputError(f"{flag(name)} would change nothing: {reason}")


def _unused(recipe: Recipe) -> dict[str, str]:
    """The options that cannot change the design, each with the reason."""
    protocols, reasons = set(recipe.chosen_protocols), {}
    if not PRESETS[recipe.core.core].kind.takes_tile:
        reasons["tile"] = (
            f"{recipe.core.core} does not split its products into tiles; see --digit-bits"
        )
    if not protocols & {"sidh", "sike", "sike-compressed"}:
        reasons |= dict.fromkeys(("tables", "multiples", "odd_power"), "it is for SIDH and SIKE")
        if not recipe.has_own_program and "sqisign" not in protocols:
            reasons |= dict.fromkeys(CHAIN_OPTIONS, NO_CHAIN)
    if not protocols & {"sike", "sike-compressed"}:
        reasons["pairing"] = "it is for SIKE"
    if "csidh" not in protocols and not recipe.has_own_program:
        reasons["bound"] = "it is for CSIDH, which this build does not have"
    if "csidh" not in protocols and recipe.degree is None:
        reasons |= dict.fromkeys(("method", "index_system"), "it is for CSIDH and --degree")
    elif recipe.techniques.method == "velu":
        reasons["index_system"] = "it is for sqrt-velu, and the method is velu"
    return reasons


def _insisted(recipe: Recipe, given: Mapping[str, Any]) -> set[str]:
    settings, defaults = recipe.settings, recipe.defaults
    changed = {name for name in given if settings.get(name) != defaults.get(name)}
    return {name for name in changed | given.keys() & {"bound"} if given[name] is not False}


def without_unused(points: Sequence[tuple[Recipe, Mapping[str, Any]]]) -> list[Recipe]:
    """Takes recipes, each with the options as they were given. Unused ones return to default."""
    unused = [_unused(recipe) for recipe, _ in points]
    is_one_program = len({recipe.params for recipe, _ in points}) == 1
    tidied = []
    for (recipe, given), reasons in zip(points, unused, strict=True):
        insisted = _insisted(recipe, given)
        for name in sorted(insisted):
            if all(name in others for others in unused):
                raise _refusal(name, reasons[name])
        defaults = {name: value for name, value in recipe.defaults.items() if name in reasons}
        core = replace(recipe.core, **among(recipe.core, defaults))
        techniques = replace(recipe.techniques, **among(recipe.techniques, defaults))
        later = frozenset(insisted if is_one_program else ())
        tidied.append(replace(recipe, core=core, techniques=techniques, insisted=later))
    return tidied


def require_used(recipe: Recipe, image: Image) -> None:
    """For the options whose use shows only once the program is compiled."""
    if "serial_hash" in recipe.insisted and not image.sizes.hashes:
        raise _refusal("serial_hash", "this build hashes nothing, so it has no hash unit")
    if recipe.noise and not recipe.loadable:
        with recipe.running():
            inputs = [each.inputs(recipe.params) for each in recipe.program.operations.values()]
        if not any(map(draws, inputs)):
            raise _refusal("random", "no operation of this build takes a key or a seed")
    if recipe.has_own_program:
        notes = (note for trace in recipe.compiled.traces for note in trace.annotations)
        if not any(isinstance(note, ChainRecord) for note in notes):
            for name in sorted(recipe.insisted.intersection(CHAIN_OPTIONS)):
                raise _refusal(name, NO_CHAIN)
