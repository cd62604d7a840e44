"""Chains over points of any type, with a check at each step, and the theta tutorial."""

import ast
import re
from dataclasses import dataclass
from typing import NamedTuple

import pytest

import isocore
from isocore.chains.techniques import Techniques
from isocore.curves import Conditions, theta
from isocore.design.recipe import Recipe
from isocore.lang import Fp, operation
from isocore.params.primes import plain_prime
from isocore.protocols import Degree, isogeny_chain
from support import EXAMPLES, ROOT

LENGTH = 9
P = 2**61 - 259  # 1 mod 4, so -1 is a square


@dataclass
class Triple:
    x: Fp
    z: Fp
    steps: Fp


class Scale(NamedTuple):
    factor: Fp


def multiply(point, curve):
    return Triple(point.x * 3, point.z, point.steps)


def isogeny(kernel, curve):
    return Scale(curve.factor + kernel.x), kernel.z


def evaluate(point, z):
    return Triple(point.x * z, point.z, point.steps + 1)


def check(kernel, image):
    """Neither the product of the zero values nor their sum of squares would see these fail."""
    i = pow(2, P // 4, P)
    is_fifth = (kernel.steps - 4) ** (P - 1) - 1
    return Conditions([is_fifth * (kernel.z - 2), is_fifth * (kernel.z - 2) * i], [image.factor])


@operation("walk", x=Fp, z=Fp, start=Fp)
def walk(x, z, start):
    degree, kernel = Degree(multiply, isogeny, evaluate, check), Triple(x, z, Fp(0))
    curve, [point], passed = isogeny_chain(degree, LENGTH, kernel, Scale(start), [kernel])
    return {"y": [curve.factor, point.x, point.steps], "passed": passed}


@pytest.mark.parametrize("techniques", [Techniques(), Techniques(lag=0, batch=1, overlap=False)])
def test_own_types_and_a_check_at_each_step(techniques):
    recipe = Recipe(plain_prime(P), techniques=techniques, effort=0, declarations=(walk,))
    core = isocore.Core(recipe)

    def sums(z):
        return [sum(5 * 3 ** (LENGTH - 1 - k) * z**k for k in range(n + 1)) for n in range(LENGTH)]

    for z, start, passed in ((2, 1, 1), (3, 1, 0), *((2, P - total, 0) for total in sums(2))):
        result = core.run("walk", {"x": 5, "z": z, "start": start}, "model")
        expected = (start + sums(z)[-1], 5 * z**LENGTH, LENGTH)
        assert result["y"] == b"".join((n % P).to_bytes(8, "little") for n in expected)
        assert result["passed"] == bytes([passed])


def j_invariant(a, p):
    """256 (A^2 - 3)^3 / (A^2 - 4), in wire format."""

    def times(u, v):
        return (u[0] * v[0] - u[1] * v[1]) % p, (u[0] * v[1] + u[1] * v[0]) % p

    re, im = times(a, a)
    base, scale = (re - 3, im), 256 * pow((re - 4) ** 2 + im**2, -1, p)
    j = times(times(times(base, base), base), ((re - 4) * scale, -im * scale))
    return b"".join(part.to_bytes(4, "little") for part in j)


@pytest.mark.long
def test_the_theta_tutorial(cli, tmp_path):
    """By Kani's lemma, this chain ends on the two curves that it starts from."""
    page = (ROOT / "docs/theta.md").read_text().replace("\\\n", "")
    (tmp_path / "examples").symlink_to(EXAMPLES)
    _, running, _ = lines = re.findall(r"^isocore (.*)", page, re.MULTILINE)
    made, done, built = (cli(line, "--json") for line in lines)
    data = bytes.fromhex(re.search(r" a=(\w+)", running)[1])
    parts = [int.from_bytes(data[k : k + 4], "little") for k in range(0, 16, 4)]
    js = b"".join(j_invariant(a, int(made.json["p"], 16)) for a in (parts[:2], parts[2:]))
    assert done.json["outputs"] == {"j": js.hex(), "valid": "01"}
    assert f"{built.json['operations'][0]['cycles']:,} cycles" in page and js.hex() in page

    spoilt = cli(running.replace("xs=d0", "xs=d1").replace("--check", "--backend model --json"))
    assert (spoilt.status, spoilt.json["outputs"]["valid"]) == (1, "00")


def test_the_tutorial_uses_only_documented_names():
    manual = "".join((ROOT / f"docs/{page}.md").read_text() for page in ("programs", "theta"))
    tree = ast.parse((EXAMPLES / "theta_chain.py").read_text())
    imports = (node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom))
    names = {a.name for node in imports if node.module.startswith("isocore") for a in node.names}
    names |= {node.attr for node in ast.walk(tree) if isinstance(node, ast.Attribute)} - {"append"}
    assert [n for n in names | {*theta.__all__} if not re.search(rf"[`@.]{n}\b", manual)] == []
