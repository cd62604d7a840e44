"""For test_system.py: one operation that uses the opcodes past 31."""

from isocore.lang import (
    Data,
    Elements,
    Fp,
    Message,
    collect,
    declassify,
    lookup,
    operation,
    reject_if,
    repeat_until,
    shake256,
)


@operation("extended", xs=Elements(Fp, 5), data=Data(8), msg=Message)
def extended(xs, data, msg):
    def search(total, index):
        total = total * lookup(products, 4 - index) + Fp(index)
        return total, declassify(data.bit(index) & data.bit(index + 8), "found")

    reject_if(declassify(data.bit(62) & data.bit(63), "refused"))
    last, products = collect(5, lambda t, index: (t * lookup(xs, index) + 1, t), Fp(3))
    is_zero = xs[0].is_zero()
    digest = shake256(8, data, repeat_until(5, search, last).to_bytes(), msg)
    return {"digest": digest, "is_zero": is_zero ^ digest.bit(0)}
