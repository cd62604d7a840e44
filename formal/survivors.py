"""The mutants of seed 0 that nothing catches, and why no port of the core can show them."""

EQUIVALENT = {
    "d5040564": """isocore_column_sum starts one limb lower when limb 0 ends exactly where the
        column begins. That limb adds nothing. The limbs that it visits span DigitBits + SumBits or
        more, so the one that it loses at the top starts above the column.""",
    "cb0aaba0": """isocore_decoder gives ones for a pointer that the core does not have. No `bind`
        can set one, and the program checker rejects the use of a pointer that is not bound.""",
    "43b042ba": """isocore_deep_addsub sets the top bit of a difference's correction. That changes
        only the top bit of `corrected`, which is read for sums alone.""",
    "b3af251d": """isocore_sequencer shifts ones into the top of the loop stack, where the next
        statement overwrites them.""",
    "337f6feb": """isocore_wide_mult loads with_spill_q in every cycle. It is read only in the
        cycle after valid_q[2], when it holds the same value; the enable only saves power.""",
}
