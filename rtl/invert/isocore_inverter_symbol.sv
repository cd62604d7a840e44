// Follows the sign of the Jacobi symbol (g / |f|) through the division steps, after Hamburg. The
// lowest and the highest slice each count their own part of its turns, so no wire crosses the word
// until the end.
module isocore_inverter_symbol
  import isocore_inverter_pkg::*;
#(
    parameter bit HalvingTurns = 1'b1  // whether 2 is not a square modulo p
) (
    input  logic       clk_i,
    input  logic       rst_ni,
    input  logic       low_wipe_i,    // these four are the lowest slice's ...
    input  order_t     low_order_i,
    input  logic [2:1] low_f_i,
    input  logic       low_g_i,       // bit 1
    input  logic       high_wipe_i,   // ... and these the highest's
    input  order_t     high_order_i,
    input  logic       f_sign_i,
    input  logic       g_sign_i,
    input  logic       answer_i,      // the highest slice has taken the last step of a symbol
    output logic       minus_o        // two cycles later, the symbol is -1; else it is 0
);
  logic low_q, high_q, crossed_q, swapped_q, answer_q, unused_orders;

  // During a swap the slices hold the complement of f. Reciprocity then turns the sign if both
  // have bit 1 set, and again if both have their sign bit set. A halving turns it by (2 / f).
  // Each step counts that for the f before it, so the first, for p, is taken back in advance.
  always_ff @(posedge clk_i) begin
    if (low_wipe_i || low_order_i.seed) {low_q, swapped_q} <= {HalvingTurns, 1'b0};
    else if (low_order_i.step) begin
      low_q <= low_q ^ (^low_f_i) ^ (low_order_i.swap && low_f_i[1] && low_g_i);
      swapped_q <= swapped_q || low_order_i.swap;
    end

    if (high_wipe_i || high_order_i.seed) high_q <= 1'b0;
    else if (high_order_i.step && high_order_i.swap) high_q <= high_q ^ (f_sign_i && g_sign_i);

    crossed_q <= high_q;
    answer_q  <= rst_ni && answer_i;
    minus_o   <= answer_q && swapped_q && low_q != crossed_q;  // only 0 never swaps
  end
  assign unused_orders = ^{low_order_i, high_order_i};
endmodule
