"""Gives every string of bytes its place in the buffer."""

from isocore.ir.graph import Trace, Value, walk
from isocore.ir.ops import IsOdd, Join, NextPiece, Slice


def place_strings(
    trace: Trace, output_start: int, element_bytes: int
) -> tuple[dict[Value, int], int]:
    """Each string's address, and the buffer's size.

    A string that is part of the output, or of a longer string, is made in place there. The host
    writes a message's pieces over the other inputs, so those then get a place of their own.
    """
    values = [step for step in walk(trace.body) if isinstance(step, Value)]
    strings = [value for value in values if value.kind == "bytes"]
    addresses = {value: 0 for value in strings if isinstance(value.op, NextPiece)}
    end = output_start + trace.output.size
    addresses[trace.inputs] = end if trace.message else 0
    end += trace.inputs.size if trace.message else 0
    # An element is stored for its lowest bit. That is read at once, so one place serves them all.
    if parities := [value for value in values if isinstance(value.op, IsOdd)]:
        addresses |= dict.fromkeys(parities, end)
        end += element_bytes

    def suggest(value: Value, address: int) -> None:
        if not isinstance(value.op, Slice):
            addresses.setdefault(value, address)

    suggest(trace.output, output_start)
    for value in reversed(strings):
        if not isinstance(value.op, Slice) and value not in addresses:
            addresses[value] = end
            end += value.size
        if isinstance(value.op, Join):
            address = addresses[value]
            for part in value.args:
                suggest(part, address)
                address += part.size
    for value in strings:
        if isinstance(value.op, Slice):
            addresses[value] = addresses[value.args[0]] + value.op.start
    return addresses, end
