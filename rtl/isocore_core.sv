// The accelerator. Write an operation's inputs, pulse start_i, wait for done_o, read its outputs.
// Values cross the ports in wire format, packed in order, first byte lowest. The prime, the
// sizes and the program come from packages and two ROM images, made by `isocore build`.
// An operation erases its inputs, so write all of them before each start, or it is refused.
// Status 7 asks for a piece of a message: write it likewise, and start operation 255.
module isocore_core
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_program_pkg::*;
#(
    parameter ProgramFile  = "program.hex",
    parameter ConstantFile = "constants.hex"
) (
    input logic clk_i,
    input logic rst_ni,  // synchronous, for one cycle or more; the core then wipes itself

    input  logic       start_i,      // ignored while busy
    input  logic [7:0] operation_i,  // its place in the build's list of operations
    input  logic       zeroize_i,    // stops any operation, and wipes every secret
    output logic       busy_o,       // an operation or a wipe is running
    output logic       done_o,       // from the end of an operation to the next start
    output logic [2:0] status_o,     // valid with done_o

`ifdef ISOCORE_LOADABLE
    input  logic        load_i,           // wipes the core and begins a load, unless it is locked
    input  logic        lock_i,           // no load can begin or go on, until a reset
    input  logic        program_write_i,  // the program's next word; ignored unless a load is open
    input  logic [31:0] program_data_i,
    output logic [ 2:0] load_state_o,     // as LOAD_STATUS.state
    output logic        locked_o,
    output logic [63:0] program_id_o,     // zero without a program
    output logic [31:0] features_o,       // the program's part of FEATURES

`endif
`ifdef ISOCORE_RANDOM
    input  logic       noise_i,         // a raw sample in each cycle
    input  logic [7:0] draw_i,          // with start_i: a bit for each input to draw
    output logic       noise_failed_o,  // a health test has failed since the reset

`endif
    input  logic        input_write_i,   // ignored while busy
    input  logic [12:0] input_word_i,    // the address, in 32-bit words
    input  logic [31:0] input_data_i,
    input  logic [ 3:0] input_strobe_i,  // a bit for each byte to write
    input  logic [12:0] output_word_i,   // the address, in 32-bit words
    output logic [31:0] output_data_o    // a cycle after output_word_i; zero past the outputs
);
  localparam int ConstantBits = $clog2(ConstantWords);

  instruction_t fetched, issued;
  command_t command;
  logic [AddressBits-1:0] address, entry;
  logic [LoopBits-1:0] index;
  logic [RegisterBits-1:0] read_addr[2], loaded_register;
  logic [Width-1:0] operand, loaded_data;
  logic [Halves*Width-1:0] constant;
  logic [ConstantBits-1:0] constant_addr;
  logic [BufferBits-1:0] released, byte_read_addr, byte_write_addr;
  logic [7:0] byte_read_data, byte_write_data;
  logic [FlagBits-1:0] written_flag;
  logic [BufferBits-3:0] written_word;
  logic [3:0] written;
  logic accepted, awaits, feeds, writable, scanning, missing, tags_match;
  logic units_rst_n, run, running, fault, constant_read;
  logic fetch, flag, public_bit, zero, store, loaded, byte_write, flag_write, flag_data;
`ifdef ISOCORE_LOADABLE

  // The ROMs hold only the wipe, and the constant zero.
  instruction_t boot_word;
  logic [Halves*Width-1:0] boot_constant;
  logic [BufferBits-1:0] input_size;
  logic load_begins, has_program, wiping, forges, started, fed;

  isocore_program_store u_store (
      .wiping_i       (wiping),
      .begins_o       (load_begins),
      .loaded_o       (has_program),
      .fetch_i        (fetch),
      .address_i      (address),
      .boot_word_i    (boot_word),
      .fetched_o      (fetched),
      .constant_read_i(constant_read),
      .constant_addr_i(constant_addr),
      .boot_constant_i(boot_constant),
      .constant_o     (constant),
      .issued_i       (issued),
      .forges_o       (forges),
      .start_i        (accepted),
      .feeds_i        (feeds),
      .started_o      (started),
      .fed_o          (fed),
      .size_o         (input_size),
      .*
  );
`endif
`ifdef ISOCORE_RANDOM

  logic [BufferBits-1:0] last_input, noise_addr;
  logic [7:0] operation, noise_data;
  logic holds, drawing, drawn, upset, draw_failed, noise_write;

  assign fault = upset || draw_failed;

  isocore_sampler u_sampler (
      .units_rst_ni(units_rst_n),
      .accepted_i  (accepted),
      .feeds_i     (feeds),
      .holds_o     (holds),
      .drawing_o   (drawing),
      .drawn_o     (drawn),
      .operation_o (operation),
      .fault_o     (draw_failed),
      .failed_o    (noise_failed_o),
      .scanning_i  (scanning),
      .last_byte_i (last_input),
      .write_o     (noise_write),
      .write_addr_o(noise_addr),
      .write_data_o(noise_data),
      .*
  );
`endif

  isocore_tag_check u_tags (
      .clk_i,
      .program_word_i (fetched[TagBits-1:0]),
      .constant_word_i(constant[TagBits-1:0]),
      .match_o        (tags_match)
  );

  isocore_supervisor u_supervisor (
      .clk_i,
      .rst_ni,
      .start_i,
`ifdef ISOCORE_RANDOM
      .operation_i (operation),
      .holds_i     (holds),
      .drawing_i   (drawing),
      .drawn_i     (drawn),
`else
      .operation_i,
`endif
`ifdef ISOCORE_LOADABLE
      .zeroize_i   (zeroize_i || load_begins),
      .loaded_i    (has_program),
      .operations_i(features_o[7:0]),
      .wiping_o    (wiping),
`else
      .zeroize_i,
`endif
      .busy_o,
      .done_o,
      .status_o,
      .released_o  (released),
      .writable_o  (writable),
      .tags_match_i(tags_match),
      .scanning_i  (scanning),
      .missing_i   (missing),
      .running_i   (running),
`ifdef ISOCORE_LOADABLE
      .fault_i     (fault || forges),
`else
      .fault_i     (fault),
`endif
      .issued_i    (issued),
      .units_rst_no(units_rst_n),
      .accepted_o  (accepted),
      .awaits_o    (awaits),
      .feeds_o     (feeds),
      .run_o       (run),
      .entry_o     (entry)
  );

  isocore_rom #(
      .Width($bits(instruction_t)),
`ifdef ISOCORE_LOADABLE
      .Depth(BootWords),
`else
      .Depth(RomWords),
`endif
      .File (ProgramFile)
  ) u_program (
      .clk_i,
      .en_i  (fetch),
`ifdef ISOCORE_LOADABLE
      .addr_i($clog2(BootWords)'(address)),
      .data_o(boot_word)
`else
      .addr_i(address),
      .data_o(fetched)
`endif
  );

  isocore_sequencer u_sequencer (
      .clk_i,
      .rst_ni   (units_rst_n),
      .start_i  (run),
      .entry_i  (entry),
      .resumes_i(feeds),
      .public_i (public_bit),
      .busy_o   (running),
`ifdef ISOCORE_RANDOM
      .fault_o  (upset),
`else
      .fault_o  (fault),
`endif
      .fetch_o  (fetch),
      .address_o(address),
      .fetched_i(fetched),
      .issued_o (issued),
      .index_o  (index)
  );

  isocore_decoder u_decoder (
      .clk_i,
      .rst_ni     (units_rst_n),
      .issued_i   (issued),
      .index_i    (index),
      .read_addr_o(read_addr),
      .command_o  (command)
  );

  isocore_flags u_flags (
      .clk_i,
      .clear_i     (!running && !(Extended && awaits)),
      .command_i   (command),
      .zero_i      (zero),
      .write_i     (flag_write),
      .write_flag_i(written_flag),
      .write_data_i(flag_data),
      .flag_o      (flag),
      .public_o    (public_bit)
  );

  isocore_rom #(
      .Width(Halves * Width),
