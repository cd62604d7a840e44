"""Gives a build's modules, files and C symbols another prefix, so two builds can share a chip."""

import re
from collections.abc import Mapping

from isocore.host.errors import InputError

DEFAULT_PREFIX = "isocore"
MAX_PREFIX_LENGTH = 32

_USABLE = re.compile(r"[a-z][a-z0-9]*(_[a-z0-9]+)*")
_OWN_NAME = r"(?:isocore|ISOCORE)(?=_|\.core\b)"
# These have no prefix by default: NIST fixes its names, and the ROM images are data.
_NIST_NAME = r"crypto_kem_(?:keypair|enc|dec)|crypto_sign_open|CRYPTO_[A-Z]*BYTES"
_BARE_NAME = rf"(?:{_NIST_NAME}|(?:program|constants)\.hex)\b"
_NAME = re.compile(rf"\b(?:{_OWN_NAME}|(?P<bare>{_BARE_NAME}))")


def require_prefix(prefix: object) -> None:
    """Lower case only: macros take the upper-case form, which two prefixes must not share."""
    if not isinstance(prefix, str) or not _USABLE.fullmatch(prefix):
        rule = "lower-case letters and digits, a letter first, and single underscores between them"
        raise InputError(f"--prefix {prefix!r} is not usable: give {rule}, as in kem_p434")
    if len(prefix) > MAX_PREFIX_LENGTH:
        raise InputError(f"--prefix has {len(prefix)} characters, past {MAX_PREFIX_LENGTH}")


def renamed(text: str, prefix: str) -> str:
    """For the project's own text only, since it would change a user's names too."""
    if prefix == DEFAULT_PREFIX:
        return text

    def replacement(found: re.Match[str]) -> str:
        cased = prefix.upper() if found[0].isupper() else prefix
        return f"{cased}_{found[0]}" if found["bare"] else cased

    return _NAME.sub(replacement, text)


def renamed_files(files: Mapping[str, str], prefix: str) -> dict[str, str]:
    return {renamed(name, prefix): renamed(text, prefix) for name, text in files.items()}
