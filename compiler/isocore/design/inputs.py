"""Checks and draws the values that an operation takes. No message holds a digit of one."""

import operator
from dataclasses import replace
from random import Random, SystemRandom
from typing import SupportsIndex, get_args

from isocore.host.errors import InputError
from isocore.ir.signature import Input
from isocore.params.key_space import KeyForm
from isocore.params.primes import Params

DRAWN_FORMS = ("key", *get_args(KeyForm))


def wire_bytes(spec: Input, value: object, params: Params) -> bytes:
    """The value, checked. A key or one element of Fp may be an integer."""
    is_element = spec.form == "elements" and spec.size == params.element_bytes
    is_number = is_element or spec.form == "key"
    if isinstance(value, bytes | bytearray | memoryview):
        data = bytes(value)
    elif is_number and (number := _integer(value)) is not None:
        end, shown = (params.p, "p") if is_element else (1 << spec.bits, f"2^{spec.bits}")
        if not 0 <= number < end:
            raise InputError(f"{spec.name} is out of range: it must be from 0 to {shown} - 1")
        data = number.to_bytes(spec.size, "little")
    else:
        wanted = _length(spec) + (" or an integer" if is_number else "")
        hint = "; bytes.fromhex reads hex" if isinstance(value, str) else ""
        raise InputError(f"{spec.name} must be {wanted}, not {type(value).__name__}{hint}")
    require_valid(spec, data, params)
    return data


def _length(spec: Input) -> str:
    return "bytes" if spec.form == "message" else f"{spec.size} bytes"


def _integer(value: object) -> int | None:
    """Takes gmpy2's, NumPy's and Sage's integers too."""
    if isinstance(value, bool) or not isinstance(value, SupportsIndex):
        return None
    try:
        return operator.index(value)
    except TypeError:  # a NumPy array has the method, whatever its shape
        return None


def require_valid(spec: Input, value: bytes, params: Params) -> None:
    if spec.form in ("claim", "message"):
        return
    if len(value) != spec.size:
        raise InputError(f"{spec.name} must be {spec.size} bytes long, but is {len(value)}")
    rest = value
    for part in spec.parts:
        require_valid(replace(part, name=f"{part.name} in {spec.name}"), rest[: part.size], params)
        rest = rest[part.size :]
    if spec.form == "key" and int.from_bytes(value, "little") >> spec.bits:
        raise InputError(f"{spec.name} is out of range: it must be below 2^{spec.bits}")
    if spec.key_space and (fault := spec.key_space.fault(value)):
        raise InputError(f"{spec.name} {fault}")
    if spec.form == "elements":
        size = params.element_bytes
        for start in range(0, spec.size, size):
            if int.from_bytes(value[start : start + size], "little") >= params.p:
                where = f"bytes {start} to {start + size - 1}"
                raise InputError(f"{spec.name} has a coordinate that is not below p ({where})")


def draw(spec: Input, generator: Random | None = None) -> bytes:
    """A secret or a seed: from the operating system, unless it is only for timing a run."""
    generator = generator or SystemRandom()
    if spec.key_space:
        return spec.key_space.draw(generator)
    if spec.form != "key":
        raise InputError(f"the input {spec.name} is missing ({_length(spec)})")
    return generator.getrandbits(spec.bits).to_bytes(spec.size, "little")
