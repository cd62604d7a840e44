"""Joins calls that often follow each other into one routine, as far as the ROM has room.

A routine ends by waiting for its last products, and only the sums after those can use the time.
In a fused routine, the second call's work fills that wait. The pair that saves the most cycles
for its words goes first, and a fused call may be fused again.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from typing import Any, NamedTuple

from isocore.ir.graph import Call, Group, Region, Routine, Statement, Trace, Value, members
from isocore.ir.halves import Pair, Product
from isocore.ir.ops import Arithmetic
from isocore.machine.isa import BOUND_AT_ONCE

MOST_STEPS = 1000  # of a fused routine; longer ones gain little, and take many registers
SHARED = (Arithmetic, Product, Pair)  # steps that both calls take are taken once


class Allowance(NamedTuple):
    words: int  # that the ROM may grow by
    pointers: int  # that one call may take
    least_gain: float  # in cycles, for each word
    likely_gain: int  # in cycles, for each call; it ranks the pairs that are not yet scheduled


class _Pair(NamedTuple):
    first: Routine
    second: Routine
    fed: tuple[int | None, ...]  # which of the first's results each argument of the second is


class _Form(NamedTuple):
    """A pair, and what holds at all of its sites."""

    pair: _Pair
    shared: tuple[int | None, ...]  # the first's argument that each of the second's repeats
    kept: tuple[int, ...]  # the first's results that anything else reads

    def arguments(self, first: list[Group], second: list[Group]) -> list[Group]:
        sources = zip(second, self.pair.fed, self.shared, strict=True)
        return first + [group for group, fed, shared in sources if fed is shared is None]

    def results(self, first: list[Group], second: list[Group]) -> list[Group]:
        return [first[k] for k in self.kept] + second

    @property
    def pointers(self) -> int:
        first, second, _ = self.pair
        groups = self.arguments(first.parameters, second.parameters)
        return len(groups + self.results(first.results, second.results))


class _Site(NamedTuple):
    body: list[Statement]
    first: Call
    second: Call
    times: int


def _call_words(pointers: int) -> int:
    return 1 + -(-pointers // BOUND_AT_ONCE)


def _pointers(routine: Routine) -> int:
    return len(routine.parameters) + len(routine.results)


def _place(group: Group, groups: list[Group]) -> int | None:
    return groups.index(group) if group in groups else None


def _pair(first: Call, second: Call) -> _Pair | None:
    """None if an argument holds only part of a result."""
    fed = tuple(_place(group, first.results) for group in second.arguments)
    others = (group for group, place in zip(second.arguments, fed, strict=True) if place is None)
    if set(members(first.results)).isdisjoint(members(list(others))):
        return _Pair(first.routine, second.routine, fed)
    return None


def _fused_routine(form: _Form) -> Routine:
    first, second, fed = form.pair
    body: list[Value] = []
    known: dict[Any, Value] = {}

    def inline(routine: Routine, arguments: list[Group]) -> list[Group]:
        twins = dict(zip(members(routine.parameters), members(arguments), strict=True))
        for value in routine.body:
            args = tuple(twins[arg] for arg in value.args)
            key = (value.op, args) if isinstance(value.op, SHARED) else object()
            if key not in known:
                known[key] = replace(value, args=args)
                body.append(known[key])
            twins[value] = known[key]
        return [[twins[value] for value in group] for group in routine.results]

    own, later = ([[replace(v) for v in group] for group in r.parameters] for r in (first, second))
    early = inline(first, own)
    given = [
        early[result] if result is not None else own[shared] if shared is not None else group
        for group, result, shared in zip(later, fed, form.shared, strict=True)
    ]
    results = form.results(early, inline(second, given))
    needed = set(members(results))
    for value in reversed(body):
        if value in needed:
            needed.update(value.args)
    kept = [value for value in body if value in needed]
    return Routine(f"{first.name}>{second.name}", form.arguments(own, later), kept, results)


class _Fuser:
    def __init__(self, cost: Callable[[Routine], int], allowance: Allowance) -> None:
        self._cost, self._allowance, self._spare = cost, allowance, allowance.words
        self._bodies: list[tuple[list[Statement], int]] = []  # and how often each runs
        self._last_reader: dict[Value, Statement] = {}
        self._calls = Counter[Routine]()  # in the ROM
        self._pairs: dict[tuple[Call, Call], _Pair | None] = {}
        self._routines: dict[_Form, Routine] = {}
        self._names = Counter[str]()

    def adopt(self, body: list[Statement], times: int = 1) -> list[Statement]:
        """A copy of the body, which `fuse` then changes."""
        copy: list[Statement] = []
        for step in body:
            if isinstance(step, Region):
                step = replace(step, body=self.adopt(step.body, times * step.sure_passes))
                read = members(step.initial + step.updated) + step.collected
                self._last_reader.update(dict.fromkeys(read, step))
            elif isinstance(step, Call):
                self._calls[step.routine] += 1
                self._last_reader.update(dict.fromkeys(members(step.arguments), step))
            elif isinstance(step, Value):
                self._last_reader.update(dict.fromkeys(step.args, step))
            copy.append(step)
        self._bodies.append((copy, times))
        return copy

    def _sites(self) -> dict[_Pair, list[_Site]]:
        sites: dict[_Pair, list[_Site]] = defaultdict(list)
        for body, times in self._bodies:
            # A loop around a single call gets its own copy of the routine.
            if sum(not isinstance(step, Value) for step in body) <= 2:
                continue
            for first, second in pairwise(body):
                if isinstance(first, Call) and isinstance(second, Call):
                    if (first, second) not in self._pairs:
                        self._pairs[first, second] = _pair(first, second)
                    pair = self._pairs[first, second]
                    if pair and not (sites[pair] and sites[pair][-1].second is first):
                        sites[pair].append(_Site(body, first, second, times))
        return sites

    def _form(self, pair: _Pair, sites: list[_Site]) -> _Form:
        def shared(k: int) -> int | None:
            places = {_place(site.second.arguments[k], site.first.arguments) for site in sites}
            return places.pop() if len(places) == 1 else None

        def is_read_later(k: int) -> bool:
            return any(
                self._last_reader.get(value, site.second) is not site.second
                for site in sites
                for value in site.first.results[k]
            )

        kept = filter(is_read_later, range(len(pair.first.results)))
        return _Form(pair, tuple(map(shared, range(len(pair.fed)))), tuple(kept))

    def _words(self, form: _Form, sites: int) -> int:
        """What the ROM grows by. A routine that nothing calls any more leaves it."""
        parts = form.pair[:2]
        saved = sum(_call_words(_pointers(part)) for part in parts) - _call_words(form.pointers)
        left = {part for part in parts if self._calls[part] == sites * parts.count(part)}
        grown = sum(len(part.body) for part in parts) - sum(len(part.body) for part in left)
        return grown + 1 - saved * sites

    def _gain(self, form: _Form) -> int:
        """Of one call; a guess, until the fused routine is made."""
        if form not in self._routines:
            return self._allowance.likely_gain
        return sum(map(self._cost, form.pair[:2])) - self._cost(self._routines[form])

    def _candidates(self) -> Iterator[tuple[_Form, list[_Site], int]]:
        for pair, sites in self._sites().items():
            steps = len(pair.first.body) + len(pair.second.body)
            likely = self._allowance.likely_gain * sum(site.times for site in sites)
            # A loose first sieve, since a form takes a look at every site.
            if steps <= MOST_STEPS and 2 * likely >= self._allowance.least_gain * steps:
                form = self._form(pair, sites)
                words = self._words(form, len(sites))
                if form.pointers <= self._allowance.pointers and words <= self._spare:
                    yield form, sites, words

    def fuse(self) -> bool:
        """Fuses the best pair, if any is worth its words."""

        def merit(candidate: tuple[_Form, list[_Site], int]) -> float:
            form, sites, words = candidate
            return self._gain(form) * sum(site.times for site in sites) / max(words, 1)

        candidates = list(self._candidates())
        while (
            candidates and merit(best := max(candidates, key=merit)) >= self._allowance.least_gain
        ):
            form, sites, words = best
            if form in self._routines:
                self._spare -= words
                for site in sites:
                    self._replace(site, form)
                return True
            routine = self._routines[form] = _fused_routine(form)
            self._names[routine.name] += 1
            routine.name += f"#{n}" if (n := self._names[routine.name]) > 1 else ""
        return False

    def _replace(self, site: _Site, form: _Form) -> None:
        body, first, second, _ = site
        arguments = form.arguments(first.arguments, second.arguments)
        results = form.results(first.results, second.results)
        call = Call(self._routines[form], arguments, results, first.line)
        place = body.index(first)
        body[place : place + 2] = [call]
        self._calls.subtract((first.routine, second.routine))
        self._calls[call.routine] += 1
        for value in members(arguments):
            if self._last_reader[value] in (first, second):
                self._last_reader[value] = call


def fuse(
    traces: Sequence[Trace], cost: Callable[[Routine], int], allowance: Allowance
) -> list[Trace] | None:
    """Twins of the traces that compute the same; None if no pair is worth fusing."""
    fuser = _Fuser(cost, allowance)
    twins = {trace: replace(trace, body=fuser.adopt(trace.body)) for trace in traces}
    for twin in twins.values():
        twin.onward = twin.onward and twins[twin.onward]
    if not fuser.fuse():
        return None
    while fuser.fuse():
        pass
    return list(twins.values())
