"""Measures the published figures, and writes them into the docs.

Usage: bench.py [SECTION ...]    Each section replaces the text after <!-- bench:SECTION -->.
"""

import re
import sys
import time
from pathlib import Path

from benchmarks import (
    area,
    artix,
    compression,
    csidh,
    cycles,
    ecp5,
    host,
    leakage,
    long_primes,
    odd_degrees,
    paper,
    soc,
    sqisign,
)
from isocore.emit.isa_table import isa_table
from isocore.host.files import write_text

ROOT = Path(__file__).parents[1]
SECTIONS = {"isa": isa_table} | cycles.SECTIONS | paper.SECTIONS | host.SECTIONS | area.SECTIONS
SECTIONS |= csidh.SECTIONS | compression.SECTIONS
SECTIONS |= odd_degrees.SECTIONS | artix.SECTIONS | ecp5.SECTIONS | sqisign.SECTIONS
SECTIONS |= long_primes.SECTIONS
SECTIONS |= leakage.SECTIONS | soc.SECTIONS


def publish(section: str, text: str) -> None:
    marked = re.compile(rf"(<!-- bench:{section} -->\n).*?(<!-- /bench -->)", re.DOTALL)
    pages = [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]
    holding = [page for page in pages if marked.search(page.read_text())]
    if not holding:
        sys.exit(f"no page has a place for {section}")
    for page in holding:
        write_text(
            page, marked.sub(lambda found: f"{found[1]}{text}\n{found[2]}", page.read_text())
        )


def main(chosen: list[str]) -> None:
    if unknown := set(chosen) - set(SECTIONS):
        sys.exit(f"unknown section {min(unknown)}; choose from: {', '.join(SECTIONS)}")
    for section in chosen or SECTIONS:
        began, text = time.monotonic(), SECTIONS[section]()
        publish(section, text)
        print(f"{section} ({time.monotonic() - began:.0f} s)\n\n{text}\n", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
