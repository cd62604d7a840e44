// Two tops hold different secrets, and are given different inputs. The bus and the interrupt
// show no difference, except in output bytes that a finished operation has released.
`include "isocore_control.svh"
`include "isocore_manager.svh"

module isocore_secrecy_proof (
    input logic        clk_i,
    input logic        rst_ni,
    input logic        zeroize_i,
    input request_t    ask_i,
    input logic [31:0] other_input_i
);
  localparam logic [1:0] InputWindow = 2'b01, OutputWindow = 2'b10;
  localparam logic [1:0] Waiting = 2'd2;  // the bridge's StWait

  request_t other_ask;
  response_t left, right;
  isocore_isa_pkg::instruction_t issued;
  logic left_irq, right_irq;

  always_comb begin
    other_ask = ask_i;
    if (ask_i.awaddr[16:15] == InputWindow) other_ask.wdata = other_input_i;
  end

  isocore_top u_left (
      .irq_o(left_irq),
      `BUS(ask_i, left),
      .*
  );

  isocore_top u_right (
      .irq_o(right_irq),
      `BUS(other_ask, right),
      .*
  );

  // twins.py fills these with every register that can change `activity`.
  (* free *) logic [`CONTROL_BITS-1:0] left_control, right_control;
  logic [`ACTIVITY_BITS-1:0] activity;

`ifdef ISOCORE_LOADABLE
  `define STORE(store) store.program_id_o, store.features_o, store.load_state_o, store.locked_o, \
      store.u_words.write_i, store.u_words.write_addr_i, store.u_words.write_data_i, \
      store.u_constants.write_i, store.u_constants.en_i, store.u_constants.addr_i
  `define SHOWN(top, response) {response >> 32, top.irq_o, top.u_cycles.cycles_o, \
      `STORE(top.u_core.u_store), `ACTIVITY(top.u_core)}
`else
  `define SHOWN(top, response) \
      {response >> 32, top.irq_o, top.u_cycles.cycles_o, `ACTIVITY(top.u_core)}
`endif

  assign activity = `SHOWN(u_left, left);

  // The bits of the read under way that lie in released bytes.
  logic [31:0] released_q;
  logic live_q = 1'b0, agree;

  always_ff @(posedge clk_i) begin
    live_q <= 1'b1;
    for (int k = 0; k < 4; k++) begin
      if (left.arready) begin
        released_q[8*k+:8] <= {8{ask_i.araddr[16:15] == OutputWindow
            && u_left.u_core.done_o && !u_left.u_core.busy_o
            && {ask_i.araddr[14:2], 2'(k)} < u_left.u_core.u_supervisor.released_o}};
      end
    end
  end

  assign issued = u_left.u_core.u_sequencer.issued_o;
  assign agree = left_control == right_control;

  always_comb begin
    if (!live_q) assume (agree && !rst_ni);
    assume (`SAME_PROGRAM_AND_DECLASSIFIED_BITS(u_left.u_core, u_right.u_core));
`ifdef ISOCORE_LOADABLE
    assume (`SAME_WORD(u_left.u_core.u_store.u_words, u_right.u_core.u_store.u_words));
    assume (`SAME_WORD(u_left.u_core.u_store.u_constants, u_right.u_core.u_store.u_constants));
`endif
    // The program checker holds the wipe to releasing nothing.
    if (u_left.u_core.u_supervisor.state_q.wiping && issued.op == isocore_isa_pkg::OpHalt) begin
      assume ({issued.a, issued.b} == '0);
    end

    assert (agree && activity == `SHOWN(u_right, right));
    if (live_q) begin
      same_handshakes : assert (left >> 32 == right >> 32 && left_irq == right_irq);
      no_secret_is_read : assert (((left.rdata ^ right.rdata) & ~released_q) == '0);
      assert (u_left.u_core.u_supervisor.state_q.done
          || u_left.u_core.u_supervisor.released_o == '0);
      assert (left.rvalid || {left.rdata, right.rdata} == '0);
      assert (u_left.u_regs.external_pending == u_left.output_read_q);
      assert (u_left.output_read_q == (u_left.u_bridge.state_q == Waiting));
      if (u_left.output_read_q) begin
        assert (!u_left.u_bridge.write_o);
        assert (((u_left.u_core.output_data_o | u_right.u_core.output_data_o) & ~released_q) == '0);
      end
    end

    a_released_byte_differs : cover (live_q && left.rdata != right.rdata && released_q != '1);
    inputs_differ : cover (live_q && u_left.u_core.input_write_i && other_input_i != ask_i.wdata);
  end
endmodule
