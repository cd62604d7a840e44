"""The proofs: what each is about, how it is solved, and the bug that it must notice."""

from collections.abc import Iterator
from dataclasses import replace

from designs import (
    FOLDED_P32,
    P32,
    P45,
    P64,
    P66,
    P105,
    P255,
    P434,
    P751,
    Design,
    extended,
    preset,
    reduced,
    trimming,
    wiping,
)
from fp2_proofs import fp2_proofs
from inverter_proofs import inverter_proofs
from loadable_proofs import loadable_proofs
from random_proofs import random_proofs
from reducer_proofs import reducers
from tasks import BMC, HIGH, LOW, PDR, Proof
from trimmer_proofs import trimmer_proofs
from twins import Twins

from isocore.machine.cores import CoreOptions
from isocore.machine.multipliers.systolic import Systolic
from isocore.machine.multipliers.wide import Wide

FAST, CLASSIC, SMALL = preset(P751, "fast"), preset(P751, "classic"), preset(P434, "small")
# Each DSP product becomes any value of its width. Products of the same operands stay equal.
FREE_PRODUCTS = ("opt -keepdc -noff", "wreduce t:$mul", "cutpoint t:$mul")
WIPE_CYCLES = 120
LANE_PARTS = ("high", "spill", "carry", "reduction", "window")


def _free(*signals: str) -> tuple[str, ...]:
    return tuple(f"select -assert-min 1 w:{name}; cutpoint w:{name}" for name in signals)


# Control cannot tell these from any other value, so the arithmetic behind them is left out.
FREE_DATA = _free(
    "*.u_regfile.read_data_o", "*.u_datapath.zero_o", "*.u_buffer.read_data_o", "*.u_buffer.word"
)


def _adders() -> Iterator[Proof]:
    no_offset = {"u_addsub.constant": LOW}
    for name, design, bug, subtracts in (
        ("lazy_sum", FAST, {"*.u_shifted.passes_o": LOW}, False),
        ("lazy_difference", FAST, no_offset, True),
        ("lazy_difference_narrow", preset(P105, "small"), no_offset, True),
        ("reducing_sum", CLASSIC, {"*.corrects": LOW}, False),
        ("reducing_difference", CLASSIC, {"*.subtracted_q": LOW}, True),
    ):
        assert design.core.multiplier.lazy == name.startswith("lazy")
        cycles = design.core.pipeline.adder + 3
        yield Proof(
            name,
            "isocore_addsub_proof",
            design,
            bug,
            depth=cycles,
            reach=cycles,
            parameters={"Subtracts": int(subtracts)},
            bounded=True,
            quick=name != "lazy_difference",
        )
    near_carries, depth = {"*.u_carries.passes_i": LOW}, FAST.core.pipeline.write
    yield Proof("write_port", "isocore_write_port_proof", FAST, near_carries, depth, depth + 2)
    yield Proof("zero_test", "isocore_zero_test_proof", FAST, {"u_zero.zeros_q": HIGH}, 1, 3)


def _memories() -> Iterator[Proof]:
    no_forwarding, one_port = {"*.source_q": LOW}, {"*.gen_port?1?.u_ram.read_addr_i": LOW}
    for name, design, bug in (("ram", FAST, no_forwarding), ("ram_deep", SMALL, one_port)):
        depth = design.core.pipeline.read + 1
        proof = Proof(f"register_{name}", "isocore_regfile_proof", design, bug, depth, depth + 6)
        yield replace(proof, models=("isocore_ram",), quick=design is FAST)
    all_released = {"u_buffer.released_i": HIGH}
    yield Proof("buffer", "isocore_buffer_proof", FAST, all_released, 2, 5, models=("isocore_ram",))


