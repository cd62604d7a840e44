// The shifting reduction with no DSP. The constant (p + 1) / 2^zero_bits is cut into short
// factors, and a tile multiplies each quotient digit by one of them. The tiles' products enter a
// window of columns, which moves down one digit in each step.
//
//   logic_stages  a factor is                              registers
//   1             one set bit                              window
//   2             three signed powers of two               tiles, window
//   3             three signed, shifted odd numbers to 15  odd multiples, tiles, window
//
// A factor is a run of the constant's own bits, so no tile and no column is ever negative.
module isocore_logic_reducer
  import isocore_wide_pkg::*;
#(
    parameter shape_t Shape = '0,
    parameter logic [Shape.prime_bits-1:0] Prime = '0,
    localparam int Columns = columns(Shape),
    localparam int ColumnBits = column_bits(Shape)
) (
    input  logic                        clk_i,
    input  logic                        keep_i,      // the window's next sum goes on from its last
    input  logic [Shape.digit_bits-1:0] quotient_i,  // one digit in each step

    // It follows the digits by the stages. Column 0 has the weight of the digit after its newest.
    output logic [ColumnBits-1:0] window_o[Columns]
);
  localparam int Bits = reducer_bits(Shape);
  localparam int DigitBits = Shape.digit_bits;
  localparam int Stages = Shape.logic_stages;
  localparam int Odds = Stages == 3 ? TileOdds : 1;
  localparam int OddBits = DigitBits + $clog2(2 * Odds - 1);
  localparam int Span = Stages == 1 ? 1 : LongestFactor;
  localparam int MostTiles = most_tiles(Shape);
  localparam int Offset = Shape.zero_bits - DigitBits;
  localparam int WindowBits = Columns * DigitBits;
  localparam logic [Bits-1:0] Reducer = Bits'(Prime >> Shape.zero_bits) + Bits'(1);

  typedef struct packed {
    int factor;  // 0 past the last tile
    int low;     // its product's place in the window
  } tile_t;
  typedef tile_t [MostTiles:0] tiles_t;

  // From each set bit that is left, the longest run that a tile can take.
  function automatic tiles_t cut();
    int from = 0;
    cut = tiles_t'(0);
    for (int t = 0; t <= MostTiles; t++) begin
      while (from < Bits && !1'(Reducer >> from)) from++;
      if (from < Bits) begin
        int factor = int'(Span'(Reducer >> from)), span = Span;
        while (term(factor, Odds, TileTerms) != '0) begin
          span--;
          factor %= 1 << span;
        end
        cut[t] = {factor, Offset + from};
        from += span;
      end
    end
  endfunction

  localparam tiles_t Tiles = cut();

  function automatic int count_tiles();
    for (int t = 0; t <= MostTiles; t++) if (Tiles[t].factor == 0) return t;
    return MostTiles + 1;
  endfunction

  localparam int TileCount = count_tiles();

  // Products this many tiles apart never overlap, so joining them takes no adder.
  function automatic int count_layers();
    int apart = 1;
    for (int t = 0; t < TileCount; t++) begin
      int top = Tiles[t].low + DigitBits + $clog2(Tiles[t].factor);
      while (t + apart < TileCount && Tiles[t+apart].low < top) apart++;
    end
    return apart;
  endfunction

  localparam int Layers = count_layers();
  localparam int CountBits = $clog2(Layers + 2);

  if (TileCount > MostTiles) begin : gen_bad_stages
    $error("the constant has too many tiles for these stages");
  end

  logic [OddBits-1:0] odds[Odds];
  logic [WindowBits-1:0] layer[Layers];

  if (Stages == 3) begin : gen_odds
    for (genvar k = 0; k < Odds; k++) begin : gen_odd
      logic [DigitBits+$clog2(2*k+1)-1:0] multiple;

      isocore_shift_add #(
          .Bits  (DigitBits),
          .Factor(2 * k + 1)
      ) u_terms (
          .clk_i,
          .odds_i   ('{quotient_i}),
          .product_o(multiple)
      );
      assign odds[k] = OddBits'(multiple);
    end
  end else begin : gen_digit
    assign odds[0] = quotient_i;
  end

  for (genvar t = 0; t < TileCount; t++) begin : gen_tile
    localparam tile_t Tile = Tiles[t];

    // Its share of its layer reaches up to the next tile's.
    localparam int From = t < Layers ? 0 : Tile.low;
    localparam int To = t + Layers < TileCount ? Tiles[(t+Layers)%TileCount].low : WindowBits;
    localparam int Room = To - From;

    logic [DigitBits+$clog2(Tile.factor)-1:0] product;

    if (Stages == 1) begin : gen_bit
      assign product = odds[0];
    end else begin : gen_terms
      isocore_shift_add #(
          .Bits  (DigitBits),
          .Factor(Tile.factor),
          .Odds  (Odds)
      ) u_terms (
          .clk_i,
          .odds_i   (odds),
          .product_o(product)
      );
    end
    assign layer[t%Layers][From+:Room] = Room'(product) << (Tile.low - From);
  end

  logic [Columns-1:0] keeps;

  isocore_fanout #(
      .Copies(Columns)
  ) u_keeps (
      .clk_i,
      .data_i  (keep_i),
      .copies_o(keeps)
  );

  for (genvar c = 0; c < Columns; c++) begin : gen_column
    logic [ColumnBits-1:0] base;

    assign base = keeps[c] && c + 1 < Columns ? window_o[(c+1)%Columns] : '0;

    if (c < Offset / DigitBits) begin : gen_below_tiles
      always_ff @(posedge clk_i) window_o[c] <= base;
    end else begin : gen_sum
      // Counting the ones among the addends, bit by bit, takes one LUT for each bit of the count.
      logic [CountBits-1:0][ColumnBits-1:0] count;

      always_comb begin
        count = $bits(count)'(base);
        for (int k = 0; k < Layers; k++) begin
          automatic logic [ColumnBits-1:0] carry = ColumnBits'(layer[k][c*DigitBits+:DigitBits]);
          for (int b = 0; b < $clog2(k + 3); b++) begin
            count[b] ^= carry;
            carry &= ~count[b];
          end
        end
      end

      always_ff @(posedge clk_i) begin
        automatic logic [ColumnBits-1:0] total = count[0];
        for (int b = 1; b < CountBits; b++) total += count[b] << b;
        window_o[c] <= total;
      end
    end
  end
endmodule
