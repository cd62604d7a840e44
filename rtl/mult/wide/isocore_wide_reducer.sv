// Adds up what each quotient digit contributes to the high half of a Montgomery product.
//
// If p + 1 ends in enough zero bits, digit i multiplies (p + 1) / 2^zero_bits. The low part of
// that product runs down a window of columns and joins a later quotient digit.
// With logic_stages, all of the product is in that window, and there is no DSP.
// Otherwise digit i multiplies 2^(digit_bits * (i - digits)) mod p, and nothing feeds back.
module isocore_wide_reducer
  import isocore_wide_pkg::*;
#(
    parameter shape_t Shape = '0,
    parameter logic [Shape.prime_bits-1:0] Prime = '0,
    localparam int Rows = rows(Shape),
    localparam int Limbs = reduction_limbs(Shape),
    localparam int SumBits = sum_bits(Shape),
    localparam int Columns = columns(Shape),
    localparam int ColumnBits = column_bits(Shape)
) (
    input  logic                        clk_i,
    input  logic                        keep_i,      // the next step is not a product's last
    input  logic [Shape.digit_bits-1:0] quotient_i,  // one digit in each step

    // These follow the digits by the reducer's stages, and are final after the last one.
    output logic [   SumBits-1:0] sums_o  [Rows][Limbs],
    output logic [ColumnBits-1:0] window_o[Columns]  // [stages] joins the next quotient digit
);
  localparam int Bits = reducer_bits(Shape);
  localparam int Stages = reducer_stages(Shape);
  localparam int DigitLimbs = digit_limbs(Shape);
  localparam int StepBits = $clog2(Shape.digits);
  typedef logic [2**StepBits-1:0][Bits-1:0] weights_t;

  function automatic weights_t fold_weights();
    logic [Shape.prime_bits:0] weight = 1;
    fold_weights = weights_t'(0);
    for (int step = Shape.digits - 1; step >= 0; step--) begin
      for (int i = 0; i < Shape.digit_bits; i++) begin
        weight = (weight[0] ? weight + {1'b0, Prime} : weight) >> 1;
      end
      fold_weights[step] = weight[Bits-1:0];
    end
  endfunction

  logic keep_sums;  // a cycle ahead of the sums

  isocore_pipe #(
      .Cycles(Stages)
  ) u_keep (
      .clk_i,
      .data_i(keep_i),
      .data_o(keep_sums)
  );

  if (Shape.zero_bits == 0) begin : gen_fold
    localparam weights_t Weights = fold_weights();

    logic [Bits-1:0] weight_q;
    logic [StepBits-1:0] step_q;

    always_ff @(posedge clk_i) begin
      step_q   <= keep_i ? step_q + 1'b1 : '0;
      weight_q <= Weights[step_q];
    end

    isocore_mac_array #(
        .Shape (Shape),
        .Bits  (Bits),
        .Shift (0),
        .Stages(Stages)
    ) u_array (
        .clk_i,
        .keep_i  (keep_sums),
        .digit_i (quotient_i),
        .number_i(weight_q),
        .sums_o
    );

    assign window_o = '{default: '0};
  end else if (Shape.logic_stages != 0) begin : gen_logic
    isocore_logic_reducer #(
        .Shape(Shape),
        .Prime(Prime)
    ) u_logic (
        .clk_i,
        .keep_i(keep_sums),
        .quotient_i,
        .window_o
    );

    assign sums_o = '{default: '0};
  end else begin : gen_shift
    localparam int Offset = Shape.zero_bits - QuotientLoop * Shape.digit_bits;
    localparam int Reach = Offset / Shape.digit_bits + spread(Shape);
    localparam int Used = Reach < Columns ? Reach : Columns;
    localparam logic [Bits-1:0] Reducer = Bits'(Prime >> Shape.zero_bits) + Bits'(1);

    logic [SumBits-1:0] sums[Rows][Limbs-DigitLimbs];
    logic [SumBits-1:0] leaving_q[Rows][DigitLimbs];
    logic [ColumnBits-1:0] base[Used], window[Used];
    logic [Used-1:0] clear_window;
    logic [Rows-1:0] clear_leaving;

    isocore_fanout #(
        .Copies(Used + Rows)
    ) u_clear (
        .clk_i,
        .data_i  (!keep_sums),
        .copies_o({clear_window, clear_leaving})
    );

    isocore_mac_array #(
        .Shape   (Shape),
        .Bits    (Bits),
        .Shift   (DigitLimbs),
        .Stages  (Stages),
        .MayBeSet(Reducer)
    ) u_array (
        .clk_i,
        .keep_i  (keep_sums),
        .digit_i (quotient_i),
        .number_i(Reducer),
        .sums_o  (sums)
    );

    for (genvar r = 0; r < Rows; r++) begin : gen_row
      for (genvar j = 0; j < Limbs; j++) begin : gen_limb
        if (j >= DigitLimbs) begin : gen_inside
          assign sums_o[r][j] = sums[r][j-DigitLimbs];
        end else begin : gen_leaving
          if (j < Limbs - DigitLimbs) begin : gen_used
            always_ff @(posedge clk_i) leaving_q[r][j] <= clear_leaving[r] ? '0 : sums[r][j];
          end else begin : gen_empty
            assign leaving_q[r][j] = '0;
          end
          assign sums_o[r][j] = leaving_q[r][j];
        end
      end
    end

    for (genvar c = 0; c < Columns; c++) begin : gen_column
      if (c < Used) begin : gen_used
        assign window_o[c] = window[c];
        assign base[c] = c + 1 < Used ? window[(c+1)%Used] : '0;
      end else begin : gen_empty
        assign window_o[c] = '0;
      end
    end

    isocore_column_sum #(
        .Shape  (Shape),
        .Limbs  (DigitLimbs),
        .Offset (Offset),
        .Columns(Used)
    ) u_window (
        .clk_i,
        .en_i     ('1),
        .clear_i  (clear_window),
        .sums_i   (leaving_q),
        .base_i   (base),
        .columns_o(window)
    );
  end
endmodule
