// The constants of Keccak-f[1600] and SHAKE256 (FIPS 202). Lane (x, y) is number x + 5y.
package isocore_keccak_pkg;
  localparam int RateBits = 1088;
  localparam int Rounds = 24;

  // How far rho turns lane (x, y): the triangular number of its place on pi's orbit of (1, 0).
  function automatic int turn(int lane_x, int lane_y);
    int x = 1, y = 0;
    for (int t = 1; t <= 24; t++) begin
      if (x == lane_x && y == lane_y) return t * (t + 1) / 2 % 64;
      {x, y} = {y, (2 * x + 3 * y) % 5};
    end
    return 0;
  endfunction

  // Only bits 2^j - 1 of a round constant may be set. They are drawn from a shift register.
  function automatic logic [31:0][6:0] round_bits();
    logic [7:0] lfsr = 8'h01;
    round_bits = '0;
    for (int i = 0; i < 7 * Rounds; i++) begin
      round_bits[i/7][i%7] = lfsr[0];
      lfsr = (lfsr << 1) ^ (lfsr[7] ? 8'h71 : 8'h00);
    end
  endfunction

  localparam logic [31:0][6:0] RoundBits = round_bits();
endpackage
