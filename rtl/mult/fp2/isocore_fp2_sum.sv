// One half of a product on an Fp2-wide core. It adds or subtracts the products in Fp as they leave
// the bank. Each slice keeps its carries in spare bits until the last product, which is added.
module isocore_fp2_sum
  import isocore_fp2_pkg::*;
  import isocore_slice_pkg::*;
#(
    parameter int Width = 100,
    parameter int Negated = 1,  // how many products a sum that opens then subtracts: 1 or 2
    parameter logic [Width-1:0] Offset = '0,  // keeps such a sum from being negative
    localparam int Slices = slices(Width)
) (
    input  logic              clk_i,
    input  share_t            share_i,    // a cycle before its product
    input  logic              last_i,     // with share_i; the next sum starts from zero
    input  logic [ Width-1:0] product_i,  // see isocore_slice_add
    input  logic [Slices-1:0] makes_i,
    output logic [ Width-1:0] sum_o,      // a cycle after the last product
    output logic [Slices-1:0] makes_o,
    output logic [Slices-1:0] passes_o
);
  localparam int SpareBits = 3;

  // A product is subtracted by adding its complement. This is the product plus that complement.
  function automatic logic [Width-1:0] all_ones();
    all_ones = '1;
    for (int k = 1; k < Slices; k++) all_ones += Width'(1) << k * SliceBits;
  endfunction

  localparam logic [Width-1:0] Start = Offset - Width'(Negated) * all_ones();

  share_t [Slices-1:0] shares;
  logic [Slices-1:0] lasts;
  logic [Slices:0][SliceBits-1:0] spares;
  logic [Width-1:0] earlier, taken, carried, majority;
  logic unused_overflow;

  isocore_fanout #(
      .Bits  ($bits(share_t)),
      .Copies(Slices)
  ) u_share (
      .clk_i,
      .data_i  (share_i),
      .copies_o(shares)
  );

  isocore_fanout #(
      .Copies(Slices)
  ) u_last (
      .clk_i,
      .data_i  (last_i),
      .copies_o(lasts)
  );

  for (genvar k = 0; k < Slices; k++) begin : gen_slice
    localparam int Low = k * SliceBits;
    localparam int Bits = bits_in(k, Width);
    typedef logic [Bits+SpareBits-1:0] column_t;

    column_t column_q;
    logic [Bits:0] product, term;

    assign product = {makes_i[k], product_i[Low+:Bits]};
    assign term = shares[k].negates ? ~product : product;

    always_ff @(posedge clk_i) begin
      if (lasts[k]) column_q <= '0;
      else if (shares[k].takes) begin
        column_q <= (shares[k].opens ? column_t'(Start[Low+:Bits]) : column_q) + column_t'(term);
      end
    end

    assign earlier[Low+:Bits] = column_q[Bits-1:0];
    assign taken[Low+:Bits] = shares[k].takes ? product[Bits-1:0] : '0;
    assign spares[k+1] = SliceBits'(
        SpareBits'(column_q[Bits+:SpareBits] + SpareBits'(shares[k].takes && makes_i[k])));
  end

  assign spares[0] = '0;
  assign carried = Width'(spares);
  assign majority = (earlier & taken) | (carried & (earlier | taken));
  assign unused_overflow = ^{spares, majority[Width-1]};

  isocore_slice_add #(
      .Width(Width)
  ) u_slices (
      .clk_i,
      .a_i    (earlier ^ taken ^ carried),
      .b_i    ({majority[Width-2:0], 1'b0}),
      .carry_i(1'b0),
      .sum_o,
      .makes_o,
      .passes_o
  );
endmodule
