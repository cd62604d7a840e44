// Some bits of the inverter's four numbers. A slice works a cycle behind the one below it, so
// orders and carries come from registers.
//
// Halving moves a bit the other way. The slice above is a step behind, and is making that bit in
// this very cycle. It is the first out of one carry chain and the last into the next.
module isocore_inverter_slice
  import isocore_inverter_pkg::*;
#(
    parameter int Bits = 8,
    parameter logic [Bits-1:0] Prime = 8'd251,  // this slice's bits of it
    parameter bit Lowest = 1'b1,
    parameter bit Highest = 1'b1
) (
    input  logic            clk_i,
    input  logic            wipe_i,     // these two reach all slices in the same cycle
    input  logic            load_i,
    input  logic [Bits-1:0] twice_a_i,  // with load_i
    input  order_t          order_i,    // for the next cycle
    output order_t          order_o,    // for this one
    input  carries_t        carries_i,  // with order_o
    output carries_t        carries_o,  // a cycle later
    input  logic [     1:0] above_i,    // the top bits of g and e, unless Highest
    output logic [     1:0] below_o,    // those of the slice below
    output window_t         window_o,   // after this cycle's order; only from the lowest slice
    output logic [Bits-1:0] f_o,        // these two as this cycle's order finds them
    output logic [Bits-1:0] g_o,
    output logic [Bits-1:0] d_o
);
  typedef logic [Bits-1:0] bits_t;

  order_t order_q;
  carries_t carries_d;
  bits_t f_d, f_q, d_d, d_q;
  bits_t twice_g_d, twice_g_q, twice_e_d, twice_e_q;  // the sums, before they are halved
  bits_t g, e, g_sum, e_sum, f_term, d_term, p_term, majority;
  logic [1:0] tops;
  logic unused_low;

  assign tops = Highest ? {twice_g_q[Bits-1], twice_e_q[Bits-1]} : above_i;
  assign g = Bits'({tops[1], twice_g_q} >> 1);
  assign e = Bits'({tops[0], twice_e_q} >> 1);

  assign f_term = order_q.add ? f_q : '0;
  assign d_term = order_q.add ? d_q : '0;
  assign p_term = order_q.reduce ? Prime : '0;

  // This is g + f_term + carry. As a difference it keeps its operands' order in synthesis, so g
  // enters the chain directly and f_term needs no LUT of its own.
  assign {carries_d.g, g_sum, unused_low} = {1'b1, g, 1'b0} - {1'b0, ~f_term, !carries_i.g};

  // A row of full adders turns three numbers into two. Each bit of the chain then has six inputs.
  assign {carries_d.majority, majority} = {e & d_term | p_term & (e | d_term), carries_i.majority};
  assign {carries_d.e, e_sum} =
      {1'b0, e ^ d_term ^ p_term} + {1'b0, majority} + (Bits + 1)'(carries_i.e);

  assign twice_g_d = order_q.clear ? '0 : g_sum;
  assign twice_e_d = order_q.clear ? '0 : e_sum;

  // The operand waits in f for the first order, which makes g = f / 2 = a and e = d / 2 = 1.
  always_comb begin
    f_d = load_i ? twice_a_i : (order_q.swap ? g : f_q) ^ {Bits{order_q.flip}};
    d_d = (order_q.swap ? e : d_q) ^ {Bits{order_q.flip}};
    if (wipe_i || order_q.seed) f_d = ~Prime;
    if (wipe_i || load_i) d_d = Lowest ? Bits'(2) : '0;
  end

  always_ff @(posedge clk_i) begin
    order_q <= wipe_i ? Rest : order_i;
    carries_o <= carries_d;
    {f_q, d_q, twice_g_q, twice_e_q} <= {f_d, d_d, twice_g_d, twice_e_d};
  end

  assign order_o = order_q;
  assign below_o = {twice_g_d[0], twice_e_d[0]};
  assign {f_o, g_o, d_o} = {f_q, g, d_q};

  if (Lowest) begin : gen_window
    assign window_o = '{g_odd: twice_g_d[1], e_odd: twice_e_d[1], d_odd: d_d[0], f_second: f_d[1]};
  end else begin : gen_no_window
    assign window_o = '0;
  end
endmodule
