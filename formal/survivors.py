"""The mutants of seed 0 that nothing catches, and why no port of the core can show them."""

EQUIVALENT = {
    "cb0aaba0": """isocore_decoder gives ones for a pointer that the core does not have. No `bind`
        can set one, and the program checker rejects the use of a pointer that is not bound.""",
    "b3af251d": """isocore_sequencer shifts ones into the top of the loop stack, where the next
        statement overwrites them.""",
    "e84d2198": """isocore_inverter gives ones to its highest slice as the bits from above. That
        slice extends its own sign, and does not read them.""",
    "12efed31": """isocore_datapath lets every slice of a constant or a moved word pass a carry.
        None of them makes one, so there is none to pass.""",
}
