// The two continuous health tests of NIST SP 800-90B, section 4.4, on samples of one bit.
//
// The repetition count test fails a run of RepeatCutoff equal samples. The adaptive proportion test
// fails a window in which either value comes ShareCutoff times.
module isocore_health_tests
  import isocore_program_pkg::*;
(
    input  logic clk_i,
    input  logic clear_i,   // forgets every sample; the next begins a window
    input  logic valid_i,
    input  logic sample_i,
    output logic fails_o    // a cycle after the sample that fails a test
);
  localparam int WindowBits = $clog2(NoiseWindow);
  localparam int RunBits = $clog2(RepeatCutoff + 1);

  typedef struct packed {
    logic                  last;
    logic [RunBits-1:0]    run;
    logic [WindowBits-1:0] seen;
    logic [WindowBits:0]   ones;
    logic                  whole;  // `ones` is that of a whole window
  } state_t;

  state_t state_d, state_q;
  logic repeats, leans;

  assign repeats = int'(state_q.run) >= RepeatCutoff;
  assign leans = int'(state_q.ones) >= ShareCutoff || int'(state_q.ones) <= NoiseWindow - ShareCutoff;
  assign fails_o = repeats || (state_q.whole && leans);

  always_comb begin
    state_d = state_q;
    state_d.whole = valid_i && state_q.seen == '1;
    if (valid_i) begin
      state_d.last = sample_i;
      state_d.run  = (sample_i == state_q.last ? state_q.run : '0) + 1'b1;
      state_d.seen = state_q.seen + 1'b1;
      state_d.ones = (state_q.seen == '0 ? '0 : state_q.ones) + (WindowBits + 1)'(sample_i);
    end
    if (clear_i) state_d = '0;
  end

  always_ff @(posedge clk_i) state_q <= state_d;
endmodule
