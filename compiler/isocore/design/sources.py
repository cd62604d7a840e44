"""The RTL and the ROM images of the core, by their paths in a build folder."""

from collections.abc import Sequence

from isocore.design import soc
from isocore.emit import packages, roms
from isocore.emit.prefix import DEFAULT_PREFIX
from isocore.host import cache
from isocore.machine.image import Image

ROM_IMAGES = ("program.hex", "constants.hex")
PROGRAM_PACKAGE = "_program_pkg.sv"  # after the prefix


def rtl_sources() -> dict[str, str]:
    """The core's hand-written RTL by its path in a build folder, packages first."""
    rtl = cache.data_path("rtl")
    paths = sorted(rtl.rglob("*.sv"), key=lambda path: (not path.stem.endswith("_pkg"), path))
    named = {f"rtl/{path.relative_to(rtl).as_posix()}": path for path in paths}
    return {
        n: p.read_text() for n, p in named.items() if not soc.is_outside_core(n, DEFAULT_PREFIX)
    }


def core_files(image: Image, input_sizes: Sequence[int]) -> dict[str, str]:
    tags = roms.tags_of(image)
    return {
        "rtl/isocore_config_pkg.sv": packages.config_package(image),
        "rtl/isocore_isa_pkg.sv": packages.isa_package(image.hardware),
        f"rtl/isocore{PROGRAM_PACKAGE}": roms.program_package(tags, input_sizes),
        **rtl_sources(),
        **dict(zip(ROM_IMAGES, roms.rom_images(image, tags), strict=True)),
    }
