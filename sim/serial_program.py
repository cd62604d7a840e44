"""For test_system.py: an operation that keeps the inverter and the trimmer busy side by side."""

from isocore.lang import Data, Elements, Fp, declassify, operation, reject_if


@operation("serial", xs=Elements(Fp, 3), data=Data(1))
def serial(xs, data):
    reject_if(declassify(data.bit(0) & data.bit(1), "refused"))
    a, b, c = xs
    squares = [x.is_square() for x in (a, -a, b * c, a * b - c)]
    zeros = [x.is_zero() for x in (a, b + 1, a * (b + c) - a * b - a * c, a * b)]
    return {"ys": [a / b, a * c], "bits": squares + zeros}
