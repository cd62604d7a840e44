"""What many tests share."""

import json
import os
import random
from functools import cache
from pathlib import Path

import pytest

import isocore
import reference
from isocore.backend.compiler import DEFAULT_EFFORT
from isocore.chains.techniques import Techniques
from isocore.design.program_file import ProgramFile
from isocore.design.recipe import Recipe
from isocore.machine.cores import CoreOptions
from isocore.params.bases import alice_basis, bob_basis
from isocore.params.parameter_file import load
from isocore.params.primes import csidh_prime, sidh_prime
from isocore.run.backends import Target
from isocore.run.serial.link import Port

ROOT = Path(__file__).parents[2]
EXAMPLES = ROOT / "examples"
VECTORS = Path(os.environ.get("ISOCORE_VECTORS", ROOT.parent / "shared" / "vectors"))
SIKE_SETS = ("p377", "p434", "p503", "p546", "p610", "p697", "p751")
CORES = ("fast", "classic", "small")
P64 = sidh_prime(33, 19)
P105 = sidh_prime(52, 33)  # its cores are lazy, with digits of 17 bits
CSIDH51 = csidh_prime([3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37, 101], bound=2)
CTIDH51 = csidh_prime(CSIDH51.degrees, scheme="ctidh", batches=[3, 4, 1, 4], bounds=[3, 2, 1, 2])
SQALE51 = csidh_prime(CSIDH51.degrees, scheme="sqale", key_degrees=9)
DCTIDH61 = csidh_prime(
    CSIDH51.degrees,
    cofactor=7,
    scheme="dctidh",
    e2=9,
    batches=[5, 1, 6],
    bounds=[2, 1, 3],
    negations=[(0, 2, 4)],
)

long = pytest.mark.long
needs_vectors = pytest.mark.skipif(not VECTORS.is_dir(), reason="no outside vectors")


def quick(values, *chosen):
    """Parameters of which only the chosen run in `make test`."""
    return [value if value in chosen else pytest.param(value, marks=long) for value in values]


def vector_file(name):
    return json.loads((VECTORS / name).read_text())


@cache
def target(
    params,
    core="fast",
    protocol="sidh",
    program=None,
    techniques=None,
    effort=DEFAULT_EFFORT,
    **options,
):
    return Target(
        Recipe(
            load(params) if isinstance(params, str) else params,
            CoreOptions(core, **options),
            techniques or Techniques(),
            effort,
            protocols=(protocol,),
            program_file=program and ProgramFile.read(program),
        )
    )


@cache
def core_of(chosen):
    """It keeps its simulator alive from test to test."""
    return isocore.Core(chosen.design)


def run(chosen, operation, backend="rtl", **values):
    if isinstance(backend, Port):
        board = {"port": backend.device, "baud": backend.baud, "port_timeout": backend.timeout}
        return core_of(chosen).run(operation, values, **board)
    return core_of(chosen).run(operation, values, backend)


def key(bits, value):
    return value.to_bytes((bits + 7) // 8, "little")


def keys(params, seed=0):
    generator = random.Random(seed)
    sizes = {"ska": params.alice_key_bits, "skb": params.bob_key_bits}
    return {name: key(bits, generator.getrandbits(bits)) for name, bits in sizes.items()}


def expected_exchange(params, secrets):
    return reference.exchange(params, (alice_basis(params), bob_basis(params)), **secrets)


def cycles_of(chosen, *operations):
    return sum(chosen.build.figures[name]["cycles"] for name in operations)


def exchange_cycles(chosen, name="sidh-exchange"):
    return cycles_of(chosen, *(step.operation for step in chosen.exchanges[name].rounds))
