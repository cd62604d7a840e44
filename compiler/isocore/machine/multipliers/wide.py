"""One digit of A by all of B each cycle, on a grid of DSPs."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import accumulate, repeat
from typing import Self

from isocore.host.errors import InputError
from isocore.machine.lazy import LARGEST, LEAST_ROOM
from isocore.machine.multipliers import logic_reducer
from isocore.machine.multipliers.base import (
    FP2_OPERAND_GROWTH,
    Claim,
    Multiplier,
    Wanted,
    ceil_div,
    least_range,
    ones,
)

# Cycles from one quotient digit to the first that can depend on it, besides the reducer's stages.
QUOTIENT_LOOP = 3
# With this many lanes latency binds, so more of them are not worth a long constant's LUTs.
ENOUGH_LANES = 5


@dataclass(frozen=True)
class WideSizes:
    """What isocore_wide_pkg.sv derives from a shape, under the same names."""

    rows: int
    sum_bits: int
    layers: int
    spread: int
    column_bits: int
    columns: int

    @staticmethod
    def of(kind: Multiplier) -> "WideSizes":
        rows = ceil_div(kind.digit_bits, kind.row_bits)
        sum_bits = kind.row_bits + kind.limb_bits + (kind.digits - 1).bit_length()
        layers = ceil_div(sum_bits, kind.limb_bits)
        spread = ceil_div(3 * kind.digit_bits + sum_bits - kind.limb_bits, kind.digit_bits)
        of_array = of_reduction = rows * layers * (spread + 1)
        if kind.logic_stages:
            slices = 1 + ceil_div(logic_reducer.LONGEST_FACTOR, kind.digit_bits)
            of_reduction = slices * logic_reducer.most_tiles(_reducer_bits(kind), kind.logic_stages)
        column_bits = kind.digit_bits + (of_array + of_reduction).bit_length()
        columns = ceil_div(kind.width, kind.digit_bits)
        return WideSizes(rows, sum_bits, layers, spread, column_bits, columns)


def _reducer_bits(kind: Multiplier) -> int:
    """p + 1 is one bit longer than a Mersenne prime."""
    return max(1, kind.prime.bit_length() - kind.zero_bits)


def _limb_bits(digit_bits: int, tile: tuple[int, int]) -> int:
    """The widest limb that fits a DSP and divides a digit."""
    limb_bits = max(bits for bits in range(1, tile[1] + 1) if digit_bits % bits == 0)
    if 2 * limb_bits <= min(tile[1], digit_bits):
        raise InputError(
            f"a digit of {digit_bits} bits does not divide into limbs that fill a "
            f"{tile[0]}x{tile[1]} DSP; take a multiple of {tile[1]} or {tile[1] - 1}"
        )
    return limb_bits


def _sum_of_weights(p: int, digit_bits: int, digits: int) -> int:
    """Folding multiplies each low digit by a weight: a negative power of two, modulo p."""
    weights = repeat(pow(2, -digit_bits, p), digits)
    return sum(accumulate(weights, lambda weight, first: weight * first % p))


class Wide(Multiplier):
    """It reduces by shifting if p + 1 ends in enough zeros. Else it folds, and zero_bits is 0."""

    kind = "wide"
    takes_tile = takes_fp2 = True

    @classmethod
    def design(cls, wanted: Wanted) -> Self:
        params, digit_bits, p = wanted.params, wanted.digit_bits, wanted.params.p
        limb_bits, rows = _limb_bits(digit_bits, wanted.tile), ceil_div(digit_bits, wanted.tile[0])
        lowest_set_bit = (p + 1) & -(p + 1)
        zero_bits = lowest_set_bit.bit_length() - 1
        if zero_bits < QUOTIENT_LOOP * digit_bits:
            zero_bits = 0

        def reduction(digits: int) -> int:
            return p if zero_bits else _sum_of_weights(p, digit_bits, digits) << digit_bits

        guard_bits, width, digits = least_range(params, digit_bits, reduction, wanted.fp2)
        # A digit more would cost every product a cycle, so the room must be there already.
        growth = FP2_OPERAND_GROWTH if wanted.fp2 else 1
        lazy = bool(zero_bits) and LEAST_ROOM * growth**2 * p <= 1 << digits * digit_bits
        if lazy:
            guard_bits, width = 0, (growth * LARGEST * p).bit_length()
        reducer_bits = max(1, params.bits - zero_bits)
        # The reducer's DSPs get as many of the stages as the zero bits can hide.
        hidden = zero_bits // digit_bits - QUOTIENT_LOOP if zero_bits else wanted.dsp_stages
        reducer_stages = min(wanted.dsp_stages, hidden)
        on_dsps = cls(
            prime=p,
            modulus=p,
            guard_bits=guard_bits,
            width=width,
            digits=digits,
            digit_bits=digit_bits,
            latency=digits + 6 + wanted.dsp_stages + reducer_stages,
            interval=digits,
            dsp=rows * (ceil_div(width, limb_bits) + ceil_div(reducer_bits, limb_bits)),
            row_bits=ceil_div(digit_bits, rows),
            limb_bits=limb_bits,
            zero_bits=zero_bits,
            dsp_stages=wanted.dsp_stages,
            lazy=lazy,
            fp2=wanted.fp2,
        )
        return (
            on_dsps
            if wanted.dsp_budget is None
            else on_dsps._best_for(wanted.dsp_budget, wanted.lanes)
        )

    def in_logic(self) -> Self | None:
        """The same multiplier with no DSP in its reduction, if the zero bits can hide that."""
        stages = logic_reducer.least_stages(self.prime + 1 >> self.zero_bits)
        if self.zero_bits < (stages + 1) * self.digit_bits:
            return None
        kind = replace(
            self,
            logic_stages=stages,
            latency=self.digits + 5 + self.dsp_stages + stages,
            dsp=WideSizes.of(self).rows * ceil_div(self.width, self.limb_bits),
        )
        # Many tiles can outgrow the spare bits that a very short digit allows.
        return kind if WideSizes.of(kind).column_bits <= 2 * self.digit_bits else None

    def _best_for(self, budget: int, given_lanes: int | None) -> Self:
        """A short constant is always cheaper in logic. A long one must buy lanes that matter."""
        in_logic = self.in_logic()
        if in_logic is None:
            return self
        lanes, more_lanes = (min(budget // kind.dsp, self.interval) for kind in (self, in_logic))
        is_short = in_logic.logic_stages < logic_reducer.MOST_STAGES
        needed = given_lanes or min(more_lanes, ENOUGH_LANES)
        return in_logic if is_short or lanes < min(needed, more_lanes) else self

    def largest_product(self, a: int, b: int) -> int:
        if self.zero_bits:
            return super().largest_product(a, b)
        weights = _sum_of_weights(self.prime, self.digit_bits, self.digits)
        return a * b // self.factor + ones(self.digit_bits) * weights

    def inner_claims(self) -> Iterator[Claim]:
        sizes, digit = WideSizes.of(self), 1 << self.digit_bits
        tile = ones(self.row_bits) * ones(self.limb_bits)
        yield Claim("the rows of a digit", digit - 1, 1 << sizes.rows * self.row_bits)
        yield Claim("the odd bits of a digit", self.digit_bits % self.limb_bits, 1)
        yield Claim("an accumulator", self.digits * tile, 1 << sizes.sum_bits)
        layer_bits = sizes.layers * self.limb_bits
        yield Claim("a layer of accumulators", ones(sizes.sum_bits), 1 << layer_bits)
        # The product's array, all but one of the `spread` steps of its window, and the carry.
        pieces = sizes.rows * sizes.layers * sizes.spread + 1 + self._reduction_pieces(sizes)
        yield Claim("a column", pieces * (digit - 1), 1 << sizes.column_bits)
        yield Claim("a column's spare part", ones(sizes.column_bits) // digit, digit)

        # The top bit of the accumulators that leave an array in one step.
        last_row, last_limb = (sizes.rows - 1) * self.row_bits, self.digit_bits - self.limb_bits
        leaving = last_row + last_limb + sizes.sum_bits
        start = self.zero_bits % self.digit_bits
        yield Claim("what enters a window", ones(start + leaving), digit**sizes.spread)
        if self.zero_bits:
            yield from self._shifting_claims(digit**sizes.columns)
        if self.logic_stages:
            yield from self._logic_claims(digit**sizes.columns)

    @property
    def _tiles(self) -> list[logic_reducer.Tile]:
        return list(logic_reducer.tiles(self.prime + 1 >> self.zero_bits, self.logic_stages))

    def _reduction_pieces(self, sizes: WideSizes) -> int:
        """How many full digits the reduction can add to one column."""
        if not self.logic_stages:
            return sizes.rows * sizes.layers * (sizes.spread + 1)
        # On its way down the window, a column meets each bit of each tile's product once.
        return sum(1 + ceil_div(tile.factor.bit_length(), self.digit_bits) for tile in self._tiles)

    def _logic_claims(self, past_last_column: int) -> Iterator[Claim]:
        stages, digit_bits = self.logic_stages, self.digit_bits
        most_tiles = logic_reducer.most_tiles(_reducer_bits(self), stages)
        yield Claim("the stages in logic", stages, logic_reducer.MOST_STAGES + 1)
        yield Claim("the quotient loop in logic", (stages + 1) * digit_bits, self.zero_bits + 1)
        yield Claim("the count of tiles", len(self._tiles), most_tiles + 1)
        for factor, low in self._tiles:
            product, bits = ones(digit_bits) * factor, digit_bits + (factor - 1).bit_length()
            yield Claim("a tile's product", product, 1 << bits)
            placed = product << self.zero_bits + low >> digit_bits
            yield Claim("a tile in the window", placed, past_last_column)

    def _shifting_claims(self, past_last_column: int) -> Iterator[Claim]:
        reducer, low_bits = divmod(self.prime + 1, 1 << self.zero_bits)
        loop_bits = QUOTIENT_LOOP * self.digit_bits
        yield Claim("the low part of p + 1", low_bits, 1)
        yield Claim("the quotient loop", loop_bits, self.zero_bits + 1)
        yield Claim("the reducer", reducer, 1 << _reducer_bits(self))
        # A short window is cut off at the last column, so all of the reduction must fit below it.
        shift = self.digit_bits + max(0, self.zero_bits - loop_bits)
        yield Claim("the reduction", reducer << shift, past_last_column)
