"""Reads the text files that users write, and writes files whole or not at all."""

import codecs
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from isocore.host.errors import InputError

MAX_TEXT_BYTES = 1 << 22


def from_home(name: str) -> Path:
    """The path with a leading ~ expanded. As in a shell, an unknown user's ~ stays as it is."""
    try:
        return Path(name).expanduser()
    except (RuntimeError, ValueError):
        return Path(name)


def read_text(path: Path, what: str, limit: int = MAX_TEXT_BYTES) -> str:
    return _decoded(read_bytes(path, what, limit), f"{what} {path}")


def read_bytes(path: Path, what: str, limit: int) -> bytes:
    try:
        with path.open("rb") as file:
            return read_limited(file, f"{what} {path}", limit)
    except OSError as error:
        raise InputError(f"cannot read {what} {path}: {error.strerror}") from None
    except ValueError:
        raise InputError(f"cannot read {what}: {str(path)!r} cannot name a file") from None


def read_stream(file: BinaryIO, what: str, limit: int = MAX_TEXT_BYTES) -> str:
    return _decoded(read_limited(file, what, limit), what)


def read_limited(file: BinaryIO, what: str, limit: int) -> bytes:
    data = file.read(limit + 1)
    if len(data) > limit:
        raise InputError(f"{what} is past the limit of {limit >> 20} MiB")
    return data


def _decoded(data: bytes, what: str) -> str:
    """The text with plain newlines, from UTF-8 or UTF-16, with or without a mark."""
    is_wide = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    try:
        text = data.decode("utf-16" if is_wide else "utf-8-sig")
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{what} is not text; save it as UTF-8")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def require_replaceable(path: Path) -> None:
    if path.exists() and not path.is_file():
        kind = "a folder" if path.is_dir() else "not a regular file"
        raise InputError(f"cannot write {path}: it is {kind}")


@contextmanager
def replacing(path: Path, private: bool = False) -> Iterator[Path]:
    """A scratch path that becomes `path` if the block finishes.

    A private file is its owner's alone from the moment that it exists, so write into the scratch
    file and do not make it anew.
    """
    require_replaceable(path)
    target = path.resolve() if path.is_symlink() else path
    scratch = target.with_name(f".{secrets.token_hex(4)}.{target.name}")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(0o600 if private else 0o666, exist_ok=False)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
    try:
        yield scratch
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str, private: bool = False) -> None:
    try:
        with replacing(path, private) as scratch:
            scratch.write_text(text, encoding="utf-8")
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}") from None
