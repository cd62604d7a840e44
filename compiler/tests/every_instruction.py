"""One short operation that uses opcodes 0 to 31, and whose outputs depend on nearly all of it."""

from isocore.lang import (
    Bytes,
    Data,
    Fp,
    declassify,
    lookup,
    operation,
    reject_if,
    repeat,
    routine,
    select,
    shake256,
    when,
)


@routine
def mix(x, y):
    return x * y - x, (x + y).square()


@operation("every", x=Fp, y=Fp, data=Data(8))
def every(x, y, data):
    def step(state, index):
        x, y = mix(*state)
        rising, falling = data.bit(index), data.bit(11 - index)
        x = select(rising ^ falling, x + lookup([3, 5, 7, 11], index), y * x)
        return repeat(2, lambda inner, _: inner * x + 1, y), x

    reject_if(declassify(data.bit(62) & data.bit(63), "refused"))
    x, y = repeat(4, step, (x, y))
    x = when(declassify(data.bit(56), "public"), lambda value: value * value - y, x)
    same = data[2:4].equals(data[4:6])
    digest = shake256(6, data[:3], y.to_bytes())
    masked = select(same, digest[:3] ^ data[:3], digest[3:] & Bytes(b"\x7f\xa5\xff"))
    vanishes = (x * Fp.from_bytes(data[6:7])).is_zero()
    return {"x": select(vanishes | ~same, x, y + x), "masked": masked, "flag": vanishes}
