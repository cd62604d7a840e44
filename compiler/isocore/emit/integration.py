"""What the top, the drivers and FuseSoC must know about one build."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate
from typing import Any, NamedTuple

from isocore.host import templates
from isocore.lang.drawing import MOST_DRAWS
from isocore.machine.noise import Noise
from isocore.params.primes import Params

UNBOUNDED = 0
MAX_CYCLES = 2**32 - 1

render = partial(templates.render, "isocore.emit")


@dataclass(frozen=True)
class Facts:
    build_id: str
    prefix: str
    params: Params
    core: str
    protocols: Sequence[str]
    hardened: bool
    operations: Sequence[Mapping[str, Any]]  # as in the manifest
    noise: Noise | None = None


class Range(NamedTuple):
    """Bytes of an input that are numbers below p, or else that each hold byte + bias <= most."""

    name: str
    offset: int
    size: int
    below_p: bool = False
    bias: int = 0
    most: int = 0


def _ranges(specs: Iterable[Mapping[str, Any]], offset: int = 0) -> Iterator[Range]:
    for spec in specs:
        name, form, size = spec["name"], spec["form"], spec["size"]
        yield from _ranges(spec["parts"], offset)
        if form == "elements":
            yield Range(name, offset, size, below_p=True)
        elif form == "exponents":
            yield Range(name, offset, size, bias=spec["bound"], most=2 * spec["bound"])
        elif form == "key" and (top_bits := spec["bits"] % 8):
            yield Range(name, offset + size - 1, 1, most=(1 << top_bits) - 1)
        offset += size


def ranges_by_operation(facts: Facts) -> dict[str, list[Range]]:
    return {entry["name"]: list(_ranges(entry["inputs"])) for entry in facts.operations}


def _cycles(operation: Mapping[str, Any]) -> int:
    known = not operation["branches"] and operation["cycles"] <= MAX_CYCLES
    return int(operation["cycles"]) if known else UNBOUNDED


def _named(operation: Mapping[str, Any], form: str) -> list[str]:
    return [spec["name"] for spec in operation["inputs"] if spec["form"] == form]


def operation_table(operations: Iterable[Mapping[str, Any]]) -> dict[str, dict[str, Any]]:
    """What a driver needs of the manifest's operations, by name."""
    return {
        entry["name"]: {
            "number": number,
            "inputs": {spec["name"]: spec["size"] for spec in entry["inputs"]},
            "outputs": entry["outputs"],
            "cycles": _cycles(entry),
            "messages": _named(entry, "message"),
            "claims": _named(entry, "claim"),
            "draws": {
                name: int(is_released) for name, is_released in entry.get("draws", {}).items()
            },
        }
        for number, entry in enumerate(operations)
    }


class _Macros:
    """Users' names may differ only in case or punctuation, so a later twin gets a number."""

    def __init__(self, prefix: str) -> None:
        self._prefix = prefix
        self._taken: set[str] = set()

    def claim(self, *words: str) -> str:
        name = stem = "_".join((self._prefix, *words)).upper().replace("-", "_")
        twins = 1
        while name in self._taken:
            twins += 1
            name = f"{stem}_{twins}"
        self._taken.add(name)
        return name


def build_package(facts: Facts) -> str:
    return render("build_pkg.sv", facts=facts)


def draw_rows(facts: Facts) -> list[list[int]]:
    """By operation: the bytes of its released keys, and each drawn input's offset and size."""
    rows = []
    for entry in operation_table(facts.operations).values() if facts.noise else ():
        sizes, draws = entry["inputs"], entry["draws"]
        offsets = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
        places = [number for name in draws for number in (offsets[name], sizes[name])]
        released = sum(sizes[name] for name in draws if draws[name])
        rows.append([released, *places, *[0] * (2 * MOST_DRAWS - len(places))])
    return rows


def c_header(facts: Facts) -> str:
    return render(
        "build.h",
        facts=facts,
        table=operation_table(facts.operations),
        ranges=ranges_by_operation(facts),
        specs={op["name"]: {s["name"]: s for s in op["inputs"]} for op in facts.operations},
        prime_bytes=facts.params.p.to_bytes(facts.params.element_bytes, "little"),
        draw_rows=draw_rows(facts),
        claim=_Macros(facts.prefix).claim,
    )


def python_module(facts: Facts) -> str:
    table = json.dumps(operation_table(facts.operations), indent=4)
    return render("build.py", facts=facts, table=table, ranges=ranges_by_operation(facts))


def fusesoc_core(facts: Facts, version: str, rtl: Iterable[str], roms: Iterable[str]) -> str:
    return render("fusesoc.core", facts=facts, version=version, rtl=rtl, roms=roms)
