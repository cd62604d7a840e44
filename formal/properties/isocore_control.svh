// Every register of a core that steers: when things happen, and at which addresses.
// The rest hold data, and the two-copy proofs let them differ.
`define CONTROL(core) { \
  core.u_supervisor.stopping_q, core.u_supervisor.stopped_q, core.u_supervisor.wiping_q, \
  core.u_supervisor.cause_q, core.done_o, core.status_o, core.released, \
  core.fetched, core.u_sequencer.state_q, core.public_bit, \
  core.u_decoder.pointers, core.command, \
  core.u_datapath.orders.sum, core.u_datapath.orders.test, core.u_datapath.orders.product, \
  core.u_datapath.orders.constant, core.u_datapath.orders.store, core.u_datapath.orders.subtract, \
  core.u_datapath.orders.destination, core.u_datapath.orders.index, \
  core.u_datapath.gen_pipeline.u_regfile.gen_port[0].addr_q, \
  core.u_datapath.gen_pipeline.u_regfile.gen_port[1].addr_q, \
  core.u_datapath.result_valid_q, core.u_datapath.result_register_q, \
  core.u_datapath.constant_wanted_q, core.u_datapath.constant_index_q, \
  core.u_datapath.u_short.valid_q, core.u_datapath.u_short.tag_q, \
  core.u_datapath.u_mult.turn_q, core.u_datapath.u_mult.due_q, \
  core.u_datapath.u_mult.u_tags.valid_q, core.u_datapath.u_mult.u_tags.tag_q, \
  core.u_bytes.op_q, core.u_bytes.seek_q, core.u_bytes.span_q, core.u_bytes.source_q, \
  core.u_bytes.target_q, core.u_bytes.left_q, core.u_bytes.running_q, core.u_bytes.second_q, \
  core.u_bytes.waiting_q, core.u_bytes.using_q, core.u_bytes.flag_o, \
  core.u_bytes.gen_hash.clear_q, core.u_bytes.gen_hash.shift_q, core.u_bytes.gen_hash.step_q, \
  core.loaded, core.loaded_register}

// What those registers decide: each RAM's and ROM's address and enable, and each lane's start.
`define ACTIVITY(core) { \
  core.busy_o, core.fault, core.fetch, core.address, core.read_addr[0], core.read_addr[1], \
  core.u_datapath.gen_pipeline.u_regfile.write_i, \
  core.u_datapath.gen_pipeline.u_regfile.write_addr_i, core.u_datapath.u_mult.start, \
  core.byte_read_addr, core.byte_write, core.byte_write_addr, core.flag_write}

// Both cores have one program, and each `declassify` reveals the same bit in both.
`define SAME_PROGRAM_AND_DECLASSIFIED_BITS(left, right) \
  ((left.address != right.address || left.u_program.word == right.u_program.word) \
   && (left.command.op != isocore_isa_pkg::OpDeclassify || left.flag == right.flag))
