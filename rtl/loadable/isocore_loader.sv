// Takes a program from the host, as a stream of 32-bit words, and checks it.
//
// A load first wipes the core, and fills both RAMs with zeros. The stream is then:
//
//   tag                 the boot ROM's, which says what hardware the program was compiled for
//   id, in two words    and the FEATURES register; the core only reports these
//   count, items        notes for the driver, which the core only checks
//   count, items        the program's words
//   count, items        its constants
//   check               the CRC-32 of all the words before
//
// Only LoadDone lets a program run, and only a right check leads there.
module isocore_loader
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_load_pkg::*;
  import isocore_program_pkg::*;
#(
    localparam int WordColumns     = columns_of($bits(instruction_t)),
    localparam int ConstantColumns = columns_of(Halves * Width),
    localparam int Deepest         = RomWords > ConstantWords ? RomWords : ConstantWords,
    localparam int PlaceBits       = $clog2(Deepest > MostNotes ? Deepest : MostNotes)
) (
    input  logic        clk_i,
    input  logic        rst_ni,      // forgets the program, and opens the lock
    input  logic        load_i,      // begins a load, unless the core is locked
    input  logic        lock_i,
    input  logic        write_i,     // the stream's next word; ignored unless LoadOpen
    input  logic [31:0] data_i,
    input  logic        wiping_i,    // from the cycle after begins_o
    output logic        begins_o,    // the core must wipe itself
    output load_e       state_o,
    output logic        locked_o,
    output logic [63:0] id_o,        // zero unless LoadDone, as is the next
    output logic [31:0] features_o,

    output logic [    WordColumns-1:0] word_write_o,      // the write ports of the two RAMs
    output logic [ConstantColumns-1:0] constant_write_o,
    output logic [      PlaceBits-1:0] place_o,
    output logic [               31:0] data_o
);
  localparam int ColumnBits = $clog2(WordColumns + ConstantColumns);
  localparam logic [31:0] Polynomial = 32'hedb88320;

  typedef enum logic [2:0] {
    Tag,
    IdLow,
    IdHigh,
    Features,
    Count,
    Items,
    Check
  } step_e;

  typedef enum logic [1:0] {
    Notes,
    Words,
    Constants
  } section_e;

  typedef struct packed {
    load_e                 load;
    step_e                 step;
    section_e              section;
    logic [PlaceBits-1:0]  place;
    logic [PlaceBits-1:0]  last_place;
    logic [ColumnBits-1:0] column;
    logic [31:0]           crc;         // inverted, so that it starts at zero
    logic [63:0]           id;
    logic [31:0]           features;
  } state_t;

  function automatic logic [31:0] crc_after(logic [31:0] crc, logic [31:0] word);
    logic [31:0] rest;
    rest = ~crc ^ word;
    for (int i = 0; i < 32; i++) rest = (rest >> 1) ^ (rest[0] ? Polynomial : '0);
    return ~rest;
  endfunction

  state_t state_d, state_q;
  logic [31:0] room;
  logic [ColumnBits-1:0] last_column;
  logic erasing, open, takes, taken_q, stores;

  assign state_o = state_q.load;
  assign erasing = state_o == LoadErasing;
  assign open = state_o == LoadOpen;
  assign begins_o = load_i && !locked_o;
  assign takes = rst_ni && write_i && open && !locked_o && !load_i;
  assign stores = taken_q && open && state_q.step == Items;
  assign {id_o, features_o} = state_o == LoadDone ? {state_q.id, state_q.features} : '0;
  assign place_o = state_q.place;
  assign word_write_o =
      erasing ? '1 : WordColumns'(stores && state_q.section == Words) << state_q.column;
  assign constant_write_o =
      erasing ? '1 : ConstantColumns'(stores && state_q.section == Constants) << state_q.column;

  always_comb begin
    case (state_q.section)
      Words: {room, last_column} = {32'(RomWords), ColumnBits'(WordColumns - 1)};
      Constants: {room, last_column} = {32'(ConstantWords), ColumnBits'(ConstantColumns - 1)};
      default: {room, last_column} = {32'(MostNotes), ColumnBits'(0)};
    endcase
  end

  always_comb begin
    state_d = state_q;
    if (erasing) begin
      if (state_q.place != PlaceBits'(Deepest - 1)) state_d.place = state_q.place + 1'b1;
      else if (!wiping_i) state_d.load = LoadOpen;
    end else if (taken_q && open) begin
      state_d.crc  = crc_after(state_q.crc, data_o);
      state_d.step = step_e'(state_q.step + 1'b1);
      case (state_q.step)
        Tag: if (data_o != 32'(ProgramTag)) state_d.load = LoadForeign;
        IdLow: state_d.id[31:0] = data_o;
        IdHigh: state_d.id[63:32] = data_o;
        Features: state_d.features = data_o;
        Count: begin
          {state_d.place, state_d.last_place} = {PlaceBits'(0), PlaceBits'(data_o) - 1'b1};
          if (data_o == '0 || data_o > room) state_d.load = LoadDamaged;
        end
        Items: begin
          state_d.step   = Items;
          state_d.column = state_q.column + 1'b1;
          if (state_q.column == last_column) begin
            {state_d.place, state_d.column} = {state_q.place + 1'b1, ColumnBits'(0)};
            if (state_q.place == state_q.last_place) begin
              state_d.step    = state_q.section == Constants ? Check : Count;
              state_d.section = section_e'(state_q.section + 1'b1);
            end
          end
        end
        default: state_d.load = data_o == state_q.crc ? LoadDone : LoadDamaged;
      endcase
    end
    if (begins_o || !rst_ni) state_d = '0;
    if (begins_o && rst_ni) state_d.load = LoadErasing;
  end

  // Keys cross the same wires of the bus, so only a word of the stream is kept.
  always_ff @(posedge clk_i) begin
    state_q  <= state_d;
    taken_q  <= takes;
    data_o   <= takes ? data_i : '0;
    locked_o <= rst_ni && (locked_o || lock_i);
  end
endmodule
