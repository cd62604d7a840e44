// Holds a loadable core's program and constants, and stands between them and the boot ROMs.
//
// During a wipe every word and constant comes from the boot ROMs, which no load can change. So a
// loaded program has no part in the wipe. Nor can it write to its own RAMs.
module isocore_program_store
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_load_pkg::*;
  import isocore_program_pkg::*;
#(
    localparam int ConstantBits = $clog2(ConstantWords)
) (
    input  logic        clk_i,
    input  logic        rst_ni,
    input  logic        load_i,           // these eight are the core's own ports
    input  logic        lock_i,
    input  logic        program_write_i,
    input  logic [31:0] program_data_i,
    output logic [ 2:0] load_state_o,
    output logic        locked_o,
    output logic [63:0] program_id_o,
    output logic [31:0] features_o,

    input  logic wiping_i,
    output logic begins_o,  // a load begins, so the core must wipe itself
    output logic loaded_o,  // the RAMs hold a whole program

    input  logic                    fetch_i,          // each RAM is read as its ROM is
    input  logic [ AddressBits-1:0] address_i,
    input  instruction_t            boot_word_i,
    output instruction_t            fetched_o,
    input  logic                    constant_read_i,
    input  logic [ConstantBits-1:0] constant_addr_i,
    input  logic [Halves*Width-1:0] boot_constant_i,
    output logic [Halves*Width-1:0] constant_o,

    input  instruction_t          issued_i,
    output logic                  forges_o,  // it would end with a status that is the hardware's
    input  logic                  start_i,   // an operation is accepted
    input  logic                  feeds_i,   // it needs a piece of a message instead
    output logic                  started_o, // a cycle after start_i
    output logic                  fed_o,     // feeds_i, with started_o
    output logic [BufferBits-1:0] size_o     // the bytes of its inputs, with started_o
);
  localparam int Deepest = RomWords > ConstantWords ? RomWords : ConstantWords;
  localparam int PlaceBits = $clog2(Deepest > MostNotes ? Deepest : MostNotes);

  instruction_t word;
  load_e state;
  logic [Halves*Width-1:0] constant;
  logic [columns_of($bits(instruction_t))-1:0] word_write;
  logic [columns_of(Halves*Width)-1:0] constant_write;
  logic [PlaceBits-1:0] place;
  logic [31:0] data;
  logic unused_bits;

  isocore_loader u_loader (
      .clk_i,
      .rst_ni,
      .load_i,
      .lock_i,
      .write_i         (program_write_i),
      .data_i          (program_data_i),
      .wiping_i,
      .begins_o,
      .state_o         (state),
      .locked_o,
      .id_o            (program_id_o),
      .features_o,
      .word_write_o    (word_write),
      .constant_write_o(constant_write),
      .place_o         (place),
      .data_o          (data)
  );

  isocore_load_ram #(
      .Width($bits(instruction_t)),
      .Depth(RomWords)
  ) u_words (
      .clk_i,
      .write_i     (word_write),
      .write_addr_i(AddressBits'(place)),
      .write_data_i(data),
      .en_i        (fetch_i),
      .addr_i      (address_i),
      .data_o      (word)
  );

  // It is read while it is erased too, so that its output keeps no constant of the last program.
  isocore_load_ram #(
      .Width(Halves * Width),
      .Depth(ConstantWords)
  ) u_constants (
      .clk_i,
      .write_i     (constant_write),
      .write_addr_i(ConstantBits'(place)),
      .write_data_i(data),
      .en_i        (constant_read_i || !loaded_o),
      .addr_i      (constant_addr_i),
      .data_o      (constant)
  );

  assign load_state_o = state;
  assign loaded_o = state == LoadDone;
  assign fetched_o = wiping_i ? boot_word_i : word;
  assign constant_o = wiping_i ? boot_constant_i : constant;
  // Else a program could tell the host that the core had wiped itself, when it had not.
  assign forges_o = !wiping_i && issued_i.op == OpHalt && issued_i.d[2:0] > StatusUnknownOperation;
  // An operation's entry is a `jump`, which has these fields to spare.
  assign size_o = word.op == OpJump ? BufferBits'({word.f, word.d}) : '0;
  assign unused_bits = ^{issued_i, place};

  always_ff @(posedge clk_i) {started_o, fed_o} <= {start_i, feeds_i};
endmodule
