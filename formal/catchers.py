"""The benches and proofs that a mutant of each module meets, the cheapest first.

Leaving one out can only make the score lower.
"""

import re

from instrumented import ROOT, RTL

FOLDING, SHIFTING, SYSTOLIC, DEEP, EXTENDED, TRIMMING = (
    f"sim/test_system.py::test_programs[{kind}]"
    for kind in ("folding", "shifting", "systolic", "deep", "extended", "serial")
)
TURBO, LAZY_TURBO = (
    f"sim/test_system.py::test_programs[turbo_{adder}]" for adder in ("reducing", "lazy")
)
PIECEWISE = "sim/test_system.py::test_programs[piecewise]"
CORE = "sim/test_core.py::test_core[small]"
TOP = "sim/test_top.py"
FEEDING = "compiler/tests/test_messages.py::test_the_c_driver_feeds_a_message"
SERIAL = "sim/test_serial.py"
_TRACES = "sim/test_defences.py::test_all_state_is_the_same_for_two_keys_after_zeroize"
TRACE, SYSTOLIC_TRACE = f"{_TRACES}[p64-fast]", f"{_TRACES}[p64-classic]"
ADDERS = ("lazy_difference_narrow", "lazy_sum", "reducing_sum", "reducing_difference")
CONTROL = ("zeroize", "zeroize_deep", "controller", "bad_rom", "missing_input")
IN_LOGIC = ("logic_reducer_1", "logic_reducer_2", "logic_reducer_3")
WHOLE_CORE = (FOLDING, DEEP, EXTENDED, *CONTROL, "controller_extended", TRACE, CORE)

# The first pattern that matches a module's path.
CATCHERS = {
    "board/": (SERIAL,),
    "bus/|isocore_top": (TOP, "axi", "bus_secrecy", FEEDING),
    "serial_shake|keccak_pkg": (DEEP, "wipe_deep"),
    "piecewise": (PIECEWISE, "sim/test_mult.py::test_pieces[eight]", f"{_TRACES}[p64-piecewise]"),
    "systolic": (SYSTOLIC, SYSTOLIC_TRACE, "bank_systolic", "cell_systolic"),
    "invert/": (TRIMMING, TURBO, "inverter", "zeroize_turbo", LAZY_TURBO),
    "trimmer": (TRIMMING, "trimmer", "zeroize_trimmer"),
    "mult/fp2/": (TURBO, LAZY_TURBO, "zeroize_turbo", "fp2_mult_1"),
    "gather": (TURBO, "gather"),
    "datapath": (TURBO, LAZY_TURBO, TRIMMING, "zeroize_turbo", "high_half", *WHOLE_CORE),
    "isocore_pipe": (SHIFTING, SYSTOLIC, DEEP, "delay_line"),
    "mult_bank|delay|fanout": (SHIFTING, SYSTOLIC, DEEP, "bank_wide", "bank_systolic"),
    "column_sum": (SHIFTING, FOLDING, "columns_folding"),
    "logic_reducer|shift_add": (LAZY_TURBO, TURBO, *IN_LOGIC),
    "reducer": (SHIFTING, FOLDING, LAZY_TURBO, "no_overflow_shifting", "wipe_shifting"),
    "wide_mult": (SHIFTING, FOLDING, DEEP, TURBO, TRACE, "bank_folding", "tree_folding"),
    "mult/": (SHIFTING, FOLDING, DEEP, TRACE, "bank_deep", "quotient_shifting", "bank_wide"),
    "zero_test": (FOLDING, "zero_test"),
    "write_port|lookahead": (FOLDING, SHIFTING, "write_port"),
    "addsub/|slice_": (FOLDING, SHIFTING, DEEP, "final_adder", *ADDERS),
    "regfile/|_ram": (FOLDING, DEEP, "register_ram_deep", "register_ram", TRACE),
    "hash/": (FOLDING, TRACE),
    "buffer": (FOLDING, "buffer", CORE),
    "input_guard": (FOLDING, EXTENDED, "missing_input", "zeroize", CORE),
    "": WHOLE_CORE,
}


def catchers(module: str) -> tuple[str, ...]:
    path = RTL[module].relative_to(ROOT).as_posix()
    return next(found for pattern, found in CATCHERS.items() if re.search(pattern, path))
