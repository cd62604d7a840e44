// A zeroize, a reset, a fault or a missing input, in any state: the outputs are withdrawn at once,
// the units are reset, the wipe program starts, and the core stays busy and blank until it halts.
module isocore_zeroize_proof
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_program_pkg::*;
(
    input logic clk_i
);
  `include "isocore_free_core.svh"

  // Bit n: the last stop came n cycles ago. An alarm is ignored while its remedy is under way.
  logic [4:1] stop_q = '0;
  logic wiping_q = 1'b0, was_wiping_q = 1'b0, was_reset_q = 1'b0, live_q = 1'b0, faulted_q = 1'b0;
  logic stop, fault, missing;
  status_e request_q, cause;

`ifdef ISOCORE_LOADABLE
  // A load is a zeroize, a forged status is a fault, and a start without a program wipes too.
  logic zeroizes, forged, refused;

  assign zeroizes = zeroize_i || (load_i && !locked_o);
  assign forged = !wiping_q && issued.op == OpHalt && issued.d[2:0] > StatusUnknownOperation;
  assign refused = start_i && !busy_o && load_state_o != isocore_load_pkg::LoadDone;
`ifdef ISOCORE_RANDOM
  assign fault = (u_core.u_sequencer.fault_o || forged || u_core.u_sampler.fault_o) && !stop_q[1];

  always_comb begin
    if (wiping_q && !stop_q[1]) no_draw_goes_on : assert (u_core.u_sampler.state_q == '0);
    if (live_q && !stop_q[1] && u_core.u_sampler.drawing_o) begin
      a_draw_is_alone :
      assert (!running && busy_o && !done_o && released == '0 && !u_core.u_buffer.input_write_i);
      assert (!`SUPERVISOR.done && issued.op == OpNop);
    end
  end
`else
  assign fault = (u_core.u_sequencer.fault_o || forged) && !stop_q[1];
`endif
  assign stop = !rst_ni || zeroizes || fault || missing || refused;

  always_comb begin
    if (wiping_q) begin
      the_program_has_no_part :
      assert (u_core.u_sequencer.fetched_i == u_core.u_program.data_o
          && u_core.u_datapath.constant_i == u_core.u_constants.data_o);
    end
    if (was_reset_q) pointers_are_cleared : assert (u_core.u_decoder.pointers == '0);
  end
`else
  assign fault = u_core.u_sequencer.fault_o && !stop_q[1];
  assign stop = !rst_ni || zeroize_i || fault || missing;
`endif
  assign missing = u_core.u_input_guard.missing_o && !stop_q[1];
  assign cause = faulted_q ? StatusFault : request_q;

  always_ff @(posedge clk_i) begin
    live_q <= 1'b1;
    stop_q <= stop ? 4'b0001 : stop_q << 1;
    wiping_q <= stop || stop_q[1] || (wiping_q && !halts);
    {was_wiping_q, was_reset_q} <= {wiping_q, stop_q[1]};
    faulted_q <= rst_ni && (fault || (faulted_q && wiping_q));
    if (stop) request_q <= !rst_ni ? StatusOk : missing ? StatusMissingInput : StatusZeroized;
`ifdef ISOCORE_LOADABLE
    if (refused && rst_ni && !zeroizes) request_q <= StatusBadRom;
`endif
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    assume (program_is_tagged && constants_are_tagged);

    if (wiping_q) withdrawn : assert (busy_o && !done_o && released == '0);
    if (was_wiping_q) blank : assert (output_data_o == '0);
    if (stop_q[1]) units_are_reset : assert (!u_core.u_supervisor.units_rst_no);
    if (was_reset_q) begin
      nothing_is_in_flight :
      assert (!running && issued.op == OpNop && command.op == OpNop
          && !u_core.u_bytes.store_i && !u_core.u_bytes.write_o && !u_core.u_bytes.loaded_o
          && !u_core.u_datapath.u_short.valid_i && !u_core.u_datapath.u_short.valid_o
          && !u_core.u_datapath.u_mult.valid_i && !u_core.u_datapath.u_mult.valid_o
          && !u_core.u_datapath.product_valid && !u_core.u_datapath.other_valid
          && !u_core.u_datapath.u_regfile.write_i
          && !u_core.u_datapath.u_regfile.gen_port[0].u_ram.write_i
          && !u_core.u_datapath.u_regfile.gen_port[1].u_ram.write_i);
    end
    if (stop_q[4]) begin
      wipe_starts : assert (u_core.u_sequencer.start_i && u_core.u_program.en_i
          && u_core.u_program.addr_i == Operations + 1);
    end
    if (wiping_q && stop_q == '0) wipe_runs : assert (running && !u_core.u_sequencer.start_i);
    if (was_wiping_q && !wiping_q) begin
      reports_its_cause : assert (done_o == (cause != StatusOk) && status_o == cause);
    end

    assert (live_q || {stop_q, wiping_q, was_wiping_q, was_reset_q} == '0);
    assert (wiping_q || stop_q == '0);
    if (live_q) begin
      assert (`STEPS == stop_q && $countones(stop_q) <= 1
          && (u_core.u_supervisor.tags_match_i || !stop_q[3]));
      assert (`SUPERVISOR.wiping == wiping_q && (`SUPERVISOR.roms_good || stop_q[3:1] != '0));
    end
    if (wiping_q) assert (`SUPERVISOR.cause == cause && request_q != StatusFault);
    if (wiping_q) assert (status_o == '0);
    if (stop_q[4:2] != '0) assert (!running);
    if (wiping_q && !stop_q[1]) assert (!scanning);

    zeroize_in_an_operation : cover (live_q && !wiping_q && running && zeroize_i);
    a_fault_is_reported : cover (was_wiping_q && done_o && status_o == StatusFault);
  end

  logic cuts_work_short;
  assign cuts_work_short = live_q && !wiping_q && zeroize_i;

  if (Halves == 2) begin : gen_fp2
    `define FP2 u_core.u_datapath.gen_fp2.u_fp2

    always_comb begin
      if (was_reset_q) begin
        no_step_is_planned : assert (!`FP2.valid_i && `FP2.plan_q == '0 && !`FP2.valid_o);
        open_sums_are_dropped :
        assert (`FP2.uses_q.last && !`FP2.uses_q.low.takes && !`FP2.uses_q.high.takes);
      end
      zeroize_inside_a_product : cover (cuts_work_short && `FP2.plan_q[1].step.valid);
      zeroize_in_a_pair : cover (cuts_work_short && u_core.u_datapath.soon.pair);
    end
  end

  if (Trims) begin : gen_trimmer
    `define TRIMMER u_core.u_datapath.gen_trimmer.u_trimmer

    always_comb begin
      if (was_reset_q) begin
        no_trim_runs : assert (!`TRIMMER.valid_i && `TRIMMER.ages_q == '0 && `TRIMMER.wipe_q);
      end
      zeroize_in_a_trim : cover (cuts_work_short && `TRIMMER.ages_q != '0);
    end
  end

  if (Inverts) begin : gen_inverter
    `define INVERTER u_core.u_datapath.gen_inverter.u_inverter

    always_comb begin
      if (was_reset_q) begin
        no_inversion_runs :
        assert (!`INVERTER.valid_i && !`INVERTER.load_q && !`INVERTER.busy && !`INVERTER.valid_o
            && `INVERTER.u_control.phase_q == '0 && `INVERTER.wipe_q);
      end
      zeroize_in_an_inversion : cover (cuts_work_short && `INVERTER.busy);
    end
  end
endmodule
