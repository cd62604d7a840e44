"""Reads the values that an operation takes. No message here holds a digit of one."""

import getpass
import os
import re
import sys
from collections.abc import Sequence
from typing import BinaryIO

from isocore.host.errors import InputError
from isocore.host.files import from_home, read_bytes, read_limited, read_stream, read_text
from isocore.run import secrecy

STANDARD_INPUT = "@-"
RAW = "@raw:"
FORMS = f"NAME=HEX, NAME=@FILE, NAME={RAW}FILE or NAME={STANDARD_INPUT}"
MAX_RAW_BYTES = 1 << 28


def hex_digits(name: str, text: str) -> str:
    """The digits of wire bytes in hex, in either case, with white space anywhere."""
    digits = "".join(text.removeprefix("\ufeff").split())
    if digits[:2].lower() == "0x":
        raise InputError(f"{name} starts with 0x; give its bytes in wire order, lowest first")
    if bad := re.search(r"[^0-9a-fA-F]", digits):
        raise InputError(f"{name} is not hex: digit {bad.start() + 1} is none of 0-9 and a-f")
    return digits


def parse_hex(name: str, text: str) -> bytes:
    digits = hex_digits(name, text)
    if len(digits) % 2:
        raise InputError(f"{name} has an odd number of hex digits ({len(digits)})")
    return bytes.fromhex(digits)


def _open_input(name: str) -> BinaryIO:
    if sys.stdin is None:
        raise InputError(f"cannot read {name}: standard input is closed")
    return sys.stdin.buffer


def _standard_input(name: str) -> str:
    stream = _open_input(name)
    if sys.stdin.isatty():
        return getpass.getpass(f"{name} (hex, not shown): ")
    text = read_stream(stream, f"{name}'s standard input")
    if not text.strip():
        raise InputError(f"cannot read {name}: standard input is empty")
    return text


def _file(name: str, path: str, is_raw: bool) -> bytes:
    what = f"{name}'s file"
    try:
        if is_raw:
            return read_bytes(from_home(path), what, MAX_RAW_BYTES)
        return parse_hex(name, read_text(from_home(path), what))
    except InputError as error:
        if not is_raw and os.path.isfile(from_home(path)):  # noqa: PTH113 (a name may be too long)
            raise InputError(f"{error}; for raw bytes, give {name}={RAW}FILE") from None
        if secrecy.is_word(path) or os.path.lexists(from_home(path)):
            raise
        raise InputError(f"cannot read {what}; @ goes before a path, not hex") from None


def _value(name: str, text: str) -> bytes:
    if text == STANDARD_INPUT:
        return parse_hex(name, _standard_input(name))
    if text == f"{RAW}-":
        return read_limited(_open_input(name), f"{name}'s standard input", MAX_RAW_BYTES)
    if text.startswith(RAW):
        return _file(name, text.removeprefix(RAW), is_raw=True)
    return _file(name, text[1:], is_raw=False) if text.startswith("@") else parse_hex(name, text)


def parse_assignments(assignments: Sequence[str]) -> dict[str, bytes]:
    texts: dict[str, str] = {}
    for place, assignment in enumerate(assignments, 1):
        name, equals, text = assignment.partition("=")
        if not (name and equals) or secrecy.may_be_value(name):
            raise InputError(f"value {place} has no name; expected {FORMS}")
        if name in texts:
            raise InputError(f"{name} is given twice")
        texts[name] = text
    piped = [name for name, text in texts.items() if text in (STANDARD_INPUT, f"{RAW}-")]
    if len(piped) > 1:
        raise InputError(f"standard input holds one value, but {' and '.join(piped)} each read it")
    return {name: _value(name, text) for name, text in texts.items()}
