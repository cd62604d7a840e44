"""Bernstein and Yang's division steps on plain integers, and a search for inputs that need many."""

import heapq
import random

BEAM = 200


def divstep(twice_delta, f, g):
    if twice_delta > 0 and g & 1:
        return 2 - twice_delta, g, (g - f) // 2
    return 2 + twice_delta, f, (g + (g & 1) * f) // 2


def steps_needed(p, a):
    state, steps = (1, p, a), 0
    while state[2]:
        state, steps = divstep(*state), steps + 1
    return steps


def slowest_inputs(p, count, seed=0):
    """A beam search, from the low bit up: n bits of an input decide its first n steps.

    It keeps the beginnings whose steps shrink f and g least. Each has the matrix of its steps,
    times 2^n, so that f = (u p + v a) / 2^n and g = (q p + r a) / 2^n.
    """
    generator = random.Random(seed)

    def promise(beginning):
        _, twice_delta, _, _, u, v, q, r = beginning
        # Delta is about how many bits longer f is than g, so this weighs them alike.
        f_size, g_size = u * u + v * v, q * q + r * r
        size = (
            f_size + (g_size << twice_delta)
            if twice_delta > 0
            else (f_size << -twice_delta) + g_size
        )
        return size * generator.randrange(1000, 1100) >> abs(twice_delta) // 2

    beam = [(0, 1, p, 0, 1, 0, 0, 1)]
    for n in range(p.bit_length()):
        longer = []
        for low, twice_delta, low_f, low_g, u, v, q, r in beam:
            for bit in (0, 1):
                a, f, g = low | bit << n, low_f + bit * v, low_g + bit * r
                if twice_delta > 0 and g & 1:
                    matrix = 2 * q, 2 * r, q - u, r - v
                else:
                    matrix = 2 * u, 2 * v, q + (g & 1) * u, r + (g & 1) * v
                if a < p:
                    longer.append((a, *divstep(twice_delta, f, g), *matrix))
        beam = heapq.nlargest(BEAM, longer, key=promise)
    return heapq.nlargest(count, (a for a, *_ in beam), key=lambda a: steps_needed(p, a))
