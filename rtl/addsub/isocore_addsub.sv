// Modular adder: result_o = (a_i + b_i) or (a_i - b_i) mod Bound, two cycles after valid_i.
// Operands must be below Bound. One operation may start every cycle. Dropping one operand of an
// addition passes the other through, which is how the core selects between two registers.
module isocore_addsub #(
    parameter int               Width = 16,
    parameter logic [Width-1:0] Bound = 16'd65498
) (
    input  logic             clk_i,
    input  logic             valid_i,
    input  logic             subtract_i,
    input  logic             drop_a_i,    // take zero for a_i
    input  logic             drop_b_i,    // take zero for b_i
    input  logic [Width-1:0] a_i,
    input  logic [Width-1:0] b_i,
    output logic             a_zero_o,    // a_i was zero, one cycle after valid_i
    output logic [Width-1:0] result_o
);
  // The extra one completes the two's complement of b.
  localparam logic [Width:0] AfterSubtract = {1'b0, Bound} + (Width + 1)'(1);
  localparam logic [Width:0] AfterAdd = -{1'b0, Bound};

  logic [Width-1:0] a_q, b_q;
  logic valid_q, subtract_q, subtracted_q;

  always_ff @(posedge clk_i) begin
    valid_q      <= valid_i;
    subtract_q   <= subtract_i;
    subtracted_q <= subtract_q;
    if (valid_i) begin
      a_q <= drop_a_i ? '0 : a_i;
      b_q <= drop_b_i ? '0 : b_i;
    end
  end

  assign a_zero_o = a_q == '0;

  // Both candidates are computed side by side, each with a sign bit on top.
  logic [Width:0] a, b, correction, direct, corrected;
  logic [Width-1:0] majority;
  logic unused_carry_in;

  assign a = {1'b0, a_q};
  assign b = subtract_q ? ~{1'b0, b_q} : {1'b0, b_q};
  assign correction = subtract_q ? AfterSubtract : AfterAdd;
  assign majority = Width'((a & b) | (correction & (a | b)));

  isocore_select_add #(
      .Width(Width + 2)
  ) u_direct (
      .clk_i,
      .en_i (valid_q),
      .a_i  ({a, subtract_q}),
      .b_i  ({b, 1'b1}),
      .sum_o({direct, unused_carry_in})
  );

  isocore_select_add #(
      .Width(Width + 1)
  ) u_corrected (
      .clk_i,
      .en_i (valid_q),
      .a_i  (a ^ b ^ correction),
      .b_i  ({majority, 1'b0}),
      .sum_o(corrected)
  );

  logic correct;
  assign correct  = subtracted_q ? direct[Width] : !corrected[Width];
  assign result_o = correct ? corrected[Width-1:0] : direct[Width-1:0];
endmodule
