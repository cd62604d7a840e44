"""SIKE against NIST's files, against their digests where the files are absent, and hashlib."""

import hashlib
import random

import pytest

from isocore.backend.compiler import DEFAULT_EFFORT
from isocore.chains.techniques import Techniques
from isocore.host.errors import InputError
from isocore.model import model
from isocore.params.parameter_file import load
from isocore.run import kat
from support import (
    P64,
    P105,
    SIKE_SETS,
    VECTORS,
    cycles_of,
    expected_exchange,
    key,
    keys,
    long,
    needs_vectors,
    run,
    target,
    vector_file,
)

# SHA-256 of pk, sk, ct and ss, joined, in the first record of each published file.
DIGESTS = {
    "p377": "6355afadca4115506222bb5b7878ed7e298f34b6c5f1ec5814af8766492ca607",
    "p434": "084717877678f61ffd1d064a3a12a6323df384b8f4a6bf2683aadd979638ac41",
    "p503": "7adf4a794c569bea17b188f3ebe8c3a4cb08fa0238725df8e8e75a7ecb08425e",
    "p546": "ee13011f9d7602a8fb7a6801a21e68a6533f4596a51002d8574e728b6839c2d3",
    "p610": "5476166a3acedb5086363b2c1a8e351f77d81dc86473b33ecc7dec423b7f226d",
    "p697": "efa285d789fd454fa3ba8ba8aa9faaf86cb716ee19324f024885dceacb282d77",
    "p751": "4119649808fa1f05cd1e16a208335ba9573cd39b33fe5de5affc74671278eae9",
}


def rsp_path(name):
    return VECTORS / "sike" / vector_file("sike/params.json")["sets"][f"SIKE{name}"]["kat"]


def first_record(chosen, backend):
    """NIST seeds its generator with the bytes 0 to 47, and draws each record's seed from it."""
    seed = kat.Generator(bytes(range(48))).draw(48)
    drawn = kat.secrets_of(seed, chosen.params)
    record = {"seed": seed} | run(
        chosen, "sike-keygen", backend, s=drawn["s"], skb=drawn["skb"]
    ).outputs
    return record | run(chosen, "sike-encaps", backend, pk=record["pk"], m=drawn["m"]).outputs


@pytest.mark.parametrize(
    ("name", "backend"),
    [
        ("p434", "rtl"),
        *(pytest.param(n, "plain", marks=() if n in ("p377", "p434") else long) for n in SIKE_SETS),
    ],
)
def test_the_first_record_has_the_published_digest(name, backend):
    record = first_record(target(name, protocol="sike"), backend)
    joined = b"".join(record[field] for field in ("pk", "sk", "ct", "ss"))
    assert hashlib.sha256(joined).hexdigest() == DIGESTS[name]


@needs_vectors
@pytest.mark.parametrize(
    ("name", "backend", "count"),
    [
        ("p434", "rtl", 2),
        *(pytest.param(n, "rtl", 100 if n == "p434" else 10, marks=long) for n in SIKE_SETS),
        *(pytest.param(name, "model", 100, marks=long) for name in SIKE_SETS),
    ],
)
def test_known_answers(cli, name, backend, count):
    done = cli(f"kat {name} --backend {backend} --count {count} --json", rsp_path(name))
    assert (done.status, done.json["passed"], done.json["failed"]) == (0, count, 0)


def turbo_effort(name):
    """The two builds whose times are published are tested as they are."""
    return DEFAULT_EFFORT if name in ("p434", "p751") else 0


@long
@needs_vectors
@pytest.mark.parametrize(
    ("name", "backend", "count"),
    [*((name, "model", 100) for name in SIKE_SETS), ("p434", "rtl", 10), ("p751", "rtl", 2)],
)
def test_known_answers_on_turbo(cli, name, backend, count):
    flags = f"--core turbo --effort {turbo_effort(name)} --backend {backend} --count {count}"
    done = cli(f"kat {name} {flags} --json", rsp_path(name))
    assert (done.status, done.json["passed"], done.json["failed"]) == (0, count, 0)


@long
@needs_vectors
@pytest.mark.parametrize("core", ["fast", "turbo"])
@pytest.mark.parametrize("name", SIKE_SETS)
def test_corrupt_ciphertexts_take_as_long_as_valid_ones(name, core):
    effort = turbo_effort(name) if core == "turbo" else DEFAULT_EFFORT
    chosen = target(name, core, "sike", effort=effort)
    backend = "rtl" if core == "fast" or name == "p434" else "model"
    valid = kat.read(rsp_path(name), chosen.params, 1)[0].values
    corrupt = vector_file(f"sike/decaps_corrupt_{name}.json")["cases"]
    cases = [
        {field: bytes.fromhex(case[field]) for field in ("sk", "ct", "ss")} for case in corrupt
    ]
    assert cases
    for case in (valid, *cases):
        result = run(chosen, "sike-decaps", backend, sk=case["sk"], ct=case["ct"])
        assert result.outputs == {"ss": case["ss"]}
        assert result.cycles == cycles_of(chosen, "sike-decaps")


def shake(size, *parts):
    return hashlib.shake_256(b"".join(parts)).digest(size)


