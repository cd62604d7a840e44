"""A signature from SIDH's identification protocol (De Feo, Jao and Plût, 2014), by Fiat-Shamir.

IT IS BROKEN: its public key is SIDH's, from which Castryck and Decru (2022) recover the secret.
No outside vectors exist for it, so it is tested only against itself and plain integers.

The secret is a point S of even order on the starting curve E, and the key names E / <S>. In each
round the signer picks R of odd order, and commits to E / <R> and to j(E / <R, S>). One bit of the
challenge then opens either R, or the image of S on E / <R>.

Usage: python sidh_signature.py [PARAMS [ROUNDS]]
"""

import sys
from typing import Any

import isocore
from isocore import curves
from isocore.curves import Curve, Point
from isocore.lang import Bytes, Elements, Fp2, Key, Message, operation, parameters, repeat, shake256
from isocore.protocols import Degree, isogeny_chain, ladder
from isocore.torsion import torsion_basis

ROUNDS, MOST_ROUNDS = 128, 256  # a forger passes each with probability 1/2
CHALLENGE_BYTES = MOST_ROUNDS // 8
START_A = 6
BASIS = Elements(Fp2, 3)
SECRET, NONCE = Key(lambda p: p.e2 // 2 * 2), Key(lambda p: p.bob_key_bits)


def quadruple(point: Point, curve: Curve) -> Point:
    return curves.double(curves.double(point, curve), curve)


FOURS = Degree(quadruple, curves.isogeny_4, curves.evaluate_4)
THREES = Degree(curves.triple, curves.isogeny_3, curves.evaluate_3)


def curve_at(a: Fp2) -> Curve:
    return Curve(a + 2, Fp2(4))


def coefficient(curve: Curve) -> Point:
    return Point(4 * curve.a24 - 2 * curve.c24, curve.c24)


def points(xs: list[Fp2]) -> list[Point]:
    return [Point(x, Fp2(1)) for x in xs]


def secret_point(even: list[Fp2], sk: Bytes) -> Point:
    return ladder(points(even), sk, parameters().e2 // 2 * 2, curve_at(Fp2(START_A)))


def even_walk(kernel: Point, curve: Curve, *carried: Point) -> Any:
    return isogeny_chain(FOURS, parameters().e2 // 2, kernel, curve, carried)


def odd_walk(basis: list[Fp2], r: Bytes, curve: Curve, *carried: Point) -> Any:
    kernel = ladder(points(basis), r, parameters().bob_key_bits, curve)
    return isogeny_chain(THREES, parameters().e3, kernel, curve, carried)


@operation("setup", a=Fp2)
def setup(a: Fp2) -> dict[str, Any]:
    even, has_even = torsion_basis(a, 2, parameters().e2 // 2 * 2)
    odd, has_odd = torsion_basis(a, 3, parameters().e3)
    xs = curves.affine([*even, *odd])
    return {"even": xs[:3], "odd": xs[3:], "valid": has_even & has_odd}


@operation("keygen", even=BASIS, odd=BASIS, sk=SECRET)
def keygen(even: list[Fp2], odd: list[Fp2], sk: Bytes) -> dict[str, Any]:
    _, images = even_walk(secret_point(even, sk), curve_at(Fp2(START_A)), *points(odd))
    return {"pk": curves.affine(images)}


@operation("commit", even=BASIS, odd=BASIS, sk=SECRET, r=NONCE)
def commit(even: list[Fp2], odd: list[Fp2], sk: Bytes, r: Bytes) -> dict[str, Any]:
    curve, [image] = odd_walk(odd, r, curve_at(Fp2(START_A)), secret_point(even, sk))
    a, x = curves.affine([coefficient(curve), image])
    return {"a": a, "x": x, "j": curves.j_invariant(even_walk(image, curve)[0])}


@operation("open-nonce", odd=BASIS, pk=BASIS, r=NONCE)
def open_nonce(odd: list[Fp2], pk: list[Fp2], r: Bytes) -> dict[str, Any]:
    near, _ = odd_walk(odd, r, curve_at(Fp2(START_A)))
    far, _ = odd_walk(pk, r, curves.curve_through(*pk))
    return {"a": curves.affine([coefficient(near)]), "j": curves.j_invariant(far)}


@operation("open-image", a=Fp2, x=Fp2)
def open_image(a: Fp2, x: Fp2) -> dict[str, Any]:
    """The point must have the secret's order, and not lie above (0, 0), where the formulas fail."""
    curve, image = curve_at(a), Point(x, Fp2(1))
    two = repeat(parameters().e2 // 2 * 2 - 1, lambda point, _: curves.double(point, curve), image)
    valid = curves.double(two, curve).z.is_zero() & ~(two.x * two.z * (a.square() - 4)).is_zero()
    return {"j": curves.j_invariant(even_walk(image, curve)[0]), "valid": valid}


@operation("challenge", pk=Elements(Fp2, 3, as_bytes=True), transcript=Message)
def challenge(pk: Bytes, transcript: Message) -> dict[str, Any]:
    return {"bits": shake256(CHALLENGE_BYTES, pk, transcript)}


PROGRAM = [setup, keygen, commit, open_nonce, open_image, challenge]


class Scheme:
    """A signature is the challenge, and then each round's opening."""

    def __init__(self, core: isocore.Core, rounds: int = ROUNDS, backend: str = "rtl") -> None:
        if not 1 <= rounds <= MOST_ROUNDS:
            raise isocore.InputError(f"the rounds must be from 1 to {MOST_ROUNDS}, not {rounds}")
        self.core, self.rounds, self.backend = core, rounds, backend
        self.cycles = 0  # of all runs so far
        self._element = 2 * core.params.element_bytes
        bases = self._run("setup", a=START_A.to_bytes(self._element, "little"))
        self._even, self._odd = bases["even"], bases["odd"]

    def _run(self, name: str, **inputs: bytes) -> dict[str, bytes]:
        result = self.core.run(name, inputs, self.backend)
        self.cycles += result.cycles or 0
        if result.problem:
            raise isocore.Rejection(result.problem)
        return result.outputs

    def _bits(self, digest: bytes) -> list[int]:
        return [int.from_bytes(digest, "little") >> place & 1 for place in range(self.rounds)]

    def _challenge(self, pk: bytes, rounds: list[dict[str, bytes]], message: bytes) -> bytes:
        commitments = b"".join(own["a"] + own["j"] for own in rounds)
        return self._run("challenge", pk=pk, transcript=commitments + message)["bits"]

    def keys(self) -> tuple[bytes, bytes]:
        """The secret key, which `run` draws, and the public one."""
        made = self._run("keygen", even=self._even, odd=self._odd)
        return made["sk"], made["pk"]

    def sign(self, sk: bytes, pk: bytes, message: bytes) -> bytes:
        inputs = {"even": self._even, "odd": self._odd, "sk": sk}
        rounds = [self._run("commit", **inputs) for _ in range(self.rounds)]
        digest = self._challenge(pk, rounds, message)
        opened = zip(self._bits(digest), rounds, strict=True)
        return digest + b"".join(own["a"] + own["x"] if bit else own["r"] for bit, own in opened)

    def verify(self, pk: bytes, message: bytes, signature: bytes) -> bool:
        digest, rest = signature[:CHALLENGE_BYTES], signature[CHALLENGE_BYTES:]
        sizes = (self.core.params.bob_key_bits + 7) // 8, 2 * self._element
        rounds = []
        try:
            for bit in self._bits(digest):
                opening, rest = rest[: sizes[bit]], rest[sizes[bit] :]
                if bit:
                    a, x = opening[: self._element], opening[self._element :]
                    rounds.append({"a": a} | self._run("open-image", a=a, x=x))
                else:
                    rounds.append(self._run("open-nonce", odd=self._odd, pk=pk, r=opening))
            return not rest and self._challenge(pk, rounds, message) == digest
        except (isocore.InputError, isocore.Rejection):  # a wrong length, range or order
            return False


def main(params: str = "p503", rounds: str = str(ROUNDS)) -> None:
    print("This signature is broken. Protect nothing with it.")
    with isocore.build(params, program=PROGRAM, protocol="none") as core:
        scheme, message = Scheme(core, int(rounds)), b"a message"
        sk, pk = scheme.keys()
        scheme.cycles = 0
        signature = scheme.sign(sk, pk, message)
        print(f"signed in {scheme.cycles:,} cycles; {len(signature):,} bytes")
        scheme.cycles = 0
        is_valid = scheme.verify(pk, message, signature)
        print(f"verified in {scheme.cycles:,} cycles: {'valid' if is_valid else 'NOT valid'}")
    sys.exit(not is_valid)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:3])
    except (isocore.Error, ValueError) as error:
        sys.exit(f"error: {error}")
