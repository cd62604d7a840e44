// One wide-digit Montgomery multiplier, up to its unsummed result.
// Each cycle multiplies one digit of A by all of B. A product may start every `digits` cycles.
// The result is the sum of five parts, each valid for one cycle. Counted from the array's last
// step, which is `digits + dsp_stages` cycles after the operands, and with R reducer stages:
//
//   +0      high_o       the high half of A * B
//   +2      spill_o      what the low half carries into it
//   +3      carry_o      what the last quotient digit carries into it
//   +3 + R  reduction_o  the reduction's accumulators, or zero if it is in logic
//   +3 + R  window_o     the rest of the reduction, in columns
module isocore_wide_lane
  import isocore_slice_pkg::*;
  import isocore_wide_pkg::*;
#(
    parameter shape_t Shape = '0,
    parameter logic [Shape.prime_bits-1:0] Prime = '0,
    localparam int Rows = rows(Shape),
    localparam int HighLimbs = product_limbs(Shape) - digit_limbs(Shape),
    localparam int SumBits = sum_bits(Shape),
    localparam int ColumnBits = column_bits(Shape),
    localparam int Spread = spread(Shape),
    localparam int CarryBits = ColumnBits - Shape.digit_bits
) (
    input  logic                   clk_i,
    input  logic                   rst_ni,
    input  logic                   start_i,  // takes the next cycle's a_i and b_i
    input  logic [Shape.width-1:0] a_i,
    input  logic [Shape.width-1:0] b_i,
    output logic [    SumBits-1:0] high_o     [Rows][HighLimbs],
    output logic [ ColumnBits-1:0] spill_o    [Spread-1],
    output logic [  CarryBits-1:0] carry_o,
    output logic [    SumBits-1:0] reduction_o[Rows][reduction_limbs(Shape)],
    output logic [ ColumnBits-1:0] window_o   [columns(Shape)]
);
  localparam int Width = Shape.width;
  localparam int DigitBits = Shape.digit_bits;
  localparam int DigitLimbs = digit_limbs(Shape);
  localparam int StepBits = $clog2(Shape.digits);
  localparam int ReducerStages = reducer_stages(Shape);
  localparam int Tap = Shape.zero_bits == 0 ? 0 : ReducerStages;

  // keep_q[n] follows the steps n - 1 cycles late; it is high in every step but a product's last.
  logic [QuotientLoop+ReducerStages:0] keep_q;
  logic [StepBits-1:0] left_q;
  logic [slices(Width)-1:0] takes;
  logic [Width-1:0] a_q, b_q, shifted;
  logic begins, unused_tag;

  isocore_delay #(
      .Cycles (Shape.dsp_stages),
      .TagBits(1)
  ) u_start (
      .clk_i,
      .rst_ni,
      .valid_i(start_i),
      .tag_i  (1'b0),
      .valid_o(begins),
      .tag_o  (unused_tag)
  );

  always_ff @(posedge clk_i) begin
    keep_q <= rst_ni ? $bits(keep_q)'({keep_q, begins || (keep_q[0] && left_q != '0)}) : '0;
    if (begins) left_q <= StepBits'(Shape.digits - 2);
    else if (keep_q[0]) left_q <= left_q - 1'b1;
  end

  isocore_fanout #(
      .Copies(slices(Width))
  ) u_takes (
      .clk_i,
      .data_i  (start_i),
      .copies_o(takes)
  );

  assign shifted = a_q >> DigitBits;

  for (genvar k = 0; k < slices(Width); k++) begin : gen_operands
    localparam int Low = k * SliceBits;
    localparam int Bits = bits_in(k, Width);

    always_ff @(posedge clk_i) begin
      a_q[Low+:Bits] <= takes[k] ? a_i[Low+:Bits] : shifted[Low+:Bits];
      if (takes[k]) b_q[Low+:Bits] <= b_i[Low+:Bits];
    end
  end

  logic [SumBits-1:0] sums[Rows][DigitLimbs+HighLimbs];
  logic [SumBits-1:0] leaving_q[Rows][DigitLimbs];

  isocore_mac_array #(
      .Shape (Shape),
      .Bits  (Width),
      .Shift (DigitLimbs),
      .Stages(Shape.dsp_stages)
  ) u_array (
      .clk_i,
      .keep_i  (keep_q[0]),
      .digit_i (a_q[DigitBits-1:0]),
      .number_i(b_q),
      .sums_o  (sums)
  );

  for (genvar r = 0; r < Rows; r++) begin : gen_row
    for (genvar j = 0; j < DigitLimbs; j++) begin : gen_low
      always_ff @(posedge clk_i) leaving_q[r][j] <= sums[r][j];
    end
    for (genvar j = 0; j < HighLimbs; j++) begin : gen_high
      assign high_o[r][j] = sums[r][DigitLimbs+j];
    end
  end

  // The low half leaves the array one digit a cycle, and is summed in a short window.
  logic [ColumnBits-1:0] base[Spread], low[Spread];
  logic [Spread-2:0] keeps_low;

  isocore_fanout #(
      .Copies(Spread - 1)
  ) u_keep_low (
      .clk_i,
      .data_i  (rst_ni && keep_q[2]),
      .copies_o(keeps_low)
  );

  for (genvar c = 0; c < Spread - 1; c++) begin : gen_spill
    assign spill_o[c] = low[c+1];
    assign base[c] = keeps_low[c] ? low[c+1] : '0;
  end
  assign base[Spread-1] = '0;

  isocore_column_sum #(
      .Shape  (Shape),
      .Limbs  (DigitLimbs),
      .Columns(Spread)
  ) u_low (
      .clk_i,
      .en_i     ('1),
      .clear_i  ('0),
      .sums_i   (leaving_q),
      .base_i   (base),
      .columns_o(low)
  );

  // Early in a product, the carry and the window still belong to the product before.
  // The digit stays out of the DSPs' own registers, which are too far from this adder.
  (* keep *) logic [DigitBits-1:0] quotient_q;
  logic carries_q, joins_q;

  always_ff @(posedge clk_i) begin
    carries_q <= keep_q[3];
    joins_q <= &keep_q[3+:1+ReducerStages];
    {carry_o, quotient_q} <= low[0] + (joins_q ? window_o[Tap] : '0)
        + (carries_q ? ColumnBits'(carry_o) : '0);
  end

  isocore_wide_reducer #(
      .Shape(Shape),
      .Prime(Prime)
  ) u_reducer (
      .clk_i,
      .keep_i    (keep_q[3]),
      .quotient_i(quotient_q),
      .sums_o    (reduction_o),
      .window_o
  );
endmodule
