"""Builds the system and its firmware, and runs them on Verilator."""

import logging
import re
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import litex
from litex.soc.integration.builder import Builder
from system import NAME, System

import isocore
from isocore.host import tools, verilate

HERE = Path(__file__).resolve().parent
LITEX = Path(litex.__file__).parent
VEXRISCV = LITEX / "soc/cores/cpu/vexriscv"
ZIG: list[str | Path] = [sys.executable, "-m", "ziglang"]
COMPILE = ["cc", "-target", "riscv32-freestanding", "-mcpu=generic_rv32+m+zicsr", "-c", "-Os"]
COMPILE += ["-Wall", "-Werror", "-ffunction-sections"]
TIME_STAMP = re.compile(rb"//.*\d{4}-\d\d-\d\d \d\d:.*")


def _firmware(software: Path, prefixes: Sequence[str], inputs: Mapping[str, bytes]) -> bytes:
    """The ROM's contents. Nothing but LiteX's start-up code is linked beside the drivers."""
    work, drivers = software / "firmware", [software / prefix for prefix in prefixes]
    work.mkdir(exist_ok=True)
    arrays = (
        f"static const uint8_t {name}[] = {{{', '.join(map(str, value))}}};\n"
        for name, value in inputs.items()
    )
    (work / "inputs.h").write_text("".join(arrays))

    def zig(*arguments: str | Path) -> None:
        tools.run([*ZIG, *arguments], work, work / "log", "compiling the firmware", name="zig")

    headers = [work, *drivers, software / "include", LITEX / "soc/software/include", VEXRISCV]
    sources = [VEXRISCV / "crt0.S", HERE / "firmware.c"]
    sources += [path for driver in drivers for path in sorted(driver.glob("*.c"))]
    objects = [f"{source.stem}.o" for source in sources]
    for source, compiled in zip(sources, objects, strict=True):
        zig(*COMPILE, *(f"-I{folder}" for folder in headers), source, "-o", compiled)
    link = ["ld.lld", "--gc-sections", f"-L{software}/include"]
    zig(*link, "-T", HERE / "link.ld", *objects, "-o", "firmware.elf")
    zig("objcopy", "-O", "binary", "firmware.elf", "firmware.bin")
    return (work / "firmware.bin").read_bytes()


def _simulator(sources: Sequence[Path]) -> Path:
    """Without LiteX's time stamps, an unchanged system finds its simulator in the cache."""
    files = {path.name: TIME_STAMP.sub(b"", path.read_bytes()) for path in sources}
    return verilate.simulator(files, NAME, ["--timescale", "1ns/1ps", "--no-timing"])


def console(
    cores: Sequence[isocore.Core], bus: str, inputs: Mapping[str, bytes], folder: Path
) -> str:
    """What the firmware prints, with each of `inputs` as an array of its own."""
    logging.disable(logging.INFO)
    system = System(cores, bus)
    builder = Builder(system, output_dir=folder, compile_software=False)
    builder.build()

    gateware, prefixes = Path(builder.gateware_dir), [core.target.build.prefix for core in cores]
    image = _firmware(Path(builder.software_dir), prefixes, inputs)
    words = (int.from_bytes(image[k : k + 4], "little") for k in range(0, len(image), 4))
    (gateware / f"{NAME}_rom.init").write_text("".join(f"{word:08x}\n" for word in words))

    sources = [Path(name) for name, *_ in system.platform.sources]
    simulator, log = _simulator([*sources, HERE / "bench.cpp"]), Path(builder.output_dir, "console")
    tools.run([simulator], gateware, log, "running the firmware")
    return log.read_text()
