// The whole trimmer at a reduced width: from any state, with every operand, any starts that keep
// the start rule, and any resets. The induction looks back over a whole run.
module isocore_trimmer_proof #(
    parameter int Prime      = 29,
    parameter int Steps      = 3,
    parameter int StepBits   = 2,
    parameter int SliceWidth = 3,
    localparam int PrimeBits = $clog2(Prime),
    localparam int GuardBits = Steps * StepBits,
    localparam int Width     = PrimeBits + GuardBits,
    localparam int TagBits   = 1
) (
    input logic               clk_i,
    input logic               rst_ni,
    input logic               valid_i,
    input logic [TagBits-1:0] tag_i,
    input logic [  Width-1:0] a_i
);
  localparam int Notice = 2;  // cycles from an announcement to its operand, or its result
  localparam int WipeCycles = 3;
  localparam int Slices = (Width + SliceWidth - 1) / SliceWidth;
  localparam int Latency = Steps + Slices;
  typedef logic [Width:0] long_t;

  logic valid_o;
  logic [TagBits-1:0] tag_o, tag_q;
  logic [PrimeBits:0] result_o;

  isocore_trimmer #(
      .Width     (Width),
      .PrimeBits (PrimeBits),
      .Prime     (PrimeBits'(Prime)),
      .Steps     (Steps),
      .StepBits  (StepBits),
      .Latency   (Latency),
      .TagBits   (TagBits),
      .SliceWidth(SliceWidth)
  ) u_trimmer (
      .*
  );

  logic [Latency+Notice:1] ages_q = '0;  // bit n: a start n cycles ago, and no reset since
  logic [WipeCycles-1:0] wiping_q = '0;  // bit n: a reset n + 1 cycles ago, and no start since
  logic [Width-1:0] a_q;
  logic live_q = 1'b0, done, wiped;

  assign done = ages_q[Latency+Notice];
  assign wiped = wiping_q[WipeCycles-1] && wiping_q[WipeCycles-2:0] == '0;

  always_ff @(posedge clk_i) begin
    live_q <= 1'b1;
    ages_q <= rst_ni ? $bits(ages_q)'({ages_q, valid_i}) : '0;
    wiping_q <= rst_ni && valid_i ? '0 : WipeCycles'({wiping_q, !rst_ni});
    if (valid_i) tag_q <= tag_i;
    if (ages_q[Notice]) a_q <= a_i;
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    if (valid_i) assume (ages_q[Latency-1:1] == '0);
    if (ages_q[Notice]) assume (a_i < Prime << GuardBits);

    if (live_q) once_and_on_time : assert (valid_o == ages_q[Latency]);
    if (ages_q[Latency]) own_tag : assert (tag_o == tag_q);
    if (done) in_range : assert (result_o < 2 * Prime);
    if (done) begin
      quotient :
      assert ((long_t'(result_o) << GuardBits) % long_t'(Prime) == long_t'(a_q) % long_t'(Prime));
    end
    above_the_prime_then_another : cover (done && result_o > Prime && ages_q[Notice]);

    assert (live_q || {ages_q, wiping_q} == '0);
    if (live_q) assert (u_trimmer.ages_q == ages_q[Latency+1:1]);
    if (live_q && !u_trimmer.wipe_q && !u_trimmer.wipes[0]) begin
      assert (u_trimmer.gen_slice[0].steps_q == (ages_q[Notice+1+:Steps] != '0));
    end

    // Every flip-flop of the unit is named here or below.
    if (wiped) begin
      control_wiped :
      assert ({u_trimmer.ages_q, tag_o, u_trimmer.wipe_q, u_trimmer.wipes, u_trimmer.loads,
               u_trimmer.number} == '0);
    end
    wipe_ends : cover (wiped);
  end

  `define SLICE u_trimmer.gen_slice[k]

  for (genvar k = 0; k < Slices; k++) begin : gen_slice
    always_comb begin
      if (wiped) slice_wiped : assert ({`SLICE.steps_q, `SLICE.dropped, `SLICE.carry_in} == '0);
    end
  end
endmodule
