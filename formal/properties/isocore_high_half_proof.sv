// On an Fp2-wide core, a loaded element and an inverse reach the write port with a high half of
// zero. A compiled program may never read that half, so no result would show it.
module isocore_high_half_proof
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_program_pkg::*;
(
    input logic clk_i
);
  `include "isocore_free_core.svh"

  logic narrow, due;

  assign narrow = u_core.u_datapath.other_valid && !u_core.u_datapath.next.pair;
  isocore_past #(2, 1) u_due (clk_i, narrow, due);

  always_comb begin
    if (due) no_high_half : assert (u_core.u_datapath.others[1] == '0);
    a_low_half : cover (due && u_core.u_datapath.others[0] != '0);
  end
endmodule
