// A zeroize, a reset or a fault, in any state: the outputs are withdrawn at once, the units are
// reset, the wipe program starts, and the core stays busy and blank until that program halts.
module isocore_zeroize_proof
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
(
    input logic        clk_i,
    input logic        rst_ni,
    input logic        start_i,
    input logic [ 7:0] operation_i,
    input logic        zeroize_i,
    input logic        input_write_i,
    input logic [12:0] input_word_i,
    input logic [31:0] input_data_i,
    input logic [ 3:0] input_strobe_i,
    input logic [12:0] output_word_i
);
  logic [31:0] output_data_o;
  logic [2:0] status_o;
  logic busy_o, done_o;

  isocore_core u_core (.*);

  // Bit n: the last stop came n cycles ago. A fault is ignored while its remedy is under way.
  logic [2:1] stop_q = '0;
  logic wiping_q = 1'b0, was_wiping_q = 1'b0, live_q = 1'b0, stop, fault;
  logic zeroized_q = 1'b0, faulted_q = 1'b0;

  assign fault = u_core.fault && !u_core.u_supervisor.stopping_q;
  assign stop = !rst_ni || zeroize_i || fault;

  always_ff @(posedge clk_i) begin
    live_q <= 1'b1;
    stop_q <= {stop_q[1], stop};
    wiping_q <= stop || stop_q[1] || (wiping_q && u_core.issued.op != OpHalt);
    was_wiping_q <= wiping_q;
    zeroized_q <= rst_ni && (zeroize_i || (zeroized_q && wiping_q));
    faulted_q <= rst_ni && (fault || (faulted_q && wiping_q));
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    if (wiping_q) withdrawn : assert (busy_o && !done_o && u_core.released == '0);
    if (was_wiping_q) blank : assert (output_data_o == '0);
    if (stop_q[1]) units_are_reset : assert (!u_core.units_rst_n);
    if (stop_q[2]) begin
      nothing_is_in_flight :
      assert (!u_core.running && u_core.issued.op == OpNop && u_core.command.op == OpNop
          && !u_core.u_datapath.orders.sum && !u_core.u_datapath.orders.product && !u_core.store
          && !u_core.u_datapath.orders.constant
          && !u_core.byte_write && !u_core.loaded && !u_core.u_datapath.result_valid_q
          && !u_core.u_datapath.short_valid && !u_core.u_datapath.product_valid);
      wipe_starts : assert (u_core.run && u_core.fetch && u_core.address == Operations + 1);
    end
    if (wiping_q && stop_q == '0) wipe_runs : assert (u_core.running && !u_core.run);
    if (was_wiping_q && !wiping_q) begin
      reports_its_cause :
      assert (done_o == (zeroized_q || faulted_q)
          && status_o == (faulted_q ? StatusFault : zeroized_q ? StatusZeroized : StatusOk));
    end

    assert (live_q || {stop_q, wiping_q, was_wiping_q} == '0);
    assert (wiping_q || stop_q == '0);
    if (live_q) assert (u_core.u_supervisor.stopping_q == stop_q[1]);
    if (live_q) assert (u_core.u_supervisor.wiping_q == wiping_q);
    if (live_q && !stop_q[1]) assert (u_core.u_supervisor.stopped_q == stop_q[2]);
    if (wiping_q) begin
      assert (u_core.u_supervisor.cause_q
          == (faulted_q ? StatusFault : zeroized_q ? StatusZeroized : StatusOk));
    end

    zeroize_in_an_operation : cover (live_q && !wiping_q && u_core.running && zeroize_i);
    a_fault_is_reported : cover (was_wiping_q && done_o && status_o == StatusFault);
  end
endmodule
