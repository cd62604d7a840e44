"""Primes, bases and parameter files."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from isocore.host.errors import InputError
from isocore.params import parameter_file
from isocore.params.primes import BUILT_IN, plain_prime
from support import CSIDH51, P64, SIKE_SETS, needs_vectors, vector_file

FORMAT_1 = 'format = 1\nname = "p64"\ne2 = 33\ne3 = 19\ncofactor = 1\n'


@needs_vectors
@pytest.mark.parametrize("name", SIKE_SETS)
def test_exponents_alone_give_the_published_bases(cli, name):
    published = vector_file("sike/params.json")["sets"][f"SIKE{name}"]
    assert cli(f"params new --e2 {published['e2']} --e3 {published['e3']} -o a.toml").status == 0
    shown = cli("params show a.toml --json").json
    names = ["p", *(f"x{point}{side}" for point in "PQR" for side in "AB")]
    assert {key: shown[key] for key in names} == {key: published[key] for key in names}


def test_the_built_in_sets_have_the_bits_in_their_names(cli):
    listed = cli("params list --json").json["params"]
    assert [entry["name"] for entry in listed] == list(BUILT_IN)
    others = {e["name"]: e["bits"] for e in listed if e["name"] != f"p{e['bits']}"}
    levels = {"sqisign1": 326, "sqisign3": 505, "sqisign5": 669}
    csidh = {"csidh512": 511, "csidh1024": 1020, "p1792": 1791, "dctidh2048": 2047}
    ctidh = {"ctidh511": 511, "ctidh512": 511, "ctidh1024": 1020, "ctidh2048": 2047}
    sqale = {f"sqale{bits}": bits - 1 for bits in (4096, 5120, 6144, 8192)} | {"sqale9216": 9214}
    assert others == csidh | ctidh | sqale | levels
    assert cli("params show SIKEp434 --json").json["name"] == "p434"
    assert "broken" in cli("params list").err


def test_search_finds_the_published_primes(cli):
    found = cli("params search --bits 434 --json").json["params"]
    assert (found[0]["e2"], found[0]["e3"], found[0]["cofactor"]) == (216, 137, 1)
    assert [int(entry["p"], 16).bit_length() for entry in found] == [434] * 5


@pytest.mark.parametrize(
    "data",
    [
        FORMAT_1.encode(),
        FORMAT_1.replace("\n", "\r\n").encode("utf-8-sig"),
        FORMAT_1.encode("utf-16"),
        ("# mine\n\n" + FORMAT_1.replace("\n", "  # a comment\n").replace("=", "\t=")).encode(),
        b'e3 = "19"\ne2 = 33\nformat = 1',
    ],
)
def test_format_1_reads_in_any_spelling(tmp_path, data):
    (tmp_path / "a.toml").write_bytes(data)
    assert parameter_file.load(str(tmp_path / "a.toml")) == P64


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (FORMAT_1.replace("cofactor", "cofactr"), ["a.toml:5", "'cofactr'", "mean 'cofactor'"]),
        ("format = 2\ndegrees = [3]", ["format 2 is newer"]),
        ("e2 = 33\ne3 = 19", ["'format' is missing"]),
        (FORMAT_1.replace("19", "20"), ["composite"]),
        (FORMAT_1.replace("19", '""'), ["a.toml:4", "'e3'", "not a number"]),
        (FORMAT_1.replace("19", "19.5"), ["a.toml:4", "whole number"]),
        (FORMAT_1.replace("19", "10000000000"), ["limit of 2048 bits"]),
        (FORMAT_1.replace('"p64"', '"a b"'), ["a.toml:2", "'name'"]),
        (FORMAT_1 + 'prime = "7"', ["either"]),
        ("format = 1\ndegrees = 3", ["a.toml:2", "must be a list"]),
        ("format = 1\ndegrees = [3, [5]]", ["a.toml:2", "whole number"]),
        ("format = 1\ndegrees = []", ["give some degrees"]),
        (FORMAT_1 + "bound = 2", ["either"]),
        ("format = = 1", ["not valid TOML", "line 1"]),
    ],
)
def test_bad_files(cli, tmp_path, text, words):
    (tmp_path / "a.toml").write_text(text)
    cli("params show a.toml").refused(*words)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--prime 2^255-21", ["composite"]),
        ("--prime 2^64", ["composite"]),
        ("--prime 8191", ["32 to 9216 bits"]),
        ("--prime 2^9689-1", ["9216"]),
        ("--prime 9999^9999", ["limit"]),
        ("--prime twelve", ["not a number"]),
        ("--e2 33", ["either"]),
        ("--e2 33 --e3 11 --e5 6 --cofactor 5", ["prime to 30"]),
        ("--degrees 3,5,7", ["32 to 9216 bits"]),
        ("--degrees 3,5,9", ["odd prime", "not 9"]),
        ("--degrees 3,5,5", ["5 is given twice"]),
        ("--degrees 3,five", ["'five'"]),
        ("--degrees 3,5,7,11,13,17,19,23,29,31,37,53", ["composite"]),
        ("--degrees 3,5,7,11,13,17,19,23,29,31,37,59 --bound 128", ["1 to 127"]),
        ("--e2 32 --e3 19 --cofactor 2", ["cofactor"]),
    ],
)
def test_bad_primes_leave_no_file(cli, tmp_path, flags, words):
    cli(f"params new {flags} -o a.toml").refused(*words)
    assert not (tmp_path / "a.toml").exists()


def test_new_keeps_an_existing_file(cli):
    cli("params new --prime 2^61-1 -o p64.toml").refused("--force")
    assert parameter_file.load("p64.toml") == P64
    assert cli("params new --prime 2^61-1 -o p64.toml --force").status == 0
    assert parameter_file.load("p64.toml") == plain_prime(2**61 - 1)


@given(st.integers(0, 500), st.integers(0, 300), st.integers(0, 2**70))
def test_numbers_mean_what_python_means(a, b, c):
    assert parameter_file.parse_number(f"2^{a} * 3**{b} - {c:#x} + {c:_}") == 2**a * 3**b


@given(st.integers(0, len(FORMAT_1)), st.integers(0, 4), st.text('019e"=[]{}^*-x.\n ', max_size=5))
def test_a_damaged_file_is_read_or_explained(at, cut, inserted):
    with contextlib.suppress(InputError):
        params = parameter_file.from_toml(FORMAT_1[:at] + inserted + FORMAT_1[at + cut :], "a")
        assert parameter_file.from_toml(parameter_file.to_toml(params), "b") == params


@pytest.mark.parametrize(
    ("text", "p"),
    [
        ("format = 1\ne2 = 33\ne3 = 11\ne5 = 6\n", 2**33 * 3**11 * 5**6 - 1),
        (f"format = 1\nbound = 2\ndegrees = {[*CSIDH51.degrees[::-1]]}", 1498989103231619),
    ],
)
def test_format_1_holds_esidh_and_csidh(text, p):
    params = parameter_file.from_toml(text, "a")
    assert params.p == p
    assert parameter_file.from_toml(parameter_file.to_toml(params), "b") == params


@needs_vectors
def test_the_sets_given_by_degrees_are_the_published_ones():
    sets = vector_file("csidh/params.json")["sets"] | {"p1792": vector_file("csidh/p1792.json")}
    for name, published in sets.items():
        params = parameter_file.load(name)
        assert (params.p, list(params.degrees)) == (int(published["p"], 16), published["primes"])
        assert params.bound == published.get("reference_max_exponent", 1)
