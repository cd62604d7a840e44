"""Pairings, logarithms, bases and residues, against affine points and Python's integers."""

import random
import re
from itertools import pairwise

import pytest

import isocore
import reference
from isocore.lang import Bytes, Data, Elements, Fp, Fp2, operation, select
from isocore.lang.context import ProgramError, evaluating
from isocore.lang.plain import Plain
from isocore.params.bases import bob_basis
from isocore.params.primes import plain_prime, sidh_prime
from isocore.torsion import Ring, logarithms, tate, torsion_basis
from reference import Complex, add, multiple, negative
from support import EXAMPLES, P64, P105, ROOT, quick

WITH_COFACTOR = sidh_prime(20, 13, 11)
PRIMES = pytest.mark.parametrize(
    "params", quick([P64, P105, WITH_COFACTOR], WITH_COFACTOR), ids=lambda p: p.name
)
BOTH = pytest.mark.parametrize("prime", [2, 3])


def exponents(params, prime):
    most = params.factors[prime]
    return most, most - 1, most // 2, 2, 1


def element(value):
    return Fp2(int(value.re), int(value.im))


def known(params, value):
    return Complex(params.p, value.re.handle, value.im.handle)


def random_curve(params, generator):
    bases = bob_basis(params)
    sk = generator.randbytes(4)
    return reference.round_of(params, "b", sk, [Complex(params.p, *x) for x in bases])[0]


def random_point(a, generator):
    while True:
        x = Complex(a.p, generator.randrange(a.p), generator.randrange(a.p))
        if point := reference.lift(a, x):
            return point


def paired(params, a, p, r, prime, exponent):
    xs = (element(point[0]) for point in (p, r, add(a, p, negative(r))))
    return known(params, tate(list(xs), element(a), prime, exponent))


