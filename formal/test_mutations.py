"""Mutants are the changes that they claim to be, and only of what runs."""

from mutations import mutations, planted

SOURCE = """module m #(parameter int N = 2 + 2) (input logic clk, a, b, output logic [N-1:0] y, z);
  function automatic int fixed(); return 7; endfunction
  function automatic logic used(logic x); return !x; endfunction
  localparam int K = fixed();
  assign y = {N{used(a)}};
  assign unused_top = ^y[N-1];
  assign w = gen_slice[N-1].sum;
  always_ff @(posedge clk) for (int k = 0; k < N; k++) if (a && b) z[k] <= y[k+:1];
`ifndef SYNTHESIS
  always_ff @(posedge clk) if (a || b) assert (y != z);
`endif
endmodule
"""
FOUND = {(each.right, each.wrong): each for each in mutations("m", SOURCE)}


def test_only_running_code_is_mutated():
    conditions = {("a && b", wrong) for wrong in ("1'b0", "1'b1", "(a) || (b)", "a", "b")}
    assert set(FOUND) == conditions | {("!x", "x"), ("z[k] <= y[k+:1];", "")}


def test_overlapping_mutants_nest():
    chosen = [FOUND["a && b", "1'b0"], FOUND["a && b", "b"], FOUND["z[k] <= y[k+:1];", ""]]
    text = planted(SOURCE, zip(chosen, "pqr", strict=True))
    assert "if ((p ? (1'b0) : ((q ? (b) : (a && b))))) begin if (!(r)) z[k] <= y[k+:1]; end" in text
