"""The proof of the whole trimmer, at a prime small enough to solve."""

from collections.abc import Iterator

from designs import P64, preset
from tasks import LOW, Proof

LOOK_BACK = 12  # a whole run of the proof's three steps and four slices, and a wipe before it


def trimmer_proofs() -> Iterator[Proof]:
    yield Proof(
        "trimmer",
        "isocore_trimmer_proof",
        preset(P64, "fast"),  # it only supplies the sources
        bug={"*.gen_slice?1?.above": LOW},
        depth=LOOK_BACK,
        reach=LOOK_BACK,
        contracts=("isocore_trimmer",),
    )