def miller(a, p, r, order):
    """The textbook's reduced Tate pairing."""

    def line(first, second):
        if (total := add(a, first, second)) is None:
            return None, r[0] - first[0]
        (x, y), (u, v) = first, second
        slope = (x * (x * 3 + a * 2) + 1) / (y * 2) if x == u else (v - y) / (u - x)
        return total, (r[1] - y - slope * (r[0] - x)) / (r[0] - total[0])

    value, point = Complex(a.p, 1), p
    for bit in f"{order:b}"[1:]:
        point, factor = line(point, point)
        value = value * value * factor
        if bit == "1":
            point, factor = line(point, p)
            value = value * factor
    return value ** ((a.p**2 - 1) // order)


def basis_on(params, a, prime, exponent):
    points, is_found = torsion_basis(element(a), prime, exponent)
    assert is_found.handle
    curve, p, q = reference.basis_of([known(params, x) / known(params, z) for x, z in points])
    assert curve == a
    return p, q


@PRIMES
@BOTH
def test_the_pairing_is_millers_bilinear_and_not_degenerate_on_a_basis(params, prime):
    generator = random.Random(prime)
    for exponent in exponents(params, prime)[:4]:
        a, order = random_curve(params, generator), prime**exponent
        with evaluating(Plain(params)):
            p, q = basis_on(params, a, prime, exponent)
            assert multiple(a, order, p) is multiple(a, order, q) is None
            assert prime == 3 or multiple(a, order // 2, q)[0] == 0

            r, s = (random_point(a, generator) for _ in range(2))
            own = paired(params, a, p, r, prime, exponent)
            assert own == miller(a, p, r, order)
            other = paired(params, a, p, s, prime, exponent)
            assert paired(params, a, p, add(a, r, s), prime, exponent) == own * other
            m = prime * generator.randrange(order) + 1
            combined = add(a, multiple(a, m, p), multiple(a, prime, q))
            wanted = own**m * paired(params, a, q, r, prime, exponent) ** prime
            assert paired(params, a, combined, r, prime, exponent) == wanted

            # Below the full exponent the torsion is a multiple of other points, and pairs to less.
            full = basis_on(params, a, prime, params.factors[prime])
            lowered = multiple(a, prime ** (params.factors[prime] - exponent), full[0])
            root = paired(params, a, lowered, full[1], prime, exponent)
            assert root**order == 1 and root ** (order // prime) != 1


def root_of_order(params, prime, exponent, generator):
    while True:
        base = Complex(params.p, generator.randrange(params.p), 1)
        root = base ** ((params.p**2 - 1) // prime**exponent)
        if root ** (prime ** (exponent - 1)) != 1:
            return root


@PRIMES
@pytest.mark.parametrize(("prime", "window"), [(2, 1), (2, 2), (2, 5), (3, 1), (3, 2), (3, 3)])
def test_a_logarithm_is_the_exponent(params, prime, window):
    generator = random.Random(window)
    for exponent in exponents(params, prime):
        order, root = prime**exponent, root_of_order(params, prime, exponent, generator)
        wanted = [0, order - 1, order // 2, generator.randrange(order)]
        with evaluating(Plain(params)):
            values = [element(root**n) for n in wanted]
            for base in (element(root), (int(root.re), int(root.im))):
                found = logarithms(values, base, prime, exponent, window)
                assert [n.value.handle for n in found] == wanted


@PRIMES
@BOTH
def test_residues_are_pythons(params, prime):
    generator = random.Random(prime)
    for exponent in exponents(params, prime):
        ring, n = Ring(prime, exponent), prime**exponent
        edges = [0, 1, n - 1, n, prime, n // prime, 256**40 - 1]
        numbers = edges + [generator.getrandbits(generator.randrange(1, 320)) for _ in range(30)]
        with evaluating(Plain(params)):
            for a, b in [*zip(edges, edges, strict=True), *pairwise(numbers)]:
                x = ring.from_bytes(Bytes(a.to_bytes((a.bit_length() + 7) // 8, "little")))
                y = ring(b)
                inverse = pow(a, -1, n) if a % prime else 0
                found = x, x + y, x - y, -x, x * y, 7 - x, x * -5, x.inverse()
                wanted = a, a + b, a - b, -a, a * b, 7 - a, a * -5, inverse
                assert [r.to_bytes().handle for r in found] == [
                    (w % n).to_bytes(ring.size, "little") for w in wanted
                ]
                assert x.is_unit().handle == (a % prime != 0)
                assert x.equals(y).handle == ((a - b) % n == 0)


@pytest.mark.parametrize("core", quick(["fast", "turbo", "classic", "small"], "fast"))
@pytest.mark.parametrize("prime", quick([2, 3], 2))
def test_a_program_finds_a_points_coefficient_on_the_core(core, prime):
    """With R = [m]P + [n]Q, T(P, R) is T(P, Q)^n."""
    exponent, generator = P64.factors[prime], random.Random(1)

    @operation("coefficient", a=Fp2, xs=Elements(Fp2, 2), factor=Data(9))
    def coefficient(a, xs, factor):
        basis, is_found = torsion_basis(a, prime, exponent)
        base, value = (tate(own, a, prime, exponent) for own in (basis, [basis[0], *xs]))
        [n] = logarithms([value], base, prime, exponent)
        ring = Ring(prime, exponent)
        return {"n": select(is_found, n * ring.from_bytes(factor), ring(0)).to_bytes()}

    a, order = random_curve(P64, generator), prime**exponent
    with evaluating(Plain(P64)):
        p, q = basis_on(P64, a, prime, exponent)
    m, n, factor = (generator.randrange(order) for _ in range(3))
    r = add(a, multiple(a, m, p), multiple(a, n, q))
    inputs = {
        "a": reference.encode(P64, a),
        "xs": reference.encode(P64, r[0], add(a, p, negative(r))[0]),
        "factor": factor.to_bytes(9, "little"),
    }
    prime_file = EXAMPLES / "cocotb/p64.toml"
    built = isocore.build(prime_file, program=[coefficient], protocol="none", effort=0, core=core)
    found = built.run("coefficient", inputs, "model")["n"]
    assert int.from_bytes(found, "little") == n * factor % order


@pytest.mark.parametrize("prime", quick([2, 3], 2))
def test_a_search_ends_on_the_curve_that_it_cannot_serve(prime):
    with evaluating(Plain(P64)):
        assert not torsion_basis(0, prime, 2)[1].handle


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Ring(5, 2)(1), "power of 2 or of 3"),
        (lambda: Ring(3, 20)(1), "exponents from 1 to 19"),
        (lambda: Ring(2, 0).from_bytes(Bytes(b"1")), "exponents from 1 to 33"),
        (lambda: Ring(2, 3)(1) + Ring(3, 2)(1), "two rings"),
        (lambda: Ring(2, 3)(1) * Fp(1), "takes an integer, not Fp"),
        (lambda: Ring(2, 3)(1) == 1, "branch on a secret"),
        (lambda: tate([1, 2], 6, 2, 3), "list of 3 items"),
        (lambda: tate([1, 2, "x"], 6, 2, 3), "element of Fp2"),
        (lambda: logarithms([], (1, 0), 2, 3), "1 to 8 items"),
        (lambda: logarithms([1], (0, 1), 2, 3), "must have order 2\\^3"),
        (lambda: logarithms([1], (0, 1), 3, 3, 4), "window must be from 1 to 3"),
        (lambda: torsion_basis(None, 2, 3), "element of Fp2"),
    ],
)
def test_mistakes_name_their_cause(mistake, cause):
    with evaluating(Plain(P64)), pytest.raises(ProgramError, match=cause):
        mistake()


def test_the_manuals_example(cli, tmp_path):
    manual = (ROOT / "docs/torsion.md").read_text()
    (tmp_path / "find.py").write_text(re.findall(r"```python\n(.*?)```", manual, re.DOTALL)[0])
    a = Complex(P64.p, 6)
    with evaluating(Plain(P64)):
        p, q = basis_on(P64, a, 2, P64.e2)
    r = add(a, multiple(a, 1234, p), multiple(a, 0x0567, q))
    xs = reference.encode(P64, r[0], add(a, p, negative(r))[0]).hex()
    done = cli(f"run p64.toml coefficient xs={xs} --program find.py --backend plain --json")
    assert done.json["outputs"] == {"n": "6705000000", "valid": "01"}


def test_a_modulus_that_leaves_no_room_is_refused():
    with evaluating(Plain(plain_prime(2**61 - 1))), pytest.raises(ProgramError, match="no room"):
        Ring(2, 60)(3) * 3
