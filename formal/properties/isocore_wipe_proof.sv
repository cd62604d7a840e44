// Two cores start in any two states, and get one zeroize. When the wipe program has ended, every
// register and RAM word of one equals the other's, so nothing of the past is left.
// twins.py makes isocore_pair from the netlist; `trigger` says that some state differs.
module isocore_wipe_proof #(
    parameter int Cycles = 100
) (
    input logic        clk_i,
    input logic        start_i,
    input logic [ 7:0] operation_i,
    input logic        input_write_i,
    input logic [12:0] input_word_i,
    input logic [31:0] input_data_i,
    input logic [ 3:0] input_strobe_i,
`ifdef ISOCORE_LOADABLE
    input logic        program_write_i,
    input logic [31:0] program_data_i,
`endif
`ifdef ISOCORE_RANDOM
    input logic        noise_i,
    input logic [ 7:0] draw_i,
`endif
    input logic [12:0] output_word_i
);
  logic [$clog2(Cycles+1)-1:0] age_q = '0;
  logic differs, left_done, right_done, ended, ended_q = 1'b0;
`ifdef ISOCORE_LOADABLE

  // Here the zeroize is that of a load, and the cores must agree once it opens: in their pointers
  // and in their programs' RAMs too.
  logic [2:0] left_state, right_state;
  logic left_locked, right_locked;

  always_comb if (age_q == '0) assume (!left_locked && !right_locked);
`endif

  isocore_pair u_pair (
      .in_clk_i         (clk_i),
      .in_rst_ni        (1'b1),
`ifdef ISOCORE_LOADABLE
      .in_zeroize_i     (1'b0),
      .in_load_i        (age_q == '0),
      .in_lock_i        (1'b0),
      .in_program_write_i(program_write_i),
      .in_program_data_i(program_data_i),
      .in_start_i       (start_i && (age_q == '0 || !(left_done || right_done))),
      .gold_load_state_o(left_state),
      .gate_load_state_o(right_state),
      .gold_locked_o    (left_locked),
      .gate_locked_o    (right_locked),
`else
      .in_zeroize_i     (age_q == '0),
      .in_start_i       (start_i && !ended_q && !ended),
`endif
`ifdef ISOCORE_RANDOM
      .in_noise_i       (noise_i),
      .in_draw_i        (draw_i),
`endif
      .in_operation_i   (operation_i),
      .in_input_write_i (input_write_i),
      .in_input_word_i  (input_word_i),
      .in_input_data_i  (input_data_i),
      .in_input_strobe_i(input_strobe_i),
      .in_output_word_i (output_word_i),
      .gold_done_o      (left_done),
      .gate_done_o      (right_done),
      .trigger          (differs)
  );

`ifdef ISOCORE_LOADABLE
  assign ended = age_q != '0 && (left_state == 3'd2 || right_state == 3'd2);  // LoadOpen
`else
  assign ended = age_q != '0 && (left_done || right_done);
`endif

  always_ff @(posedge clk_i) begin
    if (age_q != Cycles) age_q <= age_q + 1'b1;
    ended_q <= ended_q || ended;
  end

  always_comb begin
    if (ended && !ended_q) no_trace : assert (!differs);
    if (age_q == Cycles) it_ends : assert (ended_q);
    the_states_differ_as_the_wipe_runs : cover (age_q == 4 && differs && !ended_q);
  end
endmodule
