// The Fp2 unit around a bank whose products are free, under any traffic that keeps the start rule,
// and any resets. Each kind of product gives the bank the right operands in the right cycles, and
// its halves are the right sums of whatever comes back. All sums are modulo 2^Width.
module isocore_fp2_proof
  import isocore_config_pkg::*;
  import isocore_fp2_pkg::*;
  import isocore_slice_pkg::*;
#(
    localparam int Slices  = slices(Width),
    localparam int TagBits = 2
) (
    input logic               clk_i,
    input logic               rst_ni,
    input logic               valid_i,
    input product_e           product_i,
    input logic [TagBits-1:0] tag_i,
    input logic [  Width-1:0] a_i           [2],
    input logic [  Width-1:0] b_i           [2],
    input logic [  Width-1:0] bank_product_i,
    input logic [ Slices-1:0] bank_makes_i
);
  localparam int BankLatency = 1;  // the unit does not know it, and goes by the bank's tags
  localparam int BankTagBits = $bits(use_t) + TagBits;
  localparam int Notice = 2;  // cycles from an announcement to its data
  localparam int Longest = 2 * StepSpacing;

  // The age of a request at which a step of its cycle 0 is ...
  localparam int Started = 1, Fed = Started + Notice;
  localparam int Announced = Started + BankLatency + 1, Summed = Announced + Notice;

  typedef logic [Width-1:0] word_t;

  // The schedule is restated here, and not read from step_at.
  function automatic int steps(product_e kind);
    return kind == OfLow ? 1 : kind == OfFp2 ? 3 : 2;
  endfunction

  function automatic int cycle_of(product_e kind, int step);
    return int'(kind == OfSquare) + step * StepSpacing;
  endfunction

  function automatic word_t [1:0] operands(product_e kind, int step, word_t a0, a1, b0, b1);
    if (kind == OfSquare) return step == 0 ? {a0 << 1, b1} : {a0 + a1, b0 - b1 + LargestElement};
    return step == 0 ? {a0, b0} : step == 1 ? {a1, b1} : {a0 + a1, b0 + b1};
  endfunction

  // The high half and the low one, from the products of the steps.
  function automatic word_t [1:0] result(product_e kind, word_t first, second, third);
    case (kind)
      OfLow: return {word_t'(0), first};
      OfHalves: return {second, first};
      OfSquare: return {first, second};
      default: return {(ProductBound << 1) - first - second + third, ProductBound + first - second};
    endcase
  endfunction

  logic valid_o, bank_valid_o, bank_valid_i;
  logic [TagBits-1:0] tag_o;
  logic [BankTagBits-1:0] bank_tag_o, bank_tag_i;
  logic [Slices-1:0] makes_o[2], passes_o[2];
  word_t sums_o[2], halves[2], bank_a_o, bank_b_o, product;

  isocore_fp2_mult #(
      .Width       (Width),
      .TagBits     (TagBits),
      .Spacing     (StepSpacing),
      .OperandBound(LargestElement),
      .ProductBound(ProductBound)
  ) u_fp2 (
      .*
  );

  isocore_delay #(BankLatency, BankTagBits) u_bank (
      clk_i, rst_ni, bank_valid_o, bank_tag_o, bank_valid_i, bank_tag_i
  );

  always_comb begin
    product = bank_product_i;
    for (int k = 1; k < Slices; k++) product += word_t'(bank_makes_i[k-1]) << k * SliceBits;
  end

  for (genvar h = 0; h < 2; h++) begin : gen_half
    isocore_joined #(Width) u_joined (sums_o[h], makes_o[h], passes_o[h], halves[h]);
  end

  // Element n of each of these is n cycles old. A reset drops every request.
  logic [Summed+Longest:1] asked_q = '0;
  product_e [Summed+Longest:1] kinds_q;
  logic [Summed+Longest:1][TagBits-1:0] tags_q;
  word_t [Longest+1:1] a0_q, a1_q, b0_q, b1_q, products_q;
  logic [2:1] reset_q = '0;
  logic live_q = 1'b0;

  always_ff @(posedge clk_i) begin
    live_q <= 1'b1;
    reset_q <= {reset_q[1], !rst_ni};
    asked_q <= rst_ni ? {asked_q, valid_i} : '0;
    kinds_q <= {kinds_q, product_i};
    tags_q <= {tags_q, tag_i};
    a0_q <= {a0_q, a_i[0]};
    a1_q <= {a1_q, a_i[1]};
    b0_q <= {b0_q, b_i[0]};
    b1_q <= {b1_q, b_i[1]};
    products_q <= {products_q, product};
  end

  logic [3:0][2:0] starts;
  logic [3:0] ends, open;

  for (genvar n = 0; n < 4; n++) begin : gen_kind
    localparam product_e Kind = product_e'(n);
    localparam int First = cycle_of(Kind, 0), Last = cycle_of(Kind, steps(Kind) - 1);

    logic [Summed+Longest:1] aged;
    word_t taken[3];

    for (genvar age = 1; age <= Summed + Longest; age++) begin : gen_age
      assign aged[age] = asked_q[age] && kinds_q[age] == Kind;
    end

    for (genvar s = 0; s < 3; s++) begin : gen_step
      localparam int Cycle = cycle_of(Kind, s), Age = Fed + Cycle - Notice;

      if (s < steps(Kind)) begin : gen_taken
        assign starts[n][s] = aged[Started+Cycle];
        assign taken[s] = products_q[1+Last-Cycle];

        always_comb begin
          if (aged[Fed+Cycle]) begin
            right_operands :
            assert ({bank_a_o, bank_b_o}
                == operands(Kind, s, a0_q[Age], a1_q[Age], b0_q[Age], b1_q[Age]));
          end
        end
      end else begin : gen_absent
        assign {starts[n][s], taken[s]} = '0;
      end
    end

    assign ends[n] = aged[Announced+Last];
    assign open[n] = (aged >> Summed + First - 1) % (1 << Last - First) != '0;

    always_comb begin
      // The start rule: a product's first step comes after the last of each one ahead of it.
      for (int age = 1; age <= Last; age++) begin
        if (valid_i && aged[age]) assume (age + cycle_of(product_i, 0) > Last);
      end

      if (ends[n]) own_tag : assert (tag_o == tags_q[Announced+Last]);
      if (aged[Summed+Last]) begin
        right_halves :
        assert ({halves[1], halves[0]} == result(Kind, taken[0], taken[1], taken[2]));
      end
      another_follows_at_once : cover (aged[Summed+Last] && asked_q[Summed-1]);
    end
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    if (live_q) no_other_step : assert (bank_valid_o == (starts != '0));
    if (live_q) once_and_on_time : assert (valid_o == (ends != '0));
    a_square_starts_under_a_last_step :
    cover (valid_i && product_i == OfSquare && asked_q[Longest] && kinds_q[Longest] == OfFp2);

    assert (live_q || {asked_q, reset_q} == '0);
  end

  // Between products, the sums rest at zero for any length of time.
  for (genvar h = 0; h < 2; h++) begin : gen_resting
    for (genvar k = 0; k < Slices; k++) begin : gen_slice
      always_comb begin
        if (live_q && reset_q == '0 && open == '0) begin
          assert (u_fp2.gen_half[h].u_sum.gen_slice[k].column_q == '0);
        end
      end
    end
  end
endmodule
