// Noise for a core with a random source: the sum, modulo two, of free-running ring oscillators.
// Each ring is three of the ECP5's LUTs, and has a flip-flop of its own that samples it.
//
// Nobody has measured the entropy of this circuit on hardware. A simulator has no jitter, so there
// the samples come from the operating system.
module isocore_ecp5_rings #(
    parameter int Rings = 32
) (
    input  logic clk_i,
    input  logic rst_ni,  // the rings stand still during a reset
    output logic noise_o
);
  logic [Rings-1:0] caught_q, settled_q;

`ifdef SYNTHESIS
  for (genvar k = 0; k < Rings; k++) begin : gen_ring
    logic [2:0] stages;

    // Each gives !(A && B).
    for (genvar n = 0; n < 3; n++) begin : gen_stage
      (* keep *)
      LUT4 #(
          .INIT(16'h7777)
      ) u_gate (
          .A(stages[(n+2)%3]),
          .B(n == 0 ? rst_ni : 1'b1),
          .C(1'b0),
          .D(1'b0),
          .Z(stages[n])
      );
    end

    always_ff @(posedge clk_i) caught_q[k] <= stages[2];
  end
`else
  int source;

  initial source = $fopen("/dev/urandom", "rb");
  always_ff @(posedge clk_i) caught_q <= rst_ni ? Rings'($fgetc(source)) : '0;
`endif

  // The first flip-flops may be metastable, so nothing but a second one reads them.
  always_ff @(posedge clk_i) {settled_q, noise_o} <= {caught_q, ^settled_q};
endmodule
