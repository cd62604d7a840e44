// The modular adder gives the sum or the difference modulo Bound, for all operands below Bound.
module isocore_addsub_proof
  import isocore_config_pkg::*;
#(
    parameter bit Subtracts = 1'b0  // the case that this run proves
) (
    input logic             clk_i,
    input logic             valid_i,
    input logic             subtract_i,
    input logic             drop_a_i,
    input logic             drop_b_i,
    input logic [Width-1:0] a_i,
    input logic [Width-1:0] b_i
);
  logic [Width-1:0] result_o;
  logic a_zero_o;

  isocore_addsub #(
      .Width(Width),
      .Bound(Bound)
  ) u_addsub (
      .*
  );

  // Two more bits hold any sum, and a sign.
  logic [Width+1:0] a, b, plain, moved, expected_q;
  logic [Width-1:0] a_q, b_q;
  logic [2:1] valid_q = '0;
  logic subtract_q, was_subtract_q, wraps;

  assign {a, b} = {2'b00, u_addsub.a_q, 2'b00, u_addsub.b_q};
  assign plain = a + (Subtracts ? ~b : b) + Subtracts;
  assign moved = Subtracts ? plain + Bound : plain - Bound;
  assign wraps = Subtracts ? plain[Width+1] : !moved[Width+1];

  always_ff @(posedge clk_i) begin
    valid_q    <= {valid_q[1], valid_i};
    {was_subtract_q, subtract_q} <= {subtract_q, subtract_i};
    a_q        <= drop_a_i ? '0 : a_i;
    b_q        <= drop_b_i ? '0 : b_i;
    expected_q <= wraps ? moved : plain;
  end

  always_comb begin
    if (valid_i) assume (a_i < Bound && b_i < Bound);
    if (valid_q[1]) begin
      operands : assert (u_addsub.a_q == a_q && u_addsub.b_q == b_q);
      zero_test : assert (a_zero_o == (a_q == '0));
      assert (u_addsub.valid_q && u_addsub.subtract_q == subtract_q);
      assert (u_addsub.a_q < Bound && u_addsub.b_q < Bound);
    end
    if (valid_q[2] && was_subtract_q == Subtracts) begin
      result : assert (result_o == expected_q[Width-1:0]);
    end
    the_first_result_that_wraps :
    cover (valid_q[1] && subtract_q == Subtracts && (Subtracts ? plain == '1 : moved == '0));
    back_to_back : cover (valid_q == '1 && was_subtract_q != subtract_q && result_o == 1);
  end
endmodule
