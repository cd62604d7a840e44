// Multiplies a number by a short constant in one carry chain, as a sum of up to three terms.
// Each term is an odd multiple of the number, shifted and perhaps negated: 27x = 32x - 4x - x.
module isocore_shift_add
  import isocore_wide_pkg::*;
#(
    parameter  int Bits        = 8,
    parameter  int Factor      = 1,
    parameter  int Odds        = 1,  // a power of two
    localparam int OddBits     = Bits + $clog2(2 * Odds - 1),
    localparam int ProductBits = Bits + $clog2(Factor)
) (
    input  logic                   clk_i,
    input  logic [    OddBits-1:0] odds_i[Odds],  // the number times 1, 3, 5 and so on
    output logic [ProductBits-1:0] product_o      // a cycle later
);
  localparam term_t Excess = term(Factor, Odds, TileTerms);

  if (Excess.odd != 0) begin : gen_bad_factor
    $error("the factor has too many terms");
  end

  for (genvar n = 0; n < TileTerms; n++) begin : gen_term
    localparam term_t Term = term(Factor, Odds, n);
    localparam int Odd = Term.odd < 0 ? -Term.odd : Term.odd;

    logic [ProductBits-1:0] addend, earlier, sum;

    // The cut tells synthesis that a small multiple has no top bits.
    assign addend = Odd == 0 ? '0 : ProductBits'(odds_i[Odd/2][Bits+$clog2(Odd)-1:0]) << Term.shift;
    assign sum = Term.odd < 0 ? earlier - addend : earlier + addend;

    if (n == 0) begin : gen_first
      assign earlier = '0;
    end else begin : gen_later
      assign earlier = gen_term[n-1].sum;
    end
  end

  always_ff @(posedge clk_i) product_o <= gen_term[TileTerms-1].sum;
endmodule
