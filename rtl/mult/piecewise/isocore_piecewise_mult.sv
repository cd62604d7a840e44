// Montgomery multipliers that take both operands in pieces, so that the prime sets their cycles and
// not their DSPs. The product is (a_i * b_i + q * Prime) / R, for the q below R that makes it whole.
module isocore_piecewise_mult
  import isocore_piecewise_pkg::*;
#(
    parameter shape_t Shape = '0,
    parameter int Width = 8,
    parameter logic [Width-1:0] Prime = '1,
    parameter int Lanes = 1,
    parameter int Latency = 0,  // what the program was scheduled for
    parameter int Interval = 0,
    parameter int Phases = 1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic [Lanes-1:0] start_i,   // the lane that takes the next cycle's operands, if any
    input  logic             ending_i,  // a product is due in two cycles
    input  logic [Width-1:0] a_i,
    input  logic [Width-1:0] b_i,
    output logic [Width-1:0] product_o  // Latency cycles after them
);
  if (Latency != steps(Shape) + ToResolved || Interval < steps(Shape) || Phases != 1)
  begin : gen_bad_timing
    $error("the compiler and the multiplier disagree on the timing");
  end
  if (Shape.pieces < 2 || Shape.piece_bits % column_width(Shape) != 0) begin : gen_bad_pieces
    $error("an operand must have two pieces or more, each a whole number of columns");
  end
  if (total_bits(Shape) > 2 * column_width(Shape) - 2) begin : gen_bad_spares
    $error("a column has too many spare bits to find a carry by rounding");
  end

  logic [Width-1:0] products[Lanes];

  for (genvar k = 0; k < Lanes; k++) begin : gen_lane
    isocore_piecewise_lane #(
        .Shape(Shape),
        .Width(Width),
        .Prime(Prime)
    ) u_lane (
        .clk_i,
        .rst_ni,
        .start_i  (start_i[k]),
        .a_i,
        .b_i,
        .product_o(products[k])
    );
  end

  if (Lanes == 1) begin : gen_alone
    logic unused_ending;

    assign {product_o, unused_ending} = {products[0], ending_i};
  end else begin : gen_turns
    localparam int LaneBits = $clog2(Lanes);

    logic [LaneBits-1:0] next_q, due_q, lane_q;  // lanes end in the order in which they start

    always_ff @(posedge clk_i) begin
      if (!rst_ni) next_q <= '0;
      else if (ending_i) next_q <= next_q == LaneBits'(Lanes - 1) ? '0 : next_q + 1'b1;
      {lane_q, due_q} <= {due_q, next_q};
    end
    assign product_o = products[lane_q];
  end
endmodule
