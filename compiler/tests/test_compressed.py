"""Compressed SIKE against Microsoft's known answers, and on a small prime against affine points."""

import hashlib
import json
import random
from functools import cache
from itertools import count

import pytest

import isocore
import reference
from isocore.chains.techniques import Techniques
from isocore.model import model
from isocore.params.bases import alice_basis, bob_basis
from isocore.params.parameter_file import load
from isocore.protocols.catalog import default_protocols
from isocore.run import kat
from isocore.strategy.optimal import from_splits, optimal_splits
from reference import Complex, add, multiple, negative
from support import P64, VECTORS, core_of, cycles_of, long, quick, run, target

PROTOCOL = "sike-compressed"
KEYGEN, ENCAPS, DECAPS = (f"{PROTOCOL}-{name}" for name in ("keygen", "encaps", "decaps"))
FOLDER = VECTORS.parent / "schemes" / "compressed" / "vectors"
needs_vectors = pytest.mark.skipif(not FOLDER.is_dir(), reason="no outside vectors")

# SHA-256 of pk, sk, ct and ss, joined, in the first record of each published file.
DIGESTS = {
    "p434": "4b0060373137340b43919c5d4bafe00ecd015e8eda0e9eab231fc0e123571602",
    "p503": "6e5115cd390f4693f1bb6c5d466bd15922a1cfe8230fd96f0cc623df63d4c1e4",
    "p610": "72df28da44019fca1293828f3ea2ef7e05b5c6f9e1a80901a2d85dc31c45b365",
    "p751": "7163116eb18cdac4881fbe8b8ea471c648935aa55d9f7c7dd23a1761db4d3d32",
}
# At P64, a scalar of either kind, and where the curve and the hints start.
ODD_BYTES, EVEN_BYTES, PK_CURVE, PK_HINTS, CT_CURVE, CT_HINTS = 4, 5, 12, 28, 20, 36


def small(core="fast", **options):
    return target(P64, core, PROTOCOL, **{"effort": 0} | options)


def shake(size, *parts):
    return hashlib.shake_256(b"".join(parts)).digest(size)


def number(data):
    return int.from_bytes(data, "little")


def record_of(chosen, backend, seed):
    drawn = kat.secrets_of(seed, chosen.params, PROTOCOL)
    record = drawn | run(chosen, KEYGEN, backend, s=drawn["s"], ska=drawn["ska"]).outputs
    record |= run(chosen, ENCAPS, backend, pk=record["pk"], m=drawn["m"]).outputs
    return record | {"seed": seed}


@cache
def small_record(seed=0):
    return record_of(small(), "plain", bytes([seed]) * 48)


def replaced(data, place, part):
    return data[:place] + part + data[place + len(part) :]


@pytest.mark.parametrize(
    ("name", "design"),
    [
        ("p434", ""),
        *(pytest.param(name, "", marks=long) for name in list(DIGESTS)[1:]),
        *(pytest.param("p610", own, marks=long) for own in ("harden", "no tables", "no pairing")),
    ],
)
def test_the_first_record_has_the_published_digest(name, design):
    seed = kat.Generator(bytes(range(48))).draw(48)
    record = record_of(target(name, protocol=PROTOCOL, **DESIGNS.get(design, {})), "plain", seed)
    joined = b"".join(record[field] for field in ("pk", "sk", "ct", "ss"))
    assert hashlib.sha256(joined).hexdigest() == DIGESTS[name]


def vectors(name):
    """The records, and the altered ciphertexts, each with its key and its right secret."""

    def decoded(case):
        words = ("count", "change", "verdict")
        return {key: value if key in words else bytes.fromhex(value) for key, value in case.items()}

    data = json.loads((FOLDER / f"SIKE{name}_compressed.json").read_text())
    records = list(map(decoded, data["cases"] + data.get("rare", [])))
    altered = list(map(decoded, data["altered"]))
    for case in altered:
        own = next(record for record in records if record["count"] == case["count"])
        case["sk"] = own["sk"]
        if case["verdict"] == "degenerate":
            case["ss"] = shake(len(own["s"]), own["s"], case["ct"])
    return records, altered


