// One step of the reduction in logic, from any state.
//
// Each column takes over the one above it, unless a product begins, and gains a share. The shares
// add up to the quotient digit times (p + 1) / 2^digit_bits. That no column wraps is a range claim.
module isocore_logic_reducer_proof
  import isocore_config_pkg::*;
  import isocore_wide_pkg::*;
(
    input logic                 clk_i,
    input logic                 keep_i,
    input logic [DigitBits-1:0] quotient_i
);
  `include "isocore_shape.svh"

  localparam int Columns = columns(Shape);
  typedef logic [column_bits(Shape)-1:0] column_t;
  typedef logic [(Columns+1)*DigitBits-1:0] long_t;

  column_t window_o[Columns], shares[Columns];
  logic [DigitBits-1:0] quotient;
  logic kept, filled;
  long_t gained;

  isocore_logic_reducer #(
      .Shape(Shape),
      .Prime(Modulus)
  ) u_logic (
      .*
  );

  isocore_past #(LogicStages, DigitBits) u_quotient (clk_i, quotient_i, quotient);
  isocore_past #(2, 1) u_kept (clk_i, keep_i, kept);
  isocore_past #(LogicStages + 1, 1) u_filled (clk_i, 1'b1, filled);

  for (genvar c = 0; c < Columns; c++) begin : gen_column
    column_t above;

    isocore_past #(1, $bits(column_t)) u_above (clk_i, window_o[(c+1)%Columns], above);
    assign shares[c] = window_o[c] - (kept && c + 1 < Columns ? above : '0);
  end

  always_comb begin
    gained = '0;
    for (int c = 0; c < Columns; c++) gained += long_t'(shares[c]) << c * DigitBits;

    if (filled) step : assert (gained == quotient * (long_t'(Modulus) + 1 >> DigitBits));
    a_full_digit_joins : cover (filled && kept && quotient == '1);
  end
endmodule
