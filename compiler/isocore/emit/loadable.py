"""A loadable build's program, as the drivers need it."""

from isocore.emit.integration import (
    Facts,
    Range,
    draw_rows,
    operation_table,
    ranges_by_operation,
    render,
)
from isocore.machine.stream import words_of


def driver_notes(facts: Facts) -> list[int]:
    """The C header's tables as words, for the program to carry."""
    rows = [
        (sum(e["inputs"].values()), sum(e["outputs"].values()), e["cycles"], len(e["messages"]))
        for e in operation_table(facts.operations).values()
    ]
    ranges = enumerate(ranges_by_operation(facts).values())
    limits = [(number, *limit[1:]) for number, own in ranges for limit in own]
    every = *rows, *draw_rows(facts), *limits, [0] * len(Range._fields)
    return [int(word) for row in every for word in row]


def c_header(facts: Facts, program: bytes) -> str:
    return render("program.h", facts=facts, words=words_of(program))


def python_constant(program: bytes) -> str:
    return render("program.py", digits=program.hex())
