"""Maps the inverter alone for the Artix-7 and prints its area, and on request its routed clock.

Usage: measure_inverter.py [--route] PRIME ...    Each prime is a name, such as p751.
"""

import argparse

from isocore.design.sources import rtl_sources
from isocore.emit.prefix import DEFAULT_PREFIX
from isocore.host import tools
from isocore.machine.inverter import Inverter
from isocore.params.parameter_file import load
from isocore.synth import netlist
from isocore.synth.report import DEFAULT_SECONDS
from isocore.synth.route import cached, nextpnr

FOLDERS = ("rtl/prim/", "rtl/invert/")
CELLS = {"LUT": ("LUT", "INV"), "FF": ("FD",), "CARRY4": ("CARRY4",), "DSP": ("DSP",)}
SEED = 1


def sources(inverter: Inverter) -> netlist.Sources:
    files = {
        path: text.encode() for path, text in rtl_sources().items() if path.startswith(FOLDERS)
    }
    bits = inverter.prime.bit_length()
    options = [f"-GPrimeBits={bits}", f"-GPrime={bits}'h{inverter.prime:x}"]
    options += [f"-GSteps={inverter.steps}", f"-GLatency={inverter.latency}"]
    return netlist.Sources(files, DEFAULT_PREFIX, "isocore_inverter", options)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--route", action="store_true")
    parser.add_argument("primes", nargs="+")
    arguments = parser.parse_args()
    for name in arguments.primes:
        inverter, deadline = Inverter.design(load(name).p), tools.Deadline(DEFAULT_SECONDS)
        unit = netlist.synthesise(sources(inverter), lambda _: netlist.script("xc7.ys"), deadline)
        print(f"{name}: {inverter.steps} steps, {inverter.latency} cycles")
        for label, kinds in CELLS.items():
            print(
                f"  {sum(n for kind, n in unit.cells().items() if kind.startswith(kinds))} {label}"
            )
        if arguments.route:
            routed, _ = cached.route(nextpnr.find(), unit, SEED, deadline)
            worst = routed.timing.paths[0]
            print(f"  {routed.timing.fmax_mhz:.1f} MHz, from {worst.start} to {worst.end}")


if __name__ == "__main__":
    main()
