"""Hands a build's figures to the page's templates."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from isocore.backend.compiler import Compiled
from isocore.chains.chain import ChainRecord
from isocore.design.folder import Build
from isocore.host import templates
from isocore.ir.graph import Trace
from isocore.machine.isa import Op
from isocore.protocols.catalog import WARNING
from isocore.reports import triangle
from isocore.reports.page import accounts, charts, course, timeline
from isocore.reports.page.charts import counted
from isocore.reports.page.runs import Runs, Variant
from isocore.run.backends import Target
from isocore.strategy.moves import Strategy

PACKAGE = "isocore.reports"


class Chain(NamedTuple):
    operations: list[str]
    formula: str
    svg: str


def _chains(traces: Sequence[Trace]) -> Iterator[Chain]:
    """Operations that follow the same strategy share one drawing."""
    users: dict[tuple[str, int, Strategy], list[str]] = {}
    for trace in traces:
        for record in (trace.onward or trace).annotations:
            if isinstance(record, ChainRecord):
                chain = record.formula, record.leaves, record.plan.strategy
                users.setdefault(chain, []).append(trace.name)
    for (formula, leaves, moves), names in users.items():
        svg = triangle.triangle_svg(leaves, moves, size=triangle.NARROWEST_WIDTH)
        yield Chain(names, formula, svg)


OPTIONAL = {Op.MUL2: "Fp2 product latency", Op.INVERT: "inversion latency"}


def _facts(built: Build) -> Mapping[str, object]:
    core = built.core
    return {
        "build_id": built.id,
        "program": built.program_name,
        "prime": counted(built.params.bits, "bit"),
        "product latency": counted(core.latency(Op.MUL), "cycle"),
        "product interval": counted(core.hold(Op.MUL), "cycle"),
        **{
            name: counted(core.latency(op), "cycle")
            for op, name in OPTIONAL.items()
            if op in core.ops
        },
        "sum latency": counted(core.latency(Op.ADD), "cycle"),
        "registers": built.used["registers"],
        "ROM words": built.used["rom_words"],
        "effort": built.record.recipe.effort,
        "hardened": "yes" if core.hardened else "no",
    }


def render(
    target: Target, compiled: Compiled | str, runs: Runs, variants: Sequence[Variant]
) -> str:
    """In place of the compile that made the ROM, `compiled` may say why there is none."""
    built, core = target.build, target.core
    timed = list(runs.accounts.values())
    fitting = [variant for variant in variants if not variant.problem]
    from_source: dict[str, object]
    if isinstance(compiled, str):
        from_source = {"no_source": compiled, "routines": built.routines, "chains": []}
    else:
        charges = accounts.charges(compiled, accounts.total_calls(timed))
        chains = list(_chains(compiled.traces))
        from_source = {"no_source": None, "charges": charges, "chains": chains}
    templates.environment(PACKAGE).filters |= charts.FILTERS
    page = templates.render(
        PACKAGE,
        "page.html",
        params=built.params.name,
        core=core,
        warning=WARNING if WARNING in target.notes else None,
        facts=_facts(built),
        accounts=timed,
        exchanges=runs.exchanges,
        branching={n: f["declassified"] for n, f in built.figures.items() if f["branches"]},
        untimed=runs.untimed,
        significant=accounts.significant_blocks(timed),
        significant_share=accounts.SIGNIFICANT_SHARE,
        timeline=timeline,
        courses=runs.courses,
        undrawn=runs.undrawn,
        columns=course.COLUMNS,
        odd_degrees={n: f["isogenies"] for n, f in built.figures.items() if f["isogenies"]},
        triangle_colours=triangle.COLOURS,
        variants=variants,
        scaling={name: [variant.work[name] for variant in fitting] for name in runs.accounts},
        dsps=[variant.multipliers * core.multiplier.dsp for variant in fitting],
        **from_source,
    )
    # Users' names may hold control characters and lone surrogates, which no page may.
    return "".join(c if c.isprintable() or c == "\n" else "\ufffd" for c in page)
