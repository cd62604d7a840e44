// One or two columns of a piece, times all of another piece. The result follows three cycles later,
// in columns with spare bits. A cell is two DSPs, of which the second adds the top of the first.
module isocore_piecewise_strip
  import isocore_piecewise_pkg::*;
#(
    parameter  shape_t Shape     = '0,
    parameter  int     Cells     = 2,  // across
    localparam int     Bits      = column_width(Shape),
    localparam int     Columns   = columns(Shape) + Cells,
    localparam int     StripBits = strip_bits(Shape)
) (
    input  logic                        clk_i,
    input  logic [Shape.piece_bits-1:0] x_i,
    input  logic [      Cells*Bits-1:0] y_i,
    output logic [       StripBits-1:0] columns_o[Columns]
);
  localparam int Rows = rows(Shape), Layers = layers(Shape), LimbBits = Shape.limb_bits;
  localparam int CellBits = Shape.row_bits + Bits;

  logic [CellBits-1:0] cells[Cells][Rows];

  for (genvar j = 0; j < Cells; j++) begin : gen_across
    for (genvar r = 0; r < Rows; r++) begin : gen_row
      localparam int Low = r * Shape.row_bits;
      localparam int RowBits = r == Rows - 1 ? Shape.piece_bits - Low : Shape.row_bits;
      localparam int DspBits = RowBits + LimbBits;

      logic [DspBits-1:0] low_q, high_q, upper_q;
      logic [LimbBits-1:0] lower_q;

      always_ff @(posedge clk_i) begin
        low_q   <= DspBits'(x_i[Low+:RowBits]) * DspBits'(y_i[j*Bits+:LimbBits]);
        high_q  <= DspBits'(x_i[Low+:RowBits]) * DspBits'(y_i[j*Bits+LimbBits+:LimbBits]);
        upper_q <= high_q + DspBits'(low_q[DspBits-1:LimbBits]);
        lower_q <= low_q[LimbBits-1:0];
      end
      assign cells[j][r] = CellBits'({upper_q, lower_q});
    end
  end

  // The lowest row whose cell reaches a column, both counted from that cell's own column.
  function automatic int first_row(int column);
    int below = column * Bits - CellBits;
    return below < 0 ? 0 : below / Shape.row_bits + 1;
  endfunction

  for (genvar c = 0; c < Columns; c++) begin : gen_column
    always_ff @(posedge clk_i) begin
      automatic logic [StripBits-1:0] total = '0;
      for (int j = 0; j < Cells; j++) begin
        for (int layer = 0; layer < Layers; layer++) begin
          // At most two cells of a layer reach a column. They never overlap, so they need no adder.
          automatic logic [Bits-1:0] term = '0;
          for (int k = 0; k < 2; k++) begin
            automatic int row = first_row(c - j) + layer + k * Layers;
            automatic int low = row * Shape.row_bits - (c - j) * Bits;
            if (row < Rows && low < Bits) begin
              if (low >= 0) term |= Bits'(cells[j][row]) << low;
              else term |= Bits'(cells[j][row] >> -low);
            end
          end
          total += StripBits'(term);
        end
      end
      columns_o[c] <= total;
    end
  end
endmodule
