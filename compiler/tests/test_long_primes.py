"""Primes of thousands of bits: the multiplier in pieces, and a buffer that reuses its space."""

import hashlib
import random

import pytest

import isocore
import odd_reference as reference
from isocore.backend import buffer, compiler
from isocore.host.errors import InputError
from isocore.lang import Bytes, Data, Fp, operation, repeat, shake256
from isocore.machine.cores import CoreOptions, configure
from isocore.model import model
from isocore.params.parameter_file import load
from support import P64, long, quick

SQALE = ("sqale4096", "sqale5120", "sqale6144", "sqale8192", "sqale9216")


@pytest.mark.parametrize("name", quick(SQALE, "sqale4096"))
def test_a_long_prime_gets_one_lane_that_fits_an_artix(name):
    core = isocore.prepare(name).target.core
    assert (core.multiplier.kind, core.lanes, core.multiplier.lazy) == ("piecewise", 1, True)
    assert core.multiplier.dsp <= 740


def test_more_dsps_never_take_more_cycles():
    params, budgets = load("sqale4096"), [20, 30, 48, 90, 240, 500, 740, 1500, 3600]
    lanes = [configure(params, CoreOptions(lane_dsp=most)).multiplier for most in budgets]
    assert all(
        most // 2 < lane.dsp * 1.4 and lane.dsp <= most
        for lane, most in zip(lanes, budgets, strict=True)
    )
    assert (cycles := [lane.interval for lane in lanes]) == sorted(cycles, reverse=True)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("sqale9216", {"lane_dsp": 12}, r"needs at least \d+ DSPs, and has 12"),
        ("p434", {"lane_dsp": 0}, "--lane-dsp must be from 1 to"),
        ("p434", {"lane_dsp": 48, "core": "classic"}, "classic has another"),
        ("p434", {"lane_dsp": 48, "digit_bits": 32}, "drop --digit-bits"),
    ],
)
def test_a_lane_that_cannot_be_is_refused(name, options, cause):
    with pytest.raises(InputError, match=cause):
        isocore.prepare(name, **options)


def test_turbo_fills_its_budget_with_a_longer_digit():
    params = load("dctidh2048")
    own, short = (configure(params, CoreOptions("turbo", digit_bits=bits)) for bits in (None, 48))
    assert (own.lanes * own.multiplier.dsp, own.multiplier.interval / own.lanes) == (726, 15.5)
    assert short.multiplier.interval / short.lanes == 21.5


@operation("churn", x=Fp)
def churn(x):
    for _ in range(40):
        x = Fp.from_bytes(x.to_bytes()[1:]) * 3 + 1
    return {"y": x}


def test_more_strings_than_the_buffer_holds_pass_through_it():
    built = isocore.build("sqale9216", protocol="none", program=[churn], effort=0)
    p, x = built.params.p, built.params.p // 7
    found = built.run("churn", {"x": x}, "model").outputs["y"]
    for _ in range(40):
        x = ((x >> 8) * 3 + 1) % p
    assert int.from_bytes(found, "little") == x
    assert built.target.build.image.sizes.buffer_bytes <= 8192


def shuffled(seed, data, digest, loop):
    """Makes strings from earlier ones, of which some are read only inside loops."""
    generator, strings = random.Random(seed), [data]

    def another(known):
        one, other = generator.choice(known), generator.choice(known)
        joined = (one + other[1:] + digest(8, one))[generator.randrange(3) :]
        return (
            digest(generator.randrange(4, 24), joined) if generator.getrandbits(1) else joined[:20]
        )

    def body(total, depth):
        known = list(strings)
        for _ in range(4):
            known.append(another(known))
            total = total * 3 + loop.number(known[-1][:4])
        return inner(total, depth - 1) if depth else total

    def inner(total, depth):
        state = generator.getstate()

        def each_pass(total, _):
            generator.setstate(state)
            return body(total, depth)

        return loop.repeat(2, each_pass, total)

    total = loop.number(data[:4])
    for _ in range(3):
        strings += [another(strings) for _ in range(4)]
        total = inner(total, generator.randrange(2))
    return total, strings[-1][1:]


class Traced:
    number, repeat = staticmethod(Fp.from_bytes), staticmethod(repeat)


class Plain:
    @staticmethod
    def number(data):
        return int.from_bytes(data, "little")

    @staticmethod
    def repeat(count, body, state):
        for index in range(count):
            state = body(state, index)
        return state


@pytest.mark.parametrize("seed", range(4))
def test_no_string_is_overwritten_while_it_is_needed(seed, monkeypatch):
    @operation("shuffle", data=Data(12))
    def shuffle(data: Bytes):
        return dict(zip(("total", "last"), shuffled(seed, data, shake256, Traced), strict=True))

    def placed(free_bytes):
        monkeypatch.setattr(buffer, "FREE_BYTES", free_bytes)
        done = compiler.compile_operations(P64, configure(P64, CoreOptions()), [shuffle], effort=0)
        return done.image, buffer.place_strings(done.traces[0], 12, P64.element_bytes)[1]

    (_, apart), (image, reused) = placed(1 << 20), placed(0)
    data = bytes(range(12))
    total, last = shuffled(seed, data, lambda n, text: hashlib.shake_256(text).digest(n), Plain)
    assert model.run(image, 0, data).output == (total % P64.p).to_bytes(8, "little") + last
    assert 2 * reused < apart


@long
@pytest.mark.parametrize(("name", "degree"), [("sqale9216", 19), ("sqale9216", 2243)])
def test_an_isogeny_on_the_rtl(name, degree):
    built, generator = isocore.build(name, degree=degree), random.Random(0)
    p = built.params.p
    xs = [generator.randrange(p) for _ in range(2)]
    kernel = reference.kernel_of(p, 0, degree, generator)
    answer = built.run("isogeny", {"a": 0, "kernel": kernel, "x1": xs[0], "x2": xs[1]}, "rtl")
    found = tuple(int.from_bytes(value, "little") for value in answer.outputs.values())
    assert found == reference.isogeny(p, 0, degree, kernel, xs)
    assert answer.cycles == built.operations["isogeny"]["cycles"]
