// Finds an operation whose inputs were not all written since they were last erased.
//
// Each input byte has a bit in a small RAM. A write by the host sets it, and a write by the core
// (which is how an operation and the wipe erase) clears it. As an operation begins, a scan reads
// the bits of its inputs, four a cycle. The operation erases one byte a cycle, from the same end
// and later, so the scan stays ahead of it and costs no time.
module isocore_input_guard
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
`ifndef ISOCORE_LOADABLE
  import isocore_program_pkg::*;
`endif
(
    input logic clk_i,
    input logic rst_ni,

    input logic [           3:0] write_i,       // the buffer's write port: a bit for each byte
    input logic [BufferBits-3:0] write_word_i,  // its address, in 32-bit words
    input logic                  by_host_i,     // else the core is writing

    input  logic       start_i,      // begins the scan of operation_i's inputs
`ifdef ISOCORE_LOADABLE
    input  logic [BufferBits-1:0] size_i,  // of those inputs, as the program gives it
`else
    input  logic [7:0] operation_i,
`endif
    input  logic       feeds_i,      // it needs a piece of a message instead
`ifdef ISOCORE_RANDOM
    output logic [BufferBits-1:0] last_byte_o,  // of the inputs, while scanning
`endif
    output logic       scanning_o,   // the inputs are not yet known to be complete
    output logic       missing_o     // only while scanning
);
  localparam int Words = InputBytes > 4 ? InputBytes / 4 : 2;
  localparam int WordBits = $clog2(Words);

  typedef struct packed {
    logic                reading;
    logic [WordBits-1:0] word;
    logic [WordBits-1:0] last_word;
    logic [1:0]          last_lane;  // of the inputs' last byte
    logic [3:0]          needed;     // the bytes of the word just read that are inputs
    logic                missing;
  } state_t;

  state_t state_d, state_q;
  logic [WordBits+1:0] last_byte;
  logic [3:0] written, last_lanes;
  logic among_inputs, has_inputs, at_last_word;

  assign among_inputs = 32'(write_word_i) < InputBytes / 4;
  assign at_last_word = state_q.word == state_q.last_word;
  assign last_lanes = ~(4'b1110 << state_q.last_lane);
  assign scanning_o = state_q.reading || state_q.needed[0] || state_q.missing;
  assign missing_o = state_q.missing;
`ifdef ISOCORE_RANDOM
  assign last_byte_o = BufferBits'({state_q.last_word, state_q.last_lane});
`endif

  for (genvar k = 0; k < 4; k++) begin : gen_lane
    isocore_ram #(
        .Width(1),
        .Depth(Words)
    ) u_written (
        .clk_i,
        .write_i     (write_i[k] && among_inputs),
        .write_addr_i(WordBits'(write_word_i)),
        .write_data_i(by_host_i),
        .read_addr_i (state_q.word),
        .read_data_o (written[k])
    );
  end

  always_comb begin
`ifdef ISOCORE_LOADABLE
    {has_inputs, last_byte} = {size_i != '0, (WordBits + 2)'(size_i) - 1'b1};
`else
    {has_inputs, last_byte} = '0;
    for (int k = 0; k < Operations; k++) begin
      if (operation_i == 8'(k)) begin
        has_inputs = InputSizes[InputSizeBits*k+:InputSizeBits] != '0;
        last_byte  = InputSizes[InputSizeBits*k+:WordBits+2] - 1'b1;
      end
    end
`endif
    if (Extended && feeds_i) {has_inputs, last_byte} = {1'b1, (WordBits + 2)'(PieceBytes - 1)};
  end

  always_comb begin
    state_d = state_q;
    state_d.needed = !state_q.reading ? '0 : at_last_word ? last_lanes : '1;
    state_d.missing = |(state_q.needed & ~written);
    if (start_i) begin
      state_d.reading = has_inputs;
      state_d.word = '0;
      {state_d.last_word, state_d.last_lane} = last_byte;
    end else if (state_q.reading) begin
      state_d.reading = !at_last_word;
      state_d.word = state_q.word + 1'b1;
    end
    if (!rst_ni) state_d = '0;
  end

  always_ff @(posedge clk_i) state_q <= state_d;

`ifndef SYNTHESIS
  logic armed;

  isocore_armed u_armed (
      .armed_o(armed),
      .*
  );

  always_ff @(posedge clk_i) begin
    if (armed && scanning_o) begin
      assert (!start_i && !(by_host_i && write_i != '0))
      else $error("the host reaches the inputs during their scan");
    end
  end
`endif
endmodule
