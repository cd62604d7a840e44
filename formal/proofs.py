"""The proofs: what each is about, how it is solved, and the bug that it must notice."""

from collections.abc import Iterator
from dataclasses import replace

from designs import FOLDED_P32, P32, P64, P255, P434, P751, preset, reduced, wiping
from tasks import BMC, PDR, Bug, Proof

from isocore.machine.cores import CoreOptions
from isocore.machine.multipliers import Multiplier

FAST, CLASSIC, SMALL = preset(P751, "fast"), preset(P751, "classic"), preset(P434, "small")
# Each DSP product becomes any value of its width. Products of the same operands stay equal.
FREE_PRODUCTS = ("opt -keepdc -noff", "wreduce t:$mul", "cutpoint t:$mul")
WIPE_CYCLES = 100


def _free(*signals: str) -> tuple[str, ...]:
    return tuple(f"select -assert-min 1 w:{name}; cutpoint w:{name}" for name in signals)


# Control cannot tell these from any other value, so the arithmetic behind them is left out.
FREE_DATA = _free("*.u_datapath.operands", "*.zero", "*.byte_read_data", "*.u_buffer.word")


def _units() -> Iterator[Proof]:
    never_wraps = Bug("isocore_addsub", "!corrected[Width];", "direct[Width];")
    one_short = Bug("isocore_addsub", "{1'b0, Bound} + (Width + 1)'(1)", "{1'b0, Bound}")
    sums = Proof("adder_sum", "isocore_addsub_proof", FAST, never_wraps, 1, 4)
    yield sums
    yield replace(sums, name="adder_difference", bug=one_short, parameters={"Subtracts": 1})
    always_wraps = Bug("isocore_deep_addsub", "!corrected[Width];", "1'b1;")
    early = Bug("isocore_deep_addsub", "correction = subtract_q[3]", "correction = subtract_q[2]")
    sums = Proof("adder_sum_deep", "isocore_deep_addsub_proof", SMALL, always_wraps, 2, 7)
    yield sums
    yield replace(sums, name="adder_difference_deep", bug=early, parameters={"Subtracts": 1})
    forwarding = Bug("isocore_regfile", "collided ? written_q : stored", "stored")
    ram = Proof(
        "register_ram", "isocore_regfile_proof", FAST, forwarding, 1, 4, models=("isocore_ram",)
    )
    yield ram
    one_port = Bug("isocore_deep_regfile", "<= read_addr_i[port]", "<= read_addr_i[0]")
    yield replace(
        ram, name="register_ram_deep", top="isocore_deep_regfile_proof", design=SMALL, bug=one_port
    )
    one_more = Bug("isocore_buffer", "< 15'(released_i)", "<= 15'(released_i)")
    yield Proof("buffer", "isocore_buffer_proof", FAST, one_more, 2, 5, models=("isocore_ram",))


def _control() -> Iterator[Proof]:
    plain, hardened = preset(P64, "fast"), preset(P64, "fast", harden=True)
    any_program = Proof(
        "controller",
        "isocore_controller_proof",
        hardened,
        Bug("isocore_sequencer", "state_d.back = state_q.counter", "state_d.back = address_o"),
        depth=2,
        reach=16,
        models=("isocore_rom",),
        abstract=FREE_DATA,
    )
    yield any_program
    zeroize = replace(
        any_program,
        name="zeroize",
        top="isocore_zeroize_proof",
        bug=Bug("isocore_supervisor", "running_i || wiping_q", "running_i"),
        abstract=FREE_DATA + _free("u_core.fault"),
    )
    early_exit = Bug("isocore_byte_unit", "<= !reading.last;", "<= !reading.last && !differs_q;")
    timing = replace(
        any_program, name="constant_time", top="isocore_timing_proof", bug=early_exit, reach=4
    )
    yield from (zeroize, timing)
    deep = preset(P64, "small", harden=True)
    stale_orders = Bug("isocore_datapath", "rst_ni ? decoded : '0", "decoded")
    yield replace(zeroize, name="zeroize_deep", design=deep, bug=stale_orders, quick=False)
    yield replace(timing, name="constant_time_deep", design=deep, quick=False)
    yield replace(
        any_program,
        name="bus_secrecy",
        top="isocore_secrecy_proof",
        design=plain,
        bug=Bug("isocore_buffer", "visible_q ? word[k] : '0", "word[k]"),
    )
    dropped = Bug("isocore_axi_bridge", "write_o ? s_axi_bready : s_axi_rready", "s_axi_rready")
    free_core = _free("u_top.busy", "u_top.done", "u_top.status", "u_top.output_data")
    yield replace(
        any_program,
        name="axi",
        top="isocore_axi_proof",
        design=plain,
        bug=dropped,
        abstract=free_core,
        engine=PDR,
    )


def _pair_of_cores(rtl: list[str]) -> list[str]:
    """Makes all state an output, with no list to fall behind the RTL, and compares two copies."""
    public = "w:*.base_q w:*.cause_q %u w:status_o %u"
    return [
        f"read_slang -j 1 --top isocore_core {' '.join(rtl)}",
        "prep -flatten -top isocore_core; memory_map; opt_expr -keepdc; opt_clean",
        "splitnets -driver; opt_clean -purge; rename -enumerate",
        "delete -output w:* w:done_o %d",
        f"expose t:$*ff* {public} %a %ci1:+[Q] %d %co1:+[Q] w:* %i",
        "copy isocore_core isocore_twin",
        "miter -equiv -make_outputs -flatten isocore_core isocore_twin isocore_pair",
        "delete isocore_core isocore_twin; setattr -mod -unset top",
    ]


