"""How many bits of each accumulator and column of a wide multiplier can ever be set.

The RTL gives them all one width, for the worst place in the worst prime, and synthesis drops
what stays zero. No operand can toggle those bits, so this bounds each place from above.
"""

import itertools
import math
import re
from collections.abc import Iterator, Mapping, Sequence

from isocore.machine.multipliers import logic_reducer
from isocore.machine.multipliers.base import Multiplier, ceil_div, ones
from isocore.machine.multipliers.wide import QUOTIENT_LOOP, WideSizes

Grid = list[list[int]]  # the largest value of each accumulator, by row and limb


def _pieces(value: int, bits: int, count: int) -> list[int]:
    return [value >> bits * k & ones(bits) for k in range(count)]


def _added(*vectors: Sequence[int], size: int) -> list[int]:
    return [sum(vector[c] for vector in vectors if c < len(vector)) for c in range(size)]


def _array(kind: Multiplier, number: int, bits: int, shift: int) -> tuple[Grid, Grid]:
    """The sums of isocore_mac_array, and what they were before this step's product."""
    limbs = _pieces(number, kind.limb_bits, ceil_div(bits, kind.limb_bits))
    rows = _pieces(ones(kind.digit_bits), kind.row_bits, WideSizes.of(kind).rows)

    def gathered(first_step: int) -> Grid:
        steps = range(first_step, kind.digits)
        places = ([j + n * shift for n in steps] for j in range(len(limbs)))
        totals = [sum(limbs[at] for at in each if at < len(limbs)) for each in places]
        return [[row * total for total in totals] for row in rows]

    return gathered(0), gathered(1)


def _columns(kind: Multiplier, grid: Grid, offset: int, count: int) -> list[int]:
    """What isocore_column_sum adds to each column."""
    placed = [
        ones(largest.bit_length()) << offset + r * kind.row_bits + j * kind.limb_bits
        for r, row in enumerate(grid)
        for j, largest in enumerate(row)
    ]
    return _sliced(kind, placed, count)


def _sliced(kind: Multiplier, placed: Sequence[int], count: int) -> list[int]:
    top = ones(kind.digit_bits)
    return [sum(value >> c * kind.digit_bits & top for value in placed) for c in range(count)]


def _window(columns: list[int]) -> list[int]:
    """Each step moves a window down one column."""
    return [sum(columns[c:]) for c in range(len(columns))]


def _tiles(kind: Multiplier) -> list[int]:
    """The bits that each tile of isocore_logic_reducer can set in its window."""
    offset, digit = kind.zero_bits - kind.digit_bits, ones(kind.digit_bits)
    tiles = logic_reducer.tiles(kind.prime + 1 >> kind.zero_bits, kind.logic_stages)
    return [ones((digit * factor).bit_length()) << offset + low for factor, low in tiles]


