// What the inverter's control and its slices pass to each other.
package isocore_inverter_pkg;
  // A step adds at most p / 2 to the size of d and e, so they stay below 2 to this power.
  function automatic int halvings(int prime_bits, int steps);
    return prime_bits + $clog2(steps) - 1;
  endfunction

  // One cycle's work. Every order halves g and e, and does the same to (d, e) as to (f, g).
  typedef struct packed {
    logic add;     // adds f to g first
    logic reduce;  // adds p to e as well, to make it even
    logic swap;    // f takes the old g
    logic flip;    // the new f is complemented
    logic clear;   // g and e become 0
    logic seed;    // f becomes the complement of p
    logic step;    // it is a division step, which may turn the Legendre symbol
  } order_t;

  localparam order_t Rest = '{clear: 1'b1, default: 1'b0};

  // Into a slice's lowest bit. The sum of three numbers has two carries.
  typedef struct packed {
    logic g;
    logic e;
    logic majority;
  } carries_t;

  // The bits that decide the next order.
  typedef struct packed {
    logic g_odd;
    logic e_odd;
    logic d_odd;
    logic f_second;  // bit 1, which tells 1 from -1
  } window_t;
endpackage
