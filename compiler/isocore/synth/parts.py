"""What a netlist's cells take of a part, and what each part has."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass

from isocore.host.errors import CheckError, unknown
from isocore.machine.capacity import PART, PART_BLOCK_RAMS, PART_DSPS
from isocore.synth.netlist import LABELS, Unit

# For each kind of cell, the resource that it takes and how much.
Weights = Mapping[str, tuple[str, float]]

# From the 7 Series CLB user guide (UG474). Block RAMs are counted in 36-kbit blocks.
XC7_CELLS: Weights = {
    **{f"LUT{inputs}": ("lut", 1) for inputs in range(1, 7)},
    **dict.fromkeys(("INV", "SRL16E", "SRLC32E", "RAM32X1S", "RAM64X1S"), ("lut", 1)),
    **dict.fromkeys(("RAM32X1D", "RAM64X1D", "RAM128X1S"), ("lut", 2)),
    **dict.fromkeys(("RAM32M", "RAM64M", "RAM128X1D", "RAM256X1S"), ("lut", 4)),
    **dict.fromkeys(("CARRY4", "MUXF7", "MUXF8"), ("lut", 0)),
    **dict.fromkeys(("FDRE", "FDSE", "FDCE", "FDPE"), ("ff", 1)),
    "DSP48E1": ("dsp", 1),
    "RAMB36E1": ("bram", 1),
    "RAMB18E1": ("bram", 0.5),
}
# As nextpnr counts them before packing. Block RAMs have 18 kbit.
ECP5_CELLS: Weights = {
    "LUT4": ("lut", 1),
    "CCU2C": ("lut", 2),
    "TRELLIS_DPR16X4": ("lut", 6),
    **dict.fromkeys(("PFUMX", "L6MUX21", "EHXPLLL"), ("lut", 0)),
    "TRELLIS_FF": ("ff", 1),
    "MULT18X18D": ("dsp", 1),
    "DP16KD": ("bram", 1),
}
NAMES = {"lut": "LUTs", "ff": "flip-flops", "dsp": "DSPs", "bram": "block RAMs"}
ADVICE = {
    "dsp": "lower --multipliers or --digit-bits, or set --lane-dsp",
    "bram": "try --no-tables, or lower --rom-words or --registers",
}


@dataclass(frozen=True)
class Area:
    lut: int
    ff: int
    dsp: int
    bram: float


@dataclass(frozen=True)
class Part:
    name: str
    capacity: Area

    def shortage(self, area: Area) -> str | None:
        """Why the area does not fit, if it does not."""
        used, there = asdict(area), asdict(self.capacity)
        short = [key for key in NAMES if used[key] > there[key]]
        if not short:
            return None
        needs = ", and ".join(f"{used[key]:,} {NAMES[key]} of {there[key]:,}" for key in short)
        advice = dict.fromkeys(ADVICE.get(key, ADVICE["dsp"]) for key in short)
        return f"the design does not fit the {self.name}: it needs {needs}; {'; '.join(advice)}"


LFE5U_85F = Area(83_640, 83_640, 156, 208)
XC7_PARTS = {
    PART: Part(f"{PART}ffg1157-3", Area(433_200, 866_400, PART_DSPS, PART_BLOCK_RAMS)),
    "xc7k325t": Part("xc7k325tffg900-2", Area(203_800, 407_600, 840, 445)),
    "xc7a200t": Part("xc7a200tsbg484-1", Area(134_600, 269_200, 740, 365)),
    "xc7a100t": Part("xc7a100tcsg324-1", Area(63_400, 126_800, 240, 135)),
    "xc7a35t": Part("xc7a35tcpg236-1", Area(20_800, 41_600, 90, 50)),
}


def xc7_part(name: str) -> Part:
    """By its short name, or its full one."""
    known = XC7_PARTS | {part.name: part for part in XC7_PARTS.values()}
    if name not in known:
        raise unknown("part", name, XC7_PARTS)
    return known[name]


def area_of(cells: Mapping[str, int], weights: Weights) -> Area:
    if strange := set(cells) - set(weights):
        raise CheckError(f"the netlist has cells of unknown size: {', '.join(sorted(strange))}")
    total = dict.fromkeys(NAMES, 0.0)
    for cell, count in cells.items():
        resource, each = weights[cell]
        total[resource] += each * count
    bram = int(total["bram"]) if total["bram"].is_integer() else total["bram"]
    return Area(int(total["lut"]), int(total["ff"]), int(total["dsp"]), bram)


def unit_areas(top: Unit, weights: Weights) -> dict[str, Area]:
    """Units with one label, such as the lanes, are added up."""
    present = {unit.label for unit in top.walk()}
    labels = (label for label in LABELS.values() if label in present)
    return {label: area_of(top.cells(label), weights) for label in labels}
