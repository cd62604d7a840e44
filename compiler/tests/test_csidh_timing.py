"""What the cycles of the CSIDH family show, and leaks that these tests must catch."""

import itertools
import math
import random
from bisect import bisect_right

from isocore.backend.compiler import compile_operations
from isocore.chains.techniques import Techniques
from isocore.machine.cores import CoreOptions, configure
from isocore.model import model
from isocore.params.primes import csidh_prime, with_bound
from isocore.protocols.csidh import action, keys, points
from isocore.protocols.csidh import operations as csidh
from odd_reference import key, wire
from support import long

SEED = bytes(range(32))
TIMED = csidh_prime([3, 5, 7, 11, 13, 17, 19, 23, 43], bound=2)
BATCHED = csidh_prime(TIMED.degrees, scheme="ctidh", batches=[4, 5], bounds=[4, 3])


def kolmogorov_smirnov(first, second):
    """The two-sample test's p-value, exact for equal sizes (Gnedenko and Korolyuk)."""
    n, samples = len(first), (sorted(first), sorted(second))
    gap = max(
        abs(bisect_right(samples[0], x) - bisect_right(samples[1], x)) for x in first + second
    )
    if not gap:
        return 1
    terms = ((-1) ** (k + 1) * math.comb(2 * n, n - k * gap) for k in range(1, n // gap + 1))
    return 2 * sum(terms) / math.comb(2 * n, n)


def test_the_statistic_has_its_textbook_values():
    assert kolmogorov_smirnov([1, 2, 3], [4, 5, 6]) == 2 / 20
    assert kolmogorov_smirnov([1, 3, 5], [2, 4, 6]) == 1


def timing_image(params=TIMED):
    operations = csidh.operations(params, Techniques())
    return compile_operations(params, configure(params, CoreOptions()), operations, 0).image


def p_values(params, generator, *kinds):
    """Of each two kinds of key, over 200 keys and seeds of each."""
    image, samples = timing_image(params), []
    for draw in kinds:
        outcomes = [model.run(image, 0, draw() + generator.randbytes(32)) for _ in range(200)]
        assert {outcome.status for outcome in outcomes} == {0}
        samples.append([outcome.cycles for outcome in outcomes])
    found = [kolmogorov_smirnov(*pair) for pair in itertools.combinations(samples, 2)]
    print("p-values:", found)
    return found


def timing_p_values():
    """The zero key, keys at the bound, and random keys."""
    generator = random.Random(3)

    def among(choices):
        return lambda: key(generator.choices(choices, k=len(TIMED.degrees)))

    return p_values(TIMED, generator, *map(among, ([0], [-2, 2], range(-2, 3))))


@long
def test_cycles_tell_nothing_of_the_key():
    assert min(timing_p_values()) > 0.001


@long
def test_that_test_fails_an_action_without_dummies(monkeypatch):
    def only_real(self):
        return [self._params.bound - left for [left] in self._left.values()]

    monkeypatch.setattr(keys.Key, "owed_at_first", only_real)
    assert max(timing_p_values()) < 0.001


def known_seed_p_value():
    """With one seed, keys whose first four exponents are 1, against those where they are -1.

    From the seed alone, the signs would settle which tries of the first round fail. That takes a
    peer's key, since the starting curve is its own twist.
    """
    image, samples = timing_image(with_bound(TIMED, 1)), []
    for sign in (1, -1):
        secrets = (key([sign] * 4 + list(end)) for end in itertools.product((-1, 0, 1), repeat=5))
        samples.append([model.run(image, 1, sk + wire(TIMED, 6) + SEED).cycles for sk in secrets])
    print("p-value:", found := kolmogorov_smirnov(*samples))
    return found


@long
def test_cycles_tell_nothing_of_the_key_to_one_who_knows_the_seed():
    assert known_seed_p_value() > 0.001


@long
def test_that_test_fails_points_from_the_seed_alone(monkeypatch):
    monkeypatch.setattr(csidh, "random_element", lambda seed, *_: points.random_element(seed))
    assert known_seed_p_value() < 0.001


def batched_p_values():
    """Keys on each batch's least degree, on its largest, and anywhere."""
    generator, draw = random.Random(5), BATCHED.key_space.draw
    least, largest = key([4, 0, 0, 0, -3, 0, 0, 0, 0]), key([0, 0, 0, -4, 0, 0, 0, 0, 3])
    return p_values(BATCHED, generator, lambda: least, lambda: largest, lambda: draw(generator))


@long
def test_cycles_tell_nothing_of_the_degrees_in_a_batch():
    assert min(batched_p_values()) > 0.001


@long
def test_that_test_fails_success_rates_that_are_not_equal(monkeypatch):
    monkeypatch.setattr(action, "agreement", lambda degree, least, bits: 2**bits)
    assert batched_p_values()[0] < 0.001
