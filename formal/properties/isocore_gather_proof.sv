// The gather stage gives the word that was asked for a cycle before, in every slice.
module isocore_gather_proof
  import isocore_config_pkg::*;
(
    input logic             clk_i,
    input logic [      1:0] source_i,
    input logic [Width-1:0] words_i [4]
);
  logic [Width-1:0] word_o, expected;
  logic [1:0] source;
  logic chosen, due;

  isocore_gather #(.Width(Width)) u_gather (.*);

  isocore_past #(1, 3) u_source (clk_i, {1'b1, source_i}, {chosen, source});
  isocore_past #(1, 1 + Width) u_word (clk_i, {chosen, words_i[source]}, {due, expected});

  always_comb begin
    if (due) chosen_word : assert (word_o == expected);
    the_source_changes : cover (due && source != source_i && word_o != words_i[source]);
  end
endmodule
