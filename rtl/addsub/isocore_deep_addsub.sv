// isocore_addsub for a deep pipeline: the result comes five cycles after its operands.
// The correction follows the sum, which takes more flip-flops, but fewer LUTs and wires.
module isocore_deep_addsub #(
    parameter int               Width = 16,
    parameter logic [Width-1:0] Bound = 16'd65498
) (
    input  logic             clk_i,
    input  logic             subtract_i,
    input  logic             drop_a_i,    // take zero for a_i
    input  logic             drop_b_i,    // take zero for b_i
    input  logic [Width-1:0] a_i,
    input  logic [Width-1:0] b_i,
    output logic             a_zero_o,    // a_i was zero, a cycle ago
    output logic [Width-1:0] result_o
);
  logic [Width-1:0] a_q, b_q, waiting_q[2], corrected_q;
  logic [Width:0] direct, direct_q, correction, corrected;  // each with a carry or a sign on top
  logic [4:1] subtract_q;  // bit n follows the operands n cycles late
  logic negative_q, correct_q, unused_carry_in;

  always_ff @(posedge clk_i) begin
    subtract_q <= {subtract_q[3:1], subtract_i};
    a_q <= drop_a_i ? '0 : a_i;
    b_q <= (drop_b_i ? '0 : b_i) ^ {Width{subtract_i}};

    direct_q <= direct;
    {negative_q, waiting_q[0]} <= direct_q;

    waiting_q[1] <= waiting_q[0];
    corrected_q <= corrected[Width-1:0];
    correct_q <= subtract_q[4] ? negative_q : !corrected[Width];
  end

  isocore_select_add #(
      .Width  (Width + 2),
      .Ripples(1'b1)
  ) u_direct (
      .clk_i,
      .en_i (1'b1),
      .a_i  ({1'b0, a_q, subtract_q[1]}),
      .b_i  ({subtract_q[1], b_q, 1'b1}),
      .sum_o({direct, unused_carry_in})
  );

  assign correction = subtract_q[3] ? {1'b0, Bound} : -{1'b0, Bound};

  isocore_select_add #(
      .Width  (Width + 1),
      .Ripples(1'b1)
  ) u_corrected (
      .clk_i,
      .en_i (1'b1),
      .a_i  (direct_q),
      .b_i  (correction),
      .sum_o(corrected)
  );

  assign a_zero_o = a_q == '0;
  assign result_o = correct_q ? corrected_q : waiting_q[1];
endmodule
