// Two cores run one program, any program, on different data. If they agree on each declassified
// bit, they agree in every cycle on all control state, every address and every enable.
`include "isocore_control.svh"

module isocore_timing_proof (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        start_i,
    input logic [ 7:0] operation_i,
    input logic        zeroize_i,
    input logic        input_write_i,
    input logic [12:0] input_word_i,
    input logic [31:0] left_data_i,
    input logic [31:0] right_data_i,
    input logic [ 3:0] input_strobe_i,
    input logic [12:0] output_word_i
);
  isocore_core u_left (
      .input_data_i (left_data_i),
      .output_data_o(),
      .busy_o       (),
      .done_o       (),
      .status_o     (),
      .*
  );

  isocore_core u_right (
      .input_data_i (right_data_i),
      .output_data_o(),
      .busy_o       (),
      .done_o       (),
      .status_o     (),
      .*
  );

  logic live_q = 1'b0, agree;
  always_ff @(posedge clk_i) live_q <= 1'b1;

  // twins.py fills these with every register that can change `activity`.
  (* free *) logic [`CONTROL_BITS-1:0] left_control, right_control;
  logic [`ACTIVITY_BITS-1:0] activity, left_turbo, right_turbo;

  if (isocore_config_pkg::Halves == 2 && isocore_config_pkg::Inverts) begin : gen_turbo
    assign left_turbo  = `TURBO_ACTIVITY(u_left.u_datapath);
    assign right_turbo = `TURBO_ACTIVITY(u_right.u_datapath);

    always_comb begin
      different_inversions :
      cover (live_q && u_left.u_datapath.gen_inverter.u_inverter.first_order
          != u_right.u_datapath.gen_inverter.u_inverter.first_order);
      different_products_in_fp2 :
      cover (live_q && u_left.u_datapath.gen_fp2.u_fp2.bank_valid_o
          && u_left.u_datapath.bank_a != u_right.u_datapath.bank_a);
    end
  end else if (isocore_config_pkg::Trims) begin : gen_trimming
    assign left_turbo  = `TRIMMER_ACTIVITY(u_left.u_datapath);
    assign right_turbo = `TRIMMER_ACTIVITY(u_right.u_datapath);
  end else begin : gen_plain
    assign {left_turbo, right_turbo} = '0;
  end

  assign activity = {left_turbo, `ACTIVITY(u_left)};
  assign agree = left_control == right_control;

  always_comb begin
    if (!live_q) assume (agree);
    assume (`SAME_PROGRAM_AND_DECLASSIFIED_BITS(u_left, u_right));
    same_control : assert (agree);
    same_activity : assert (activity == `ACTIVITY_BITS'({right_turbo, `ACTIVITY(u_right)}));

    a_secret_flag_selects :
    cover (live_q && u_left.u_flags.command_i.op == isocore_isa_pkg::OpSelect
        && u_left.u_flags.flag_o != u_right.u_flags.flag_o);
    different_operands :
    cover (live_q && u_left.u_datapath.operand_o != u_right.u_datapath.operand_o);
    a_declassified_branch :
    cover (live_q && u_left.u_sequencer.issued_o.op == isocore_isa_pkg::OpBranch
        && u_left.u_flags.public_o);
  end
endmodule
