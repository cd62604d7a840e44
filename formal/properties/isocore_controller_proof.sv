// The controller against the manual's machine, for every program that keeps the manual's rules.
// The ROM gives any words; the solver picks one address, which always holds the same word.
module isocore_controller_proof
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_program_pkg::*;
(
    input logic                   clk_i,
    input logic [AddressBits-1:0] watched_i,
    input instruction_t           word_i
);
  localparam int OffsetBits = OperandBits - 1 - PointerBits;

  `include "isocore_free_core.svh"

  isocore_steady #(AddressBits + $bits(word_i)) u_watched (clk_i, {watched_i, word_i});

  logic [2*OperandBits-1:0] imm;

  assign imm = {issued.a, issued.b};

  // The manual's machine. A stop reaches it a cycle late, and the wipe starts three after that.
  // Bit n of stop_q: the last stop came n cycles ago.
  logic [1:0] age_q = '0;
  logic [4:1] stop_q;
  logic running_q, wiping_q, asked_q, finished_q, paused_q, ready, stop, accepted, due;
  logic leaves, feeds;
  logic [IdleBits-1:0] wait_q;
  logic [AddressBits-1:0] counter_q, back_q;
  logic [LoopDepth:1][LoopBits-1:0] index_q, last_q;
  logic [$clog2(LoopDepth+1)-1:0] open_q;
  logic [Pointers-1:0][RegisterBits-1:0] pointer_q;
  logic [Pointers-1:0] bound_q = '0;

  assign ready = age_q >= 2;
  assign stop = !rst_ni || zeroize_i || (u_core.u_input_guard.missing_o && !stop_q[1]);
  assign accepted = start_i && !running_q && !wiping_q && !scanning;
  assign leaves = issued.op == OpUntil && u_core.u_flags.public_o;
  assign feeds = Extended && paused_q && operation_i == FeedOperation;
  assign due = ready && running_q && wait_q == '0;

  always_ff @(posedge clk_i) begin
    if (!ready) age_q <= age_q + 1'b1;
    stop_q <= stop ? 4'b0001 : stop_q << 1;
    wait_q <= due ? issued.idle : wait_q - 1'b1;

    if (due) begin
      counter_q <= counter_q + 1'b1;
      case (issued.op)
        OpCall: {counter_q, back_q} <= {AddressBits'(imm), AddressBits'(counter_q + 1'b1)};
        OpReturn: counter_q <= back_q;
        OpJump: counter_q <= AddressBits'(imm);
        OpBranch: if (u_core.u_flags.public_o == issued.f[0]) counter_q <= AddressBits'(imm);
        OpLoop: begin
          open_q            <= open_q + 1'b1;
          index_q[open_q+1] <= '0;
          last_q[open_q+1]  <= LoopBits'(imm);
        end
        OpNext, OpUntil: begin
          if (index_q[open_q] == last_q[open_q] || leaves) open_q <= open_q - 1'b1;
          else {index_q[open_q], counter_q} <=
              {LoopBits'(index_q[open_q] + 1'b1), AddressBits'(imm)};
        end
        OpBind: begin
          for (int k = 0; k < Pointers; k += 3) begin
            if (3 * issued.f == k) begin
              pointer_q[k+:3] <= {
                RegisterBits'(issued.b), RegisterBits'(issued.a), RegisterBits'(issued.d)
              };
              bound_q[k+:3] <= '1;
            end
          end
        end
        OpHalt, OpAwait: begin
          {running_q, wiping_q, finished_q} <= {2'b00, asked_q};
          paused_q <= !wiping_q && (issued.op == OpAwait || issued.d[2:0] == StatusMore);
          if (issued.op == OpAwait) back_q <= counter_q + 1'b1;
        end
        default: ;
      endcase
    end

    if (stop_q[1]) begin
      {running_q, open_q, back_q} <= '0;
    end else if (stop_q[4] || accepted) begin
      {running_q, wait_q} <= {1'b1, IdleBits'(1)};
      counter_q <= stop_q[4] ? Operations + 1 : operation_i < Operations ? operation_i : Operations;
      if (accepted && feeds) counter_q <= back_q;
    end
    if (stop || stop_q[1]) wiping_q <= 1'b1;
    if (stop || stop_q[1] || accepted) {finished_q, paused_q} <= '0;

    if (!rst_ni) asked_q <= 1'b0;
    else if (accepted || zeroize_i) asked_q <= 1'b1;
    else if (done_o) asked_q <= 1'b0;
  end

  // The rules, which the program checker holds every build to.
  instruction_t read;
  assign read = u_core.u_program.word;

  function automatic logic may_jump(instruction_t word);
    return word.op inside {OpCall, OpReturn, OpNext, OpUntil, OpJump, OpBranch};
  endfunction

  always_comb begin
    if (age_q == 0) assume (!rst_ni);
    assume (program_is_tagged && constants_are_tagged);
    if (u_core.u_program.addr_i == watched_i) assume (read == word_i);
    if (may_jump(read)) assume (read.idle != '0);
    if (due && issued.op == OpLoop) assume (open_q < LoopDepth);
    if (due && issued.op inside {OpNext, OpUntil}) assume (open_q != '0);
  end

  function automatic logic resolves(logic [OperandBits-1:0] operand, logic [RegisterBits-1:0] to);
    logic [PointerBits-1:0] pointer = operand[OffsetBits+:PointerBits];
    if (!operand[OperandBits-1]) return to == RegisterBits'(operand);
    if (pointer >= Pointers || !bound_q[pointer]) return 1'b1;
    return to == RegisterBits'(pointer_q[pointer] + operand[OffsetBits-1:0]);
  endfunction

  // A `move` adds the index to one of its two operands, which must then be no pointer.
  function automatic logic moves(
      logic [OperandBits-1:0] operand, logic [RegisterBits-1:0] to, logic [RegisterBits-1:0] by);
    return operand[OperandBits-1] || to == RegisterBits'(operand + by);
  endfunction

  // What the units must be told in the next cycle.
  logic [2*OperandBits-1:0] imm_q, index;
  logic [RegisterBits-1:0] index_before_q;
  logic moves_from;
  instruction_t issued_q;
  logic passed_q = 1'b0, in_loop_q;

  assign moves_from = issued.op == OpMove && !issued.f[MoveToBit];
  assign index = (2 * OperandBits)'(index_q[open_q]);

  always_ff @(posedge clk_i) begin
    passed_q <= ready && !stop_q[1];
    {issued_q, in_loop_q} <= {issued, open_q != '0};
    {imm_q, index_before_q} <= {imm, RegisterBits'(index)};
    if (issued.op == OpConst && issued.f[0]) imm_q <= imm + index;
    if (issued.op == OpBit && issued.d == IndexUp) imm_q <= imm + index;
    if (issued.op == OpBit && issued.d == IndexDown) imm_q <= imm - index;
  end

  always_comb begin
    if (due && counter_q == watched_i) issues_the_right_word : assert (issued == word_i);
    if (ready && !due) idles : assert (issued.op == OpNop);
    if (ready) begin
      busy : assert (busy_o == (running_q || wiping_q || scanning));
      no_false_fault : assert (!u_core.u_sequencer.fault_o);
      sources :
      assert ((moves_from || resolves(issued.a, u_core.u_decoder.read_addr_o[0]))
          && resolves(issued.b, u_core.u_decoder.read_addr_o[1]));
      if (moves_from && open_q != '0) begin
        indexed_source :
        assert (moves(issued.a, u_core.u_decoder.read_addr_o[0],
                      issued.f[MoveDownBit] ? -index : index));
      end
      if (open_q != '0) loop_index : assert (u_core.u_sequencer.index_o == index_q[open_q]);
      if (done_o) done_means_idle : assert (!busy_o);
      done_follows_a_start_and_a_halt : assert (done_o == (finished_q && !scanning));
    end
    if (passed_q) begin
      same_command : assert (command.op == issued_q.op && command.f == issued_q.f);
      if (issued_q.op == OpMove && issued_q.f[MoveToBit]) begin
        if (in_loop_q) indexed_target : assert (moves(issued_q.d, command.d, index_before_q));
      end else if (issued_q.op != OpBind) destination : assert (resolves(issued_q.d, command.d));
      if (in_loop_q || !(issued_q.op inside {OpConst, OpBit})) begin
        immediate : assert (command.imm == imm_q);
      end
    end
  end

  // How the two machines' states correspond, which makes the proof inductive.
  always_comb begin
    assert (age_q <= 2 && (ready || (!passed_q && bound_q == '0)));
    if (age_q == 1) assert (stop_q[1] && !asked_q);
    if (age_q != 0) begin
      assert (`STEPS == stop_q && $countones(stop_q) <= 1
          && (u_core.u_supervisor.tags_match_i || !stop_q[3]));
      assert (`SUPERVISOR.wiping == wiping_q && (wiping_q || stop_q == '0));
      assert (`SUPERVISOR.done == finished_q && (`SUPERVISOR.roms_good || stop_q[3:1] != '0));
      assert ((`SUPERVISOR.status == StatusMore) == paused_q && (finished_q || !paused_q));
      assert (`SUPERVISOR.cause != StatusMore);
      if (wiping_q) assert (!finished_q && asked_q == (`SUPERVISOR.cause != StatusOk));
    end
    if (ready) begin
      assert (running == running_q);
      if (stop_q[4:2] != '0 || finished_q) assert (!running_q);
      if (wiping_q && !stop_q[1]) assert (!scanning);
      if ((running_q || scanning) && !wiping_q) assert (asked_q);
      assert (`SEQUENCER.back == back_q && open_q <= LoopDepth);
      if (running_q) begin
        assert (`SEQUENCER.counter == AddressBits'(counter_q + due));
        assert (`SEQUENCER.waiting == (due ? issued.idle : wait_q - 1'b1));
        if (may_jump(u_core.u_sequencer.fetched_i)) begin
          assert (u_core.u_sequencer.fetched_i.idle != '0);
        end
        if (may_jump(issued)) assert (issued.idle != '0);
        if (`SEQUENCER.counter == watched_i) assert (u_core.u_sequencer.fetched_i == word_i);
      end
      for (int n = 0; n < LoopDepth; n++) begin
        if (n < open_q) begin
          assert (`SEQUENCER.loops[n] == {index_q[open_q-n], last_q[open_q-n]});
        end
      end
      for (int k = 0; k < Pointers; k++) begin
        if (bound_q[k]) assert (u_core.u_decoder.pointers[k] == pointer_q[k]);
      end
    end
  end

  always_comb begin
    a_return : cover (due && issued.op == OpReturn && back_q == watched_i && back_q > 20);
    an_inner_loop_closes :
    cover (due && issued.op == OpNext && open_q == 2 && index_q[2] == 1 && last_q[2] == 1);
    an_indirect_read :
    cover (due && issued.a[OperandBits-1] && issued.a[OffsetBits+:PointerBits] == 4 && bound_q[4]);
    an_operation_ends : cover (ready && done_o && status_o == StatusOk);
  end
endmodule
