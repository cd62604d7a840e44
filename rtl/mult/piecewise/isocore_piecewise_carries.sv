// Turns a piece in columns into a plain number, in two cycles. What it carries out goes into the
// next piece, if that follows on.
module isocore_piecewise_carries
  import isocore_piecewise_pkg::*;
#(
    parameter  shape_t Shape     = '0,
    localparam int     Columns   = columns(Shape),
    localparam int     TotalBits = total_bits(Shape)
) (
    input  logic                        clk_i,
    input  logic                        follows_i,
    input  logic [       TotalBits-1:0] columns_i[Columns],
    output logic [Shape.piece_bits-1:0] piece_o
);
  localparam int Bits = column_width(Shape);

  logic [TotalBits-1:Bits] top_spare_q;
  logic [Columns-1:0] makes_q, passes_q, carries_q;
  logic [Columns+1:0] carries;
  logic follows_q, top_carry_q, unused_carry;

  for (genvar c = 0; c < Columns; c++) begin : gen_column
    logic [Bits-1:0] own, spare, sum_q, waiting_q;

    assign own = columns_i[c][Bits-1:0];

    if (c == 0) begin : gen_lowest
      assign spare = follows_i ? Bits'(top_spare_q) : '0;
    end else begin : gen_higher
      assign spare = Bits'(columns_i[c-1][TotalBits-1:Bits]);
    end

    always_ff @(posedge clk_i) begin
      {makes_q[c], sum_q} <= {1'b0, own} + {1'b0, spare};
      passes_q[c] <= &(own ^ spare);
      waiting_q <= sum_q;
    end
    assign piece_o[c*Bits+:Bits] = waiting_q + Bits'(carries_q[c]);
  end

  isocore_lookahead #(
      .Slices(Columns + 1)
  ) u_between (
      .makes_i  ({makes_q, follows_q && top_carry_q}),
      .passes_i ({passes_q, 1'b0}),
      .carries_o(carries)
  );
  assign unused_carry = carries[0];

  always_ff @(posedge clk_i) begin
    {follows_q, top_spare_q} <= {follows_i, columns_i[Columns-1][TotalBits-1:Bits]};
    {top_carry_q, carries_q} <= carries[Columns+1:1];
  end
endmodule
