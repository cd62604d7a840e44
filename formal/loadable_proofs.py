"""The proofs about a loadable core. Its RAMs may give any word, as its boot ROMs may."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from designs import P32, P64, loadable, wiping
from tasks import HIGH, LOW, PDR, SMT, Proof

from isocore.machine.cores import CoreOptions

MODELS = ("isocore_rom", "isocore_load_ram")


def loadable_proofs(others: Mapping[str, Proof]) -> Iterator[Proof]:
    """`others` holds the proofs that these repeat."""
    zeroize = replace(others["zeroize"], design=loadable(P64), models=MODELS, quick=False)
    own_wipe = {"*.u_store.wiping_i": LOW}
    yield replace(zeroize, name="zeroize_loadable", bug=own_wipe, reach=50, quick=True)
    yield replace(
        zeroize,
        name="load",
        top="isocore_load_proof",
        bug={"*.u_supervisor.loaded_i": HIGH},
        reach=50,
        engine=PDR,
        refuter=SMT,  # Yosys cannot read ABC's trace of this design
    )
    secrecy = replace(others["bus_secrecy"], design=loadable(P64, input_bytes=256), models=MODELS)
    yield replace(secrecy, name="bus_secrecy_loadable", reach=50, quick=False)
    yield replace(
        others["wipe_shifting"],
        name="wipe_loadable",
        design=wiping(P32, CoreOptions("fast", 2, digit_bits=8), is_loadable=True),
        bug={"u_decoder.rst_ni": HIGH},
    )
