"""Plants seeded mutants in the RTL, and counts those that a bench or a proof catches.

The exit status is 1 if too few are caught, or if a survivor is not explained in survivors.py.
"""

import argparse
import os
import re
import sys
from collections import Counter
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

import instrumented
import tasks
from catchers import catchers
from instrumented import SOURCES
from mutations import Mutation, mutations, planted
from proofs import PROOFS
from survivors import EQUIVALENT

from isocore.host import cache
from isocore.host.errors import CheckError

COUNT = 200
TARGET = 95
VARIABLE = "ISOCORE_MUTANT"
NONE = -1
BENCH, PROOF = "Caught by a bench", "Caught by a proof"
EXPLAINED, UNEXPLAINED = "Equivalent", "Unexplained"
SELECTOR = f"""package isocore_mutant_pkg;
  int chosen = $c32("std::atoi(std::getenv(\\"{VARIABLE}\\"))");
endpackage
"""

Text = TypeVar("Text", str, bytes)


def sample(seed: int, count: int, modules: str) -> dict[str, Mutation]:
    """Names come from the text, so an edit to the RTL leaves the other lines' mutants alone."""
    every: dict[str, Mutation] = {}
    for module, source in SOURCES.items():
        if not re.search(modules, module):
            continue
        lines, seen = source.splitlines(), Counter[str]()
        for mutant in mutations(module, source):
            text = f"{lines[mutant.line - 1].strip()} {mutant}"
            seen[text] += 1
            every[cache.digest(text, str(seen[text]))[:8]] = mutant
    drawn = sorted(every, key=lambda name: cache.digest(str(seed), name))[:count]
    print(f"{len(drawn)} of {len(every):,} possible mutants, from seed {seed}")
    return {name: every[name] for name in sorted(drawn, key=every.__getitem__)}


def _replaced(files: Mapping[str, Text], modules: Mapping[str, Text]) -> dict[str, Text]:
    return {
        name: modules.get(Path(name).stem, text) if name.endswith(".sv") else text
        for name, text in files.items()
    }


def _with_all(mutants: list[Mutation], files: dict[str, bytes], _: str) -> dict[str, bytes]:
    chosen = [(each, f"isocore_mutant_pkg::chosen == {k}") for k, each in enumerate(mutants)]
    modules = {
        module: planted(source, (pair for pair in chosen if pair[0].module == module)).encode()
        for module, source in SOURCES.items()
    }
    return {"isocore_mutant_pkg.sv": SELECTOR.encode()} | _replaced(files, modules)


def _proof_fails(name: str, mutant: Mutation) -> bool:
    """Only a trace from the first cycle counts, and not an induction that no longer closes."""
    source = planted(SOURCES[mutant.module], [(mutant, "1'b1")])
    design = _replaced(PROOFS[name].design.files(), {mutant.module: source})
    try:
        folder = tasks.stage(PROOFS[name], design=design)
    except CheckError as error:
        if "index-oob" not in str(error):
            raise
        return False  # slang refuses an index that is out of range, which is no catch by a proof
    verdict = tasks.run(folder, "prove")
    if verdict.status == "UNKNOWN":
        verdict = tasks.run(folder, "refute")
    if verdict.status == "ERROR":
        raise SystemExit(f"{name} cannot run on {mutant}:\n{verdict.log}")
    return verdict.status == "FAIL"


class Campaign:
    def __init__(self) -> None:
        self._trusted: set[str] = set()

    def _fails(self, catcher: str, number: int, mutant: Mutation) -> bool:
        if catcher in PROOFS:
            return _proof_fails(catcher, mutant)
        if catcher not in self._trusted:
            os.environ[VARIABLE] = str(NONE)
            instrumented.require(catcher)
            self._trusted.add(catcher)
        os.environ[VARIABLE] = str(number)
        return instrumented.failure(catcher) is not None

    def first_catcher(self, number: int, mutant: Mutation) -> str | None:
        failing = (each for each in catchers(mutant.module) if self._fails(each, number, mutant))
        return next(failing, None)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--count", type=int, default=COUNT, help="how many to draw")
    parser.add_argument(
        "--modules", default="", metavar="REGEX", help="draw from the modules whose names match"
    )
    parser.add_argument("names", nargs="*", metavar="NAME", help="run only these mutants")
    arguments = parser.parse_args()
    mutants, campaign = sample(arguments.seed, arguments.count, arguments.modules), Campaign()
    if not mutants:
        parser.error("--count and --modules leave no mutant to draw")
    if unknown := set(arguments.names) - set(mutants):
        parser.error(f"seed {arguments.seed} has no mutant named {min(unknown)}")
    tally = Counter(dict.fromkeys((BENCH, PROOF, EXPLAINED, UNEXPLAINED), 0))
    with instrumented.simulators(partial(_with_all, list(mutants.values()))):
        for number, (name, mutant) in enumerate(mutants.items()):
            if arguments.names and name not in arguments.names:
                continue
            if catcher := campaign.first_catcher(number, mutant):
                outcome = PROOF if catcher in PROOFS else BENCH
            else:
                outcome = EXPLAINED if name in EQUIVALENT else UNEXPLAINED
            tally[outcome] += 1
            print(f"{name}  line {mutant.line} of {mutant}  [{catcher or outcome}]", flush=True)

    print("\n|", " | ".join(["Mutants", *tally]), "|\n" + "|--:" * 5 + "|")
    print("|", " | ".join(map(str, [tally.total(), *tally.values()])), "|")
    survivors = tally[EXPLAINED] + tally[UNEXPLAINED]
    return tally[UNEXPLAINED] > 0 or 100 * survivors > (100 - TARGET) * len(mutants)


if __name__ == "__main__":
    sys.exit(main())