def check_record(chosen, backend, record):
    made = run(chosen, KEYGEN, backend, s=record["s"], ska=record["sk_random"]).outputs
    made |= run(chosen, ENCAPS, backend, pk=record["pk"], m=record["m"]).outputs
    assert all(made[field] == record[field] for field in ("pk", "sk", "ct", "ss"))
    for kind in ("", "_twin"):
        check_decapsulation(chosen, backend, record["sk"], record["ct" + kind], record["ss" + kind])


def check_decapsulation(chosen, backend, sk, ct, ss):
    result = run(chosen, DECAPS, backend, sk=sk, ct=ct)
    assert (result["ss"], result.cycles) == (ss, cycles_of(chosen, DECAPS))


@long
@needs_vectors
@pytest.mark.parametrize("backend", ["model", "rtl"])
@pytest.mark.parametrize("name", DIGESTS)
def test_known_answers(name, backend):
    chosen, (records, altered) = target(name, protocol=PROTOCOL), vectors(name)
    assert len(records) >= 10 and altered
    is_whole = backend == "model" or name == "p434"
    for record in records if is_whole else (records[0], records[-1]):
        check_record(chosen, backend, record)
    for case in altered if is_whole else ():
        check_decapsulation(chosen, backend, case["sk"], case["ct"], case["ss"])


@long
@needs_vectors
def test_compression_costs_at_most_four_fifths_more_at_p434():
    plain = sum(
        core_of(target("p434", protocol="sike"))
        .cycles(names=["sike-encaps", "sike-decaps"])
        .values()
    )
    chosen, (records, _) = target("p434", protocol=PROTOCOL), vectors("p434")
    for record in (record for record in records if record["count"] is not None):
        encaps = run(chosen, ENCAPS, "model", pk=record["pk"], m=record["m"])
        assert encaps.cycles + cycles_of(chosen, DECAPS) <= 1.8 * plain


def full_point(a, x):
    """It and its negative."""
    point = reference.lift(a, x)
    return point, negative(point)


def walked(side, scalar):
    """The curve, and the other side's P and Q on it, up to one sign."""
    own, other = ([Complex(P64.p, *x) for x in basis(P64)] for basis in (alice_basis, bob_basis))
    own, other = (own, other) if side == "a" else (other, own)
    _, xs = reference.round_of(P64, side, scalar.to_bytes(8, "little"), own, other)
    return reference.basis_of(xs)


def combination(a, cofactor, scalars, points):
    return multiple(
        a, cofactor, add(a, *(multiple(a, *own) for own in zip(scalars, points, strict=True)))
    )


@pytest.mark.parametrize("seed", quick(range(12), 0, 1, 2))
def test_the_scalars_name_the_images_of_the_bases(seed):
    record, even, odd = small_record(seed), 2**P64.e2, 3**P64.e3
    pk, ct = record["pk"], record["ct"]

    a, *images = walked("a", number(record["ska"]) % even & ~1)
    assert reference.decode(P64, pk[PK_CURVE:PK_HINTS]) == [a]
    u = next(u for u in (Complex(P64.p, k, 1) for k in count(1)) if u.sqrt() is None)
    marked, second, flips = pk[PK_HINTS:]
    xs = (a * -1 / (u * n * n + 1) for n in (marked % 128, second))
    one, two = (reference.lift(a, x * -1 - a if flips >> k & 1 else x) for k, x in enumerate(xs))
    two = negative(two) if (one[1] * two[1] * 4).re % 2 else two
    t1, t2, t3 = (number(pk[k : k + ODD_BYTES]) for k in range(0, PK_CURVE, ODD_BYTES))
    rows = (t1, 1) if marked >= 128 else (1, t1), (t2, t3)
    p, q = (combination(a, even, row, (one, two)) for row in rows)
    r = random.Random(seed).randrange(odd)
    kernels = (add(a, first, multiple(a, r, other))[0] for first, other in (images, (p, q)))
    ours, theirs = (reference.walk(a, [3] * P64.e3, kernel, [])[0] for kernel in kernels)
    assert ours == theirs

    r = 3 * (number(shake(4, record["m"], pk)) % 2 ** (P64.bob_key_bits - 2))
    shared = reference.walk(a, [3] * P64.e3, add(a, images[0], multiple(a, r, images[1]))[0], [])
    pad = shake(16, reference.encode(P64, reference.j_invariant(shared[0])))
    assert ct[-16:] == bytes(x ^ y for x, y in zip(record["m"], pad, strict=True))
    assert record["ss"] == shake(16, record["m"], ct)

    a, *images = walked("b", r)
    assert reference.decode(P64, ct[CT_CURVE:CT_HINTS]) == [a]
    q, index = ct[CT_HINTS : CT_HINTS + 2]
    assert q == (a.sqrt() is not None)
    ts = [t for t in range(1, 99) if (Complex(P64.p, 1, 2 * t * t).sqrt() is None) == q]
    x = a * -1 / Complex(P64.p, 1, 2 * ts[index] ** 2)
    scalars = [number(ct[k : k + EVEN_BYTES]) for k in range(0, CT_CURVE, EVEN_BYTES)]
    signs = ((s, t) for s in full_point(a, x) for t in full_point(a, x * -1 - a))
    rows = scalars[:2], scalars[2:]
    assert images in ([combination(a, odd, row, points) for row in rows] for points in signs)


