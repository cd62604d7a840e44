// One operand of the multiplier bank on an Fp2-wide core: the low half of a register as it comes,
// a value that is held, or a sum of the two halves, whose carries it resolves.
module isocore_fp2_operand
  import isocore_fp2_pkg::*;
  import isocore_slice_pkg::*;
#(
    parameter  int Width  = 100,
    localparam int Slices = slices(Width)
) (
    input  logic              clk_i,
    input  logic              takes_i,    // a cycle before low_i and high_i
    input  logic              doubles_i,  // with takes_i: hold twice low_i, and not high_i
    input  feed_e             feed_i,
    input  logic [ Width-1:0] low_i,
    input  logic [ Width-1:0] high_i,
    input  logic [ Width-1:0] sum_i,      // a cycle after the halves; see isocore_slice_add
    input  logic [Slices-1:0] makes_i,
    input  logic [Slices-1:0] passes_i,
    output logic [ Width-1:0] operand_o   // two cycles after feed_i
);
  typedef struct packed {
    logic  takes;
    logic  takes_sum;
    logic  doubles;
    feed_e feed;
  } orders_t;

  orders_t [Slices-1:0] orders;
  logic [Slices:0] carries;
  logic [Width-1:0] doubled;
  logic took_q, unused_overflow;

  always_ff @(posedge clk_i) took_q <= takes_i;

  isocore_fanout #(
      .Bits  ($bits(orders_t)),
      .Copies(Slices)
  ) u_orders (
      .clk_i,
      .data_i  ({takes_i, took_q, doubles_i, feed_i}),
      .copies_o(orders)
  );

  isocore_lookahead #(
      .Slices(Slices)
  ) u_carries (
      .makes_i,
      .passes_i,
      .carries_o(carries)
  );
  assign unused_overflow = carries[Slices];
  assign doubled = low_i << 1;

  for (genvar k = 0; k < Slices; k++) begin : gen_slice
    localparam int Low = k * SliceBits;
    localparam int Bits = bits_in(k, Width);

    logic [Bits-1:0] held_q, sum_q, operand_q;
    logic carry_q;

    always_ff @(posedge clk_i) begin
      if (orders[k].takes) held_q <= orders[k].doubles ? doubled[Low+:Bits] : high_i[Low+:Bits];
      if (orders[k].takes_sum) {carry_q, sum_q} <= {carries[k], sum_i[Low+:Bits]};
      if (orders[k].feed[1]) operand_q <= sum_q + Bits'(carry_q);
      else operand_q <= orders[k].feed[0] ? held_q : low_i[Low+:Bits];
    end
    assign operand_o[Low+:Bits] = operand_q;
  end
endmodule
