// One Montgomery multiplier, on a grid that multiplies one piece by another in each cycle.
// The running total stays in columns with spare bits. Only its lowest piece, each quotient and the
// result have their carries resolved.
module isocore_piecewise_lane
  import isocore_piecewise_pkg::*;
#(
    parameter shape_t Shape = '0,
    parameter int Width = 8,
    parameter logic [Width-1:0] Prime = '1
) (
    input  logic             clk_i,
    input  logic             rst_ni,
    input  logic             start_i,   // takes the next cycle's a_i and b_i
    input  logic [Width-1:0] a_i,
    input  logic [Width-1:0] b_i,
    output logic [Width-1:0] product_o  // steps(Shape) + ToResolved cycles after them
);
  localparam int Pieces = Shape.pieces, PieceBits = Shape.piece_bits;
  localparam int Columns = columns(Shape), Bits = column_width(Shape);
  localparam int ProductBits = product_bits(Shape), TotalBits = total_bits(Shape);
  localparam int IndexBits = $clog2(Pieces), PlaceBits = $clog2(2 * Pieces);
  localparam int ToRead = ToProduct - 2;

  typedef logic [PieceBits-1:0] piece_t;
  typedef piece_t [Pieces-1:0] number_t;
  typedef logic [TotalBits-1:0] column_t;

  localparam number_t PrimePieces = number_t'(Prime);

  // -1 / p modulo the radix, by Newton's method.
  function automatic piece_t negated_inverse();
    piece_t inverse = 1;
    for (int right = 1; right < PieceBits; right *= 2) inverse *= 2 - PrimePieces[0] * inverse;
    return -inverse;
  endfunction

  localparam piece_t NegatedInverse = negated_inverse();

  // Index n is the step that was scheduled n cycles ago.
  step_t [ToResolved-1:0] at;
  step_t [ToResolved-1:1] at_q;
  logic [ToTotal:0][PlaceBits-1:0] places;
  logic [ToTotal:1][PlaceBits-1:0] places_q;
  logic [IndexBits-1:0] first, second;
  logic [PlaceBits-1:0] place;
  logic takes_q, unused;
  step_t step;

  isocore_piecewise_schedule #(
      .Shape(Shape)
  ) u_schedule (
      .clk_i,
      .rst_ni,
      .start_i (takes_q),
      .step_o  (step),
      .first_o (first),
      .second_o(second),
      .place_o (place)
  );

  assign {at, places} = {at_q, step, places_q, place};

  always_ff @(posedge clk_i) begin
    takes_q <= rst_ni && start_i;
    at_q <= rst_ni ? at[ToResolved-2:0] : '0;
    places_q <= places[ToTotal-1:0];
  end

  number_t a_q, b_q, result_q;
  piece_t a_piece_q, b_piece_q, constant_q, held_q, x_q, y_q, resolved;

  always_ff @(posedge clk_i) begin
    if (takes_q) begin
      a_q <= number_t'(a_i);
      b_q <= number_t'(b_i);
    end

    a_piece_q  <= a_q[first];
    b_piece_q  <= step.by_b ? b_q[second] : '0;
    constant_q <= step.quotient ? NegatedInverse : step.by_prime ? PrimePieces[second] : '0;

    if (at[ToWords].takes_a) x_q <= a_piece_q;
    else if (at[ToWords].takes_held) x_q <= held_q;
    y_q <= b_piece_q | constant_q;
  end

  logic [ProductBits-1:0] product[2*Columns];

  isocore_piecewise_grid #(
      .Shape(Shape)
  ) u_grid (
      .clk_i,
      .x_i      (x_q),
      .y_i      (y_q),
      .product_o(product)
  );

  column_t total_q[Columns], unresolved[Columns], carry;
  logic [Columns*TotalBits-1:0] written, read;

  isocore_ram #(
      .Width(Columns * TotalBits),
      .Depth(2 * Pieces)
  ) u_totals (
      .clk_i,
      .write_i     (at[ToTotal].adds),
      .write_addr_i(places[ToTotal]),
      .write_data_i(written),
      .read_addr_i (places[ToRead]),
      .read_data_o (read)
  );

  // A reduced piece is a multiple of the radix. Its lower columns are worth less than half of a
  // unit of the top one's spare bits, so rounding that column gives the multiple.
  assign carry = (total_q[Columns-1] >> Bits) + column_t'(total_q[Columns-1][Bits-1]);

  for (genvar c = 0; c < Columns; c++) begin : gen_column
    logic [ProductBits-1:0] low, high_q;
    column_t earlier_q;

    assign low = at[ToProduct].quotient ? '0 : product[c];
    assign written[c*TotalBits+:TotalBits] = total_q[c];
    assign unresolved[c] = at[ToProduct].quotient ? column_t'(product[c]) : total_q[c];

    always_ff @(posedge clk_i) begin
      earlier_q <= at[ToProduct-1].continues ? read[c*TotalBits+:TotalBits] : '0;
      high_q <= at[ToProduct].quotient ? '0 : product[Columns+c];
      total_q[c] <= earlier_q + column_t'(low) + column_t'(high_q)
          + (c == 0 && at[ToProduct].carries ? carry : '0);
    end
  end

  isocore_piecewise_carries #(
      .Shape(Shape)
  ) u_carries (
      .clk_i,
      .follows_i(at[ToTotal].follows),
      .columns_i(unresolved),
      .piece_o  (resolved)
  );

  always_ff @(posedge clk_i) begin
    if (at[ToResolved-1].holds || at[ToResolved-2].quotient) held_q <= resolved;
    if (at[ToResolved-1].ends) result_q <= {resolved, result_q[Pieces-1:1]};
  end

  assign product_o = Width'(result_q);
  assign unused = ^{at, result_q};
endmodule
