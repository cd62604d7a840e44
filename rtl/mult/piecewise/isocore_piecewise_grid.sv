// Multiplies two pieces in every cycle. The product follows four cycles later, in columns with spare
// bits, between which no carry passes.
module isocore_piecewise_grid
  import isocore_piecewise_pkg::*;
#(
    parameter  shape_t Shape       = '0,
    localparam int     Columns     = columns(Shape),
    localparam int     ProductBits = product_bits(Shape)
) (
    input  logic                        clk_i,
    input  logic [Shape.piece_bits-1:0] x_i,
    input  logic [Shape.piece_bits-1:0] y_i,
    output logic [     ProductBits-1:0] product_o[2*Columns]
);
  localparam int Bits = column_width(Shape);
  localparam int Strips = (Columns + 1) / 2;

  logic [strip_bits(Shape)-1:0] strips[Strips][Columns+2];

  for (genvar s = 0; s < Strips; s++) begin : gen_strip
    localparam int Cells = 2 * s + 1 < Columns ? 2 : 1;

    logic [strip_bits(Shape)-1:0] own[Columns+Cells];

    isocore_piecewise_strip #(
        .Shape(Shape),
        .Cells(Cells)
    ) u_strip (
        .clk_i,
        .x_i,
        .y_i      (y_i[2*s*Bits+:Cells*Bits]),
        .columns_o(own)
    );

    for (genvar c = 0; c < Columns + 2; c++) begin : gen_padded
      assign strips[s][c] = c < Columns + Cells ? own[c%(Columns+Cells)] : '0;
    end
  end

  for (genvar c = 0; c < 2 * Columns; c++) begin : gen_column
    always_ff @(posedge clk_i) begin
      automatic logic [ProductBits-1:0] total = '0;
      for (int s = 0; s < Strips; s++) begin
        if (c >= 2 * s && c < 2 * s + Columns + 2) total += ProductBits'(strips[s][c-2*s]);
      end
      product_o[c] <= total;
    end
  end
endmodule
