// Wide-digit Montgomery multipliers, and the one adder tree that finishes all their products.
// The product is a_i * b_i / 2^(digits * digit_bits) mod Prime. It follows its operands by
// `digits + 6` cycles and the stages of both grids, or by one less if the reduction is in logic.
// At most one lane may start in a cycle, and each every `digits` cycles.
module isocore_wide_mult
  import isocore_slice_pkg::*;
  import isocore_wide_pkg::*;
#(
    parameter shape_t Shape = '0,
    parameter logic [Shape.prime_bits-1:0] Prime = '0,
    parameter int Lanes = 1,
    parameter int Latency = 0,  // what the program was scheduled for
    parameter int Interval = Shape.digits,
    parameter int Phases = 1,
    localparam int Width = Shape.width,
    localparam int Slices = slices(Width)
) (
    input  logic              clk_i,
    input  logic              rst_ni,
    input  logic [ Lanes-1:0] start_i,    // the lane that takes the next cycle's operands, if any
    input  logic [ Width-1:0] a_i,
    input  logic [ Width-1:0] b_i,
    output logic [ Width-1:0] product_o,  // Latency cycles after them; see isocore_slice_add
    output logic [Slices-1:0] makes_o,
    output logic [Slices-1:0] passes_o
);
  localparam int DigitBits = Shape.digit_bits;
  localparam int Steps = Shape.digits + Shape.dsp_stages;
  localparam int Reduced = 3 + reducer_stages(Shape);  // cycles from the last step
  localparam bit InLogic = Shape.logic_stages != 0;
  localparam int Finished = Reduced + (InLogic ? 2 : 3);
  localparam int ReductionOffset = Shape.zero_bits == 0 ? 0 : Shape.zero_bits - 2 * DigitBits;
  localparam int Rows = rows(Shape);
  localparam int HighLimbs = product_limbs(Shape) - digit_limbs(Shape);
  localparam int ReductionLimbs = reduction_limbs(Shape);
  localparam int SumBits = sum_bits(Shape);
  localparam int Columns = columns(Shape);
  localparam int ColumnBits = column_bits(Shape);
  localparam int CarryBits = ColumnBits - DigitBits;
  localparam int Spills = spread(Shape) - 1;
  localparam int LaneBits = Lanes > 1 ? $clog2(Lanes) : 1;

  if (Latency != Steps + Finished || Interval < Shape.digits || Phases != 1) begin : gen_bad_timing
    $error("the compiler and the multiplier disagree on the timing");
  end
  if (DigitBits % Shape.limb_bits != 0 || Width <= DigitBits) begin : gen_bad_digit
    $error("a digit must be a whole number of limbs, and shorter than an operand");
  end
  if (Shape.zero_bits != 0 && Shape.zero_bits < QuotientLoop * DigitBits) begin : gen_bad_zeros
    $error("p + 1 has too few zero bits to hide the quotient loop; set zero_bits to 0");
  end
  if (InLogic && Shape.zero_bits < (Shape.logic_stages + 1) * DigitBits) begin : gen_bad_logic
    $error("p + 1 has too few zero bits to hide a reduction in logic");
  end

  logic [SumBits-1:0] high[Lanes][Rows][HighLimbs], reduction[Lanes][Rows][ReductionLimbs];
  logic [ColumnBits-1:0] spill[Lanes][Spills], window[Lanes][Columns];
  logic [CarryBits-1:0] carry[Lanes];

  for (genvar k = 0; k < Lanes; k++) begin : gen_lane
    isocore_wide_lane #(
        .Shape(Shape),
        .Prime(Prime)
    ) u_lane (
        .clk_i,
        .rst_ni,
        .start_i    (start_i[k]),
        .a_i,
        .b_i,
        .high_o     (high[k]),
        .spill_o    (spill[k]),
        .reduction_o(reduction[k]),
        .window_o   (window[k]),
        .carry_o    (carry[k])
    );
  end

  // Each slice has its own record of the products in the tree.
  typedef struct packed {
    logic                valid;
    logic [LaneBits-1:0] lane;
  } turn_t;

  turn_t [Slices-1:0] last;  // the lane that is in its last step
  turn_t [Reduced+1:0] turns[Slices];  // index n follows `last` n cycles late
  turn_t ending;
  logic [LaneBits-1:0] starting;

  always_comb begin
    starting = '0;
    for (int k = 1; k < Lanes; k++) starting |= start_i[k] ? LaneBits'(k) : '0;
  end

  isocore_delay #(
      .Cycles (Steps),
      .TagBits(LaneBits)
  ) u_ending (
      .clk_i,
      .rst_ni,
      .valid_i(start_i != '0),
      .tag_i  (starting),
      .valid_o(ending.valid),
      .tag_o  (ending.lane)
  );

  isocore_fanout #(
      .Bits  ($bits(turn_t)),
      .Copies(Slices)
  ) u_last (
      .clk_i,
      .data_i  (ending),
      .copies_o(last)
  );

  for (genvar k = 0; k < Slices; k++) begin : gen_turns
    (* keep *) turn_t [Reduced+1:1] turns_q;  // a shift-register LUT's output would be too slow

    (* keep *) always_ff @(posedge clk_i) turns_q <= turns[k][Reduced:0];
    assign turns[k] = {turns_q, last[k]};
  end

  logic [SumBits-1:0] high_q[Rows][HighLimbs], reduction_q[Rows][ReductionLimbs];
  logic [ColumnBits-1:0] nothing[Columns], high_sum[Columns], total[Columns];
  logic [ColumnBits-1:0] with_window_q[Columns], with_reduction[Columns];
  logic [Columns-1:0] sums_high, sums_total;

  for (genvar r = 0; r < Rows; r++) begin : gen_row
    for (genvar j = 0; j < HighLimbs; j++) begin : gen_high
      turn_t turn;

      assign turn = turns[slice_of(j*Shape.limb_bits, Width)][0];
      always_ff @(posedge clk_i) if (turn.valid) high_q[r][j] <= high[turn.lane][r][j];
    end
    for (genvar j = 0; j < ReductionLimbs; j++) begin : gen_reduction
      turn_t turn;

      assign turn = turns[slice_of(ReductionOffset+j*Shape.limb_bits, Width)][Reduced];
      always_ff @(posedge clk_i) if (turn.valid) reduction_q[r][j] <= reduction[turn.lane][r][j];
    end
  end

  assign nothing = '{default: '0};

  isocore_column_sum #(
      .Shape  (Shape),
      .Limbs  (HighLimbs),
      .Columns(Columns)
  ) u_high (
      .clk_i,
      .en_i     (sums_high),
      .clear_i  ('0),
      .sums_i   (high_q),
      .base_i   (nothing),
      .columns_o(high_sum)
  );

  for (genvar c = 0; c < Columns; c++) begin : gen_column
    turn_t [Reduced+1:0] turn;
    logic [ColumnBits-1:0] with_spill_q, with_carry, waited;
    logic unused_turns;

    assign turn = turns[slice_of(c*DigitBits, Width)];
    assign {sums_high[c], sums_total[c]} = {turn[1].valid, turn[Reduced+1].valid};
    assign with_carry = with_spill_q + (c == 0 ? ColumnBits'(carry[turn[3].lane]) : '0);
    assign unused_turns = ^turn;

    isocore_pipe #(
        .Cycles(Reduced - 3),
        .Width (ColumnBits)
    ) u_wait (
        .clk_i,
        .data_i(with_carry),
        .data_o(waited)
    );

    always_ff @(posedge clk_i) begin
      if (turn[2].valid) begin
        with_spill_q <= high_sum[c] + (c < Spills ? spill[turn[2].lane][c%Spills] : '0);
      end
      if (turn[Reduced].valid) with_window_q[c] <= waited + window[turn[Reduced].lane][c];
    end
  end

  isocore_column_sum #(
      .Shape  (Shape),
      .Limbs  (ReductionLimbs),
      .Offset (ReductionOffset),
      .Columns(Columns)
  ) u_total (
      .clk_i,
      .en_i     (sums_total),
      .clear_i  ('0),
      .sums_i   (reduction_q),
      .base_i   (with_window_q),
      .columns_o(with_reduction)
  );

  // A reduction in logic has no accumulators, so nothing reads u_total and synthesis drops it.
  assign total = InLogic ? with_window_q : with_reduction;

  // Each column's spare bits move up one column. The product fits the width, so the rest is zero.
  logic [Columns*DigitBits-1:0] digits, spares;
  logic unused_overflow;

  if (CarryBits > DigitBits) begin : gen_bad_spares
    $error("a column's spare bits must fit one digit");
  end

  for (genvar c = 0; c < Columns; c++) begin : gen_split
    assign digits[c*DigitBits+:DigitBits] = total[c][DigitBits-1:0];
    assign spares[c*DigitBits+:DigitBits] = DigitBits'(total[c][ColumnBits-1:DigitBits]);
  end
  assign unused_overflow = ^{digits, spares};

  isocore_slice_add #(
      .Width(Width)
  ) u_slices (
      .clk_i,
      .a_i    (digits[Width-1:0]),
      .b_i    ({spares[Width-DigitBits-1:0], DigitBits'(0)}),
      .carry_i(1'b0),
      .sum_o  (product_o),
      .makes_o,
      .passes_o
  );
endmodule
