"""Writes a build into the user's folder, whole or not at all.

The folder may hold the user's own files, or be the working directory, so it cannot be swapped for
a new one. Every file is first written beside its place, where a full disk does no harm. Then the
files are renamed, while the folder lacks its manifest and its file list, so that nothing takes
it for a build. A journal tells the next build which files are ours, should this one be killed.
"""

import json
import os
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from isocore.design.builder import PARAMS_COPY, listing_header
from isocore.design.folder import FILE_LIST, JOURNAL, LISTING, MANIFEST, Build
from isocore.design.program_file import IMPORTS_COPY, PROGRAM_COPY
from isocore.host import cache
from isocore.host.errors import InputError
from isocore.host.files import read_text, write_text

SOURCES = (PROGRAM_COPY, PARAMS_COPY)
# For each file, the digests of what builds have written there.
Written = dict[str, list[str]]


def export(
    source: Build,
    folder: Path,
    force: bool = False,
    extra: Mapping[str, str] | None = None,
    cycles: Mapping[str, int | None] | None = None,
) -> Build:
    """Overwrites only what an earlier build wrote. `cycles` are those that timing.py measured."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"cannot write a build to {folder}: it is a file")
    now = Build(source.folder)
    if (now.id, now.program_id) != (source.id, source.program_id):
        raise InputError(f"{source.folder} has changed since it was loaded; load it again")
    record, names = source.record, source.record.files
    files = {name: source.read(name) for name in _names(source)}
    # An edit that was made in the source stays an edit, so the next build will not overwrite it.
    edited = {name: names[name] for name in names if cache.digest(files[name]) != names[name]}
    files |= {name: text.encode() for name, text in (extra or {}).items()}
    operations = tuple(
        entry.model_copy(update={"cycles": (cycles or {}).get(entry.name) or entry.cycles})
        for entry in record.operations
    )
    if LISTING in files.keys() - edited.keys():
        body = files[LISTING].split(b"\n", len(operations))[-1]
        files[LISTING] = listing_header(map(dict, operations)).encode() + body

    place = Path(os.path.realpath(folder))
    try:
        with cache.locked(cache.root() / "exports" / cache.digest(os.fsencode(place))):
            earlier = _written_earlier(folder, force)
            for name in [name for name in files if _is_users(place, name, files[name], earlier)]:
                del files[name]
            for name, data in files.items():
                _require_writable(
                    folder / name, [cache.digest(data), *earlier.get(name, ())], force
                )
            digests = {name: edited.get(name) or cache.digest(files[name]) for name in files}
            manifest = record.model_copy(update={"operations": operations, "files": digests})
            _replace(place, files | {MANIFEST: manifest.text().encode()}, earlier)
    except OSError as error:
        cause = f"{error.filename}: {error.strerror}" if error.filename else error.strerror
        raise InputError(f"cannot write a build to {folder}: {cause}") from None
    return Build(folder)


def _names(source: Build) -> list[str]:
    """What the manifest lists, and whatever else the user has made part of the build."""
    modules = sorted(source.folder.glob(f"{IMPORTS_COPY}/**/*.py"))
    program = [PROGRAM_COPY, *(path.relative_to(source.folder).as_posix() for path in modules)]
    added = [*source.top_sources, PARAMS_COPY, *(program if source.program_name else ())]
    return list(dict.fromkeys([*source.record.files, *added]))


def _written_earlier(folder: Path, force: bool) -> Written:
    from isocore.design import manifest  # slow to import

    written: Written = {}
    with suppress(OSError, ValueError, AttributeError, TypeError):
        journal = json.loads((folder / JOURNAL).read_bytes())
        written = {name: list(digests) for name, digests in journal.items()}
    if os.path.lexists(folder / MANIFEST):
        try:
            for name, digest in manifest.read(folder / MANIFEST).files.items():
                written.setdefault(name, []).append(digest)
        except InputError as error:
            if not force:
                raise InputError(f"{error}; --force overwrites it") from None
    return written


def _is_users(folder: Path, name: str, data: bytes, earlier: Written) -> bool:
    """Whether the file is the very source of this build, which no later one may take for a copy."""
    path, is_source = folder / name, name in SOURCES or name.startswith(f"{IMPORTS_COPY}/")
    if (
        is_source
        and path.is_file()
        and cache.digest(path.read_bytes()) not in earlier.get(name, ())
    ):
        with suppress(InputError):
            return path.read_bytes() == data or read_text(path, "the file").encode() == data
    return False


def _require_writable(path: Path, expected: list[str], force: bool) -> None:
    if path.exists() and not path.is_file():
        raise InputError(f"cannot write {path}: it is not a regular file")
    if path.exists() and not force and cache.digest(path.read_bytes()) not in expected:
        raise InputError(f"{path} holds your own changes; move it, or pass --force")


def _replace(folder: Path, files: Mapping[str, bytes], earlier: Written) -> None:
    last = [name for name in (FILE_LIST, MANIFEST) if name in files]
    targets = {name: Path(os.path.realpath(folder / name)) for name in files}
    ours = {name: [*earlier.get(name, ()), cache.digest(data)] for name, data in files.items()}
    journal = folder / JOURNAL
    with ExitStack() as undo:
        for parent in sorted({parent for path in targets.values() for parent in path.parents}):
            if not parent.is_dir():
                parent.mkdir(exist_ok=True)
                undo.callback(_remove_if_empty, parent)
        if not journal.exists():
            undo.callback(journal.unlink, missing_ok=True)
        write_text(journal, json.dumps(earlier | ours))
        for name, data in files.items():
            scratch = _scratch(targets[name])
            undo.callback(scratch.unlink, missing_ok=True)
            scratch.unlink(missing_ok=True)
            scratch.write_bytes(data)
        undo.pop_all()

    for name in reversed(last):
        targets[name].unlink(missing_ok=True)
    for name in earlier.keys() - files.keys():
        _remove_leftover(folder, name, earlier[name])
    for name in (*(name for name in files if name not in last), *last):
        _scratch(targets[name]).replace(targets[name])
    journal.unlink()


def _scratch(path: Path) -> Path:
    return path.with_name(f".{path.name}.new")


def _remove_leftover(folder: Path, name: str, digests: list[str]) -> None:
    """Another prefix or program leaves files behind. Those that the user has edited stay."""
    path = Path(os.path.realpath(folder / name))
    if folder in path.parents and path.parent.is_dir():
        _scratch(path).unlink(missing_ok=True)
        if path.is_file() and cache.digest(path.read_bytes()) in digests:
            path.unlink()
        for parent in path.parents:
            if parent.is_relative_to(folder / IMPORTS_COPY):
                _remove_if_empty(parent)


def _remove_if_empty(folder: Path) -> None:
    with suppress(OSError):
        folder.rmdir()
