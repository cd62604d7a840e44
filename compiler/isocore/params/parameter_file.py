"""The TOML parameter file. It names a prime and nothing that can be derived from it."""

import math
import os
import re
import tomllib
from pathlib import Path
from typing import Any

from isocore.host.errors import InputError, unknown
from isocore.host.files import read_text
from isocore.params.csidh import require_scheme
from isocore.params.primes import (
    BUILT_IN,
    MAX_BITS,
    Params,
    built_in,
    csidh_prime,
    plain_prime,
    sidh_prime,
    sqisign_prime,
)

FORMAT = 1
SQISIGN_KEYS = ("challenge_bits", "chain_length", "basis")
CSIDH_KEYS = ("degrees", "scheme", "bound", "batches", "bounds", "key_degrees", "negations")
KEYS = ("format", "name", "e2", "e3", "e5", "cofactor", "prime", *CSIDH_KEYS, *SQISIGN_KEYS)
MAX_NUMBER_CHARACTERS, MAX_TERM_BITS = 4096, MAX_BITS * 3 // 2  # Python prints 4,300 digits
NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9_.-]{0,63}")
TERM = re.compile(r"[+-]?[^+-]+")
POWER = re.compile(r"(0x[0-9a-f]+|[0-9]+)(?:\^([0-9]{1,4}))?")


def parse_number(text: str) -> int:
    """A number in decimal or hex, or a sum of products of powers such as 2^255 - 19."""
    compact = re.sub(r"[\s_]", "", text).lower().replace("**", "^")
    too_large = InputError(f"this number is past the limit of {MAX_BITS} bits")
    malformed = InputError(f"{text[:40]!r} is not a number such as 8191, 0x1fff or 2^13 - 1")
    if len(compact) > MAX_NUMBER_CHARACTERS:
        raise too_large
    terms = TERM.findall(compact)
    if not terms or "".join(terms) != compact:
        raise malformed
    total = 0
    for term in terms:
        product = -1 if term[0] == "-" else 1
        for factor in term.lstrip("+-").split("*"):
            if not (match := POWER.fullmatch(factor)):
                raise malformed
            base, exponent = int(match[1], 16 if "x" in factor else 10), int(match[2] or 1)
            if math.log2(base or 1) * exponent + product.bit_length() > MAX_TERM_BITS:
                raise too_large
            product *= base**exponent
        total += product
    return total


def from_table(table: dict[str, Any]) -> Params:
    version = table.get("format")
    if type(version) is int and version > FORMAT:
        raise InputError(f"format {version} is newer than this isocore reads ({FORMAT}); upgrade")
    for key in table:
        if key not in KEYS:
            raise unknown("key", key, KEYS)
    if type(version) is not int or version < 1:
        raise InputError(f"the key 'format' is missing or wrong; write format = {FORMAT}")
    name = table.get("name")
    if name is not None and not (isinstance(name, str) and NAME.fullmatch(name)):
        raise InputError("'name' must be up to 64 letters, digits, dots, - or _")

    def number(key: str, default: int = 1) -> int:
        return parsed(key, table.get(key, default))

    def parsed(key: str, value: Any) -> int:
        if type(value) not in (int, str):
            raise InputError(f"{key!r} must be a whole number, not {value}")
        try:
            return parse_number(value) if isinstance(value, str) else int(value)
        except InputError as error:
            raise InputError(f"{key!r}: {error}") from None

    def listed(key: str, value: Any) -> list[Any]:
        if not isinstance(value, list):
            raise InputError(f"{key!r} must be a list, such as [3, 5, 7]")
        return value

    def numbers(key: str, value: Any) -> list[int]:
        return [parsed(key, item) for item in listed(key, value)]

    given = set(table) - {"format", "name"}
    if given == {"prime"}:
        return plain_prime(number("prime"), name)
    if "degrees" in given and given <= {"e2", "cofactor", *CSIDH_KEYS}:
        scheme = str(table.get("scheme", "ctidh" if "batches" in given else "csidh")).lower()
        require_scheme(scheme, sorted(given))
        rows = listed("negations", table.get("negations", []))
        shape: dict[str, Any] = {"negations": [numbers("negations", row) for row in rows]}
        shape |= {k: numbers(k, table[k]) for k in sorted(given & {"degrees", "batches", "bounds"})}
        shape |= {k: number(k) for k in sorted(given & {"e2", "cofactor", "bound", "key_degrees"})}
        return csidh_prime(name=name, scheme=scheme, **shape)
    if given - {"cofactor"} == {"e2", *SQISIGN_KEYS}:
        sizes = number("challenge_bits"), number("chain_length")
        basis = numbers("basis", table["basis"])
        return sqisign_prime(number("e2"), number("cofactor"), *sizes, basis, name)
    if given - {"cofactor", "e5"} != {"e2", "e3"}:
        raise InputError(
            "give either e2 and e3 (with e5 and a cofactor, if any), "
            "degrees (with e2, a cofactor and a key space, if any), "
            "SQIsign's e2, cofactor, challenge_bits, chain_length and basis, or a prime"
        )
    return sidh_prime(number("e2"), number("e3"), number("cofactor"), name, number("e5", 0))


def to_table(params: Params) -> dict[str, Any]:
    table: dict[str, Any] = {"format": FORMAT, "name": params.name}
    for key, value in params.definition().items():
        is_too_wide = isinstance(value, int) and value >= 1 << 63  # for a TOML integer
        table[key] = f"{value:#x}" if is_too_wide else value
    return table


def to_toml(params: Params) -> str:
    lines = (
        f'{key} = "{value}"' if isinstance(value, str) else f"{key} = {value}"
        for key, value in to_table(params).items()
    )
    return f"# isocore parameters: a prime of {params.bits} bits.\n" + "\n".join(lines) + "\n"


def from_toml(text: str, origin: str) -> Params:
    try:
        return from_table(tomllib.loads(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{origin} is not valid TOML: {error}") from None
    except InputError as error:
        named = re.search(r"'(.+?)'", str(error))
        found = named and re.search(rf"^[ \t\[]*{re.escape(named[1])}\b", text, re.MULTILINE)
        line = f":{text.count(chr(10), 0, found.start()) + 1}" if found else ""
        raise InputError(f"{origin}{line}: {error}") from None


def load(source: str) -> Params:
    """A built-in set by name, or else a parameter file."""
    if params := built_in(source):
        return params
    path = Path(source)
    if not (os.path.lexists(path) or path.suffix or len(path.parts) > 1):
        raise unknown("parameter set", source, BUILT_IN)
    return from_toml(read_text(path, "the parameter file"), source)
