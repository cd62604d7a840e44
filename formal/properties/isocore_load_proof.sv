// Whatever the host sends and whatever the program is: only a whole program runs or gets inputs, it
// is stored only in a wiped core, it cannot claim a wipe, and a lock holds it until a reset.
module isocore_load_proof
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_load_pkg::*;
  import isocore_program_pkg::*;
(
    input logic clk_i
);
  `include "isocore_free_core.svh"
  `define LOADER u_core.u_store.u_loader

  logic [63:0] id_q;
  logic live_q = 1'b0, held_q = 1'b0, was_locked_q = 1'b0, was_loaded_q = 1'b0, checked_q = 1'b0;
  logic was_done_q = 1'b0;
  logic clean_q = 1'b0;  // the wipe has run to its end, and no input or operation has come since
  logic loaded, wiping, stores, is_used;

  assign loaded = load_state_o == LoadDone;
  assign wiping = `SUPERVISOR.wiping;
  assign stores = u_core.u_store.u_words.write_i != '0 || u_core.u_store.u_constants.write_i != '0;
  assign is_used = u_core.u_buffer.input_write_i || u_core.u_supervisor.accepted_o;

  always_ff @(posedge clk_i) begin
    {live_q, was_done_q} <= {1'b1, done_o};
    {was_locked_q, was_loaded_q} <= {live_q && rst_ni && locked_o, live_q && loaded};
    {held_q, id_q} <= {live_q && rst_ni && locked_o && loaded, program_id_o};
    checked_q <= `LOADER.taken_q && `LOADER.data_o == `LOADER.state_q.crc;
    if (!live_q || is_used) clean_q <= 1'b0;
    else if (wiping && !`SUPERVISOR.stopping && halts) clean_q <= 1'b1;
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    assume (program_is_tagged && constants_are_tagged);

    if (live_q) begin
      if (running && !wiping) only_a_whole_program_runs : assert (loaded);
      if (is_used) only_a_whole_program_gets_inputs : assert (loaded);
      if (loaded && !was_loaded_q) it_was_checked : assert (checked_q);
      if (loaded) it_cannot_change : assert (!stores);
      if (load_state_o == LoadOpen) wiped_before_a_load : assert (clean_q);
      if (!loaded) no_id_without_a_program : assert (program_id_o == '0);
      if (was_locked_q) the_lock_holds : assert (locked_o);
      if (held_q) the_locked_program_stays : assert (loaded && program_id_o == id_q);
      if (done_o && !was_done_q && status_o > StatusUnknownOperation && status_o != StatusMore) begin
        a_reported_wipe_is_real : assert (clean_q);
      end
    end

    a_locked_program_runs : cover (held_q && running && !wiping);
    a_forged_status_is_a_fault : cover (live_q && loaded && u_core.forges);
  end
endmodule
