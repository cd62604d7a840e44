"""The three operations' work. The static key walks degree 2^e2, and a ciphertext degree 3^e3."""

from dataclasses import replace

from isocore.chains.chain import Walk
from isocore.chains.three_point import Ladder, climb
from isocore.curves import Curve, Point, affine, double, j_invariant
from isocore.lang import Bit, Bytes, Fp, Fp2, shake256, swap
from isocore.params.compressed import conventions
from isocore.params.primes import SidhPrime
from isocore.protocols.scheme import Request, reject_any
from isocore.protocols.sidh.party import Party, Start, affine_and_j
from isocore.protocols.sike_compressed import compression, duals
from isocore.protocols.sike_compressed.formats import Ciphertext, PublicKey, Sizes
from isocore.strategy.moves import Strategy
from isocore.strategy.optimal import from_splits, optimal_splits
from isocore.torsion import bases
from isocore.torsion.digits import digit_count
from isocore.torsion.lifts import are_squares, curve_at
from isocore.torsion.residues import Residue, low_bits

NO_BASIS = "no hint names a basis on the new curve"


def _fixed_strategy(leaves: int, listed: tuple[int, ...]) -> Strategy:
    """The library lists its splits depth first, and splits equal sizes alike."""
    if not listed:
        return from_splits(optimal_splits(leaves, 2, 1))
    splits, pending, supply = [0] * (leaves + 1), [leaves], iter(listed)
    while pending:
        if (size := pending.pop()) > 1:
            splits[size] = next(supply)
            pending += splits[size], size - splits[size]
    return from_splits(splits)


def _coefficient(curve: Curve) -> Point:
    """A, as a fraction."""
    return Point(4 * curve.a24 - 2 * curve.c24, curve.c24)


def _cleared(start: Start, scalar: Residue, cofactor: int, curve: Curve) -> Walk:
    """A walk from [cofactor](P + [scalar]Q)."""
    [(point, _)] = climb([start.ladder], scalar.to_bytes(), (scalar.ring.modulus - 1).bit_length())
    return Walk.starting(start.ladder.curve, bases.times([point], cofactor, curve)[0], [])


