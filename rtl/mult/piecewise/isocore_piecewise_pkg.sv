// The shape of a multiplier that takes both operands in pieces, and what follows from it.
package isocore_piecewise_pkg;
  typedef struct packed {
    int pieces;      // of an operand; the Montgomery factor is 2^(pieces * piece_bits)
    int piece_bits;  // a whole number of columns
    int row_bits;    // a DSP multiplies this many bits of one piece ...
    int limb_bits;   // ... by this many of the other
  } shape_t;

  // Cycles from a step's place in the schedule to each of these, in a register.
  localparam int ToWords = 1, ToProduct = 6, ToTotal = 7, ToResolved = 10;

  // The lowest piece of a total is a pass's second step, and then a quotient is made from it. That
  // skips the total's stage, and the pass in between gives it time.
  localparam int LeastReduction = 2 + ToResolved - ToWords;
  localparam int LeastBetween = ToResolved - ToWords - 2;

  function automatic int at_least(int least, int count);
    return count < least ? least : count;
  endfunction

  // Each of these reads only some fields of the shape.
  /* verilator lint_off UNUSEDSIGNAL */
  function automatic int column_width(shape_t s);  // the limbs of two DSPs
    return 2 * s.limb_bits;
  endfunction

  function automatic int columns(shape_t s);
    return s.piece_bits / column_width(s);
  endfunction

  function automatic int rows(shape_t s);
    return (s.piece_bits + s.row_bits - 1) / s.row_bits;
  endfunction

  // Products this many rows apart do not overlap.
  function automatic int layers(shape_t s);
    return (2 * s.row_bits + column_width(s) - 1) / s.row_bits;
  endfunction

  // A column of a strip, of a product of pieces, and of a total. Each pass adds one product's two
  // halves to a total, and a carry joins it once.
  function automatic int strip_bits(shape_t s);
    return column_width(s) + $clog2(2 * layers(s));
  endfunction

  function automatic int product_bits(shape_t s);
    return column_width(s) + $clog2((columns(s) + 2) * layers(s));
  endfunction

  function automatic int total_bits(shape_t s);
    return column_width(s) + $clog2(2 * s.pieces * (columns(s) + 2) * layers(s) + 1);
  endfunction

  // A pass has a step for each piece, and one more for the last product's high half.
  function automatic int multiplying_steps(shape_t s);
    return at_least(LeastBetween, s.pieces + 1);
  endfunction

  function automatic int reducing_steps(shape_t s);
    return at_least(LeastReduction, s.pieces + 1);
  endfunction

  function automatic int steps(shape_t s);
    return s.pieces * reducing_steps(s) + (s.pieces - 1) * multiplying_steps(s) + LeastBetween
        + s.pieces + 1;
  endfunction
  /* verilator lint_on UNUSEDSIGNAL */

  // What one step does, at each stage that it passes.
  typedef struct packed {
    logic takes_a;     // the grid's first factor becomes a piece of A ...
    logic takes_held;  // ... or the last piece that was held
    logic by_b;        // the second factor is a piece of B ...
    logic by_prime;    // ... or of p ...
    logic quotient;    // ... or -1 / p. That product is held, and joins no total.
    logic adds;        // the product joins a piece of the total ...
    logic continues;   // ... which an earlier pass has begun
    logic carries;     // the piece before has just become a multiple of the radix
    logic holds;       // this piece is the lowest of the total, so it is held
    logic ends;        // it is a piece of the result ...
    logic follows;     // ... and not the first
  } step_t;
endpackage
