// Gives an operation fresh noise, if its start asks for any input to be drawn.
//
// Every start has draw_i written into the buffer, just after the host's inputs. If that is not zero,
// the operation is held back while noise_i is sampled, once in each cycle. The first window is the
// start-up test, and is dropped. The next NoiseSamples follow that byte, lowest bit first, and the
// program hashes them. It starts only if every sample has passed the health tests.
//
// No sample is taken while a program runs, and nothing of one is kept here after the draw. So a
// program can neither see nor touch the noise of a later start.
module isocore_sampler
  import isocore_config_pkg::*;
  import isocore_program_pkg::*;
(
    input  logic       clk_i,
    input  logic       rst_ni,        // the core's own, which alone clears failed_o
    input  logic       units_rst_ni,  // ends a draw
    input  logic       noise_i,
    input  logic [7:0] draw_i,
    input  logic [7:0] operation_i,
    input  logic       accepted_i,    // a start
    input  logic       feeds_i,       // it is for a piece of a message, so nothing is drawn
    output logic       holds_o,       // with accepted_i: the program must wait for drawn_o
    output logic       drawing_o,     // from the next cycle, up to and with drawn_o
    output logic       drawn_o,
    output logic [7:0] operation_o,   // operation_i, but it keeps its value through a draw
    output logic       fault_o,       // the draw has failed
    output logic       failed_o,      // a health test has failed, so every draw will

    input  logic                  scanning_i,   // two cycles after a start, if there are inputs
    input  logic [BufferBits-1:0] last_byte_i,  // of those inputs
    output logic                  write_o,      // to the buffer, before the byte unit can
    output logic [BufferBits-1:0] write_addr_o,
    output logic [           7:0] write_data_o
);
  localparam int Samples = NoiseWindow + NoiseSamples;
  // A sample takes a cycle to reach the tests, and their verdict two more to reach failed_o.
  localparam int LastAge = Samples + 2;
  localparam int AgeBits = $clog2(LastAge + 1);

  if (DrawCycles != LastAge + 1) begin : gen_bad_latency
    $error("the compiler and the sampler disagree on the cycles of a draw");
  end

  typedef struct packed {
    logic [1:0]            started;    // one and two cycles ago
    logic                  drawing;
    logic [7:0]            operation;
    logic [AgeBits-1:0]    age;        // of the draw; sample n is on noise_i at age n
    logic                  valid;
    logic                  sample;
    logic                  whole;      // `data` is a byte of noise
    logic [7:0]            data;       // draw_i, and then the last eight samples
    logic                  has_room;
    logic [BufferBits-1:0] place;      // of the last byte written
  } state_t;

  state_t state_d, state_q;
  logic starts, marks, fails;

  assign starts = accepted_i && !feeds_i;
  assign holds_o = starts && draw_i != '0;
  assign drawing_o = state_q.drawing;
  assign drawn_o = drawing_o && state_q.age == AgeBits'(LastAge) && !failed_o;
  assign operation_o = drawing_o ? state_q.operation : operation_i;
  assign fault_o = drawing_o && failed_o;

  // An operation that draws nothing may leave no room after its inputs.
  assign marks = state_q.started[1] && scanning_i;
  assign write_addr_o = (marks ? last_byte_i : state_q.place) + 1'b1;
  assign write_o = (marks || (state_q.whole && state_q.has_room)) && int'(write_addr_o) < InputBytes;
  assign write_data_o = state_q.data;

  isocore_health_tests u_tests (
      .clk_i,
      .clear_i (!drawing_o || !rst_ni),
      .valid_i (state_q.valid),
      .sample_i(state_q.sample),
      .fails_o (fails)
  );

  always_comb begin
    state_d = state_q;
    state_d.started = {state_q.started[0], starts};
    state_d.valid = drawing_o && state_q.age < AgeBits'(Samples);
    state_d.sample = state_d.valid && noise_i;
    state_d.whole = state_q.valid && state_q.age > AgeBits'(NoiseWindow) && state_q.age[2:0] == '0;
    if (drawing_o) state_d.age = state_q.age + 1'b1;
    if (state_q.valid) state_d.data = {state_q.sample, state_q.data[7:1]};
    if (write_o) {state_d.has_room, state_d.place} = {1'b1, write_addr_o};
    if (starts) begin
      {state_d.drawing, state_d.operation, state_d.data} = {holds_o, operation_i, draw_i};
      state_d.has_room = 1'b0;
    end
    if (drawn_o || !units_rst_ni || !rst_ni) state_d = '0;
  end

  always_ff @(posedge clk_i) begin
    state_q  <= state_d;
    failed_o <= rst_ni && (failed_o || fails);
  end
endmodule