class Kem:
    def __init__(self, params: SidhPrime, request: Request) -> None:
        self.sizes, self._conventions = Sizes(params), conventions(params)
        self._techniques = techniques = request.techniques
        # Neither a replaced formula nor a strategy may reach the walk that decides a sign.
        request = replace(request, replacements=())
        self.owner, self._sender = Party("a", params, request), Party("b", params, request)
        fixed = replace(techniques, given=(_fixed_strategy(params.e3, self._conventions.strategy),))
        self._signed = Party("b", params, replace(request, techniques=fixed))
        rings = self.sizes.even, self.sizes.odd
        digits = (
            digit_count(r.exponent, compression.window(r, params.bits, techniques)) for r in rings
        )
        self.chains = [*self.owner.lengths, *self._sender.lengths, *digits]

    def keys(self, ska: Bytes, seed: Bytes | None) -> tuple[Bytes, Bytes, Fp2]:
        """The secret scalar, the public key, and x of the secret kernel."""
        even, owner = self.sizes.even, self.owner
        k = ska & Bytes((even.modulus - 2).to_bytes(even.size, "little"))
        starts = [owner.fixed_start(self._conventions.even, [], seed)]
        chain = owner.chain(starts)
        [walk] = owner.climb(chain, k, starts)
        kernel = walk.points[0, 0]
        owner.finish(chain, [walk], starts)
        a, x = affine([_coefficient(walk.curve), kernel])
        key, is_found = compression.compressed_key(
            walk, a, self._conventions, self.sizes.odd, self._techniques
        )
        reject_any({NO_BASIS: ~is_found})
        return k, key.to_bytes(), x

    def _ephemeral(self, m: Bytes, pk: Bytes) -> Residue:
        bits = self._conventions.hash_bits
        hashed = Fp.from_bytes(low_bits(shake256((bits + 7) // 8, m, pk), bits))
        return Residue(3 * hashed, self.sizes.odd)

    def _pad(self, j: Fp2) -> Bytes:
        return shake256(self.sizes.message, j.to_bytes())

    def _ephemeral_start(self, carried: Fp2, seed: Bytes | None) -> Start:
        """Hardening scales the points by factors in Fp alone, which leave the sign as it is."""
        return self._sender.fixed_start(self._conventions.odd, [carried], seed, scales_in_fp=True)

    def _decompressed(self, pk: Bytes) -> tuple[PublicKey, list[Point]]:
        """The key, and R1, R2 and R1 - R2. It rejects a key that names no such points."""
        key, faults = PublicKey.from_bytes(pk, self.sizes)
        basis, are_points = bases.odd_basis(key.a, key.hints)
        reject_any(
            {**faults, "the public key's hints name no two points of its curve": ~are_points}
        )
        return key, basis

    def ciphertext(self, pk: Bytes, m: Bytes, seed: Bytes | None) -> Bytes:
        even = self.sizes.even
        key, (first, second, gap) = self._decompressed(pk)
        r, (t1, t2, t3), curve = self._ephemeral(m, pk), key.scalars, curve_at(key.a)
        (first, t2), (second, t3) = swap(key.is_swapped, (first, t2), (second, t3))
        scalar = (t1 + r * t3) * (1 + r * t2).inverse()
        theirs = self._sender.start_on(curve, [first, second, gap], seed)
        shared = _cleared(theirs, scalar, even.modulus, curve)

        tracer = duals.tracer(self._conventions.odd)
        starts = [self._ephemeral_start(tracer, seed), theirs][: 1 + self._techniques.pairing]
        if not self._techniques.pairing:
            self._sender.finish(self._sender.chain([theirs]), [shared], [theirs])
        chain = self._signed.chain(starts)
        [own] = self._signed.climb(chain, r.to_bytes(), starts[:1])
        self._signed.finish(chain, [own, shared][: len(starts)], starts)
        [a], j = affine_and_j([_coefficient(own.curve)], shared.curve)

        hint, is_found = bases.even_hint(a)
        reject_any({NO_BASIS: ~is_found})
        scalars = compression.ciphertext_scalars(
            own, bases.even_basis(a, hint), self._conventions, even, self._techniques
        )
        return Ciphertext(scalars, a, hint, m ^ self._pad(j)).to_bytes()

    def opened(
        self, k: Bytes, pk: Bytes, x: Fp2, ct: Bytes, seed: Bytes | None
    ) -> tuple[Bytes, Bit]:
        """The message, and whether the ciphertext is honest. Nothing here branches."""
        even, owner, sender = self.sizes.even, self.owner, self._sender
        (a0, b0, a1, b1), a, hint, masked = Ciphertext.from_bytes(ct, self.sizes)
        secret, curve = even.from_bytes(k), curve_at(a)
        first, second, gap = bases.even_basis(a, hint)
        sides = (first, a0 + secret * a1), (second, b0 + secret * b1)
        (first, u), (second, v) = swap(~a0.is_unit(), *sides)
        w = u.inverse()
        start = owner.start_on(curve, [first, second, gap], seed)
        walk = _cleared(start, v * w, self.sizes.odd.modulus, curve)
        kernel = walk.points[0, 0]
        owner.finish(owner.chain([start]), [walk], [start])
        m = masked ^ self._pad(j_invariant(walk.curve))

        # The walk of that message must take the secret kernel to u times the ciphertext's.
        again = [self._ephemeral_start(x, seed)]
        chain = sender.chain(again)
        [walk] = sender.climb(chain, self._ephemeral(m, pk).to_bytes(), again)
        sender.finish(chain, [walk], again)
        [image] = walk.carried()
        ladder = Ladder([double(image, curve), image, image], curve)
        [(found, _)] = climb([ladder], (w - 2).to_bytes(), even.exponent)
        [has_two_torsion] = are_squares([a.square() - 4])
        is_degenerate = (found.z * kernel.z * w.value).is_zero()
        return m, has_two_torsion & ~is_degenerate & (found.x * kernel.z).equals(found.z * kernel.x)
