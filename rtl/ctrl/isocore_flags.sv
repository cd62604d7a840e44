// The one-bit flags, which may be secret, and the public bit, which only `declassify` sets.
module isocore_flags
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
(
    input  logic                clk_i,
    input  logic                clear_i,
    input  command_t            command_i,
    input  logic                zero_i,       // the operand of Stages cycles ago was zero
    input  logic                write_i,      // from the byte unit
    input  logic [FlagBits-1:0] write_flag_i,
    input  logic                write_data_i,
    output logic                flag_o,       // flag f of the command
    output logic                public_o
);
  localparam int Stages = Deep ? 2 : 1;

  typedef struct packed {
    logic                valid;
    logic [FlagBits-1:0] flag;
    logic                data;
  } write_t;

  logic [2**FlagBits-1:0] flags_q;
  logic [3:0] truth_table;
  logic [1:0] row;
  logic unused_command;
  logic [Stages-1:0] testing_q;
  write_t [Stages-1:0] waiting_q;
  write_t asked, due, landing_q;

  assign flag_o = flags_q[command_i.f];
  assign truth_table = command_i.d[3:0];
  assign row = {flags_q[command_i.imm[OperandBits+:FlagBits]], flags_q[command_i.imm[0+:FlagBits]]};
  assign asked = '{command_i.op inside {OpZero, OpLogic}, command_i.f, truth_table[row]};
  assign due = waiting_q[Stages-1];
  assign unused_command = ^command_i;

  always_ff @(posedge clk_i) begin
    testing_q <= Stages'({testing_q, command_i.op == OpZero});
    waiting_q <= $bits(waiting_q)'({waiting_q, asked});
    landing_q <= '{due.valid, due.flag, testing_q[Stages-1] ? zero_i : due.data};

    if (landing_q.valid) flags_q[landing_q.flag] <= landing_q.data;
    if (write_i) flags_q[write_flag_i] <= write_data_i;
    if (command_i.op == OpDeclassify) public_o <= flag_o;

    if (clear_i) {flags_q, public_o, waiting_q, landing_q} <= '0;
  end
endmodule
