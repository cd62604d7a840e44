// Counts the cycles from a start to its done, as `isocore run` does, and stops at its top value.
module isocore_cycle_counter
  import isocore_isa_pkg::*;
(
    input  logic        clk_i,
    input  logic        clear_i,  // zeroes the count, and stops it
    input  logic        start_i,  // counts anew, from one
    input  logic        feeds_i,  // the start is for a piece of a message, so the count goes on
    input  logic        stop_i,   // the count then holds until the next start or clear
    output logic [31:0] cycles_o
);
  logic counting_q, resumes;

  assign resumes = Extended && start_i && feeds_i;

  always_ff @(posedge clk_i) begin
    counting_q <= !clear_i && (start_i || (counting_q && !stop_i));

    if (clear_i) cycles_o <= '0;
    else if (start_i && !resumes) cycles_o <= 32'd1;
    else if ((resumes || (counting_q && !stop_i)) && cycles_o != '1) cycles_o <= cycles_o + 1'b1;
  end
endmodule
