"""The numbers of lazy reduction, in which a sum is left as it is and only a product reduces.

Bounds and offsets count multiples of p.
"""

SPARE_BITS = 7  # a register has so many more bits than p
LARGEST = 1 << SPARE_BITS  # what a register is sure to hold
PRODUCT = 2  # every product is below this ...
LEAST_ROOM = LARGEST * LARGEST  # ... if R / p is at least this
RESTING = LARGEST // 4  # between blocks; it leaves room for two levels of sums
OFFSETS = (0, *(1 << f for f in range(1, SPARE_BITS)))  # what `sub` adds, by its f field
MULTIPLES = (*OFFSETS, LARGEST)  # the difference inside a square in Fp2 adds the last
FP2_PRODUCT = 3 * PRODUCT  # its imaginary part is a product, plus an offset that covers two