def with_vectors_keys(record):
    return record | {"sk_random": record["ska"]} | twin_of(record)


def twin_of(record):
    ct = record["ct"]
    scalars = (number(ct[k : k + EVEN_BYTES]) for k in range(0, CT_CURVE, EVEN_BYTES))
    twin = (
        b"".join((-n % 2**P64.e2).to_bytes(EVEN_BYTES, "little") for n in scalars) + ct[CT_CURVE:]
    )
    return {"ct_twin": twin, "ss_twin": shake(16, record["m"], twin)}


OTHER_STRATEGY = from_splits(optimal_splits(P64.e3, 1, 5))
DESIGNS = {
    "turbo": {"core": "turbo"},
    "classic": {"core": "classic"},
    "small": {"core": "small"},
    "effort": {"effort": 20},
    "harden": {"harden": True},
    "no tables": {"techniques": Techniques(tables=False)},
    "no pairing": {"techniques": Techniques(pairing=False, odd_power=False, multiples=False)},
    "strategy file": {"techniques": Techniques(given=(OTHER_STRATEGY,))},
    "pcp": {"techniques": Techniques(strategy="pcp", lag=0, batch=1, overlap=False)},
}


def test_the_model_gives_what_plain_integers_do():
    check_record(small(), "model", with_vectors_keys(small_record()))


@long
@pytest.mark.parametrize("design", DESIGNS)
def test_no_flag_changes_a_byte(design):
    """A wrong sign would show in half of the records."""
    for seed in range(8):
        backend = "rtl" if design in ("turbo", "harden") and not seed else "model"
        check_record(small(**DESIGNS[design]), backend, with_vectors_keys(small_record(seed)))


@long
def test_hardening_changes_the_values_inside():
    record, image = small_record(), small(harden=True).build.image

    def written(seed):
        values = []
        model.run(image, 2, record["sk"] + record["ct"] + seed, lambda *w: values.append(w[3]))
        return values

    pairs = list(zip(written(bytes(32)), written(b"\1" * 32), strict=True))
    assert sum(one != other for one, other in pairs) > 0.8 * len(pairs)


def test_a_bad_ciphertext_gives_the_other_secret_in_the_same_cycles():
    record, generator = small_record(), random.Random(0)
    ct = record["ct"]
    changed = [replaced(ct, k, bytes([ct[k] ^ 1])) for k in (0, 6, 11, CT_CURVE, CT_HINTS, 40)]
    curves = [replaced(ct, CT_CURVE, a.to_bytes(16, "little")) for a in (0, 2)]
    hints = [replaced(ct, CT_HINTS + 1, bytes([index])) for index in (16, 17, 255)]
    noise = [bytes(len(ct)), b"\xff" * len(ct), generator.randbytes(len(ct))]
    for bad in (*changed, *curves, *hints, *noise):
        check_decapsulation(small(), "model", record["sk"], bad, shake(16, record["s"], bad))
    other = small_record(1)
    check_decapsulation(small(), "model", other["sk"], ct, shake(16, other["s"], ct))


