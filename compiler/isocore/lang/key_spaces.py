"""Draws a key of the CSIDH family on the core, in constant time, from a secret seed.

A batch first draws its weight k. It then adds 1 to the size of an exponent, `bound` times. The
first k steps take a degree that is still at 0. The rest follow Pólya's urn: each takes a degree in
proportion to its size, or else a spare place that starts at 1. So all vectors are equally likely.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from isocore.ir.signature import Input
from isocore.lang.context import parameters
from isocore.lang.control import repeat, select
from isocore.lang.hashes import shake256
from isocore.lang.index import Index
from isocore.lang.sheets import Number, Sheet, as_number, total
from isocore.lang.values import Bytes, Fp
from isocore.params.key_space import MINUS, PLUS, KeySpace

MOST_RANDOM_BYTES = 8  # for one choice
SPARE_BITS = 16  # of an element, for the counts that a random number is multiplied by


class _Urn(NamedTuple):
    sizes: list[Fp]  # of the exponents
    real: list[Fp]  # 1 for each degree that one of the first k steps took


def _random_bytes() -> int:
    return min(MOST_RANDOM_BYTES, (parameters().bits - SPARE_BITS) // 8)


def _fractions(count: int, seed: Bytes, purpose: Bytes) -> list[Fp]:
    size = _random_bytes()
    stream = shake256(count * size, seed, purpose)
    return [Fp.from_bytes(stream[k * size : (k + 1) * size]) for k in range(count)]


def _sum_of(flags: Sequence[Number]) -> Fp:
    return total([Fp(0), *(as_number(flag.top()) for flag in flags)])


def _weights(space: KeySpace, seed: Bytes) -> list[Fp]:
    sheet, bits = Sheet(), 8 * _random_bytes()
    fractions = _fractions(len(space.batches), seed, Bytes(b"weights"))
    passed = [
        [sheet.reaches(fraction, limit, 2**bits) for limit in space.thresholds(batch, bits)]
        for batch, fraction in zip(space.batches, fractions, strict=True)
    ]
    sheet.store()
    return list(map(_sum_of, passed))


def _filled(space: KeySpace, seed: Bytes) -> list[_Urn]:
    """All batches take their steps together. Slots never repeat a degree, so they need no urn."""
    weights, scale = _weights(space, seed), 256 ** _random_bytes()
    steps = max(batch.bound for batch in space.batches)

    def step(urns: list[_Urn], index: Index) -> list[_Urn]:
        sheet, taken = Sheet(), Fp(index)
        is_late = [sheet.reaches(taken, weight, steps) for weight in weights]
        is_over = {bound: sheet.reaches(taken, bound, steps) for _, bound in space.batches}
        sheet.store()
        sheet, passed = Sheet(), []
        fractions = _fractions(len(urns), seed, Bytes(b"step") + taken.to_bytes())
        for batch, urn, late, fraction in zip(space.batches, urns, is_late, fractions, strict=True):
            shares, whole = [1 - size for size in urn.sizes], batch.size - taken
            if space.form == "exponents":
                shares, whole = select(late.top(), (urn.sizes, taken + 1), (shares, whole))
            most, point = (batch.size + steps) * scale, fraction * whole
            passed.append([sheet.reaches(point, end * scale, most) for end in accumulate(shares)])
        sheet.store()
        following = []
        for batch, urn, late, flags in zip(space.batches, urns, is_late, passed, strict=True):
            edges = [Fp(1), *(as_number(flag.top()) for flag in flags)]
            gains = [before - after for before, after in pairwise(edges)]
            sizes = [size + gain for size, gain in zip(urn.sizes, gains, strict=True)]
            sizes = select(is_over[batch.bound].top(), urn.sizes, sizes)
            real = select(late.top(), urn.real, sizes) if space.form == "slots" else []
            following.append(_Urn(sizes, real))
        return following

    zeros = ([Fp(0)] * batch.size for batch in space.batches)
    return repeat(steps, step, [_Urn(row, row * (space.form == "slots")) for row in zeros])


def _as_bytes(numbers: Sequence[Fp]) -> Bytes:
    each = parameters().element_bytes - 1
    runs = (numbers[start : start + each] for start in range(0, len(numbers), each))
    parts = []
    for run in runs:
        packed = run[-1]
        for number in reversed(run[:-1]):
            packed = packed * 256 + number
        parts.append(packed.to_bytes()[: len(run)])
    return Bytes.join(*parts)


def _slots(run: range, bound: int, urn: _Urn, signs: Bytes) -> Iterator[tuple[Fp, Fp]]:
    """Slot j has the first degree up to which j + 1 were taken."""
    sheet, ends = Sheet(), list(accumulate(urn.sizes))
    spare = len(run) - bound
    reached = [[sheet.reaches(end, j + 1, bound) for end in ends[j:][:spare]] for j in range(bound)]
    sheet.store()
    for j, flags in enumerate(reached):
        number, real = Fp(run[j + spare]), urn.real[j + spare]
        for k in reversed(range(spare)):
            earlier = Fp(run[j + k]), urn.real[j + k]
            number, real = select(flags[k].top(), earlier, (number, real))
        yield number, real * select(signs.bit(run[j]), Fp(MINUS), Fp(PLUS))


def _signed(size: Fp, signs: Bytes, place: int) -> Fp:
    """As a byte in two's complement."""
    return select(signs.bit(place) & ~size.is_zero(), 256 - size, size)


def drawn(spec: Input, seed: Bytes) -> Bytes:
    """A uniform key, but for a bias below 2^-56 in each choice if p has 80 bits or more."""
    space = spec.key_space
    assert space
    signs = shake256(sum(size for size, _ in space.batches) // 8 + 1, seed, Bytes(b"signs"))
    if space.form == "signs":
        sizes = [select(signs.bit(k), Fp(255), Fp(1)) for k in range(space.slots)]
        return _as_bytes(sizes) + Bytes(bytes(space.key_bytes - space.slots))
    urns = _filled(space, seed)
    if space.form == "exponents":
        sizes = [size for urn in urns for size in urn.sizes]
        return _as_bytes([_signed(size, signs, place) for place, size in enumerate(sizes)])
    batches = zip(space.runs(), urns, strict=True)
    slots = [slot for (run, bound), urn in batches for slot in _slots(run, bound, urn, signs)]
    return _as_bytes([value for column in zip(*slots, strict=True) for value in column])
