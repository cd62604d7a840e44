"""`isocore leakage`: the probe against plain integers, the test against NumPy, and its verdicts."""

import stat
import xml.etree.ElementTree as ET
from functools import cache
from random import Random

import numpy as np
import pytest

import isocore
from isocore.lang import (
    Bytes,
    Data,
    Fp,
    Joined,
    Key,
    Message,
    declassify,
    operation,
    reject_if,
    repeat,
    select,
    shake256,
    when,
)
from isocore.model import model
from isocore.params.parameter_file import to_toml
from isocore.params.plain import plain_prime
from isocore.reports.leakage import sets, ttest
from isocore.run.toggles import Signal
from support import EXAMPLES, P64, ROOT, long, quick, target

P = 2**61 - 1
EXAMPLE = EXAMPLES / "planted_leak.py"


def line_of(path, words):
    [number] = (n for n, line in enumerate(path.read_text().splitlines(), 1) if words in line)
    return f"{path.name}:{number}"


@pytest.fixture(scope="module")
def p61(tmp_path_factory):
    path = tmp_path_factory.mktemp("leakage") / "p61.toml"
    path.write_text(to_toml(plain_prime(P)))
    return path


@cache
def example(params, **options):
    return isocore.build(params, program=EXAMPLE, effort=0, **(options or {"digit_bits": 20}))


def shared(secret):
    def draw(random):
        mask = random.randrange(P)
        return {"mask": mask, "share": (secret(random) - mask) % P, "public": 5}

    return draw


FIXED, RANDOM = shared(lambda random: 1), shared(lambda random: random.randrange(P))
CORES = [
    {},
    {"core": "fast"},
    {"core": "small"},
    {"core": "turbo"},
    {"core": "classic", "prefix": "other"},
    {"loadable": True, "random": True},
]


@pytest.mark.parametrize("options", quick(CORES, {}), ids=str)
def test_a_planted_leak_is_found_on_its_line(p61, options):
    found = example(p61, **options).leakage("unmask", sets=(FIXED, RANDOM), traces=200)
    assert len(found.notes) == 1  # the traces are aligned
    assert found.max_t > 2 * found.threshold
    assert line_of(EXAMPLE, "# the leak") in found.leaks
    innocent = ("y.square()", "factor = ", "left = ", "right = ")
    assert not {line_of(EXAMPLE, words) for words in innocent} & set(found.leaks)


def test_two_sets_of_equal_inputs_show_nothing(p61):
    core = example(p61)
    alike = core.leakage("unmask", sets=(RANDOM, RANDOM), traces=200)
    assert alike.leaks == [] and 1 < alike.max_t < alike.threshold
    same = core.leakage("unmask", vary=[], traces=20)
    assert (same.leaks, same.max_t) == ([], 0)


def test_a_trace_depends_on_its_own_inputs_alone(p61):
    one, other = FIXED(Random(1)), RANDOM(Random(2))
    first, between, again = example(p61).traces("unmask", [one, other, one], jobs=1)
    [part] = example(p61).traces("unmask", [one], cycles=(40, 90), jobs=2)
    assert first.shape == (example(p61).operations["unmask"]["cycles"], len(Signal))
    assert (first == again).all() and (first != between).any() and (first[40:90] == part).all()


def test_register_toggles_are_those_of_the_models_writes(p61):
    core = example(p61)
    image, values = core.target.build.image, RANDOM(Random(3))
    assert image.core.multiplier.lazy  # so the model has the RTL's very integers
    inputs = b"".join(values[name].to_bytes(8, "little") for name in ("share", "public", "mask"))
    writes = []
    cycles = model.run(image, 0, inputs, lambda _, *write: writes.append(write)).cycles
    expected, registers = [0] * cycles, {}
    for ready, register, value in sorted(writes):
        expected[image.core.write_cycle(ready)] = int(
            value ^ registers.get(register, 0)
        ).bit_count()
        registers[register] = value
    [trace] = core.traces("unmask", [values], jobs=1)
    assert trace[:, Signal.REGISTER].tolist() == expected


def test_the_command_saves_what_it_tests(cli, p61, tmp_path):
    line = f"leakage {p61} unmask public=0500000000000000 --vary share --fresh mask --traces 61"
    done = cli(
        f"{line} --effort 0 --digit-bits 20 -o t.svg --save out", "--program", EXAMPLE, "--json"
    )
    assert done.status == 0 and "no measurement of power" in done.err
    traces, labels, inputs, t = (
        np.load(tmp_path / f"out/{name}.npy") for name in ("traces", "sets", "inputs", "t")
    )
    assert {stat.S_IMODE(path.stat().st_mode) for path in tmp_path.glob("out/*")} == {0o600}
    assert traces.shape == (61, done.json["cycles"], len(Signal))

    def distinct(which, start):
        return len(np.unique(inputs[labels == which, start : start + 8], axis=0))

    assert [[distinct(k, start) for start in (0, 8, 16)] for k in (0, 1)] == [
        [1, 1, 31],
        [30, 1, 30],
    ]
    one, other = traces[labels == 0], traces[labels == 1]
    spread = np.sqrt(one.var(0) / len(one) + other.var(0) / len(other))
    welch = (one.mean(0) - other.mean(0))[spread > 0] / spread[spread > 0]
    assert np.allclose(t[spread > 0], welch) and not t[spread == 0].any()
    assert done.json["max_t"] == pytest.approx(abs(welch).max())
    assert done.json["leaks"][0] in "".join(ET.parse(tmp_path / "t.svg").getroot().itertext())


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("other", "unknown operation"),
        ("unmask --vary nothing", "unknown input"),
        ("unmask --vary mask --fresh mask", "mask is fresh"),
        ("unmask mask=00", "8 bytes"),
        ("unmask --traces 3", "--traces is from 20"),
        ("unmask --cycles 9", "FIRST:END"),
        ("unmask --cycles 9:9", "empty"),
        ("unmask --cycles 9000:9001", "has no cycle 9,000"),
        ("unmask --jobs 0", "--jobs"),
        ("unmask -o t.png", ".svg"),
        ("unmask -o p64.toml/t.svg", "cannot write"),
    ],
)
def test_bad_requests_are_refused_and_leave_nothing(cli, p61, tmp_path, flags, words):
    cli(f"leakage {p61} {flags} --effort 0 --save out --program", EXAMPLE).refused(words)
    assert [path.name for path in tmp_path.iterdir()] == ["p64.toml"]


