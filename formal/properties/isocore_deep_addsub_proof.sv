// The deep adder gives the sum or the difference modulo Bound, for all operands below Bound.
module isocore_deep_addsub_proof
  import isocore_config_pkg::*;
#(
    parameter bit Subtracts = 1'b0  // the case that this run proves
) (
    input logic             clk_i,
    input logic             subtract_i,
    input logic             drop_a_i,
    input logic             drop_b_i,
    input logic [Width-1:0] a_i,
    input logic [Width-1:0] b_i
);
  logic [Width-1:0] result_o;
  logic a_zero_o;

  isocore_deep_addsub #(
      .Width(Width),
      .Bound(Bound)
  ) u_addsub (
      .*
  );

  // Index n of these follows the operands n cycles late. One more bit holds a carry or a sign.
  logic [5:1] chosen_q = '0;
  logic [Width:0] plain, plain_q[2:3], moved;
  logic [Width-1:0] a_q, b_q, expected_q[4:5];
  logic wraps;

  assign plain = {1'b0, u_addsub.a_q} + {Subtracts, u_addsub.b_q} + Subtracts;
  assign moved = Subtracts ? u_addsub.direct_q + Bound : u_addsub.direct_q - Bound;
  assign wraps = Subtracts ? u_addsub.direct_q[Width] : u_addsub.direct_q >= Bound;

  always_ff @(posedge clk_i) begin
    chosen_q <= {chosen_q[4:1], subtract_i == Subtracts};
    a_q <= drop_a_i ? '0 : a_i;
    b_q <= drop_b_i ? '0 : b_i;
    plain_q <= '{plain, plain_q[2]};
    expected_q <= '{Width'(wraps ? moved : u_addsub.direct_q), expected_q[4]};
  end

  always_comb begin
    assume (a_i < Bound && b_i < Bound);
    for (int n = 1; n <= 4; n++) if (chosen_q[n]) assert (u_addsub.subtract_q[n] == Subtracts);
    if (chosen_q[1]) begin
      operands : assert (u_addsub.a_q == a_q && u_addsub.b_q == (Subtracts ? ~b_q : b_q));
      zero_test : assert (a_zero_o == (a_q == '0));
      assert (a_q < Bound && b_q < Bound);
    end
    if (chosen_q[2] && !Subtracts) assert (plain_q[2] < 2 * {1'b0, Bound});
    if (chosen_q[3]) direct : assert (u_addsub.direct_q == plain_q[3]);
    if (chosen_q[3] && !Subtracts) assert (u_addsub.direct_q < 2 * {1'b0, Bound});
    if (chosen_q[5]) result : assert (result_o == expected_q[5]);
    the_first_result_that_wraps :
    cover (chosen_q[3] && (Subtracts ? u_addsub.direct_q == '1 : moved == '0));
    back_to_back : cover (chosen_q[5:4] == 2'b10 && result_o == 1);
  end
endmodule
