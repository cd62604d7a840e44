// Makes products in Fp2 from those of a bank that multiplies in Fp, with all their sums.
// It feeds the bank up to three steps, Spacing cycles apart; isocore_fp2_pkg lists them. The result
// follows the operands by the last step's cycle, the bank's latency and two more.
// The program must not let a product's first step come before the last one of the product ahead.
module isocore_fp2_mult
  import isocore_fp2_pkg::*;
  import isocore_slice_pkg::*;
#(
    parameter int Width = 100,  // it holds twice OperandBound, and four times ProductBound
    parameter int TagBits = 8,
    parameter int Spacing = 1,
    parameter logic [Width-1:0] OperandBound = '0,  // multiples of p that no operand, and
    parameter logic [Width-1:0] ProductBound = '0,  // none of the bank's products, is above
    localparam int Slices = slices(Width),
    localparam int BankTagBits = $bits(use_t) + TagBits
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               valid_i,
    input  product_e           product_i,
    input  logic [TagBits-1:0] tag_i,
    input  logic [  Width-1:0] a_i      [2],  // the halves, two cycles after valid_i
    input  logic [  Width-1:0] b_i      [2],
    output logic               valid_o,
    output logic [TagBits-1:0] tag_o,
    output logic [  Width-1:0] sums_o   [2],  // two cycles after valid_o; see isocore_slice_add
    output logic [ Slices-1:0] makes_o  [2],
    output logic [ Slices-1:0] passes_o [2],

    // The ports of isocore_mult_bank.
    output logic                   bank_valid_o,
    output logic [BankTagBits-1:0] bank_tag_o,
    output logic [      Width-1:0] bank_a_o,
    output logic [      Width-1:0] bank_b_o,
    input  logic                   bank_valid_i,
    input  logic [BankTagBits-1:0] bank_tag_i,
    input  logic [      Width-1:0] bank_product_i,
    input  logic [     Slices-1:0] bank_makes_i
);
  localparam int Last = 2 * Spacing;

  typedef struct packed {
    step_t              step;
    logic [TagBits-1:0] tag;
  } planned_t;

  // plan_q[n] goes to the bank in n cycles.
  planned_t [Last:0] plan_q, later;
  step_t [Last:0] asked;
  logic takes_q, squares_q;

  assign later = plan_q >> $bits(planned_t);
  assign {bank_valid_o, bank_tag_o} = {plan_q[0].step.valid, plan_q[0].step.uses, plan_q[0].tag};

  for (genvar n = 0; n <= Last; n++) begin : gen_plan
    assign asked[n] = valid_i ? step_at(product_i, n, Spacing) : '0;

    always_ff @(posedge clk_i) begin
      plan_q[n] <= !rst_ni ? '0 : asked[n].valid ? {asked[n], tag_i} : later[n];
    end
  end

  always_ff @(posedge clk_i) {takes_q, squares_q} <= {valid_i, product_i == OfSquare};

  logic [Width-1:0] a_sum, b_sum;
  logic [Slices-1:0] a_makes, a_passes, b_makes, b_passes;

  isocore_slice_add #(
      .Width(Width)
  ) u_a_sum (
      .clk_i,
      .a_i     (a_i[0]),
      .b_i     (a_i[1]),
      .carry_i (1'b0),
      .sum_o   (a_sum),
      .makes_o (a_makes),
      .passes_o(a_passes)
  );

  isocore_addsub #(
      .Width  (Width),
      .Reduces(1'b0),
      .Bound  ('0),
      .Offsets(OperandBound),
      .Stages (1)
  ) u_b_sum (
      .clk_i,
      .mode_i  (squares_q),
      .a_i     (b_i[0]),
      .b_i     (b_i[1]),
      .sum_o   (b_sum),
      .makes_o (b_makes),
      .passes_o(b_passes)
  );

  isocore_fp2_operand #(
      .Width(Width)
  ) u_a (
      .clk_i,
      .takes_i  (takes_q),
      .doubles_i(squares_q),
      .feed_i   (plan_q[0].step.feed),
      .low_i    (a_i[0]),
      .high_i   (a_i[1]),
      .sum_i    (a_sum),
      .makes_i  (a_makes),
      .passes_i (a_passes),
      .operand_o(bank_a_o)
  );

  isocore_fp2_operand #(
      .Width(Width)
  ) u_b (
      .clk_i,
      .takes_i  (takes_q),
      .doubles_i(1'b0),
      .feed_i   (plan_q[0].step.feed),
      .low_i    (b_i[0]),
      .high_i   (b_i[1]),
      .sum_i    (b_sum),
      .makes_i  (b_makes),
      .passes_i (b_passes),
      .operand_o(bank_b_o)
  );

  // A reset ends the sums that are open, but announces none.
  use_t arriving, uses_q;

  assign arriving = bank_tag_i[TagBits+:$bits(use_t)];

  always_ff @(posedge clk_i) begin
    uses_q  <= !rst_ni ? '{1'b1, Ignores, Ignores} : bank_valid_i ? arriving : '0;
    valid_o <= rst_ni && bank_valid_i && arriving.last;
    tag_o   <= bank_tag_i[TagBits-1:0];
  end

  for (genvar h = 0; h < 2; h++) begin : gen_half
    isocore_fp2_sum #(
        .Width  (Width),
        .Negated(1 + h),
        .Offset (ProductBound << h)
    ) u_sum (
        .clk_i,
        .share_i  (h == 0 ? uses_q.low : uses_q.high),
        .last_i   (uses_q.last),
        .product_i(bank_product_i),
        .makes_i  (bank_makes_i),
        .sum_o    (sums_o[h]),
        .makes_o  (makes_o[h]),
        .passes_o (passes_o[h])
    );
  end

`ifndef SYNTHESIS
  logic armed;
  isocore_armed u_armed (.armed_o(armed), .*);

  for (genvar n = 0; n < Last; n++) begin : gen_contract
    always_ff @(posedge clk_i) begin
      if (armed && asked[n].valid) begin
        steps_in_order :
        assert (later[Last:n] == '0)
        else $error("a product starts before the one ahead of it has fed the bank");
      end
    end
  end
`endif
endmodule