`ifdef ISOCORE_LOADABLE
      .Depth(2),
`else
      .Depth(ConstantWords),
`endif
      .File (ConstantFile)
  ) u_constants (
      .clk_i,
      .en_i  (constant_read || !units_rst_n),
`ifdef ISOCORE_LOADABLE
      .addr_i(!units_rst_n),
      .data_o(boot_constant)
`else
      .addr_i(units_rst_n ? constant_addr : ConstantBits'(ConstantWords - 1)),
      .data_o(constant)
`endif
  );

  isocore_datapath u_datapath (
      .clk_i,
      .rst_ni           (units_rst_n),
      .read_addr_i      (read_addr),
      .command_i        (command),
      .flag_i           (flag),
      .loaded_i         (loaded),
      .loaded_register_i(loaded_register),
      .loaded_data_i    (loaded_data),
      .store_o          (store),
      .operand_o        (operand),
      .zero_o           (zero),
      .constant_read_o  (constant_read),
      .constant_addr_o  (constant_addr),
      .constant_i       (constant)
  );

  isocore_byte_unit u_bytes (
      .clk_i,
      .rst_ni           (units_rst_n),
      .command_i        (command),
      .flag_i           (flag),
      .store_i          (store),
      .operand_i        (operand),
      .read_addr_o      (byte_read_addr),
      .read_data_i      (byte_read_data),
      .write_o          (byte_write),
      .write_addr_o     (byte_write_addr),
      .write_data_o     (byte_write_data),
      .loaded_o         (loaded),
      .loaded_register_o(loaded_register),
      .loaded_data_o    (loaded_data),
      .flag_write_o     (flag_write),
      .flag_o           (written_flag),
      .flag_data_o      (flag_data)
  );

  isocore_buffer #(
      .Bytes     (BufferBytes),
      .InputBytes(InputBytes)
  ) u_buffer (
      .clk_i,
      .rst_ni,
      .busy_i        (busy_o),
      .released_i    (released),
      .input_write_i (input_write_i && writable),
      .input_word_i,
      .input_data_i,
      .input_strobe_i,
      .output_word_i,
      .output_data_o,
`ifdef ISOCORE_RANDOM
      .write_i       (byte_write || noise_write),
      .write_addr_i  (noise_write ? noise_addr : byte_write_addr),
      .write_data_i  (noise_write ? noise_data : byte_write_data),
`else
      .write_i       (byte_write),
      .write_addr_i  (byte_write_addr),
      .write_data_i  (byte_write_data),
`endif
      .read_addr_i   (byte_read_addr),
      .read_data_o   (byte_read_data),
      .written_o     (written),
      .written_word_o(written_word)
  );

  isocore_input_guard u_input_guard (
      .clk_i,
      .rst_ni      (units_rst_n),
      .write_i     (written),
      .write_word_i(written_word),
      .by_host_i   (!busy_o),
`ifdef ISOCORE_LOADABLE
      .start_i     (started),
      .size_i      (input_size),
      .feeds_i     (fed),
`else
      .start_i     (accepted),
      .operation_i,
      .feeds_i     (feeds),
`endif
`ifdef ISOCORE_RANDOM
      .last_byte_o (last_input),
`endif
      .scanning_o  (scanning),
      .missing_o   (missing)
  );
endmodule
