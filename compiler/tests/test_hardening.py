"""What `--harden` randomises in SIDH and SIKE, seen from inside their formulas."""

from random import Random

import pytest

from isocore import curves
from isocore.chains.techniques import Techniques
from isocore.ir.graph import Line
from isocore.lang import Bytes
from isocore.lang.context import evaluating
from isocore.lang.operations import Replacement
from isocore.lang.plain import Plain
from isocore.params.primes import sidh_prime
from isocore.protocols import sidh, sike
from isocore.protocols.scheme import Request
from isocore.protocols.sidh import keys
from support import P64

EVEN, ESIDH = sidh_prime(52, 33), sidh_prime(33, 11, e5=6)
SECRET_OPERATIONS = [
    *(f"sidh-{kind}-{side}" for kind in ("keygen", "derive-unchecked") for side in "ab"),
    *(f"sike-{kind}" for kind in ("keygen", "encaps", "decaps")),
]


def curves_met(name, params, seed):
    """The outputs, and the constants of every curve on which a point was multiplied."""
    met = []

    def watching(formula):
        def watched(point, curve):
            met.append([(int(c.re.handle), int(c.im.handle)) for c in curve])
            return getattr(curves, formula)(point, curve)

        return Replacement(formula, watched, Line("test", 1))

    watchers = [watching(formula) for formula in ("double", "triple", "quintuple")]
    scheme = sike if name.startswith("sike") else sidh
    offer = scheme.SCHEME.offer(Request(params, Techniques(), True, watchers))
    inputs = offer.samples[name](Random(1)) | {"seed": seed}
    [operation] = (each for each in (*offer.operations, *offer.trailing) if each.name == name)
    met.clear()
    return operation.evaluate(params, b"".join(inputs.values())), met


@pytest.mark.parametrize("params", [P64, EVEN, ESIDH], ids=["odd", "even", "esidh"])
@pytest.mark.parametrize("name", SECRET_OPERATIONS)
def test_no_constant_of_any_curve_repeats_under_another_seed(name, params):
    outputs, met = curves_met(name, params, bytes(32))
    other_outputs, other_met = curves_met(name, params, b"\1" * 32)
    assert outputs == other_outputs
    assert len(met) > params.e3
    for curve, other in zip(met, other_met, strict=True):
        assert all(one != another for one, another in zip(curve, other, strict=True))


def test_a_draw_of_zero_does_not_make_a_point_or_the_curve_vanish(monkeypatch):
    monkeypatch.setattr(keys, "shake256", lambda size, *_: Bytes(bytes(size)))
    with evaluating(Plain(P64)):
        zs, scale = keys.scales_with_curve(Bytes(bytes(32)), "k")
    assert [z.re.handle for z in zs] == [1, 1, 1]
    assert scale.handle == 1