def test_the_test_holds_one_batch_however_many_traces_come():
    test, random = ttest.Test((3, 1)), np.random.default_rng(0)
    for number in range(3 * ttest.MOST_BATCHED + 1):
        test.add(np.array([[7], [number % 2], [random.integers(50)]], np.int16), number % 2)
    constant, certain, noisy = abs(test.result()).ravel()
    assert (constant, certain) == (0, ttest.LARGEST_T) and 0 < noisy < ttest.USUAL_THRESHOLD


def test_the_threshold_rises_with_the_samples_and_for_few_traces():
    # The normal distribution has 1e-11 beyond ±6.807, and Student's with 9 degrees beyond ±43.0.
    assert ttest.threshold(1, 10**6) == 4.5
    assert ttest.threshold(10**6, 10**6) == pytest.approx(6.807, abs=1e-3)
    assert 43 < ttest.threshold(10**6, 20) < 50


def test_by_default_keys_vary_and_the_seed_is_fresh():
    hardened = target(P64, protocol="sike", harden=True)
    chosen = sets.fixed_against_random(hardened, "sike-decaps", {}, None, None, 0)
    assert (chosen.varied, chosen.fresh) == (["sk"], ["seed"])
    fixed, again, varied = (chosen.draws[k](Random(n)) for n, k in enumerate((0, 0, 1)))
    assert fixed["sk"] == again["sk"] != varied["sk"] and fixed["seed"] != again["seed"]
    public = slice(-P64.public_key_bytes, None)
    assert (fixed["sk"][public], fixed["ct"]) == (varied["sk"][public], varied["ct"])
    with pytest.raises(isocore.InputError, match="exchange"):
        sets.specs_of(target(P64), "sidh-exchange")


@operation("choose", key=Key(1), x=Fp)
def choose(key, x):
    bit = key.bit(0)
    square = x.square()
    return {"y": select(bit, square, x)}


@operation("tag", key=Joined(secret=Key(64), salt=Data(4)), text=Message)
def tag(key, text):
    return {"tag": shake256(8, key["secret"], key["salt"], Bytes(b"!"), text)}


@operation("fussy", key=Key(8), x=Fp)
def fussy(key, x):
    reject_if(declassify(key.bit(7) & x.is_zero(), "the key is large"))
    return {
        "y": when(declassify(key.bit(0), "parity"), lambda y: repeat(4, lambda z, _: z * x, y), x)
    }


@long
@pytest.mark.parametrize("serial_hash", [False, True])
def test_hashes_flags_branches_and_rejections(p61, tmp_path, serial_hash):
    core = isocore.build(p61, program=[choose, tag, fussy], effort=0, serial_hash=serial_hash)
    hashed = core.leakage("tag", {"text": bytes(200)}, traces=100)
    assert abs(hashed.t[:, Signal.HASH]).max() > hashed.threshold
    chosen = core.leakage("choose", {"key": 1}, fresh=["x"], traces=400)
    assert abs(chosen.t[:, Signal.FLAGS]).max() > chosen.threshold
    here = ROOT / "compiler/tests/test_leakage.py"
    assert line_of(here, "bit = key" + ".bit(0)") in chosen.leaks
    assert line_of(here, "square = x" + ".square()") not in chosen.leaks
    branched = core.leakage("fussy", {"key": 1, "x": 2}, traces=100)
    assert branched.leaks and "not aligned" in branched.notes[-1]
    cut = core.leakage("fussy", {"key": 1, "x": 2}, traces=20, cycles=(0, len(branched.t) // 2))
    assert "not aligned" in cut.notes[-1] and len(hashed.notes) == len(chosen.notes) == 1
    with pytest.raises(isocore.Rejection, match="the key is large"):
        core.leakage("fussy", {"key": 1, "x": 0}, plot=tmp_path / "t.svg", save=tmp_path)
    assert not list(tmp_path.iterdir())


@long
def test_the_manuals_example(p61, capsys, monkeypatch):
    monkeypatch.chdir(ROOT)
    code = (ROOT / "docs/leakage.md").read_text().split("```python\n")[1].split("```")[0]
    exec(code.replace("p434", str(p61)), {})
    assert line_of(EXAMPLE, "# the leak") in capsys.readouterr().out
