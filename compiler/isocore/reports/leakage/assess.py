"""Records two sets of traces, tests them, and names the lines that leak."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from isocore.design.folder import Build
from isocore.host import progress
from isocore.host.errors import InputError
from isocore.reports.leakage import blame, sets, ttest
from isocore.reports.leakage.store import Layout, storing
from isocore.run import toggles
from isocore.run.backends import Rejection, Target
from isocore.run.toggles import Counts, Recorder, Signal

MIN_TRACES, MAX_TRACES = 20, 100_000_000
PAIRS = 8  # of runs that show which values depend on the set
NO_LINE = "(no line)"
CAVEAT = "This is a model of switching in the RTL, and no measurement of power."


class Leak(NamedTuple):
    """One line's samples past the threshold, and the strongest of them."""

    line: str
    samples: int
    max_t: float
    cycle: int
    signal: str


@dataclass(frozen=True, eq=False)
class Leakage:
    operation: str
    traces: int
    cycles: range
    varied: Sequence[str]
    fresh: Sequence[str]
    t: NDArray[np.float64] = field(repr=False)  # by cycle, and then by signal
    threshold: float
    lines: Sequence[Leak]
    notes: Sequence[str]

    @property
    def max_t(self) -> float:
        return float(abs(self.t).max())

    @property
    def leaks(self) -> list[str]:
        return [leak.line for leak in self.lines]


def traces_of(
    target: Target,
    name: str,
    batch: Iterable[Mapping[str, object]],
    cycles: tuple[int, int] | None,
    jobs: int | None,
) -> Iterator[Counts]:
    specs = sets.specs_of(target, name)
    window = toggles.window(target.build, name, cycles)

    def recorded() -> Iterator[Counts]:
        with toggles.recording(target.build, name, window, jobs) as recorder:
            inputs = (sets.packed(specs, values, target.params) for values in batch)
            yield from (trace.toggles.copy() for trace in recorder.record(inputs, window.stop))

    return recorded()


def _fitted(counts: Counts, cycles: int) -> Counts:
    """A run that branched may be longer or shorter than the first."""
    missing = cycles - len(counts)
    return np.pad(counts, ((0, missing), (0, 0))) if missing > 0 else counts[:cycles]


def _dependent(recorder: Recorder, twins: Iterable[bytes], cycles: range) -> NDArray[np.bool_]:
    """Where a signal's value differs between two runs that differ only in their set."""
    found = np.zeros((len(cycles), len(Signal)), bool)
    weights = (_fitted(trace.weights, len(cycles)) for trace in recorder.record(twins, cycles.stop))
    for one, other in zip(weights, weights, strict=True):
        found |= one != other
    return found


def _leaks(
    build: Build, t: NDArray[np.float64], limit: float, words: blame.Numbers, first: int
) -> list[Leak]:
    """The lines that own a sample past the limit, strongest first."""
    lines, strength = blame.lines(build), abs(t).ravel()
    places = np.flatnonzero(strength > limit)
    places = places[np.argsort(-strength[places], kind="stable")]
    strongest, samples = dict[str, int](), Counter[str]()
    for place, word in zip(places.tolist(), words.ravel()[places].tolist(), strict=True):
        line = lines.get(word, NO_LINE)
        strongest.setdefault(line, place)
        samples[line] += 1
    return [
        Leak(line, samples[line], float(strength[place]), first + cycle, Signal(signal).label)
        for line, place in strongest.items()
        for cycle, signal in [divmod(place, len(Signal))]
    ]


def assess(
    target: Target,
    name: str,
    chosen: sets.Sets,
    traces: int,
    cycles: tuple[int, int] | None,
    seed: int,
    jobs: int | None,
    save: Path | None,
) -> Leakage:
    """The sets take turns. That biases nothing, since the core is wiped before each trace."""
    if not MIN_TRACES <= traces <= MAX_TRACES:
        raise InputError(f"--traces is from {MIN_TRACES} to {MAX_TRACES:,}, not {traces}")
    specs, build = sets.specs_of(target, name), target.build
    window = toggles.window(build, name, cycles)
    input_bytes = sum(spec.size for spec in specs.values())

    def inputs(which: int, label: str) -> bytes:
        return sets.packed(specs, chosen.draws[which](Random(f"{seed} {label}")), target.params)

    with toggles.recording(build, name, window, jobs) as recorder:
        [reference] = recorder.record([inputs(0, "reference")], window.stop)
        if not len(reference.toggles):
            raise InputError(f"{name} ends before cycle {window.start:,}")
        window, shape = window[: len(reference.toggles)], reference.toggles.shape
        layouts: dict[str, Layout] = {
            "traces": (np.int16, (traces, *shape)),
            "sets": (np.uint16, (traces,)),
            "inputs": (np.uint8, (traces, input_bytes)),
            "t": (np.float64, shape),
        }
        test, uneven = ttest.Test(shape), 0
        recorded = recorder.record((inputs(k % 2, str(k)) for k in range(traces)), window.stop)
        with storing(save, layouts) as append:
            for number in range(traces):
                try:
                    with progress.step(f"tracing {name}", number, traces):
                        trace = next(recorded)
                except Rejection as error:
                    raise Rejection(f"{error}. Vary only inputs that may take any value") from None
                uneven += not np.array_equal(trace.reads, reference.reads)  # it branched
                test.add(counts := _fitted(trace.toggles, len(window)), number % 2)
                append("traces", counts)
                append("sets", np.array(number % 2))
                append("inputs", np.frombuffer(trace.inputs[:input_bytes], np.uint8))
            append("t", t := test.result())

        limit, leaks = ttest.threshold(int(test.moves.sum()), traces), []
        if (abs(t) > limit).any():
            twins = (inputs(which, f"pair {pair}") for pair in range(PAIRS) for which in (0, 1))
            dependent = _dependent(recorder, twins, window)
            new, old = blame.owners(build, name, window, reference)
            # A toggle is between two values. If the new one is innocent, the old one leaked.
            leaks = _leaks(build, t, limit, np.where(dependent, new, old), window.start)

    notes = [CAVEAT]
    if uneven:
        notes.append(
            f"{uneven:,} runs branched otherwise than the first, so the traces are not "
            "aligned. The lines are those of the first run."
        )
    return Leakage(name, traces, window, chosen.varied, chosen.fresh, t, limit, leaks, notes)
