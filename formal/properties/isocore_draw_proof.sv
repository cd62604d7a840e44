// The sampler, for any noise, starts and resets: no program starts on noise that failed a test, a
// failure lasts, and no noise is kept. The induction looks back over a whole draw.
module isocore_draw_proof
  import isocore_config_pkg::*;
  import isocore_program_pkg::*;
(
    input logic                  clk_i,
    input logic                  rst_ni,
    input logic                  units_rst_ni,
    input logic                  noise_i,
    input logic [           7:0] draw_i,
    input logic [           7:0] operation_i,
    input logic                  accepted_i,
    input logic                  feeds_i,
    input logic                  scanning_i,
    input logic [BufferBits-1:0] last_byte_i
);
  logic [BufferBits-1:0] write_addr_o;
  logic [7:0] operation_o, write_data_o;
  logic holds_o, drawing_o, drawn_o, fault_o, failed_o, write_o;

  isocore_sampler u_sampler (.*);

  localparam int Samples = NoiseWindow + NoiseSamples;

  // The samples of the latest draw, as the port had them, and the tests as the standard has them.
  logic [Samples-1:0] samples_q;
  logic [$clog2(Samples+1)-1:0] count_q;
  logic live_q = 1'b0, was_drawing_q = 1'b0, had_failed_q = 1'b0, is_sound;

  always_comb begin
    is_sound = 1'b1;
    for (int k = 0; k + RepeatCutoff <= Samples; k++) begin
      if (samples_q[k+:RepeatCutoff] == '0 || samples_q[k+:RepeatCutoff] == '1) is_sound = 1'b0;
    end
    for (int k = 0; k < Samples; k += NoiseWindow) begin
      if ($countones(samples_q[k+:NoiseWindow]) >= ShareCutoff) is_sound = 1'b0;
      if ($countones(~samples_q[k+:NoiseWindow]) >= ShareCutoff) is_sound = 1'b0;
    end
  end

  always_ff @(posedge clk_i) begin
    {live_q, was_drawing_q} <= {1'b1, drawing_o};
    had_failed_q <= live_q && rst_ni && failed_o;
    if (!drawing_o) count_q <= '0;
    else if (count_q < Samples) {samples_q[count_q], count_q} <= {noise_i, count_q + 1'b1};
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    if (drawing_o) assume (!accepted_i);  // the core is busy, as zeroize_random shows

    if (live_q) begin
      if (drawn_o) every_sample_passed : assert (count_q == Samples && is_sound);
      if (had_failed_q) a_failure_lasts : assert (failed_o && !drawn_o);
      if (write_o) only_inputs_are_written : assert (write_addr_o < InputBytes);
      if (!drawing_o && !was_drawing_q) begin
        no_noise_is_kept :
        assert ({u_sampler.state_q.sample, write_data_o, u_sampler.u_tests.state_q} == '0);
      end

      if (!failed_o) assert (u_sampler.state_q.age < DrawCycles);
      if (!drawing_o) assert ({u_sampler.state_q.age, u_sampler.state_q.valid} == '0);
    end

    a_draw_passes : cover (live_q && drawn_o);
    a_draw_fails : cover (live_q && fault_o);
  end
endmodule
