"""The RTL and the ROM images of the core, by their paths in a build folder."""

from collections.abc import Collection, Sequence

from isocore.backend.loadable import boot_image
from isocore.design import soc
from isocore.emit import packages, roms
from isocore.emit.prefix import DEFAULT_PREFIX
from isocore.emit.switches import LOADABLE, RANDOM, resolved, switches_of
from isocore.host import cache
from isocore.machine.image import Image

ROM_IMAGES = ("program.hex", "constants.hex")
PROGRAM_PACKAGE = "_program_pkg.sv"  # after the prefix
PROGRAM_FILE = "program.bin"  # of a loadable build
SWITCHED_FOLDERS = {"rtl/loadable/": LOADABLE, "rtl/random/": RANDOM}


def rtl_sources(switches: Collection[str] = ()) -> dict[str, str]:
    """The core's hand-written RTL by its path in a build folder, packages first."""
    rtl = cache.data_path("rtl")
    paths = sorted(rtl.rglob("*.sv"), key=lambda path: (not path.stem.endswith("_pkg"), path))
    named = {f"rtl/{path.relative_to(rtl).as_posix()}": path for path in paths}
    unused = tuple(folder for folder, switch in SWITCHED_FOLDERS.items() if switch not in switches)
    return {
        name: resolved(path.read_text(), switches)
        for name, path in named.items()
        if not (soc.is_outside_core(name, DEFAULT_PREFIX) or name.startswith(unused))
    }


def core_files(image: Image, input_sizes: Sequence[int]) -> dict[str, str]:
    hardware = image.hardware
    config = packages.config_package(image)
    if hardware.is_loadable:
        # A load is held to the tag, so it must tell this hardware from any with the same wipe.
        image = boot_image(hardware)
        tags = roms.tags_of(image, config, repr(hardware.noise))
        about_roms = roms.boot_package(tags, hardware.boot_words, hardware.noise)
    else:
        tags = roms.tags_of(image)
        about_roms = roms.program_package(tags, input_sizes, hardware.noise)
    return {
        "rtl/isocore_config_pkg.sv": config,
        "rtl/isocore_isa_pkg.sv": packages.isa_package(hardware),
        f"rtl/isocore{PROGRAM_PACKAGE}": about_roms,
        **rtl_sources(switches_of(hardware)),
        **dict(zip(ROM_IMAGES, roms.rom_images(image, tags), strict=True)),
    }
