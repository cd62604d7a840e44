"""A build folder, as it is read back."""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from pathlib import Path, PureWindowsPath
from typing import Any

from isocore.chains.techniques import Techniques
from isocore.design import rom_file, soc
from isocore.design.base import Base
from isocore.design.program_file import PROGRAM_COPY, ProgramFile
from isocore.design.recipe import Recipe, among
from isocore.design.sources import PROGRAM_FILE, ROM_IMAGES
from isocore.emit.prefix import renamed
from isocore.emit.switches import switches_of
from isocore.host import cache
from isocore.host.errors import InputError
from isocore.host.files import read_bytes, read_text
from isocore.machine import stream
from isocore.machine.cores import CoreOptions
from isocore.machine.image import Image
from isocore.params import parameter_file
from isocore.strategy.moves import Strategy

MANIFEST = "manifest.json"
FILE_LIST = "files.f"
LISTING = "listing.txt"
JOURNAL = ".unfinished.json"  # there only while a build is being written


def identity(files: Mapping[str, bytes]) -> str:
    return cache.digest(*(part for name in sorted(files) for part in (name, files[name])))


class Build:
    """A build folder as it is now, edits included. A damaged one is refused at once."""

    def __init__(self, folder: Path) -> None:
        from isocore.design import manifest  # slow to import

        self.folder = folder.resolve()
        if not (folder / MANIFEST).is_file():
            if (folder / JOURNAL).exists():
                raise InputError(f"the writing of {folder} did not finish; build it again")
            raise InputError(f"{folder} is not a build folder: it has no {MANIFEST}")
        self.record = record = manifest.read(folder / MANIFEST)
        table = record.model_dump(mode="json")
        self.params = parameter_file.from_table(record.recipe.params)
        self.prefix, self.protocols = record.recipe.prefix, record.recipe.protocols
        self.program_name = record.recipe.program
        self.signatures = {entry.name: entry.signature() for entry in record.operations}
        self.exchanges = {entry.name: entry.exchange() for entry in record.exchanges}
        self.figures: dict[str, dict[str, Any]] = {
            entry["name"]: entry for entry in table["operations"]
        }
        self.routines: list[dict[str, Any]] = table["routines"]
        self.used: dict[str, int] = table["used"]

        blank = record.image()
        rom_sizes = blank.hardware.of_roms.sizes
        shapes = (
            (rom_sizes.rom_words, blank.encoding.word_bits),
            (rom_sizes.constant_words, blank.core.register_bits),
        )
        contents = []
        self.roms: dict[str, bytes] = {}  # as a build writes them, however they were saved
        names, tags = map(self.named, ROM_IMAGES), record.rom_tags or (None, None)
        for name, (depth, width), tag in zip(names, shapes, tags, strict=True):
            contents.append(rom_file.read_words(folder / name, depth, width, tag))
            self.roms[name] = rom_file.plain_text(contents[-1], width)
        self.switches = switches_of(blank.hardware)
        self.program = b""  # for a loadable core to be given
        if blank.hardware.is_loadable:
            self.program = read_bytes(folder / PROGRAM_FILE, "the program", rom_file.MAX_BYTES)
        self.program_id = record.program_id
        self.image = (
            self._loaded(blank, contents[0][-1]) if self.program_id else record.image(*contents)
        )
        self.core = self.image.core
        self.top_sources = self._listed_sources()

    def _loaded(self, blank: Image, tag: int) -> Image:
        try:
            image = stream.unpacked(self.program, blank.hardware, tag).image
            if stream.program_id(self.program) != self.program_id:
                raise ValueError(f"it is not the one that {MANIFEST} describes")
        except ValueError as error:
            remedy = "copy or build the folder again"
            raise InputError(
                f"cannot use {self.folder / PROGRAM_FILE}: {error}; {remedy}"
            ) from None
        return image

    def read(self, name: str) -> bytes:
        try:
            return (self.folder / name).read_bytes()
        except OSError as error:
            raise InputError(f"cannot read {self.folder / name}: {error.strerror}") from None

    def named(self, text: str) -> str:
        """A module's or file's name, or source that uses such names, as this build has them."""
        return renamed(text, self.prefix)

    def outputs(self, operation: str, packed: bytes) -> dict[str, bytes]:
        outputs = {}
        for name, size in self.signatures[operation].outputs.items():
            outputs[name], packed = packed[:size], packed[size:]
        return outputs

    def _listed_sources(self) -> dict[str, bytes]:
        """The RTL that the file list names, in its order, and any headers beside it."""
        listed, names = self.folder / FILE_LIST, []
        for line in rom_file.uncommented_lines(read_text(listed, "the file list")):
            if name := line.strip():
                path = PureWindowsPath(name)  # takes either kind of slash
                if path.anchor or ".." in path.parts or path.as_posix()[0] in "-+" or " " in name:
                    rule = "it must be a path inside the build folder, with no spaces"
                    raise InputError(f"{listed} names {name[:80]!r}: {rule}")
                names.append(path.as_posix())
        if not names:
            raise InputError(f"{listed} is empty; copy or build the folder again")
        headers = sorted(p.relative_to(self.folder) for p in self.folder.glob("rtl/**/*.svh"))
        return {name: self.read(name) for name in (*names, *map(Path.as_posix, headers))}

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """The core's RTL alone. Builds that differ only in their ROM images share it."""
        listed = self.top_sources.items()
        return {name: data for name, data in listed if not soc.is_outside_core(name, self.prefix)}

    @property
    def rom_folder(self) -> Path:
        """Where a simulator must start, so that it reads the very words that were checked."""
        paths = {self.folder / name: data for name, data in self.roms.items()}
        if all(path.is_file() and path.read_bytes() == data for path, data in paths.items()):
            return self.folder
        return cache.holding("roms", self.roms)

    @cached_property
    def id(self) -> str:
        files = self.top_sources | self.roms
        files.pop(self.named(soc.BUILD_PACKAGE), None)  # it holds the id
        return identity(files)

    def base(self) -> Base:
        """Its hardware, edits included, for another program to be compiled onto."""
        found = sorted(path for path in self.folder.glob("rtl/**/*") if path.is_file())
        names = (*(path.relative_to(self.folder).as_posix() for path in found), FILE_LIST)
        files = self.top_sources | {name: self.read(name) for name in names} | self.roms
        return Base(identity(files), self.record.build_id, self.image.hardware, files)

    def recipe(self, with_program: bool = True) -> Recipe:
        """What made the folder. Without the program, it has only the built-in operations."""
        record, program = self.record.recipe, None
        if with_program and record.listed_program:
            raise InputError(
                f"{self.folder} has no source: its program was a list made in Python, not a file. "
                "It runs on rtl and model, but plain and --check need the source"
            )
        if with_program and record.program:
            program = ProgramFile.read(self.folder / PROGRAM_COPY, is_copy=True)
        settings = dict(record) | {"given": tuple(map(Strategy, record.given))}
        try:
            core = CoreOptions(**among(CoreOptions, settings))
            techniques = Techniques(**among(Techniques, settings))
            others = record.effort, record.protocols, program, record.prefix, record.degree
            recipe = Recipe(self.params, core, techniques, *others, loadable=record.loadable)
            base = self.base() if record.onto else None
            return replace(recipe, onto=base, noise=self.image.hardware.noise)
        except InputError as error:
            raise InputError(f"{self.folder / MANIFEST} is damaged: {error}") from None