@pytest.mark.parametrize(
    ("core", "options"),
    [
        ("fast", {}),
        pytest.param("small", {}, marks=long),
        pytest.param("turbo", {"effort": 2}, marks=long),
        pytest.param("classic", {}, marks=long),
        pytest.param("fast", {"techniques": Techniques(pairing=False)}, marks=long),
    ],
)
def test_a_small_prime_against_hashlib_and_the_reference(core, options):
    chosen, s, m, skb = target(P64, core, "sike", **options), b"s" * 16, b"m" * 16, keys(P64)["skb"]
    pk = expected_exchange(P64, keys(P64))["pkb"]
    r = key(P64.e2, int.from_bytes(shake(5, m, pk), "little") % 2**P64.e2)
    sidh = expected_exchange(P64, {"ska": r, "skb": skb})
    ct = sidh["pka"] + bytes(a ^ b for a, b in zip(m, shake(16, sidh["ssa"]), strict=True))
    sk, ss = s + skb + pk, shake(16, m, ct)
    assert run(chosen, "sike-keygen", s=s, skb=skb).outputs == {"pk": pk, "sk": sk}
    assert run(chosen, "sike-encaps", pk=pk, m=m).outputs == {"ct": ct, "ss": ss}
    assert run(chosen, "sike-decaps", sk=sk, ct=ct).outputs == {"ss": ss}
    for bad in (bytes(len(ct)), b"\xff" * len(ct), random.Random(0).randbytes(len(ct))):
        result = run(chosen, "sike-decaps", sk=sk, ct=bad)
        assert result.outputs == {"ss": shake(16, s, bad)}
        assert result.cycles == cycles_of(chosen, "sike-decaps")


def test_a_ciphertext_that_is_only_congruent_is_rejected():
    """Adding p to a coordinate leaves the message as it was, but not the bytes."""
    chosen, s, size = target(P105, protocol="sike", effort=0), b"s" * 16, P105.element_bytes
    pair = run(chosen, "sike-keygen", "plain", s=s, skb=keys(P105)["skb"]).outputs
    sent = run(chosen, "sike-encaps", "plain", pk=pair["pk"], m=b"m" * 16).outputs
    assert run(chosen, "sike-decaps", "model", sk=pair["sk"], ct=sent["ct"]).outputs == {
        "ss": sent["ss"]
    }
    for start in range(0, 6 * size, size):
        ct = bytearray(sent["ct"])
        raised = int.from_bytes(ct[start : start + size], "little") + P105.p
        ct[start : start + size] = raised.to_bytes(size, "little")
        result = run(chosen, "sike-decaps", "model", sk=pair["sk"], ct=bytes(ct))
        assert result.outputs == {"ss": shake(16, s, ct)}


def test_hardening_changes_the_values_inside_but_not_the_outputs():
    record = first_record(target(P64, protocol="sike"), "model")
    hardened = target(P64, protocol="sike", harden=True)
    made = first_record(hardened, "rtl")
    assert all(made[field] == record[field] for field in ("pk", "sk", "ct", "ss"))

    def written(seed):
        values = []
        inputs = record["sk"] + record["ct"] + seed
        outcome = model.run(hardened.build.image, 2, inputs, lambda *write: values.append(write[3]))
        assert outcome.output == record["ss"]
        return values

    pairs = list(zip(written(bytes(32)), written(b"\1" * 32), strict=True))
    assert sum(one != other for one, other in pairs) > 0.9 * len(pairs)


@pytest.fixture(scope="module")
def rsp():
    record = first_record(target(P64, protocol="sike"), "plain")
    fields = "".join(f"{name} = {record[name].hex().upper()}\n" for name in kat.FIELDS)
    return f"# p64\n\ncount = 0\n{fields}\ncount = 1\n{fields}"


@pytest.mark.parametrize(
    "respell",
    [
        str.lower,
        str.upper,
        lambda t: t.replace("\n", "\r\n"),
        lambda t: "\ufeff" + t.replace("\n", "\n\n"),
    ],
)
def test_spellings_of_a_file_give_one_result(cli, tmp_path, rsp, respell):
    (tmp_path / "a.rsp").write_bytes(respell(rsp).encode())
    done = cli("kat p64.toml a.rsp --backend model --json")
    assert (done.status, done.json["passed"], done.json["failed"]) == (0, 2, 0)


@pytest.mark.parametrize("field", kat.FIELDS)
def test_a_wrong_record_fails(cli, tmp_path, rsp, field):
    at = rsp.index(f"\n{field} = ") + len(field) + 4
    (tmp_path / "a.rsp").write_text(rsp[:at] + ("1" if rsp[at] == "0" else "0") + rsp[at + 1 :])
    done = cli("kat p64.toml a.rsp --backend model --json")
    assert (done.status, done.json["passed"], done.json["failed"]) == (1, 1, 1)


def test_a_file_cut_inside_a_record_is_refused(rsp):
    whole_records = (rsp.index("\n\ncount = 1"), len(rsp) - 1)
    for end in range(len(rsp)):
        if not any(0 <= end - boundary <= 2 for boundary in whole_records):
            with pytest.raises(InputError, match=r"truncated|empty|count"):
                kat.parse(rsp[:end], "a.rsp", P64)


def test_unusable_files_name_the_cause(cli, tmp_path, rsp):
    (tmp_path / "empty.rsp").touch()
    cli("kat p434 empty.rsp").refused("empty")
    (tmp_path / "a.rsp").write_text(rsp)
    cli("kat p434 a.rsp").refused("a.rsp:5", "another parameter set")
    cli("kat p64.toml a.rsp --count 3").refused("--count", "1 to 2")
    cli("kat p64.toml a.rsp --protocol sidh").refused("no SIKE")
    (tmp_path / "b.rsp").write_text(f"count = 0\npk = {'00' * 6 * load('p503').element_bytes}")
    cli("kat p434 b.rsp").refused("seems to be for p503")
