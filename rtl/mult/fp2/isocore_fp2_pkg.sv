// The steps of a product on an Fp2-wide core. Each step is one product in Fp.
package isocore_fp2_pkg;
  typedef enum logic [1:0] {
    OfLow,     // a0 b0
    OfHalves,  // a0 b0 and a1 b1
    OfFp2,     // a0 b0 - a1 b1 and (a0 + a1)(b0 + b1) - a0 b0 - a1 b1
    OfSquare   // (a0 + a1)(b0 - b1) and 2 a0 b1
  } product_e;

  typedef enum logic [1:0] {
    FeedLow,   // in the cycle of the operands
    FeedHeld,  // from the next cycle on
    FeedSum    // from the one after that
  } feed_e;

  // What one half of the result does with a step's product.
  typedef struct packed {
    logic takes;
    logic negates;
    logic opens;    // it starts from its offset
  } share_t;

  localparam share_t Ignores = 3'b000, Adds = 3'b100, Subtracts = 3'b110, Opens = 3'b001;

  typedef struct packed {
    logic   last;
    share_t high;
    share_t low;
  } use_t;

  typedef struct packed {
    logic  valid;
    feed_e feed;
    use_t  uses;
  } step_t;

  // The step that comes `cycle` cycles after the operands, if there is one.
  function automatic step_t step_at(product_e product, int cycle, int spacing);
    case (product)
      OfLow: if (cycle == 0) return '{1'b1, FeedLow, '{1'b1, Ignores, Adds}};
      OfHalves: begin
        if (cycle == 0) return '{1'b1, FeedLow, '{1'b0, Ignores, Adds}};
        if (cycle == spacing) return '{1'b1, FeedHeld, '{1'b1, Adds, Ignores}};
      end
      OfFp2: begin
        if (cycle == 0) return '{1'b1, FeedLow, '{1'b0, Opens | Subtracts, Opens | Adds}};
        if (cycle == spacing) return '{1'b1, FeedHeld, '{1'b0, Subtracts, Subtracts}};
        if (cycle == 2 * spacing) return '{1'b1, FeedSum, '{1'b1, Adds, Ignores}};
      end
      default: begin
        if (cycle == 1) return '{1'b1, FeedHeld, '{1'b0, Adds, Ignores}};
        if (cycle == 1 + spacing) return '{1'b1, FeedSum, '{1'b1, Ignores, Adds}};
      end
    endcase
    return '0;
  endfunction
endpackage