def _control() -> Iterator[Proof]:
    any_program = Proof(
        "controller",
        "isocore_controller_proof",
        preset(P64, "fast"),
        bug={"*.u_sequencer.again": LOW},
        depth=2,
        reach=20,
        models=("isocore_rom",),
        abstract=FREE_DATA,
    )
    yield any_program
    no_exit = {"*.u_sequencer.leaving": LOW}
    yield replace(any_program, name="controller_extended", design=extended(P64), bug=no_exit)

    zeroize = replace(
        any_program,
        name="zeroize",
        top="isocore_zeroize_proof",
        bug={"*.u_supervisor.faulted": LOW},
        abstract=FREE_DATA + _free("*.u_sequencer.fault_o"),
    )
    yield zeroize
    yield replace(zeroize, name="zeroize_extended", design=extended(P64), quick=False)
    stale_orders = {"*.u_datapath.rst_ni": HIGH}
    yield replace(
        zeroize, name="zeroize_deep", design=preset(P64, "small"), bug=stale_orders, quick=False
    )
    stale_inversion = {"*.u_inverter.rst_ni": HIGH}
    yield replace(zeroize, name="zeroize_turbo", design=preset(P64, "turbo"), bug=stale_inversion)
    stale_trim = {"*.u_trimmer.rst_ni": HIGH}
    yield replace(
        zeroize, name="zeroize_trimmer", design=trimming(P64), bug=stale_trim, quick=False
    )
    yield replace(
        any_program,
        name="high_half",
        top="isocore_high_half_proof",
        design=preset(P64, "turbo"),
        bug={"*.gen_side?1?.u_gather.source_i": HIGH},
        reach=4,
    )
    yield replace(
        zeroize,
        name="bad_rom",
        top="isocore_bad_rom_proof",
        bug={"*.u_supervisor.tags_match_i": HIGH},
        abstract=zeroize.abstract + _free("*.scanning_o", "*.missing_o"),
        engine=PDR,
    )
    yield replace(
        zeroize,
        name="missing_input",
        top="isocore_missing_input_proof",
        bug={"*.u_supervisor.missing_i": LOW},
        depth=3,
        contracts=("isocore_input_guard", "isocore_supervisor"),
        models=("isocore_rom", "isocore_ram"),
    )

    # Two cores' input marks are compared bit by bit, so these have few.
    few_inputs, deep = (preset(P64, core, input_bytes=32) for core in ("fast", "small"))
    secret_branch = {
        f"{core}.u_sequencer.public_i": f"{core}.u_flags.flag_o" for core in ("u_left", "u_right")
    }
    timing = replace(
        any_program,
        name="constant_time",
        top="isocore_timing_proof",
        design=few_inputs,
        bug=secret_branch,
        depth=1,
        reach=4,
        twins=Twins.CONTROL,
    )
    yield timing
    yield replace(timing, name="constant_time_deep", design=deep, quick=False)
    one_piece = extended(P64, input_bytes=256)
    yield replace(timing, name="constant_time_extended", design=one_piece, quick=False)
    early_exit = {
        f"{unit}.ending": f"{unit}.d_odd"
        for core in ("u_left", "u_right")
        for unit in [f"{core}.u_datapath.gen_inverter.u_inverter.u_control"]
    }
    turbo = preset(P64, "turbo", input_bytes=256)
    yield replace(timing, name="constant_time_turbo", design=turbo, bug=early_exit)
    trims = trimming(P64, input_bytes=256)
    yield replace(timing, name="constant_time_trimmer", design=trims, quick=False)
    secrecy = replace(
        any_program,
        name="bus_secrecy",
        top="isocore_secrecy_proof",
        design=few_inputs,
        bug={"*.u_buffer.released_i": HIGH},
        twins=Twins.CONTROL,
    )
    yield secrecy
    yield replace(secrecy, name="bus_secrecy_extended", design=one_piece, quick=False)
    yield replace(
        any_program,
        name="axi",
        top="isocore_axi_proof",
        bug={"*.u_bridge.s_axi_bready": HIGH},
        contracts=("isocore_axi_bridge",),
        abstract=_free(
            *(f"*.u_core.{port}_o" for port in ("busy", "done", "status", "output_data"))
        ),
        engine=PDR,
    )


def _wipes() -> Iterator[Proof]:
    stale_lane, stale_flags = {"*.gen_lane?1?.u_lane.start_i": LOW}, {"u_flags.clear_i": LOW}
    stale_hash, stale_half = {"*.u_shake.clear_i": LOW}, {"*.u_fp2.takes_q": LOW}
    for name, params, options, bug in (
        ("shifting", P32, CoreOptions("fast", 2, digit_bits=8), stale_lane),
        ("lazy", P66, CoreOptions("fast", 2, digit_bits=16), stale_lane),
        ("logic", P32, CoreOptions("turbo", 2, digit_bits=8, fp2=False), stale_lane),
        ("turbo", P45, CoreOptions("turbo", 2, digit_bits=13), stale_half),
        ("folding", FOLDED_P32, CoreOptions("fast", 2, digit_bits=8), stale_flags),
        ("trimmer", FOLDED_P32, CoreOptions("fast", 2, digit_bits=8), {"*.u_trimmer.wipes": LOW}),
        ("systolic", P32, CoreOptions("classic", 2), stale_hash),
        ("deep", P32, CoreOptions("small", digit_bits=8), stale_hash),
    ):
        yield Proof(
            f"wipe_{name}",
            "isocore_wipe_proof",
            wiping(params, options, trims=name == "trimmer"),
            bug,
            depth=WIPE_CYCLES + 1,
            reach=WIPE_CYCLES + 1,
            checkers=("isocore_report",),
            parameters={"Cycles": WIPE_CYCLES},
            twins=Twins.ALL_STATE,
            engine=BMC,
            bounded=True,
            quick=name == "lazy",
        )


def _tail(design: Design) -> int:
    """The cycles of a wide product besides its steps. An induction must look back through them."""
    return design.core.multiplier.latency - design.core.multiplier.digits


def _bank(name: str, design: Design, bug: dict[str, str], depth: int, reach: int) -> Proof:
    proof = Proof(name, "isocore_bank_proof", design, bug, depth, reach)
    return replace(proof, contracts=("isocore_mult_bank",), models=("isocore_pipe",))


