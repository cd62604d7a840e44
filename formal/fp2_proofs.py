"""The proofs of the units that an Fp2-wide core adds around its multipliers and its write port."""

from collections.abc import Iterator

from designs import P32, P45, P751, preset, sliced
from tasks import HIGH, LOW, Proof

from isocore.machine.cores import CoreOptions


def fp2_proofs() -> Iterator[Proof]:
    lost_carry, undoubled = {"*.u_sum.carried": LOW}, {"*.u_a.doubles_i": LOW}
    for spacing, params, options, slice_bits, bug in (
        (1, P45, CoreOptions("turbo", digit_bits=13), 48, lost_carry),
        (2, P32, CoreOptions("turbo", 2, digit_bits=12), 16, undoubled),
    ):
        design, cycles = sliced(params, options, slice_bits), 7 + 2 * spacing
        assert design.core.spacing == spacing
        yield Proof(
            f"fp2_mult_{spacing}",
            "isocore_fp2_proof",
            design,
            bug,
            depth=cycles,
            reach=cycles + 2 * spacing + 1,
            contracts=("isocore_fp2_mult",),
            quick=False,
        )
    one_source = {"*.gen_slice?1?.high": HIGH}
    yield Proof("gather", "isocore_gather_proof", preset(P751, "turbo"), one_source, 2, 4)
