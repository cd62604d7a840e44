"""The proofs about the wide multiplier's reduction in logic."""

from collections.abc import Iterator

from designs import in_logic
from tasks import HIGH, LOW, Proof

from isocore.params.primes import plain_prime


def reducers() -> Iterator[Proof]:
    """The digit is short, since a solver tries in effect each of its values."""
    lost_tile, stale_window = {"*.gen_tile?1?.product": LOW}, {"u_logic.keeps": HIGH}
    for stages, p, bug in (
        (1, 27 * 2**37 - 1, stale_window),
        (2, 3**8 * 2**33 - 1, lost_tile),
        (3, 3**29 * 2**35 - 1, lost_tile),
    ):
        design, cycles = in_logic(plain_prime(p), digit_bits=8), stages + 2
        assert design.core.multiplier.logic_stages == stages
        top = "isocore_logic_reducer_proof"
        yield Proof(f"logic_reducer_{stages}", top, design, bug, cycles, cycles, bounded=True)
