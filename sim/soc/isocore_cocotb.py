"""Drives isocore_top from a cocotb test. It needs cocotbext-axi and the modules beside it.

driver = Driver(dut, dut.clk_i, dut.rst_ni)
await driver.identify()
keys = await driver.run("sike-keygen", s=..., skb=...)
"""

from collections.abc import Collection
from typing import Any

import isocore_build as build
import isocore_regs as regs
from isocore_bus_driver import BusDriver, DeviceError

__all__ = ["ALL_EVENTS", "DeviceError", "Driver"]

ALL_EVENTS = (
    regs.EVENTS_DONE | regs.EVENTS_START_IGNORED | regs.EVENTS_WRITE_IGNORED | regs.EVENTS_ERASED
)


def _require_in_range(operation: str, packed: bytes, drawn: Collection[str] = ()) -> None:
    for name, offset, size, below_p, bias, most in build.RANGES[operation]:
        data, step = packed[offset : offset + size], build.ELEMENT_BYTES
        if name in drawn:
            continue
        if below_p:
            numbers = (data[at : at + step] for at in range(0, size, step))
            if any(int.from_bytes(number, "little") >= build.PRIME for number in numbers):
                raise ValueError(f"{name} has a coordinate that is not below p")
        elif any((byte + bias) % 256 > most for byte in data):
            raise ValueError(f"{name} is out of range")


class Driver(BusDriver):
    """`base` is the block's address on the bus whose signals start with `bus_name`."""

    def __init__(
        self, entity: Any, clock: Any, reset_n: Any, bus_name: str = "s_axi", base: int = 0
    ) -> None:
        program = getattr(build, "PROGRAM", b"")  # only a loadable build has one
        own = {"regs": regs, "build_id": build.BUILD_ID, "operations": build.OPERATIONS}
        super().__init__(entity, clock, reset_n, bus_name, base, **own, program=program)

    async def start(self, name: str, /, **inputs: bytes) -> None:
        if name not in build.OPERATIONS:
            raise ValueError(f"unknown operation {name!r}; choose from {list(build.OPERATIONS)}")
        expected = build.OPERATIONS[name]["inputs"]
        messages = build.OPERATIONS[name]["messages"]
        draws = list(build.OPERATIONS[name]["draws"])
        drawn = [key for key in draws if key not in inputs]
        inputs |= {key: bytes(expected[key]) for key in drawn}
        sizes = {key: 0 if key in messages else len(value) for key, value in inputs.items()}
        if sizes != expected:
            raise ValueError(f"{name} takes these bytes: {expected}, not {sizes}")
        packed = b"".join(inputs[key] for key in expected)
        _require_in_range(name, packed, drawn)
        await self.launch(name, packed, sum(1 << draws.index(key) for key in drawn))

    async def run(self, name: str, /, **inputs: bytes) -> dict[str, bytes]:
        operation = build.OPERATIONS.get(name, {})
        claims = (key for key in operation.get("claims", ()) if key in inputs)
        if any(len(inputs[key]) != operation["inputs"][key] for key in claims):
            self.cycles = None
            return {"valid": b"\0"}
        await self.start(name, **inputs)
        return await self.finish(name)
