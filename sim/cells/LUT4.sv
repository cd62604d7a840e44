// Declares the ECP5's LUT for the ring oscillators. Synthesis takes it as a black box.
module LUT4 #(
    parameter logic [15:0] INIT = '0
) (
    input  logic A,
    input  logic B,
    input  logic C,
    input  logic D,
    output logic Z
);
  assign Z = INIT[{D, C, B, A}];
endmodule
