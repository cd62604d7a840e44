"""How isocore_logic_reducer.sv cuts its constant, under the names of isocore_wide_pkg.sv."""

from collections.abc import Iterator
from typing import NamedTuple

from isocore.machine.multipliers.base import ceil_div, ones

TILE_TERMS, TILE_ODDS, FEW_TILES = 3, 8, 4
SHORTEST_FACTOR, LONGEST_FACTOR = 14, 24
MOST_STAGES = 3


class Tile(NamedTuple):
    """A run of the constant's bits, by which one carry chain multiplies the quotient digit."""

    factor: int
    low: int


def _terms(factor: int, odds: int) -> int:
    """The weight of its windowed non-adjacent form, with digits below 2 * odds in size."""
    count = 0
    while factor:
        if factor % 2:
            factor -= (factor + 2 * odds) % (4 * odds) - 2 * odds
            count += 1
        factor //= 2
    return count


def tiles(constant: int, stages: int) -> Iterator[Tile]:
    """From each set bit that is left, the longest run that a tile can take."""
    odds = TILE_ODDS if stages == MOST_STAGES else 1
    longest = 1 if stages == 1 else LONGEST_FACTOR
    while constant:
        low = (constant & -constant).bit_length() - 1
        runs = (constant >> low & ones(span) for span in range(longest, 0, -1))
        factor = next(run for run in runs if _terms(run, odds) <= TILE_TERMS)
        yield Tile(factor, low)
        constant -= factor << low


def most_tiles(constant_bits: int, stages: int) -> int:
    return ceil_div(constant_bits, SHORTEST_FACTOR) if stages == MOST_STAGES else FEW_TILES


def least_stages(constant: int) -> int:
    """A stage can be left out if the window then has only a few tiles to add."""
    short = (n for n in range(1, MOST_STAGES) if len(list(tiles(constant, n))) <= FEW_TILES)
    return next(short, MOST_STAGES)
