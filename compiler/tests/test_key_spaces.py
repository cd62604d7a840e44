"""The host, the core and the C driver each draw every key of a key space equally often."""

import ctypes
import itertools
import random
import subprocess
from collections import Counter
from dataclasses import asdict

import pytest

from isocore.chains.techniques import Techniques
from isocore.design import soc
from isocore.emit import integration
from isocore.host import tools, verilate
from isocore.lang import Key, operation
from isocore.lang.key_spaces import drawn
from isocore.params.primes import csidh_prime
from isocore.protocols.csidh.operations import operations
from odd_reference import exponents_of
from support import CSIDH51, long

DEGREES = 3, 5, 7, 11
COFACTOR = (CSIDH51.p + 1) // (4 * 3 * 5 * 7 * 11)
SETS = {
    "csidh": csidh_prime(DEGREES[:2], 2, COFACTOR * 77),
    "ctidh": csidh_prime(DEGREES, 1, COFACTOR, scheme="ctidh", batches=[1, 3], bounds=[0, 3]),
    "dctidh": csidh_prime(DEGREES, 1, COFACTOR, scheme="dctidh", batches=[3, 1], bounds=[2, 1]),
    "sqale": csidh_prime(DEGREES, 1, COFACTOR, scheme="sqale", key_degrees=3),
}
RULES = {
    "csidh": lambda e: max(map(abs, e)) <= 2,
    "ctidh": lambda e: not e[0] and sum(map(abs, e)) <= 3,
    "dctidh": lambda e: max(map(abs, e)) <= 1 and 0 in e[:3],
    "sqale": lambda e: [abs(n) for n in e] == [1, 1, 1, 0],
}
# The driver's own file, with a generator that tests can repeat, and a core that only succeeds.
STAND_INS = b"""
#include <string.h>
#include "isocore_csidh.c"

int randombytes(unsigned char *data, unsigned long long size) {
  static uint64_t state = 88172645463325252ull;
  while (size--) {
    state = state * 6364136223846793005ull + 1442695040888963407ull;
    *data++ = (unsigned char)(state >> 56);
  }
  return 0;
}
int isocore_start(unsigned operation, const isocore_input *inputs, size_t count) { return 0; }
int isocore_finish(const isocore_output *outputs, size_t count) { return 0; }
void isocore_erase(void *data, size_t size) { memset(data, 0, size); }
"""


def on_the_host(params, _):
    generator = random.Random(0)
    return lambda: params.key_space.draw(generator)


def on_the_core(params, _):
    [spec, *_], generator = operations(params, Techniques())[0].inputs(params), random.Random(0)
    draw = operation("draw", seed=Key(256))(lambda seed: {"sk": drawn(spec, seed)})
    return lambda: draw.evaluate(params, generator.randbytes(32))["sk"]


def in_c(params, folder):
    sizes = {"keygen": {"pk": 16}, "derive": {"ss": 8}, "validate": {"valid": 1}}
    entries = [
        {"name": own.name, "inputs": list(map(asdict, own.inputs(params))), "outputs": outputs}
        | {"cycles": 9, "branches": True}
        for own, outputs in zip(operations(params, Techniques()), sizes.values(), strict=True)
    ]
    facts = integration.Facts("0" * 16, "isocore", params, "fast", ("csidh",), False, entries)
    files = soc.common_files("isocore") | soc.own_files(facts, (), ())
    verilate.stage({name: text.encode() for name, text in files.items()}, folder)
    (folder / "driver/caller.c").write_bytes(STAND_INS)
    compiler = next((tools.prefix() / "bin").glob("*-conda-*-gnu-gcc"))
    subprocess.run(
        [compiler, "-shared", "-fPIC", "-o", "lib.so", "caller.c"],
        cwd=folder / "driver",
        check=True,
    )
    keypair = ctypes.CDLL(str(folder / "driver/lib.so")).isocore_csidh_keypair

    def draw():
        pk, sk = (ctypes.create_string_buffer(size) for size in (16, params.key_space.key_bytes))
        assert keypair(pk, sk) == 0
        return sk.raw

    return draw


@pytest.mark.parametrize("scheme", SETS)
@pytest.mark.parametrize(
    ("sampler", "each"),
    [
        (on_the_host, 100),
        (in_c, 100),
        (on_the_core, 10),
        pytest.param(on_the_core, 100, marks=long),
    ],
)
def test_every_key_is_equally_likely(scheme, sampler, each, tmp_path):
    params = SETS[scheme]
    vectors = itertools.product(range(-3, 4), repeat=len(params.degrees))
    expected, draw = set(filter(RULES[scheme], vectors)), sampler(params, tmp_path)
    assert params.key_space.key_count == len(expected)
    keys = [draw() for _ in range(each * len(expected))]
    assert {params.key_space.fault(sk) for sk in keys} == {None}
    counts = Counter(tuple(exponents_of(params, sk)) for sk in keys)
    assert set(counts) == expected
    # Pearson's statistic has a mean of n - 1, and twice that as its variance.
    statistic = sum((count - each) ** 2 / each for count in counts.values())
    assert statistic < len(expected) + 4 * (2 * len(expected)) ** 0.5
