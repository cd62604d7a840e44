// The shape of a wide-digit multiplier, and the sizes that follow from it.
package isocore_wide_pkg;
  typedef struct packed {
    int width;       // bits of an operand
    int prime_bits;
    int zero_bits;   // low zero bits of p + 1; 0 asks for reduction by folding
    int digits;      // steps of one product; the Montgomery factor is 2^(digits * digit_bits)
    int digit_bits;  // bits of A taken each cycle: a whole number of limbs
    int row_bits;    // a DSP multiplies this many bits of the digit ...
    int limb_bits;   // ... by this many bits of B
    int dsp_stages;  // the first holds a DSP's product, and any more hold its operands
    int logic_stages;  // of a reduction with no DSP, from 1 to 3; 0 asks for DSPs
  } shape_t;

  // Cycles from one quotient digit to the first that can depend on it, besides the reducer's stages.
  localparam int QuotientLoop = 3;

  // A tile of the reduction in logic sums TileTerms terms, each from one of TileOdds odd multiples.
  // Any ShortestFactor bits fit such a tile. With no multiples, FewTiles is the most.
  localparam int TileTerms = 3, TileOdds = 8, ShortestFactor = 14, LongestFactor = 24, FewTiles = 4;

  typedef struct packed {
    int odd;  // signed
    int shift;
  } term_t;

  // Term n from the bottom of a factor's windowed non-adjacent form, or zero if it has no more.
  function automatic term_t term(int factor, int odds, int n);
    int rest = factor, found = 0;
    for (int shift = 0; rest != 0; shift++) begin
      if (rest % 2 == 1) begin
        int odd = (rest + 2 * odds) % (4 * odds) - 2 * odds;
        if (found == n) return {odd, shift};
        found++;
        rest -= odd;
      end
      rest /= 2;
    end
    return '0;
  endfunction

  function automatic int ceil_div(int size, int unit);
    return (size + unit - 1) / unit;
  endfunction

  // Each of these reads only some fields of the shape.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int rows(shape_t s);
    return ceil_div(s.digit_bits, s.row_bits);
  endfunction

  function automatic int digit_limbs(shape_t s);
    return s.digit_bits / s.limb_bits;
  endfunction

  function automatic int product_limbs(shape_t s);
    return ceil_div(s.width, s.limb_bits);
  endfunction

  // A reducer's DSPs have as many of the stages as the zero bits can hide.
  function automatic int reducer_stages(shape_t s);
    int hidden = s.zero_bits / s.digit_bits - QuotientLoop;
    if (s.logic_stages != 0) return s.logic_stages;
    return s.zero_bits != 0 && hidden < s.dsp_stages ? hidden : s.dsp_stages;
  endfunction

  // Bits of a reduction constant; p + 1 is one bit longer than a Mersenne prime.
  function automatic int reducer_bits(shape_t s);
    return s.prime_bits == s.zero_bits ? 1 : s.prime_bits - s.zero_bits;
  endfunction

  function automatic int most_tiles(shape_t s);
    return s.logic_stages == 3 ? ceil_div(reducer_bits(s), ShortestFactor) : FewTiles;
  endfunction

  function automatic int reducer_limbs(shape_t s);
    return ceil_div(reducer_bits(s), s.limb_bits);
  endfunction

  // Limbs that the reduction hands over; a shifting one includes the digit that just left it.
  function automatic int reduction_limbs(shape_t s);
    return reducer_limbs(s) + (s.zero_bits == 0 ? 0 : digit_limbs(s));
  endfunction

  // An accumulator gathers at most one DSP product from each step.
  function automatic int sum_bits(shape_t s);
    return s.row_bits + s.limb_bits + $clog2(s.digits);
  endfunction

  // Accumulators this many limbs apart do not overlap, so a row is this many long numbers.
  function automatic int layers(shape_t s);
    return ceil_div(sum_bits(s), s.limb_bits);
  endfunction

  // Columns that one digit's worth of accumulators can touch, starting inside the first.
  function automatic int spread(shape_t s);
    return ceil_div(3 * s.digit_bits + sum_bits(s) - s.limb_bits, s.digit_bits);
  endfunction

  // A column sums slices of both arrays and both windows, and one small carry.
  // In logic, the reduction's share is every slice of every tile.
  function automatic int column_bits(shape_t s);
    int of_array = rows(s) * layers(s) * (spread(s) + 1);
    int of_tiles = most_tiles(s) * (1 + ceil_div(LongestFactor, s.digit_bits));
    return s.digit_bits + $clog2(of_array + (s.logic_stages == 0 ? of_array : of_tiles) + 1);
  endfunction

  function automatic int columns(shape_t s);
    return ceil_div(s.width, s.digit_bits);
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */
endpackage