def _wipes() -> Iterator[Proof]:
    stale_operand = Bug(
        "isocore_wide_lane", "if (start_i) b_q <=", "if (start_i && a_i != 0) b_q <="
    )
    stale_flags = Bug("isocore_flags", "{flags_q, public_o,", "{public_o,")
    stale_hash = Bug("isocore_shake", "state_q <= '0;", "state_q[RateBits-1:0] <= '0;")
    stale_parity = Bug("isocore_serial_shake", "slice_q, parity_q,", "slice_q,")
    for name, params, options, bug in (
        ("shifting", P32, CoreOptions("fast", 2, digit_bits=8, harden=True), stale_operand),
        ("folding", FOLDED_P32, CoreOptions("fast", 2, digit_bits=8), stale_flags),
        ("systolic", P32, CoreOptions("classic", 2), stale_hash),
        ("deep", P32, CoreOptions("small", digit_bits=8), stale_parity),
    ):
        yield Proof(
            f"wipe_{name}",
            "isocore_wipe_proof",
            wiping(params, options),
            bug,
            depth=WIPE_CYCLES + 1,
            reach=WIPE_CYCLES + 1,
            parameters={"Cycles": WIPE_CYCLES},
            prepare=_pair_of_cores,
            engine=BMC,
            quick=name == "shifting",
        )


def _banks() -> Iterator[Proof]:
    stuck = Bug("isocore_mult_bank", "if (valid_i && due_q[k])", "if (due_q[k])")
    yield Proof("bank_wide", "isocore_bank_proof", FAST, stuck, 1, 30)
    yield Proof("bank_folding", "isocore_bank_proof", preset(P255, "fast", lanes=2), stuck, 1, 18)
    early = Bug("isocore_wide_lane", "Deep ? started_q : start_i", "start_i")
    yield Proof("bank_deep", "isocore_bank_proof", preset(P64, "small", lanes=2), early, 1, 20)
    yield Proof("bank_systolic", "isocore_bank_proof", CLASSIC, stuck, 1, 166)


def _whole_multipliers() -> Iterator[Proof]:
    systolic = Multiplier("systolic", 103, 103, 1, 8, 3, 3, latency=13, interval=11, dsp=3)
    folding = Multiplier("wide", 7, 7, 5, 8, 2, 6, 8, 2, dsp=3, row_bits=6, limb_bits=6)
    short_carry = Bug("isocore_systolic_array", "'(carry[j])", "'(carry[j][Radix-1:0])")
    lost_carry = Bug("isocore_wide_mult", "(c == 0 ? Col", "(c == Columns ? Col")
    for name, multiplier, bug in (
        ("systolic", systolic, short_carry),
        ("folding", folding, lost_carry),
    ):
        yield Proof(
            f"whole_{name}",
            "isocore_bank_proof",
            reduced(multiplier, lanes=2),
            bug,
            depth=multiplier.latency + 1,
            reach=multiplier.latency + 6,
            parameters={"Whole": 1},
            quick=False,
        )


def _wide_parts() -> Iterator[Proof]:
    signed = Bug("isocore_mac_array", "Upper'(limb)", "Upper'($signed(limb))")
    narrow_sum = Bug("isocore_wide_pkg", "$clog2(s.digits)", "$clog2(s.digits) / 4")
    lost_layer = Bug("isocore_column_sum", "layer < Layers;", "layer < Layers - 1;")
    unmasked = Bug("isocore_wide_lane", "keep_q[2] ? low[c+1] : '0", "keep_q[2] ? low[c+1] : '1")
    for name, params in (("shifting", P751), ("folding", P255)):
        design = preset(params, "fast", lanes=2)
        lane = Proof(f"slicing_{name}", "isocore_lane_proof", design, signed, 1, 6)
        tree = replace(lane, top="isocore_tree_proof", abstract=FREE_PRODUCTS)
        yield replace(lane, checkers=("isocore_slicing_checker",))
        yield replace(
            lane,
            name=f"tile_{name}",
            bug=narrow_sum,
            checkers=("isocore_tile_checker",),
            quick=params is P255,
            abstract=FREE_PRODUCTS,
        )
        yield replace(
            tree, name=f"columns_{name}", bug=lost_layer, checkers=("isocore_column_checker",)
        )
        yield replace(tree, name=f"no_overflow_{name}", bug=unmasked, parameters={"Ranges": 1})
    swapped = Bug("isocore_mac_array", "] * limb;", "] * ~limb;")
    lane = Proof("slicing_deep", "isocore_lane_proof", SMALL, swapped, 1, 6, quick=False)
    yield replace(lane, checkers=("isocore_slicing_checker",))
    yield replace(
        lane,
        name="tile_deep",
        bug=narrow_sum,
        checkers=("isocore_tile_checker",),
        abstract=FREE_PRODUCTS,
    )
    near_carries = Bug("isocore_select_add", "span < Chunks;", "2 * span < Chunks;")
    yield Proof("final_adder", "isocore_final_adder_proof", FAST, near_carries, 1, 3)


def _systolic_parts() -> Iterator[Proof]:
    other_lane = Bug("isocore_systolic_array", "b_new : b_own_q", "b_new : b_other_q")
    yield Proof("slicing_systolic", "isocore_array_proof", CLASSIC, other_lane, 1, 7)
    short_carry = Bug("isocore_systolic_array", "'(carry[j])", "'(carry[j][Radix-1:0])")
    yield Proof(
        "cell_systolic",
        "isocore_array_proof",
        CLASSIC,
        short_carry,
        depth=1,
        reach=3,
        parameters={"FreeProducts": 1},
        abstract=FREE_PRODUCTS,
    )


_GROUPS = (_units, _control, _wipes, _banks, _whole_multipliers, _wide_parts, _systolic_parts)
PROOFS = {proof.name: proof for group in _GROUPS for proof in group()}
