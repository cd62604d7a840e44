"""A sweep's table as Markdown or LaTeX, for a page or a paper. Users' text stays text."""

import re
from collections.abc import Callable, Sequence

Cell = str | int | float | None
LATEX_WORDS = {
    "\\": "textbackslash",
    "~": "textasciitilde",
    "^": "textasciicircum",
    "<": "textless",
    ">": "textgreater",
    "|": "textbar",
}


def _markdown_text(text: str) -> str:
    return re.sub(r"[\\`*_\[\]<>|&~$]", r"\\\g<0>", text)


def _latex_text(text: str) -> str:
    def escaped(found: re.Match[str]) -> str:
        mark = found[0]
        if mark in LATEX_WORDS:
            return f"\\{LATEX_WORDS[mark]}{{}}"
        # Two hyphens would print as a dash, and a row that starts with [ or * joins the break.
        return f"{{{mark}}}" if mark in "-[*" else f"\\{mark}"

    return re.sub(r"[\\~^<>|&%$#_{}\[*]|-(?=-)", escaped, text)


def _texts(lines: Sequence[Sequence[Cell]], escape: Callable[[str], str]) -> list[list[str]]:
    def text(cell: Cell) -> str:
        if isinstance(cell, str):
            return escape(" ".join(cell.split()))
        return "" if cell is None else f"{cell:,}" if isinstance(cell, int) else f"{cell:,g}"

    return [list(map(text, line)) for line in lines]


def _are_numbers(rows: Sequence[Sequence[Cell]]) -> list[bool]:
    columns = zip(*rows, strict=True)
    return [any(isinstance(cell, int | float) for cell in column) for column in columns]


def markdown(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    head, *body = _texts([headings, *rows], _markdown_text)
    rule = ["--:" if is_number else "---" for is_number in _are_numbers(rows)]
    return "".join(f"| {' | '.join(line)} |\n" for line in (head, rule, *body))


def latex(headings: Sequence[str], rows: Sequence[Sequence[Cell]]) -> str:
    """A `tabular` that needs no package."""
    head, *body = (f"{' & '.join(line)} \\\\" for line in _texts([headings, *rows], _latex_text))
    sides = "".join("r" if is_number else "l" for is_number in _are_numbers(rows))
    lines = [f"\\begin{{tabular}}{{{sides}}}", r"\hline", head, r"\hline", *body, r"\hline"]
    return "\n".join([*lines, "\\end{tabular}\n"])
