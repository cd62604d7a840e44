"""The coverage points that are left out, each with its reason. dead_bits.py finds some more."""

from typing import NamedTuple


class Exclusion(NamedTuple):
    module: str
    kind: str
    pattern: str  # for toggles, of a signal and its bit; for lines, of the source that holds them
    reason: str
    unreachable: bool = True  # then the measurement fails if a bench does reach it


def _constant_function(module: str, name: str) -> Exclusion:
    pattern = rf"function [^\n]* {name}\((?s:.*?)endfunction"
    return Exclusion(module, "line", pattern, "It runs only at elaboration, to make constants.")


_SPARSE = r"\[(?!(0|1|3|7|15|31|63)\])"
_SPARSE_REASON = "Only seven bits of a round constant can be set."
_ZERO = "It is the constant zero."
_SPARE_PLACES = "|".join(str(48 * k + bit) for k in range(1, 4) for bit in range(3))
_SPARE_REASON = "A slice passes on three spare bits, and the lowest slice gets none."

EXCLUSIONS = (
    _constant_function("isocore_mac_array", "low_zeros"),
    _constant_function("isocore_wide_reducer", "fold_weights"),
    _constant_function("isocore_fp2_sum", "all_ones"),
    _constant_function("isocore_logic_reducer", "cut"),
    _constant_function("isocore_logic_reducer", "count_tiles"),
    _constant_function("isocore_logic_reducer", "count_layers"),
    Exclusion(
        "isocore_datapath",
        "line",
        r"if \(op == int'\(OpMul2\)\).*\n.*",
        "Verilator does not count a branch that returns. The benches run `mul2` and `square2`.",
        unreachable=False,
    ),
    Exclusion(
        "isocore_ram",
        "toggle",
        r"words_q",
        "The words of a RAM are storage, and its ports are counted. Proofs cover every address.",
        unreachable=False,
    ),
    Exclusion(
        "isocore_rom",
        "toggle",
        r"words",
        "The words of a ROM change only as it is loaded, and its ports are counted.",
        unreachable=False,
    ),
    Exclusion("isocore_keccak_round", "toggle", rf"constant_i{_SPARSE}", _SPARSE_REASON),
    Exclusion("isocore_shake", "toggle", rf"constant{_SPARSE}", _SPARSE_REASON),
    Exclusion("isocore_wide_mult", "toggle", r"nothing", _ZERO),
    Exclusion("isocore_shift_add", "toggle", r"gen_term\[0\]\.earlier", _ZERO),
    Exclusion(
        "isocore_datapath",
        "toggle",
        r"gen_gathered\.gen_side\[1\]\.words\[[01]\]",
        "A loaded element and an inverse have no high half.",
    ),
    Exclusion("isocore_fp2_sum", "toggle", r"spares(\[0\]|\[\d+\]\[(?![012]\]))", _SPARE_REASON),
    Exclusion(
        "isocore_fp2_sum",
        "toggle",
        rf"carried\[(?!({_SPARE_PLACES})\])",
        "These are the same bits of `spares`. Verilator credits some with a bit 32 places lower.",
        unreachable=False,
    ),
)
