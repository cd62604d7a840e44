"""SIKE with compressed keys beside plain SIKE, its pieces, and the example's signature."""

import runpy
from functools import cache
from random import Random
from statistics import fmean
from typing import Any

from benchmarks.area import area_of
from benchmarks.common import ROOT, ROUTED, cycles, table
from isocore import Core, build
from isocore.lang import Bytes, Data, Elements, Fp2, operation
from isocore.lang.operations import Operation
from isocore.torsion import Ring, bases, logarithms, tate, torsion_basis

PROTOCOL = "sike-compressed"
KEYGEN, ENCAPS, DECAPS = (f"{PROTOCOL}-{name}" for name in ("keygen", "encaps", "decaps"))
SETS = ("p434", "p503", "p610", "p751")
SAMPLES = 10
PASSES = bases.NUMBERS // bases.AT_ONCE, bases.INDICES // bases.AT_ONCE  # at most, in each search
ELKHATIB = "5.4%", "none", "5.0%", "2.1%"  # their Table 7, on an x86-64


@cache
def _core(name: str, **flags: Any) -> Core:
    return build(name, protocol=PROTOCOL, **flags)


def _profiles(name: str, **flags: Any) -> list[Any]:
    """The compiler's counts, in which each search ends in its first pass."""
    return _core(name, **flags).target.recipe.compiled.profiles


def _means(core: Core) -> list[int]:
    """Of key generation and encapsulation, on the model."""
    generator, runs = Random(0), []
    sizes = {spec["name"]: spec["size"] for spec in core.operations[KEYGEN]["inputs"]}
    for _ in range(SAMPLES):
        keys = core.run(KEYGEN, {key: generator.randbytes(n) for key, n in sizes.items()}, "model")
        sent = core.run(ENCAPS, {"pk": keys["pk"], "m": generator.randbytes(sizes["s"])}, "model")
        runs.append((keys.cycles or 0, sent.cycles or 0))
    return [round(fmean(column)) for column in zip(*runs, strict=True)]


def beside_plain() -> str:
    def row(name: str) -> tuple[object, ...]:
        (keygen, encaps), decaps = _means(_core(name)), _core(name).operations[DECAPS]["cycles"]
        plain = build(name, protocol="sike")
        theirs = plain.operations["sike-keygen"]["cycles"], cycles(plain)
        ratio = f"**{(encaps + decaps) / theirs[1]:.2f}**"
        return name, keygen, encaps, decaps, encaps + decaps, *theirs, ratio

    headings = "Keygen", "Encaps", "Decaps", "Both", "Plain keygen", "Plain, both", "Ratio of both"
    return table(("Prime", *headings), map(row, SETS))


def searches() -> str:
    def row(name: str) -> list[object]:
        cells: list[object] = [name]
        for own, passes in zip(_profiles(name), PASSES, strict=False):
            cells += own.cycles, own.optional_cycles // (passes - 1), own.most_cycles
        return cells

    kinds = ("Keygen", "Encaps")
    headings = (text for kind in kinds for text in (f"{kind}, least", "Each pass more", "Worst"))
    return table(("Prime", *headings), map(row, SETS))


def tables() -> str:
    def row(label: str, name: str, **flags: Any) -> tuple[object, ...]:
        compiled = _core(name, **flags).target.recipe.compiled
        sizes = len(compiled.image.constants), len(compiled.image.words), compiled.registers_used
        return f"`{label}`", *sizes, *(own.cycles for own in compiled.profiles[:2])

    rows = [row(name, name) for name in SETS]
    rows.insert(1, row("p434 --no-tables", "p434", tables=False))
    headings = "Constants", "ROM words", "Registers", "Keygen, least", "Encaps, least"
    return table(("Build", *headings), rows)


def odd_power() -> str:
    def counts(**flags: Any) -> list[int]:
        keygen, encaps, decaps = (own.cycles for own in _profiles("p610", **flags))
        return [keygen, encaps, decaps, encaps + decaps]

    without, usual = counts(odd_power=False), counts()
    gains = (f"{1 - new / old:.1%}" for old, new in zip(without, usual, strict=True))
    rows = (
        ("`--no-odd-power`", *without),
        ("The default", *usual),
        ("**Gain**", *gains),
        ("Elkhatib et al., Table 7, in software (published)", *ELKHATIB),
    )
    return table(("p610", "Keygen", "Encaps", "Decaps", "Both"), rows)


def area() -> str:
    figures = area_of(name="p751", protocol=PROTOCOL)
    return table(("Build", *ROUTED[3:]), [(f"`p751 --protocol {PROTOCOL}`", *figures[1:5])])


def _pieces(prime: int, exponent: int) -> dict[str, Operation]:
    ring = Ring(prime, exponent)

    @operation("pairing", xs=Elements(Fp2, 3), a=Fp2)
    def pairing(xs: list[Fp2], a: Fp2) -> dict[str, Any]:
        return {"y": tate(xs, a, prime, exponent)}

    @operation("logarithm", x=Fp2, base=Fp2)
    def logarithm(x: Fp2, base: Fp2) -> dict[str, Any]:
        return {"y": logarithms([x], base, prime, exponent)[0].to_bytes()}

    @operation("basis", a=Fp2)
    def basis(a: Fp2) -> dict[str, Any]:
        return {"y": torsion_basis(a, prime, exponent)}

    @operation("product", a=Data(ring.size), b=Data(ring.size))
    def product(a: Bytes, b: Bytes) -> dict[str, Any]:
        return {"y": (ring.from_bytes(a) * ring.from_bytes(b)).to_bytes()}

    @operation("inverse", a=Data(ring.size))
    def inverse(a: Bytes) -> dict[str, Any]:
        return {"y": ring.from_bytes(a).inverse().to_bytes()}

    return {
        "`tate`": pairing,
        "`logarithms`, of one value to a base that is an input": logarithm,
        "`torsion_basis`, if its first pass ends the search": basis,
        "A product of residues": product,
        "An inverse of a residue": inverse,
    }


def pieces() -> str:
    columns = []
    for order in ((2, 216), (3, 137)):
        own = _pieces(*order)
        core = build("p434", program=list(own.values()), protocol="none")
        columns.append([profile.cycles for profile in core.target.recipe.compiled.profiles])
    return table(("Cycles at p434", "2^216", "3^137"), zip(own, *columns, strict=True))


def signature() -> str:
    example = runpy.run_path(str(ROOT / "examples" / "sidh_signature.py"))
    core, rounds = build("p503", program=example["PROGRAM"], protocol="none"), example["ROUNDS"]
    own = {name: figures["cycles"] for name, figures in core.operations.items()}
    opening = (own["open-nonce"] + own["open-image"]) // 2
    rows = (
        ("`keygen`", own["keygen"]),
        ("`commit`, for each round of signing", own["commit"]),
        ("`open-nonce`, to verify a round whose bit is 0", own["open-nonce"]),
        ("`open-image`, to verify a round whose bit is 1", own["open-image"]),
        (f"{rounds} rounds of signing", rounds * own["commit"]),
        (f"{rounds} rounds of verifying, half of each kind", rounds * opening),
    )
    return table(("p503", "Cycles"), rows)


SECTIONS = {
    "compressed": beside_plain,
    "compressed-searches": searches,
    "compressed-tables": tables,
    "compressed-odd-power": odd_power,
    "compressed-area": area,
    "torsion": pieces,
    "sidh-signature": signature,
}
