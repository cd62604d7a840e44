// Starts operations, reports how they end, and wipes the core.
//
// A reset, a zeroize, a fault or a missing input stops whatever runs and withdraws its outputs.
// Five steps follow, and the core is busy until the last one ends:
//
//   stopping    The units are reset, and each ROM reads its last word.
//   comparing   Those words are compared with this build's tags.
//   judging     The outcome of that is kept, as roms_good.
//   deciding    With good ROMs the wipe program starts. With a bad one the core ends here.
//   (the wipe program runs)
//
// The wipe is microcode, so a core with a bad ROM cannot wipe. It therefore takes no input and
// runs nothing: a start only repeats the steps above. The program's first words are its entry
// table: the operations, one word for unknown numbers, and the wipe.
module isocore_supervisor
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
(
    input  logic                  clk_i,
    input  logic                  rst_ni,
    input  logic                  start_i,       // this and the next five are the core's own ports
    input  logic [           7:0] operation_i,
    input  logic                  zeroize_i,
    output logic                  busy_o,
    output logic                  done_o,
    output logic [           2:0] status_o,
    output logic [BufferBits-1:0] released_o,    // bytes of output that the host may read
    output logic                  writable_o,    // the host may write inputs

`ifdef ISOCORE_LOADABLE
    input  logic       loaded_i,      // without a program, a start ends as one on a bad ROM does
    input  logic [7:0] operations_i,  // of that program
    output logic       wiping_o,      // the boot ROMs take the place of the program

`endif
`ifdef ISOCORE_RANDOM
    input logic holds_i,    // the start that is accepted must wait for its noise
    input logic drawing_i,  // it is waiting
    input logic drawn_i,    // it may now run

`endif
    input  logic                   tags_match_i,  // two cycles after units_rst_no is low
    input  logic                   scanning_i,    // the inputs are not yet known to be complete
    input  logic                   missing_i,     // an input byte was not written
    input  logic                   running_i,     // the sequencer is busy
    input  logic                   fault_i,       // the sequencer's state was upset
    input  instruction_t           issued_i,      // a `halt` gives the status and the length
    output logic                   units_rst_no,  // also makes each ROM read its tag
    output logic                   accepted_o,    // operation_i starts
    output logic                   awaits_o,      // an operation has paused for a piece
    output logic                   feeds_o,       // a start now would let it go on
    output logic                   run_o,         // an operation or the wipe starts
    output logic [AddressBits-1:0] entry_o        // the program's word to fetch while idle
);
  typedef struct packed {
    logic                  stopping;
    logic                  comparing;
    logic                  judging;
    logic                  deciding;
    logic                  wiping;     // through all five steps
    logic                  roms_good;
    status_e               cause;      // of the wipe; StatusOk is a reset, which ends with no done
    logic                  done;
    logic [2:0]            status;
    logic [BufferBits-1:0] released;
  } state_t;

  state_t state_d, state_q;
  logic asked, faulted, missing, stop, pauses, unused_issued;

`ifdef ISOCORE_RANDOM
  assign busy_o = running_i || scanning_i || state_q.wiping || drawing_i;
`else
  assign busy_o = running_i || scanning_i || state_q.wiping;
`endif
  // A compiled operation outlasts the scan, but an edited one may not.
  assign done_o = state_q.done && !scanning_i;
  assign status_o = state_q.status;
  assign released_o = state_q.released;
`ifdef ISOCORE_LOADABLE
  assign writable_o = !busy_o && state_q.roms_good && loaded_i;
  assign wiping_o = state_q.wiping;
`else
  assign writable_o = !busy_o && state_q.roms_good;
`endif
  assign units_rst_no = !state_q.stopping;

  assign pauses = Extended && int'(issued_i.op) == int'(OpAwait);
  assign awaits_o = Extended && state_q.status == StatusMore;
  assign feeds_o = awaits_o && operation_i == FeedOperation;
  assign asked = start_i && !busy_o;
`ifdef ISOCORE_LOADABLE
  assign accepted_o = start_i && writable_o;
`else
  assign accepted_o = asked && state_q.roms_good;
`endif
`ifdef ISOCORE_RANDOM
  assign run_o = (accepted_o && !holds_i) || drawn_i || (state_q.deciding && state_q.roms_good);
`else
  assign run_o = accepted_o || (state_q.deciding && state_q.roms_good);
`endif
  assign faulted = fault_i && !state_q.stopping;
  assign missing = missing_i && !state_q.stopping;
`ifdef ISOCORE_LOADABLE
  assign stop = !rst_ni || zeroize_i || faulted || missing || (asked && !writable_o);
`else
  assign stop = !rst_ni || zeroize_i || faulted || missing || (asked && !state_q.roms_good);
`endif
  assign unused_issued = ^issued_i;

  always_comb begin
`ifdef ISOCORE_LOADABLE
    if (state_q.stopping) entry_o = AddressBits'(isocore_program_pkg::BootWords - 1);
    else if (state_q.wiping) entry_o = AddressBits'(Operations) + 1'b1;
    else entry_o = AddressBits'(operation_i < operations_i ? operation_i : operations_i);
`else
    if (state_q.stopping) entry_o = AddressBits'(RomWords - 1);
    else if (state_q.wiping) entry_o = AddressBits'(Operations) + 1'b1;
    else entry_o = AddressBits'(operation_i < Operations ? operation_i : Operations);
`endif
  end

  always_comb begin
    state_d = state_q;
    state_d.stopping = stop;
    state_d.comparing = state_q.stopping && !stop;
    state_d.judging = state_q.comparing && !stop;
    state_d.deciding = state_q.judging && !stop;
    if (state_q.judging) state_d.roms_good = tags_match_i;

    if (!rst_ni) state_d.cause = StatusOk;
    else if (faulted) state_d.cause = StatusFault;
    else if (missing) state_d.cause = StatusMissingInput;
    else if (zeroize_i) begin
      if (!(state_q.wiping && state_q.cause == StatusFault)) state_d.cause = StatusZeroized;
    end else if (stop) state_d.cause = StatusBadRom;

    if (stop || state_q.stopping) begin
      state_d.wiping = 1'b1;
      {state_d.done, state_d.status, state_d.released} = '0;
`ifdef ISOCORE_RANDOM
    end else if (run_o || accepted_o) begin
`else
    end else if (run_o) begin
`endif
      {state_d.done, state_d.status, state_d.released} = '0;
    end else if (state_q.deciding) begin
      state_d.wiping = 1'b0;
      state_d.done   = 1'b1;
      state_d.status = StatusBadRom;
    end else if (issued_i.op == OpHalt || pauses) begin
      state_d.wiping   = 1'b0;
      state_d.done     = !state_q.wiping || state_q.cause != StatusOk;
      state_d.status   = state_q.wiping ? state_q.cause : issued_i.d[2:0];
      state_d.released = BufferBits'({issued_i.a, issued_i.b});
      if (pauses && !state_q.wiping) state_d.status = StatusMore;
      if (pauses) state_d.released = '0;
    end
  end

  always_ff @(posedge clk_i) state_q <= state_d;

`ifndef SYNTHESIS
  logic armed;

  isocore_armed u_armed (
      .armed_o(armed),
      .*
  );

  always_ff @(posedge clk_i) begin
    if (armed && units_rst_no && !fault_i) begin
      assert (!(done_o && busy_o))
      else $error("the core is done and busy at once");
      assert (!running_i || state_q.roms_good)
      else $error("a program runs from a bad ROM");
      assert (released_o == '0 || state_q.done)
      else $error("outputs are released before the operation has ended");
    end
  end
`endif
endmodule
