// What the proofs about two cores share.
`define CONTROL_BITS 2048
`define ACTIVITY_BITS 1024

`define RAM(ram) ram.write_i, ram.write_addr_i, ram.read_addr_i
`define HALF(half) half.u_addsub.mode_i, half.u_write.source_i

// When things happen in a core, and at which addresses, as the ports of its parts show it.
`define ACTIVITY(core) { \
  core.busy_o, core.done_o, core.status_o, core.u_supervisor.released_o, \
  core.u_sequencer.fault_o, core.u_sequencer.issued_o, core.u_decoder.command_o, \
  core.u_program.en_i, core.u_program.addr_i, core.u_constants.en_i, core.u_constants.addr_i, \
  core.u_datapath.read_addr_i[0], core.u_datapath.read_addr_i[1], core.u_datapath.store_o, \
  core.u_datapath.u_regfile.write_i, core.u_datapath.u_regfile.write_addr_i, \
  `RAM(core.u_datapath.u_regfile.gen_port[0].u_ram), \
  `RAM(core.u_datapath.u_regfile.gen_port[1].u_ram), \
  `HALF(core.u_datapath.gen_half[0]), core.u_datapath.u_mult.start, \
  core.u_bytes.read_addr_o, core.u_bytes.write_o, core.u_bytes.write_addr_o, \
  core.u_buffer.written_o, core.u_buffer.written_word_o, core.u_bytes.flag_write_o, \
  core.u_bytes.flag_o, core.u_bytes.gen_hash.clear_q, \
  core.u_bytes.gen_hash.shift_q, core.u_bytes.gen_hash.step_q}

`define OPERAND(operand) operand.takes_i, operand.doubles_i, operand.feed_i
`define SUM(sum) sum.share_i, sum.last_i
`define FP2(fp2) fp2.valid_i, fp2.valid_o, fp2.tag_o, fp2.bank_valid_o, fp2.bank_tag_o, \
  `OPERAND(fp2.u_a), `OPERAND(fp2.u_b), `SUM(fp2.gen_half[0].u_sum), `SUM(fp2.gen_half[1].u_sum)
`define INVERTER(inverter) inverter.valid_i, inverter.valid_o, inverter.tag_o, inverter.loads, \
  inverter.wipes, inverter.u_control.busy_o, inverter.u_control.phase_q, inverter.is_symbol

// The same for the parts that only `turbo` has. An inverter's orders are data: they steer its
// multiplexers, within a phase whose length is fixed.
`define TURBO_ACTIVITY(datapath) { \
  `HALF(datapath.gen_half[1]), `FP2(datapath.gen_fp2.u_fp2), \
  `INVERTER(datapath.gen_inverter.u_inverter), \
  datapath.gen_gathered.gen_side[0].u_gather.source_i, \
  datapath.gen_gathered.gen_side[1].u_gather.source_i}

`define TRIMMER(trimmer) trimmer.valid_i, trimmer.valid_o, trimmer.tag_o, trimmer.loads, \
  trimmer.wipes, trimmer.gen_slice[0].steps_q
`define TRIMMER_ACTIVITY(datapath) { \
  `TRIMMER(datapath.gen_trimmer.u_trimmer), datapath.gen_gathered.gen_side[0].u_gather.source_i}

`define SAME_WORD(left, right) (left.addr_i != right.addr_i || left.word == right.word)

// Both cores have one program, and each `declassify` reveals the same bit in both.
`define SAME_PROGRAM_AND_DECLASSIFIED_BITS(left, right) \
  (`SAME_WORD(left.u_program, right.u_program) && `SAME_WORD(left.u_constants, right.u_constants) \
   && (left.u_flags.command_i.op != isocore_isa_pkg::OpDeclassify \
       || left.u_flags.flag_o == right.u_flags.flag_o))
