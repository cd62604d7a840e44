"""Results go to standard output; progress and notices go to standard error."""

import json
import sys
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import typer

from isocore.host import progress
from isocore.host.errors import CheckError, InputError

SECONDS_BETWEEN_LINES = 2
SECONDS_BETWEEN_REPEATS = 20


def notice(text: str) -> None:
    if sys.stderr:
        print(text, file=sys.stderr, flush=True)


def show_notes(notes: Iterable[str]) -> None:
    for note in notes:
        notice(f"Note: {note}")


def fail_on(problem: str | None) -> None:
    """Ends a command that has already shown its result."""
    if problem:
        notice(f"error: {problem}")
        raise typer.Exit(CheckError.exit_status)


def show(text: str = "") -> None:
    if sys.stdout is None:
        raise InputError("cannot write standard output: it is closed")
    try:
        print(text, flush=True)
    except BrokenPipeError:  # the reader has seen enough
        raise typer.Exit(CheckError.exit_status) from None
    except OSError as error:
        raise InputError(f"cannot write standard output: {error.strerror}") from None


def show_json(result: Mapping[str, Any]) -> None:
    show(json.dumps(result, indent=2))


def _text(value: object) -> str:
    return f"{value:,}" if type(value) is int else str(value)


def show_pairs(pairs: Mapping[str, object]) -> None:
    width = max(map(len, pairs))
    for name, value in pairs.items():
        show(f"{name:<{width}}  {_text(value)}")


def show_table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Columns of numbers are aligned to the right."""
    lines = [headings, *rows]
    widths = [max(len(_text(line[k])) for line in lines) for k in range(len(headings))]
    columns = zip(*lines, strict=True)
    sides = [">" if any(isinstance(c, int | float) for c in cells) else "<" for cells in columns]
    for line in lines:
        cells = zip(line, sides, widths, strict=True)
        show("  ".join(f"{_text(cell):{side}{width}}" for cell, side, width in cells).rstrip())


class _Log:
    """Progress as occasional lines, where there is no terminal to redraw."""

    def __init__(self) -> None:
        self._began = self._printed = time.monotonic()
        self._activity = ""

    def __call__(self, activity: str, done: int, total: int | None) -> None:
        now = time.monotonic()
        pause = SECONDS_BETWEEN_REPEATS if activity == self._activity else SECONDS_BETWEEN_LINES
        if now - self._printed >= pause:
            share = f" ({done / total:.0%})" if total and done else ""
            self._printed, self._activity = now, activity  # first, since threads report too
            notice(f"[{now - self._began:4.0f} s] {activity}{share}")


@contextmanager
def showing_progress() -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        with progress.listening(_Log()):
            yield
        return
    from rich.console import Console  # slow to import
    from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

    columns = TimeElapsedColumn(), BarColumn(20), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False)
    bar.add_task("", total=None)
    (task,) = bar.tasks

    def update(activity: str, done: int, total: int | None) -> None:
        task.description, task.completed, task.total = activity, done, total

    with bar, progress.listening(update):
        yield
