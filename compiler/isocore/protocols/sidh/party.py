"""One side of SIDH on y^2 = x^3 + 6x^2 + x, with the conventions of SIKE's third round."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from isocore import curves
from isocore.chains.chain import Chain, Walk, stand_ins
from isocore.chains.three_point import Ladder, Table, climb
from isocore.curves import Curve, Point
from isocore.curves.batches import call
from isocore.curves.montgomery import j_fraction
from isocore.host.errors import InputError
from isocore.lang import Bit, Bytes, Fp, Fp2, Key, cost, operation, repeat, select, together
from isocore.lang.context import Job
from isocore.lang.operations import Declared, Operation
from isocore.params.bases import START_A, Basis, alice_basis, bob_basis, doublings_of_q
from isocore.params.primes import SidhPrime
from isocore.protocols.scheme import SEED, Request
from isocore.protocols.sidh.formulas import Multiply, chosen_formulas
from isocore.protocols.sidh.keys import (
    projective,
    public_key_bytes,
    public_key_from,
    scales_with_curve,
)

START_CURVE = Curve(Fp2((START_A + 2) // 4), Fp2(1))

# A table pays if it takes this share off a ladder step, and both sides' fit about 36 block RAMs.
LEAST_TABLE_SAVING = 0.2
MOST_TABLE_BITS = 1 << 20


class Start(NamedTuple):
    ladder: Ladder
    carried: list[Point]
    multiplying: Callable[[Point], Job]  # on the first curve


class _RealCurve(NamedTuple):
    """Scaled so that a24 lies in Fp. A product with it then takes two in Fp, not three."""

    a24: Fp
    c24: Fp2

    @staticmethod
    def of(curve: Curve) -> "_RealCurve":
        return _RealCurve(curve.a24.norm(), curve.c24 * curve.a24.conjugate())

    def scaled(self, scale: Fp) -> "_RealCurve":
        return _RealCurve(self.a24 * scale, self.c24 * scale)

    @property
    def curve(self) -> Curve:
        return Curve(Fp2(self.a24), self.c24)


def _scaled_start(scale: Fp) -> Curve:
    return Curve(START_CURVE.a24 * scale, START_CURVE.c24 * scale)


# A routine knows nothing of its arguments, so these three build in what is known of a first curve.
def multiply_at_start(multiply: Multiply, point: Point) -> Point:
    return multiply(point, START_CURVE)


def multiply_at_scaled_start(multiply: Multiply, point: Point, scale: Fp) -> Point:
    return multiply(point, _scaled_start(scale))


def multiply_at_key(multiply: Multiply, point: Point, real: _RealCurve) -> Point:
    return multiply(point, real.curve)


def affine_and_j(points: Sequence[Point], curve: Curve) -> tuple[list[Fp2], Fp2]:
    """One inversion serves both. A singular curve has j = 0, and must not spoil the points."""
    fraction = Point(*j_fraction(curve))
    fraction = select(fraction.z.is_zero(), Point(Fp2(0), Fp2(1)), fraction)
    *xs, j = curves.affine([*points, fraction])
    return xs, j


class Party:
    """Alice ("a"), who walks isogenies of degree 2^e2, or Bob ("b"), with 3^e3 * 5^e5."""

    def __init__(self, side: str, params: SidhPrime, request: Request) -> None:
        self.side, self.params = side, params
        self._techniques, self._harden = request.techniques, request.harden
        self._formulas = chosen_formulas(request.replacements, request.techniques)
        if side == "a":
            self.key_bits, self.factors = params.alice_key_bits, {2: params.e2}
            self.lengths, degree = [params.e2 // 2], 4
        else:
            self.key_bits, self.factors = params.bob_key_bits, params.bob_factors
            self.lengths, degree = list(params.bob_factors.values()), 3
        self.key = Key(self.key_bits)
        # Of the first chain. Only eSIDH's Bob has a second.
        self._degree, self._length = self._formulas.degrees()[degree], self.lengths[0]
        # An odd e2 leaves one isogeny of degree 2, which comes before those of degree 4.
        self._is_odd = side == "a" and params.e2 % 2 == 1
        self._descends_twice = self._is_odd and not request.techniques.odd_power

    def operation(self, name: str, **inputs: Declared) -> Callable[[Any], Operation]:
        """Declares an operation, which takes a seed too if the build is hardened."""
        return operation(name, **inputs, **({"seed": SEED} if self._harden else {}))

    def public_key(self, sk: Bytes, seed: Bytes | None) -> list[Fp2]:
        return curves.affine(self._public_points(sk, seed))

    def has_public_key(self, sk: Bytes, pk: Bytes, seed: Bytes | None) -> Bit:
        """Whether `pk` is the bytes of this key's public key. Comparing takes no inversion."""
        points, xs = self._public_points(sk, seed), public_key_from(pk)
        found = public_key_bytes(xs).equals(pk)
        for point, x in zip(points, xs, strict=True):
            found &= (point.x - x * point.z).norm().is_zero() & ~point.z.norm().is_zero()
        return found

    def _public_points(self, sk: Bytes, seed: Bytes | None) -> list[Point]:
        return self._walks(sk, self._from_basis(seed))[0].carried()

    def shared_secret(self, sk: Bytes, pk: Sequence[Fp2], seed: Bytes | None) -> Fp2:
        return self._formulas.j_invariant(self._walks(sk, self._from_key(pk, seed))[0].curve)

    def both(self, sk: Bytes, pk: Sequence[Fp2], seed: Bytes | None) -> tuple[list[Fp2], Fp2]:
        """The public key and the shared secret, whose walks do not wait for each other."""
        if not self._techniques.pairing:
            return self.public_key(sk, seed), self.shared_secret(sk, pk, seed)
        own, shared = self._walks(sk, self._from_basis(seed, paired=True), self._from_key(pk, seed))
        if (j_invariant := self._formulas.j_invariant) is not curves.j_invariant:
            xs, j = together((curves.affine, own.carried()), (j_invariant, shared.curve))
            return xs, j
        return affine_and_j(own.carried(), shared.curve)

    def _from_basis(self, seed: Bytes | None, paired: bool = False) -> Start:
        own, other = alice_basis(self.params), bob_basis(self.params)
        if self.side == "b":
            own, other = other, own
        table = doublings_of_q(self.params, own, self.key_bits) if self._table_pays(paired) else ()
        return self.fixed_start(own, [Fp2(*x) for x in other], seed, table)

    def fixed_start(
        self,
        own: Basis,
        other: Sequence[Fp2],
        seed: Bytes | None,
        table: Table = (),
        scales_in_fp: bool = False,
    ) -> Start:
        """On the starting curve, carrying up to three other points."""
        zs, scale = scales_with_curve(seed, "k")
        zs = [Fp2(z.re) for z in zs] if scales_in_fp else zs
        basis, carried = projective([Fp2(*x) for x in own], zs), projective(other, zs[: len(other)])
        multiply = self._degree.multiply
        if scale is None:
            ladder = Ladder(basis, START_CURVE, table)
            return Start(ladder, carried, lambda point: (multiply_at_start, multiply, point))
        ladder = Ladder(basis, _scaled_start(scale), table)
        return Start(
            ladder, carried, lambda point: (multiply_at_scaled_start, multiply, point, scale)
        )

    def _from_key(self, pk: Sequence[Fp2], seed: Bytes | None) -> Start:
        return self.start_on(curves.curve_through(*pk), [Point(x, Fp2(1)) for x in pk], seed)

    def start_on(self, curve: Curve, basis: Sequence[Point], seed: Bytes | None) -> Start:
        """On a peer's curve."""
        multiply, real = self._degree.multiply, _RealCurve.of(curve)
        zs, scale = scales_with_curve(seed, "d")
        if scale is not None:
            real = real.scaled(scale)
        scaled = [Point(point.x * z, point.z * z) for point, z in zip(basis, zs, strict=True)]
        ladder = Ladder(scaled, real.curve)
        return Start(ladder, [], lambda point: (multiply_at_key, multiply, point, real))

    def _table_pays(self, paired: bool) -> bool:
        params, formulas = self.params, self._formulas
        # One entry for each bit of a key. Alice's lie in Fp2, and Bob's in Fp.
        bits = (2 * params.alice_key_bits + params.bob_key_bits) * params.bits
        if not self._techniques.tables or bits > MOST_TABLE_BITS:
            return False
        point, curve = stand_ins()
        addition, doubling = (formulas.add, point, point, point), (formulas.double, point, curve)
        rest = [addition, doubling, addition] if paired else [addition]
        return cost(*rest) <= (1 - LEAST_TABLE_SAVING) * cost(*rest, doubling)

    def _walks(self, sk: Bytes, *starts: Start) -> list[Walk]:
        if self.side == "b" and self.params.e5:
            return [self._threes_then_fives(sk, start) for start in starts]
        chain = self.chain(starts)
        walks = self.climb(chain, sk, starts)
        self.finish(chain, walks, starts)
        return walks

    def chain(self, starts: Sequence[Start]) -> Chain:
        return Chain(self._degree, self._length, [len(s.carried) for s in starts], self._techniques)

    def climb(self, chain: Chain, sk: Bytes, starts: Sequence[Start]) -> list[Walk]:
        """Walks that have their kernels, and have taken no step."""
        # The ladder can make one multiple of Alice's kernel too: the first that the chain keeps.
        multiples = self.side == "a" and self._techniques.multiples and not self._descends_twice
        multiple_row = chain.first_rows[1] if multiples else 0

        formulas, ladders = self._formulas, [start.ladder for start in starts]
        climbed = climb(ladders, sk, self.key_bits, 2 * multiple_row, formulas.double, formulas.add)
        walks = []
        for start, (kernel, multiple) in zip(starts, climbed, strict=True):
            walks.append(Walk.starting(start.ladder.curve, kernel, start.carried))
            walks[-1].points[0, multiple_row] = multiple
        return walks

    def finish(self, chain: Chain, walks: Sequence[Walk], starts: Sequence[Start]) -> None:
        if self._descends_twice:
            for walk in walks:
                self._halve(walk, self._multiplied(walk.points[0, 0], walk.curve), [0])
        chain.descend(walks, [] if self._descends_twice else [s.multiplying for s in starts])
        if self._is_odd and not self._descends_twice:
            # The first column ends in a point of order 8 (Elkhatib et al., Algorithm 1).
            for walk in walks:
                lowest = call(self._degree.multiply, walk.points[0, self._length - 1], walk.curve)
                self._halve(walk, lowest, chain.first_rows)
        chain.finish(walks)

    def _threes_then_fives(self, sk: Bytes, start: Start) -> Walk:
        """eSIDH: the kernel rides through its part of order 3^e3, and is left with order 5^e5."""
        formulas, e5, curve = self._formulas, self.params.e5, start.ladder.curve
        kernel = climb([start.ladder], sk, self.key_bits, 0, formulas.double, formulas.add)[0][0]

        def clear_fives(point: Point, _: object) -> Point:
            return formulas.quintuple(point, curve)

        points = [repeat(e5, clear_fives, kernel), kernel, *start.carried]
        fives = formulas.degrees()[5]
        for degree, length in ((self._degree, self._length), (fives, e5)):
            walk = Walk.starting(curve, points[0], points[1:])
            chain = Chain(degree, length, [len(points) - 1], self._techniques)
            chain.descend([walk])
            chain.finish([walk])
            curve, points = walk.curve, walk.carried()
        return walk

    def _multiplied(self, point: Point, curve: Curve) -> Point:
        return repeat(self._length, lambda point, _: self._degree.multiply(point, curve), point)

    def _halve(self, walk: Walk, kernel: Point, rows: Sequence[int]) -> None:
        """Takes the carried points, and these rows, through the one isogeny of degree 2."""
        walk.curve, isogeny = self._formulas.isogeny_2(kernel)
        places = [(column, row) for column, row in walk.points if row < 0 or row in rows]
        for start in range(0, len(places), 2):
            pair = places[start : start + 2]
            jobs = ((self._formulas.evaluate_2, walk.points[place], isogeny) for place in pair)
            walk.points.update(zip(pair, together(*jobs), strict=True))


def parties(request: Request) -> tuple[Party, Party]:
    """Alice and Bob."""
    params = request.params
    if not isinstance(params, SidhPrime):
        raise InputError(f"SIDH needs a prime given by e2 and e3, and {params.name} is not")
    return Party("a", params, request), Party("b", params, request)
