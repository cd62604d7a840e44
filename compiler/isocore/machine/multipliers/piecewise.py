"""One piece of A by one piece of B each cycle, on a grid whose size is chosen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, takewhile
from typing import Self

from isocore.host.errors import InputError
from isocore.machine.lazy import LARGEST, LEAST_ROOM
from isocore.machine.multipliers.base import (
    FP2_OPERAND_GROWTH,
    Claim,
    Multiplier,
    Wanted,
    ceil_div,
    ones,
)

# These are isocore_piecewise_pkg.sv's.
TO_RESOLVED, LEAST_REDUCTION, LEAST_BETWEEN = 10, 11, 7
# The bank has a stage of its tags for each cycle of a product.
MOST_STEPS = 1 << 13


def steps(pieces: int) -> int:
    """A pass for each piece of A and of the quotient. Short passes wait for their quotients."""
    reducing, multiplying = (max(least, pieces + 1) for least in (LEAST_REDUCTION, LEAST_BETWEEN))
    return pieces * reducing + (pieces - 1) * multiplying + LEAST_BETWEEN + pieces + 1


@dataclass(frozen=True)
class PiecewiseSizes:
    """What isocore_piecewise_pkg.sv derives from a shape, under the same names."""

    column_width: int
    columns: int
    rows: int
    layers: int
    strip_bits: int
    product_bits: int
    total_bits: int

    @staticmethod
    def of(kind: Multiplier) -> "PiecewiseSizes":
        width = 2 * kind.limb_bits
        columns, layers = kind.digit_bits // width, 1 + ceil_div(width, kind.row_bits)
        of_product = (columns + 2) * layers
        terms = 2 * layers, of_product, 2 * kind.digits * of_product + 1
        bits = (width + (most - 1).bit_length() for most in terms)
        return PiecewiseSizes(
            width, columns, ceil_div(kind.digit_bits, kind.row_bits), layers, *bits
        )


class Piecewise(Multiplier):
    """Its digits are the pieces. Its reduction is Montgomery's for any prime, so it is lazy."""

    kind = "piecewise"
    takes_tile = takes_fp2 = True

    @classmethod
    def design(cls, wanted: Wanted) -> Self:
        """The fewest pieces that `lane_dsp` allows, and the least grid that holds one."""
        p, (row_bits, limb_bits) = wanted.params.p, wanted.tile
        growth, column = FP2_OPERAND_GROWTH if wanted.fp2 else 1, 2 * limb_bits
        factor_columns = ceil_div((LEAST_ROOM * growth**2 * p).bit_length(), column)

        def dsp(pieces: int) -> int:
            columns = ceil_div(factor_columns, pieces)
            return 2 * columns * ceil_div(columns * column, row_bits)

        choices = list(takewhile(lambda pieces: steps(pieces) <= MOST_STEPS, count(2)))
        pieces = next((n for n in choices if dsp(n) <= wanted.lane_dsp), None)
        if pieces is None:
            raise InputError(
                f"a lane for {wanted.params.name} needs at least {dsp(choices[-1])} DSPs, and has "
                f"{wanted.lane_dsp}; raise --lane-dsp"
            )
        piece_bits = ceil_div(factor_columns, pieces) * column
        return cls(
            prime=p,
            modulus=p,
            guard_bits=0,
            width=(growth * LARGEST * p).bit_length(),
            digits=pieces,
            digit_bits=piece_bits,
            latency=steps(pieces) + TO_RESOLVED,
            interval=steps(pieces),
            dsp=dsp(pieces),
            row_bits=ceil_div(piece_bits, ceil_div(piece_bits, row_bits)),
            limb_bits=limb_bits,
            lazy=True,
            fp2=wanted.fp2,
        )

    def inner_claims(self) -> Iterator[Claim]:
        sizes = PiecewiseSizes.of(self)
        width, term = sizes.column_width, ones(sizes.column_width)
        yield Claim("the odd bits of a piece", self.digit_bits % width, 1)
        yield Claim("the rows of a piece", ones(self.digit_bits), 1 << sizes.rows * self.row_bits)
        cell = ones(self.row_bits) * term
        yield Claim("a layer of cells", cell, 1 << sizes.layers * self.row_bits)
        yield Claim("a strip's column", 2 * sizes.layers * term, 1 << sizes.strip_bits)

        # Column j of the second factor reaches the product's columns from j to j + `columns`.
        terms = sizes.columns * sizes.layers
        yield Claim("a product's column", terms * term, 1 << sizes.product_bits)
        # So it meets a column of the low half, or the same of the high half, or in one case both.
        total = 2 * self.digits * (terms + sizes.layers) * term + term
        yield Claim("a total's column", total, 1 << sizes.total_bits)
        below_top = sum(total << width * c for c in range(sizes.columns - 1))
        yield Claim("what rounding drops", below_top, 1 << self.digit_bits - 1)
        yield Claim("a column's spare part", ones(sizes.total_bits - width) + 1, 1 << width)