def test_a_malformed_or_singular_key_is_rejected():
    record = small_record()
    pk = record["pk"]
    unreduced = number(pk[PK_CURVE : PK_CURVE + 8]) + P64.p
    too_large = unreduced if unreduced < 2**64 else P64.p
    flips = pk[-1]
    for place, part, cause in (
        (0, (3**P64.e3).to_bytes(4, "little"), "out of range"),
        (8, b"\xff" * 4, "out of range"),
        (PK_CURVE, too_large.to_bytes(8, "little"), "out of range"),
        (PK_HINTS + 2, bytes([flips | 4]), "out of range"),
        (PK_CURVE, (2).to_bytes(16, "little"), "singular"),
        (PK_CURVE, (P64.p - 2).to_bytes(16, "little"), "singular"),
        (PK_CURVE, bytes(16), "no two points"),
        (PK_HINTS + 1, bytes([pk[PK_HINTS] % 128, flips % 2 * 3]), "no two points"),
        *((PK_HINTS + 2, bytes([flips ^ wrong]), "no two points") for wrong in (1, 2, 3)),
    ):
        for backend in ("plain", "model"):
            with pytest.raises(isocore.Rejection, match=cause):
                run(small(), ENCAPS, backend, pk=replaced(pk, place, part), m=record["m"])


@pytest.mark.parametrize("n", quick([0, 20, 21, 22, 255], 255))
def test_any_hint_names_the_librarys_point_and_takes_no_longer(n):
    record = small_record()
    [a] = reference.decode(P64, record["pk"][PK_CURVE:PK_HINTS])
    u = next(u for u in (Complex(P64.p, k, 1) for k in count(1)) if u.sqrt() is None)
    t = n if 1 <= n <= 20 else (n - 1) % 2**32
    flip = reference.lift(a, a * -1 / (u * t * t + 1)) is None
    pk = replaced(record["pk"], PK_HINTS + 1, bytes([n, record["pk"][-1] % 2 + 2 * flip]))
    worst = small().recipe.compiled.profiles[1].most_cycles
    assert run(small(), ENCAPS, "model", pk=pk, m=record["m"]).cycles <= worst
    with pytest.raises(isocore.Rejection, match="no two points"):
        run(small(), ENCAPS, "model", pk=pk[:-1] + bytes([pk[-1] ^ 2]), m=record["m"])


def test_kat_knows_a_compressed_file_by_its_sizes(cli, tmp_path):
    fields = "".join(f"{name} = {small_record()[name].hex().upper()}\n" for name in kat.FIELDS)
    (tmp_path / "a.rsp").write_text(f"# p64\n\ncount = 0\n{fields}")
    done = cli("kat p64.toml a.rsp --backend plain --json")
    assert (done.status, done.json["passed"], "broken" in done.err) == (0, 1, True)
    (tmp_path / "b.rsp").write_text(f"count = 0\n{fields}".replace("ss = ", "ss = 00")[:-3])
    assert cli("kat p64.toml b.rsp --backend plain --json").json["failed"] == 1
    cli("kat p64.toml a.rsp --protocol sike --effort 0").refused("--protocol sike-compressed")
    (tmp_path / "c.rsp").write_text(f"count = 0\npk = {'00' * 225}")
    cli("kat p434 c.rsp").refused("seems to be for p503")


def test_its_names_and_primes(cli):
    assert default_protocols(load("p434"), KEYGEN) == (PROTOCOL,)
    assert default_protocols(load("p434"), "sike-compress") == ("sike",)
    for name in ("p443", "p1019", "csidh512"):
        cli(f"run {name} {KEYGEN}").refused("compressed SIKE needs", name)


@long
def test_the_report_shows_each_operation(cli, tmp_path):
    assert cli(f"report p64.toml --protocol {PROTOCOL} --effort 0 -o a.html").status == 0
    page = (tmp_path / "a.html").read_text()
    assert all(name in page for name in (KEYGEN, ENCAPS, DECAPS, "read_digit", "broken"))
