"""The two generated SystemVerilog packages: the hardware's numbers, and the instruction set."""

from dataclasses import replace

from isocore.hashing.pieces import FEED_OPERATION, PIECE_BYTES
from isocore.host.templates import render
from isocore.machine.hardware import Hardware, index_bits
from isocore.machine.image import Image
from isocore.machine.isa import SPECS, Indexing, Moving, Op, Status, UnitName, ops_where
from isocore.machine.lazy import OFFSETS


def _camel(name: str) -> str:
    return name.title().replace("_", "")


def config_package(image: Image) -> str:
    """It counts the operations in the ROM, so a loadable core's is the same for every program."""
    sizes = replace(image.sizes, operations=image.hardware.of_roms.sizes.operations)
    hardware = replace(image.hardware, sizes=sizes)
    offsets = OFFSETS if image.core.multiplier.lazy else (0,)
    return render(
        __package__, "config_pkg.sv", **vars(hardware), offsets=offsets, bits=index_bits, Op=Op
    )


def isa_package(hardware: Hardware) -> str:
    opcode_bits = hardware.encoding.opcode_bits
    classes = {
        **{f"runs_on_{unit}": [op for op in SPECS if SPECS[op].unit is unit] for unit in UnitName},
        "is_setting": sorted(ops_where(lambda spec: spec.is_setting)),
        "takes_two_steps_a_byte": sorted(ops_where(lambda spec: spec.steps.per_byte == 2)),
    }
    names = {op: f"Op{_camel(op.name)}" for op in Op}
    fitting = {
        op: name for op, name in names.items() if op < 1 << opcode_bits and op in hardware.core.ops
    }
    return render(
        __package__,
        "isa_pkg.sv",
        opcode_bits=opcode_bits,
        opcodes=fitting,
        extended=Op.AWAIT in fitting,
        lacking={op: name for op, name in names.items() if op not in fitting},
        classes={
            name: [fitting[op] for op in ops if op in fitting] for name, ops in classes.items()
        },
        statuses={code: f"Status{_camel(code.name)}" for code in Status},
        Indexing=Indexing,
        Moving=Moving,
        feed_operation=FEED_OPERATION,
        piece_bytes=PIECE_BYTES,
    )
