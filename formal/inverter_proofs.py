"""The proofs of the whole inverter, at primes small enough to solve."""

from collections.abc import Iterator

from designs import P64, preset
from tasks import LOW, Proof

from isocore.machine.inverter import Inverter


def inverter_proofs() -> Iterator[Proof]:
    any_core = preset(P64, "fast")  # it only supplies the sources
    lost_carry, unreduced = {"*.gen_slice?1?.carries_in": LOW}, {"*.u_control.d_odd": LOW}
    for name, p, slice_bits, bug, quick in (
        ("inverter", 13, 3, lost_carry, True),
        ("inverter_wider", 61, 4, unreduced, False),
    ):
        inverter = Inverter.design(p, slice_bits)
        yield Proof(
            name,
            "isocore_inverter_proof",
            any_core,
            bug,
            depth=inverter.latency + 7,
            reach=inverter.latency + 6,
            contracts=("isocore_inverter",),
            parameters={
                "Prime": p,
                "Steps": inverter.steps,
                "Latency": inverter.latency,
                "Scale": inverter.scale,
                "SliceWidth": slice_bits,
            },
            quick=quick,
        )
