// One core, for the body of a proof. The solver chooses its inputs and its ROMs' words.
(* free *) logic rst_ni, start_i, zeroize_i, input_write_i;
(* free *) logic [7:0] operation_i;
(* free *) logic [12:0] input_word_i, output_word_i;
(* free *) logic [31:0] input_data_i;
(* free *) logic [3:0] input_strobe_i;
logic [31:0] output_data_o;
logic [2:0] status_o;
logic busy_o, done_o;
`ifdef ISOCORE_LOADABLE
(* free *) logic load_i, lock_i, program_write_i;
(* free *) logic [31:0] program_data_i;
logic [63:0] program_id_o;
logic [31:0] features_o;
logic [2:0] load_state_o;
logic locked_o;
`endif
`ifdef ISOCORE_RANDOM
(* free *) logic noise_i;
(* free *) logic [7:0] draw_i;
logic noise_failed_o;
`endif

isocore_core u_core (.*);

instruction_t issued;
command_t command;
logic [BufferBits-1:0] released;
logic running, scanning, halts;

assign {issued, running} = {u_core.u_sequencer.issued_o, u_core.u_sequencer.busy_o};
assign halts = issued.op inside {OpHalt, OpAwait};
assign command = u_core.u_decoder.command_o;
assign released = u_core.u_supervisor.released_o;
assign scanning = u_core.u_input_guard.scanning_o;

// Each of these modules keeps all its control state in one struct.
`define SUPERVISOR u_core.u_supervisor.state_q
`define SEQUENCER u_core.u_sequencer.state_q
`define INPUT_GUARD u_core.u_input_guard.state_q
`define STEPS \
  {`SUPERVISOR.deciding, `SUPERVISOR.judging, `SUPERVISOR.comparing, `SUPERVISOR.stopping}

// Whether a ROM is asked for its last word, and whether that word is this build's tag.
logic at_program_tag, at_constant_tag, program_is_tagged, constants_are_tagged;

`ifdef ISOCORE_LOADABLE
assign at_program_tag = u_core.u_program.addr_i == BootWords - 1;
assign at_constant_tag = u_core.u_constants.addr_i == 1;
`else
assign at_program_tag = u_core.u_program.addr_i == RomWords - 1;
assign at_constant_tag = u_core.u_constants.addr_i == ConstantWords - 1;
`endif
assign program_is_tagged = !at_program_tag || u_core.u_program.word[TagBits-1:0] == ProgramTag;
assign constants_are_tagged =
    !at_constant_tag || u_core.u_constants.word[TagBits-1:0] == ConstantTag;
