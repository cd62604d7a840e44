"""The proofs about a core with a random source, whose windows are cut to eight samples."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from designs import P32, P64, SHORT_NOISE, loadable, wiping
from tasks import HIGH, LOW, Proof

from isocore.machine.cores import CoreOptions


def random_proofs(others: Mapping[str, Proof]) -> Iterator[Proof]:
    """`others` holds the proofs that these repeat."""
    zeroize = replace(
        others["zeroize_loadable"],
        name="zeroize_random",
        design=loadable(P64, noise=SHORT_NOISE),
        bug={"*.u_sampler.units_rst_ni": HIGH},
        quick=False,
    )
    yield zeroize
    cycles = SHORT_NOISE.draw_cycles + 3
    yield Proof("draw", "isocore_draw_proof", zeroize.design, {"*.leans": LOW}, cycles, cycles + 2)
    yield replace(
        others["wipe_shifting"],
        name="wipe_random",
        design=wiping(P32, CoreOptions("fast", 2, digit_bits=8), noise=SHORT_NOISE),
        bug={"*.u_tests.clear_i": LOW},
    )
