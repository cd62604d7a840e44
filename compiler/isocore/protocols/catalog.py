"""Gathers the operations of a build: built-in protocols, and what a user's program adds."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from isocore.chains.public import Setting, arranged
from isocore.chains.techniques import Techniques
from isocore.host.errors import InputError, unknown
from isocore.ir.signature import Exchange
from isocore.lang.context import ProgramError
from isocore.lang.operations import Operation, Replacement
from isocore.lang.tracer import Library
from isocore.params.primes import Params
from isocore.protocols import csidh, isogeny, sidh, sike, sike_compressed, sqisign
from isocore.protocols.scheme import Offer, Request, Sample

# Operations are numbered in this order, and a prime's own scheme is the first that suits it.
_MODULES = sidh, sike, csidh, sqisign, sike_compressed
SCHEMES = {module.SCHEME.name: module.SCHEME for module in _MODULES}
PROTOCOLS = (*SCHEMES, "none")
BROKEN = frozenset(("sidh", "sike", "sike-compressed"))
WARNING = "SIDH and SIKE are broken (Castryck and Decru, 2022). Use them only as benchmarks."


@dataclass(frozen=True)
class Program:
    operations: dict[str, Operation]  # in the order of their numbers
    exchanges: dict[str, Exchange]
    samples: dict[str, Sample]  # for the built-in ones of both
    built_in: frozenset[str]  # the operations that are not the user's
    narrowable: frozenset[str]  # those of them that Techniques.narrowing() makes smaller


def default_protocols(
    params: Params, operation: str = "", degree: int | None = None
) -> tuple[str, ...]:
    """The protocol that `operation` belongs to, or else, without a degree, the prime's own."""
    prefix = max((n for n in SCHEMES if f"{operation}-".startswith(f"{n}-")), key=len, default="")
    scheme, command = SCHEMES.get(prefix), operation[len(prefix) + 1 :]
    # On a prime that suits the scheme, a misspelt command should be compared with its own.
    if scheme and (command in scheme.commands or scheme.suits(params)):
        return (scheme.name,)
    if degree is not None:
        return ()
    return next(((name,) for name, scheme in SCHEMES.items() if scheme.suits(params)), ())


def gather(
    params: Params,
    protocols: Sequence[str],
    techniques: Techniques,
    harden: bool,
    defined: Sequence[object] = (),
    degree: int | None = None,
) -> Program:
    """`defined` holds whatever a program file defines; only its declarations count."""
    replacements = [item for item in defined if isinstance(item, Replacement)]
    offers = _offers(Request(params, techniques, harden, replacements), protocols, degree)
    setting = Setting(techniques, {length for offer in offers for length in offer.chains})
    own = [
        replace(item, function=arranged(setting)(item.function))
        for item in defined
        if isinstance(item, Operation)
    ]
    leading = [operation for offer in offers for operation in offer.operations]
    trailing = [operation for offer in offers for operation in offer.trailing]
    if not (leading or own):
        raise InputError(f"nothing to build for {params.name}: give --program FILE.py, or --degree")

    exchanges = [exchange for offer in offers for exchange in offer.exchanges]
    own_exchanges = [item for item in defined if isinstance(item, Exchange)]
    _require_distinct_names([*leading, *trailing, *exchanges, *own, *own_exchanges])
    operations = {operation.name: operation for operation in (*leading, *own, *trailing)}
    for exchange in own_exchanges:
        _require_rounds(exchange, operations)
    _require_strategies_used(params, setting, own)

    chained = (offer for offer in offers if offer.chains)
    return Program(
        operations,
        {exchange.name: exchange for exchange in (*exchanges, *own_exchanges)},
        {name: sample for offer in offers for name, sample in offer.samples.items()},
        frozenset(operation.name for operation in (*leading, *trailing)),
        frozenset(op.name for offer in chained for op in (*offer.operations, *offer.trailing)),
    )


def _offers(request: Request, protocols: Sequence[str], degree: int | None) -> list[Offer]:
    for protocol in protocols:
        if protocol not in PROTOCOLS:
            raise unknown("protocol", protocol, PROTOCOLS)
    offers = [scheme.offer(request) for name, scheme in SCHEMES.items() if name in protocols]
    if degree is not None:
        offers.append(isogeny.offer(request, degree))
    if request.replacements and not any(offer.takes_replacements for offer in offers):
        line = request.replacements[0].line
        raise ProgramError("this build has no protocol with that formula", line)
    return offers


def _require_distinct_names(declarations: Iterable[Operation | Exchange]) -> None:
    """The later of two is blamed, so the user's must come last."""
    taken: dict[str, Operation | Exchange] = {}
    for new in declarations:
        if old := taken.get(new.name):
            are_operations = isinstance(old, Operation) and isinstance(new, Operation)
            kind = "operations" if are_operations else "operations or exchanges"
            message = f"there are two {kind} named {new.name}; give this a name of its own"
            raise ProgramError(message, new.line)
        taken[new.name] = new


def _require_rounds(exchange: Exchange, operations: Mapping[str, Operation]) -> None:
    if not exchange.rounds:
        raise ProgramError(f"exchange {exchange.name!r} needs rounds", exchange.line)
    for step in exchange.rounds:
        if step.operation not in operations:
            problem = unknown(f"operation in {exchange.name}:", step.operation, operations)
            raise ProgramError(str(problem), exchange.line)


def _require_strategies_used(params: Params, setting: Setting, own: Sequence[Operation]) -> None:
    given = {strategy.leaves for strategy in setting.techniques.given}
    # Only running a user's operation shows its chains. Any costs will do for that.
    library = Library(params, lambda routine, _: 1 + len(routine.body))
    for operation in own:
        if not given <= setting.lengths:
            operation.trace(library)
    if unused := given - setting.lengths:
        lengths = " and ".join(map(str, sorted(setting.lengths)))
        found = f"the chains of this build have {lengths}"
        raise InputError(
            f"a strategy file has {min(unused)} leaves, but "
            f"{found if lengths else 'this build has no chain that follows a strategy'}"
        )
