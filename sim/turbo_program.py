"""For test_system.py: operations that use each instruction that only `turbo` has."""

from isocore.lang import Data, Elements, Fp2, declassify, operation, reject_if
from random_programs import random_operation


@operation("wide", xs=Elements(Fp2, 2), data=Data(1))
def wide(xs, data):
    reject_if(declassify(data.bit(0) & data.bit(1), "refused"))
    a, b = xs
    crossed = Fp2(a.im, b.re) * Fp2(b.im, a.im)
    ys = [a * b, (a - b).square(), a * b.re, crossed, a / b, Fp2(a.re * b.re, a.re)]
    return {"ys": ys, "squares": [a.is_square(), b.im.is_square()]}


OPERATIONS = [wide, *(random_operation(seed, 1, 8, Fp2) for seed in range(4))]