def _banks() -> Iterator[Proof]:
    no_reset, first_lane = {"*.u_tags.rst_ni": HIGH}, {"*.u_mult.starting": LOW}
    for name, design, bug in (
        ("wide", FAST, no_reset),
        ("folding", preset(P255, "fast", lanes=2), first_lane),
        ("deep", preset(P64, "small", lanes=2), {"*.u_start.valid_i": LOW}),
        ("systolic", CLASSIC, {"u_bank.due_q": HIGH}),
    ):
        depth = 3 if design is CLASSIC else _tail(design)
        reach = design.core.multiplier.latency + design.core.lanes + 4
        yield _bank(f"bank_{name}", design, bug, depth, reach)
    cycles, stuck = CLASSIC.core.multiplier.latency + 1, {"gen_length?3?.u_pipe.data_i": LOW}
    yield Proof(
        "delay_line", "isocore_pipe_proof", CLASSIC, stuck, cycles, 5, engine=BMC, bounded=True
    )


def _whole_multipliers() -> Iterator[Proof]:
    for name, design, bug in (
        ("systolic", reduced(Systolic, 103, digit_bits=3), {"*.gen_cell?1?.qm_q": LOW}),
        ("folding", reduced(Wide, 7, digit_bits=6), {"*.u_mult.carry": LOW}),
    ):
        latency = design.core.multiplier.latency
        bank = _bank(f"whole_{name}", design, bug, latency + 3, latency + 8)
        yield replace(bank, parameters={"Whole": 1}, quick=False)


def _wide_parts() -> Iterator[Proof]:
    lost_limb, lost_sum = {"*.gen_limb?1?.limb": LOW}, {"*.gen_limb?0?.earlier_q": LOW}
    lost_columns, unmasked = {"*.u_high.columns_o": LOW}, {"*.u_low.base_i": HIGH}
    lost_carry, early_lane = {"*.carries_q": LOW}, {"*.u_last.copies_o": HIGH}
    free_lanes = _free(*(f"*.u_lane.{part}_o" for part in LANE_PARTS))
    for name, design, quick in (
        ("shifting", preset(P751, "fast", lanes=2), True),
        ("folding", preset(P255, "fast", lanes=2), True),
        ("deep", SMALL, False),
    ):
        stages, tail = design.core.multiplier.dsp_stages, _tail(design)
        lane = Proof(f"slicing_{name}", "isocore_lane_proof", design, lost_limb, 1, tail + 1)
        lane = replace(lane, depth=max(1, stages), quick=quick)
        yield replace(lane, checkers=("isocore_slicing_checker",))
        yield replace(
            lane,
            name=f"tile_{name}",
            bug=lost_sum,
            depth=1,
            checkers=("isocore_tile_checker",),
            abstract=FREE_PRODUCTS,
            quick=name == "folding",
        )
        if design is SMALL:  # the columns behind its array are the same RTL
            continue
        window = replace(lane, top="isocore_window_proof", depth=stages + 3, abstract=FREE_PRODUCTS)
        yield replace(window, name=f"quotient_{name}", bug=lost_carry)
        yield replace(window, name=f"no_overflow_{name}", bug=unmasked, parameters={"Ranges": 1})
        yield replace(
            lane,
            name=f"columns_{name}",
            top="isocore_columns_proof",
            bug=lost_columns,
            depth=1,
            checkers=("isocore_column_checker",),
            abstract=FREE_PRODUCTS,
        )
        yield replace(
            lane,
            name=f"tree_{name}",
            top="isocore_tree_proof",
            bug=early_lane,
            depth=tail - stages + 1,
            bounded=True,
            abstract=free_lanes,
        )
    near_carries = {"u_add.passes_o": LOW}
    yield Proof("final_adder", "isocore_final_adder_proof", FAST, near_carries, 1, 3)


def _systolic_parts() -> Iterator[Proof]:
    other_lane = {"*.gen_cell?0?.b_own_q": "u_array.gen_cell[0].b_other_q"}
    yield Proof("slicing_systolic", "isocore_array_proof", CLASSIC, other_lane, 2, 8)
    yield Proof(
        "cell_systolic",
        "isocore_array_proof",
        CLASSIC,
        bug={"u_array.carry": LOW},
        depth=1,
        reach=3,
        parameters={"FreeProducts": 1},
        abstract=FREE_PRODUCTS,
    )


_GROUPS = (
    *(_adders, _memories, _control, _wipes),
    *(_banks, _whole_multipliers, _wide_parts, reducers, _systolic_parts),
    *(fp2_proofs, inverter_proofs, trimmer_proofs),
)
PROOFS = {proof.name: proof for group in _GROUPS for proof in group()}
PROOFS |= {proof.name: proof for proof in loadable_proofs(PROOFS)}
PROOFS |= {proof.name: proof for proof in random_proofs(PROOFS)}
