// Decides which instruction issues in each cycle: idle cycles, calls, loops and the branch.
//
// An instruction takes 1 + idle cycles. It is fetched two cycles before it issues, so one that
// may jump must have an idle cycle. Nothing here sees data except public_i.
// A guard keeps an inverted copy of all this state, and reports any difference at once.
module isocore_sequencer
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
(
    input  logic                   clk_i,
    input  logic                   rst_ni,
    input  logic                   start_i,    // ignored while busy
    input  logic [AddressBits-1:0] entry_i,    // the ROM word to start at
    input  logic                   resumes_i,  // a start goes on after the last `await` instead
    input  logic                   public_i,   // the last declassified flag
    output logic                   busy_o,     // from after a start until `halt` or `await`
    output logic                   fault_o,    // the state differs from its copy
    output logic                   fetch_o,    // the program ROM reads address_o
    output logic [AddressBits-1:0] address_o,  // entry_i while idle or in reset
    input  instruction_t           fetched_i,  // a cycle after its address
    output instruction_t           issued_o,   // a nop in idle cycles
    output logic [   LoopBits-1:0] index_o     // of the innermost loop
);
  typedef struct packed {
    logic [LoopBits-1:0] index;
    logic [LoopBits-1:0] last;
  } loop_t;

  typedef loop_t [LoopDepth-1:0] loops_t;

  typedef struct packed {
    logic                   busy;
    logic [AddressBits-1:0] counter;  // where fetched_i came from
    logic [AddressBits-1:0] back;     // from a routine, which never nests, or an `await`
    loops_t                 loops;
    logic                   again;    // the innermost loop is not in its last pass
    logic [IdleBits-1:0]    waiting;
    instruction_t           issued;
  } state_t;

  state_t state_d, state_q;
  logic [2*OperandBits-1:0] imm;
  logic advance, taken, moves, again, halting, saves, closes, awaiting, leaving, unused_imm;

  assign busy_o = state_q.busy;
  assign issued_o = state_q.issued;
  assign index_o = state_q.loops[0].index;
  assign imm = {issued_o.a, issued_o.b};
  assign unused_imm = ^imm;
  assign awaiting = Extended && int'(issued_o.op) == int'(OpAwait);
  assign leaving = Extended && int'(issued_o.op) == int'(OpUntil);
  assign again = state_q.again && !(leaving && public_i);
  assign halting = issued_o.op == OpHalt || awaiting;
  assign saves = issued_o.op == OpCall || awaiting;
  assign closes = issued_o.op == OpNext || leaving;
  assign advance = busy_o && !halting && state_q.waiting == '0;
  assign moves = busy_o ? advance || taken : start_i;
  // While idle it fetches in every cycle, so that a start need not cross the ROM.
  assign fetch_o = !rst_ni || !busy_o || advance || taken;

  always_comb begin
    case (issued_o.op)
      OpCall, OpReturn, OpJump: taken = 1'b1;
      OpNext: taken = again;
      OpBranch: taken = public_i == issued_o.f[0];
      default: taken = leaving && again;
    endcase

    if (!busy_o || !rst_ni) address_o = Extended && resumes_i ? state_q.back : entry_i;
    else if (!taken) address_o = state_q.counter + 1'b1;
    else address_o = issued_o.op == OpReturn ? state_q.back : AddressBits'(imm);
  end

  always_comb begin
    state_d = state_q;
    state_d.busy = busy_o ? !halting : start_i;
    if (moves) state_d.counter = address_o;
    if (saves) state_d.back = state_q.counter;

    if (advance) begin
      state_d.issued  = fetched_i;
      state_d.waiting = fetched_i.idle;
    end else begin
      state_d.issued.op = OpNop;
      state_d.waiting   = busy_o ? state_q.waiting - 1'b1 : '0;
    end

    // This is stale for a cycle after a `next`, but that cycle is idle.
    state_d.again = issued_o.op == OpLoop ? LoopBits'(imm) != '0 : index_o != state_q.loops[0].last;

    if (issued_o.op == OpLoop) begin
      state_d.loops    = loops_t'({state_q.loops, loop_t'('0)});
      state_d.loops[0] = '{index: '0, last: LoopBits'(imm)};
    end else if (closes) begin
      if (again) state_d.loops[0].index = index_o + 1'b1;
      else state_d.loops = loops_t'({loop_t'('0), state_q.loops} >> $bits(loop_t));
    end

    if (!rst_ni) state_d = '0;
  end

  always_ff @(posedge clk_i) state_q <= state_d;

  // The copy is inverted, so that synthesis cannot merge it with the state. It is not simply
  // ~state_d, since then a field that holds its value would need a multiplexer for each bit.
  (* keep *) state_t shadow_q;

  always_ff @(posedge clk_i) begin
    if (moves) shadow_q.counter <= ~address_o;
    if (saves) shadow_q.back <= shadow_q.counter;
    if (issued_o.op == OpLoop || closes) shadow_q.loops <= ~state_d.loops;
    if (advance) shadow_q.issued <= instruction_t'(~fetched_i);
    else shadow_q.issued.op <= opcode_e'(~OpNop);
    shadow_q.busy    <= !state_d.busy;
    shadow_q.again   <= !state_d.again;
    shadow_q.waiting <= ~state_d.waiting;
    if (!rst_ni) shadow_q <= '1;
  end

  assign fault_o = state_q != ~shadow_q;

`ifndef SYNTHESIS
  // The stacks have no pointers, so only a simulation knows how full they are.
  bit in_routine_q;
  int open_loops_q;
  logic armed;

  isocore_armed u_armed (
      .armed_o(armed),
      .*
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni || !busy_o) {in_routine_q, open_loops_q} <= '0;
    else if (issued_o.op inside {OpCall, OpReturn}) in_routine_q <= issued_o.op == OpCall;
    else if (issued_o.op == OpLoop) open_loops_q <= open_loops_q + 1;
    else if (closes && !again) open_loops_q <= open_loops_q - 1;

    if (armed && !fault_o) begin
      assert (issued_o.op != OpLoop || open_loops_q < LoopDepth)
      else $error("the loop stack overflows");
      assert (issued_o.op != OpLoop || imm >> LoopBits == '0)
      else $error("a loop's count is too wide for the loop stack");
      assert (!closes || open_loops_q > 0)
      else $error("the loop stack underflows");
      assert (issued_o.op != OpCall || !in_routine_q)
      else $error("the call stack overflows");
      assert (issued_o.op != OpReturn || in_routine_q)
      else $error("the call stack underflows");
      assert (!awaiting || (!in_routine_q && open_loops_q == 0))
      else $error("an `await` is inside a routine or a loop");
      assert (!taken || !advance)
      else $error("a jump has no idle cycle");
    end
  end
`endif
endmodule
