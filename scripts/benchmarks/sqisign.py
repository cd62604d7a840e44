"""SQIsign's verifier: its cycles and area, and its routed time beside published software's."""

from benchmarks import software
from benchmarks.area import area_of
from benchmarks.artix import SQISIGN, routed_figures
from benchmarks.common import ROUTED, cycles, table
from isocore import Core, build
from isocore.hashing.keccak import RATE_BYTES
from isocore.params.sqisign import LEVELS
from isocore.protocols.sqisign import VERIFY

# Level 1, from the README of the crate sqisign-verify 0.6.1.
XEON_MHZ = 2800
SOFTWARE = {"Reference C with assembly": 11_300_000, "Reference C, portable": 18_900_000}
LANES = (2, 4, 7)


def routed() -> str:
    published = (
        (
            f"{name}, on a Xeon (published)",
            count,
            XEON_MHZ,
            f"{count / XEON_MHZ / 1000:.2f}",
            *[""] * 4,
        )
        for name, count in SOFTWARE.items()
    )
    own = [(f"`{flags}`", *routed_figures(design)) for flags, design in SQISIGN.items()]
    times = software.milliseconds()
    measured = "{:.2f} (least {:.2f})".format(*times) if times else "needs cargo"
    crate = "`sqisign-verify` 0.6.1, on the benchmark's machine", "", "", measured, *[""] * 4
    return table(("SQIsign verification, level 1", *ROUTED), [*own, crate, *published])


def levels() -> str:
    def row(name: str) -> tuple[object, ...]:
        core = build(name)
        sizes = {spec["name"]: spec["size"] for spec in core.operations[VERIFY]["inputs"]}
        inputs = {key: b"\2" * size for key, size in sizes.items()}
        short, longer = (
            core.run(VERIFY, inputs | {"msg": bytes(size)}, "model").cycles or 0
            for size in (0, RATE_BYTES)
        )
        worst = core.target.recipe.compiled.profiles[0].most_cycles
        usual, *area, _ = area_of(name=name)
        return f"`{name}`", usual, longer - short, worst, core.limits()[VERIFY], *area

    headings = "Set", "Cycles", "Each 136 bytes", "Worst case", "Limit", *ROUTED[3:]
    return table(headings, (row(f"sqisign{level}") for level in LEVELS))


def lanes() -> str:
    def cell(core: Core) -> str:
        return f"{cycles(core):,} ({core.limits()[VERIFY]})"

    rows = (
        (f"`{core}`", *(cell(build("sqisign1", core=core, multipliers=count)) for count in LANES))
        for core in ("turbo", "fast")
    )
    return table(("Multipliers", *LANES), rows)


SECTIONS = {"sqisign": routed, "sqisign-levels": levels, "sqisign-lanes": lanes}