def _largest(kind: Multiplier) -> Iterator[tuple[str, Grid | list[int]]]:
    """Signals, as `module.name` with `@` for each lane, and the largest value of each element."""
    sizes, step = WideSizes.of(kind), kind.digit_bits // kind.limb_bits
    sums, earlier = _array(kind, ones(kind.width), kind.width, step)
    leaving, high = [row[:step] for row in sums], [row[step:] for row in sums]
    low = _window(_columns(kind, leaving, 0, sizes.spread))

    bits, offset, window = kind.prime.bit_length() - kind.zero_bits, 0, [0] * sizes.columns
    reducing: Grid = []
    reduced: Grid = []
    if kind.logic_stages:
        reduction = [[0] * (ceil_div(bits, kind.limb_bits) + step)] * sizes.rows
        window = _window(_sliced(kind, _tiles(kind), sizes.columns))
        yield "logic_reducer.window_o logic_reducer.gen_column.gen_sum.total", window
        yield "logic_reducer.gen_column.base", [*window[1:], 0]
    elif kind.zero_bits:
        reducing, reduced = _array(kind, kind.prime + 1 >> kind.zero_bits, bits, step)
        left = [(row + [0] * step)[:step] for row in reducing]
        reduction = [first + rest for first, rest in zip(left, reducing, strict=True)]
        start = kind.zero_bits - QUOTIENT_LOOP * kind.digit_bits
        window, offset = (
            _window(_columns(kind, left, start, sizes.columns)),
            start + kind.digit_bits,
        )
        yield "wide_reducer.gen_shift.sums", reducing
        yield "wide_reducer.gen_shift.leaving_q column_sum.sums_i", left
        yield "wide_reducer.gen_shift.window", window
        yield "wide_reducer.gen_shift.base column_sum.base_i", window[1:]
    else:
        reducing, reduced = _array(kind, ones(bits), bits, 0)
        reduction = reducing

    carry = 2 * (low[0] + window[0]) >> kind.digit_bits
    high_sum = _columns(kind, high, 0, sizes.columns)
    with_spill = _added(high_sum, low[1:], size=sizes.columns)
    with_carry = _added(with_spill, [carry], size=sizes.columns)
    with_window = _added(with_carry, window, size=sizes.columns)
    total = _added(
        with_window, _columns(kind, reduction, offset, sizes.columns), size=sizes.columns
    )
    for grid, before in ((sums, earlier), (reducing, reduced)):
        yield "mac_array.sums_o mac_array.gen_row.gen_limb.upper", grid
        yield "mac_array.gen_row.gen_limb.earlier_q", before
    yield "wide_lane.sums", sums
    yield "wide_lane.leaving_q column_sum.sums_i", leaving
    yield "wide_lane.high_o wide_mult.high@ wide_mult.high_q column_sum.sums_i", high
    yield "wide_reducer.sums_o wide_lane.reduction_o wide_mult.reduction@", reduction
    yield "wide_mult.reduction_q column_sum.sums_i", reduction
    yield "wide_lane.low column_sum.columns_o", low
    yield "wide_lane.base column_sum.base_i", [*low[1:], 0]
    yield "wide_lane.spill_o wide_mult.spill@", low[1:]
    yield "wide_reducer.window_o wide_lane.window_o wide_mult.window@ column_sum.columns_o", window
    yield "wide_mult.high_sum", high_sum
    yield "wide_mult.gen_column.with_spill_q", with_spill
    yield "wide_mult.gen_column.with_carry wide_mult.gen_column.waited", with_carry
    yield "wide_mult.with_window_q column_sum.base_i", with_window
    yield "wide_mult.total wide_mult.with_reduction column_sum.columns_o", total


def _elements(values: Sequence[int | list[int]]) -> Iterator[tuple[str, int]]:
    for k, each in enumerate(values):
        if isinstance(each, list):
            yield from ((f"[{k}]{place}", value) for place, value in _elements(each))
        else:
            yield f"[{k}]", each


def _spelling(module: str, name: str) -> str:
    """One spelling for `a[1].b[2].c` and `a.b.c[1][2]`."""
    index = re.compile(r"\[\d+\]")
    return f"{module}.{index.sub('', name)}{''.join(index.findall(name))}"


def live_bits(builds: Mapping[Multiplier, int]) -> dict[str, int]:
    """For each element, the most bits that any of these multipliers, with its lanes, can set."""
    live: dict[str, int] = {}
    for kind, lanes in builds.items():
        for names, values in _largest(kind):
            spelled = {name.replace("@", f"[{k}]") for name in names.split() for k in range(lanes)}
            for name, (place, largest) in itertools.product(spelled, _elements(values)):
                key = f"isocore_{name}{place}"
                live[key] = max(live.get(key, 0), largest.bit_length())
    return live


def is_dead(live: Mapping[str, int], module: str, toggle: str) -> bool:
    found = re.fullmatch(r"(.*)\[(\d+)\]:.*", toggle)
    return bool(found and int(found[2]) >= live.get(_spelling(module, found[1]), math.inf))
