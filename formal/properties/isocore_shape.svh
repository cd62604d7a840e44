// The shape of this design's wide multiplier.
localparam isocore_wide_pkg::shape_t Shape =
    '{Width, ModulusBits, ZeroBits, Digits, DigitBits, RowBits, LimbBits, DspStages, LogicStages};
