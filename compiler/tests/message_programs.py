"""Operations that hash a message, for each place in a block at which it can begin."""

from isocore.lang import Bytes, Claim, Data, Fp, Message, declassify, operation, shake256, when

PREFIXES = (0, 1, 32, 135, 300)


def prefixed(size):
    @operation(f"hash{size}", prefix=Data(300), msg=Message)
    def hashed(prefix, msg):
        return {"digest": shake256(32, prefix[:size], msg)}

    return hashed


@operation("twice", x=Fp, msg=Message)
def twice(x, msg):
    """Elements, bits and bytes all outlive the wait, and a branch may hash again."""
    square, is_zero = x * x, x.is_zero()
    first = shake256(150, Bytes(b"one"), square.to_bytes(), msg)
    hashes_again = declassify(~is_zero, "x is not 0")
    second = when(hashes_again, lambda _: Fp.from_bytes(shake256(4, first, msg)), square)
    return {"first": first, "second": second + square, "is_zero": is_zero}


@operation("echo", data=Data(300))
def echo(data):
    return {"data": data}


@operation("tagged", tag=Claim(8), msg=Message)
def tagged(tag, msg):
    return {"valid": shake256(8, msg).equals(tag)}


OPERATIONS = [*map(prefixed, PREFIXES)]
