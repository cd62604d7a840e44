"""examples/sidh_signature.py. No outside vectors exist, so its rounds are held to affine points."""

import runpy
from functools import cache

import pytest

import isocore
import reference
from support import EXAMPLES, P64, quick

EXAMPLE = runpy.run_path(str(EXAMPLES / "sidh_signature.py"))
ROUNDS = 8


@cache
def scheme(backend):
    options = {"program": EXAMPLE["PROGRAM"], "protocol": "none", "effort": 0}
    return EXAMPLE["Scheme"](
        isocore.build(EXAMPLES / "cocotb/p64.toml", **options), ROUNDS, backend
    )


@pytest.mark.parametrize("backend", quick(["model", "rtl"], "model"))
def test_it_signs_and_verifies_and_rejects_what_was_changed(backend):
    own = scheme(backend)
    (sk, pk), (_, other) = own.keys(), own.keys()
    signature = own.sign(sk, pk, b"pay 10")
    assert own.verify(pk, b"pay 10", signature)
    assert not own.verify(pk, b"pay 90", signature)
    assert not own.verify(other, b"pay 10", signature)
    for bad in (
        b"",
        signature[:-1],
        signature + b"\0",
        signature[:32] + bytes(len(signature) - 32),
    ):
        assert not own.verify(pk, b"pay 10", bad)


def test_a_commitment_is_the_two_curves_of_the_protocol():
    core, sk, r = scheme("model").core, bytes([5, 6, 7, 8]), bytes([1, 2, 3, 4])
    bases = core.run("setup", {"a": (6).to_bytes(16, "little")}, "model").outputs
    del bases["valid"]
    made = core.run("commit", bases | {"sk": sk, "r": r}, "model")
    even, odd = (reference.decode(P64, bases[name]) for name in ("even", "odd"))
    near, images = reference.round_of(P64, "b", r, odd, even)
    _, p, q = reference.basis_of(images)
    x, _ = reference.add(near, p, reference.multiple(near, int.from_bytes(sk, "little"), q))
    far, _ = reference.walk(near, [4] * (P64.e2 // 2), x, [])
    found = made["a"] + made["x"] + made["j"]
    assert found == reference.encode(P64, near, x, reference.j_invariant(far))
