// The multiplier bank, under any traffic that keeps the start rule, and any resets.
//
// The solver picks one cycle to watch. Latency cycles later, a product is announced if and only if
// one was started, with its own tag. It then comes from its own lane. With Whole set, its value is
// checked too.
module isocore_bank_proof
  import isocore_config_pkg::*;
  import isocore_slice_pkg::*;
#(
    parameter bit Whole = 1'b0
) (
    input logic                    clk_i,
    input logic                    rst_ni,
    input logic                    watch_i,
    input logic                    guided_i,  // high in the search for covers, and else free
    input logic                    valid_i,
    input logic [RegisterBits-1:0] tag_i,
    input logic [       Width-1:0] a_i,
    input logic [       Width-1:0] b_i
);
  localparam bit Systolic = MultKind == 128'("systolic");
  localparam int Phases = LanePhases;
  localparam int Turns = Lanes / Phases;
  localparam int Interval = LaneInterval;
  localparam int LongAgo = Interval + 1;
  localparam int Notice = 2;  // cycles from an announcement to its operands, or its product
  localparam int Finished = LaneLatency + Notice;
  typedef logic [$clog2(Finished+2)-1:0] age_t;

  logic [RegisterBits-1:0] tag_o;
  logic [Width-1:0] product_o;
  logic [slices(Width)-1:0] makes_o, passes_o;
  logic valid_o;

  isocore_mult_bank #(
      .Kind       (MultKind),
      .Lanes      (Lanes),
      .Width      (Width),
      .TagBits    (RegisterBits),
      .Latency    (LaneLatency),
      .Interval   (Interval),
      .Phases     (Phases),
      .ModulusBits(ModulusBits),
      .Modulus    (Modulus),
      .Digits     (Digits),
      .DigitBits  (DigitBits),
      .RowBits    (RowBits),
      .LimbBits   (LimbBits),
      .ZeroBits   (ZeroBits),
      .LogicStages(LogicStages),
      .DspStages  (DspStages)
  ) u_bank (
      .*
  );

  function automatic logic one_hot(logic [Lanes-1:0] bits);
    return bits != '0 && (bits & (bits - 1'b1)) == '0;
  endfunction

  function automatic age_t older(age_t age);
    return age == LongAgo ? age : age + 1'b1;
  endfunction

  // The start rule as the program checker has it: the ages of each phase's latest starts.
  age_t [Phases-1:0][Turns-1:0] recent_q;  // oldest first
  age_t [Lanes-1:0] since_q;
  logic live_q = 1'b0, phase_q;

  always_ff @(posedge clk_i) begin
    live_q  <= 1'b1;
    phase_q <= rst_ni && Systolic && !phase_q;
    for (int phase = 0; phase < Phases; phase++) begin
      for (int n = 0; n < Turns; n++) begin
        if (!rst_ni) recent_q[phase][n] <= LongAgo;
        else if (!valid_i || phase != phase_q) recent_q[phase][n] <= older(recent_q[phase][n]);
        else recent_q[phase][n] <= n + 1 < Turns ? older(recent_q[phase][(n+1)%Turns]) : 1;
      end
    end
    for (int k = 0; k < Lanes; k++) begin
      since_q[k] <= !rst_ni ? LongAgo : u_bank.start[k] ? 1 : older(since_q[k]);
    end
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    if (live_q && valid_i) assume (recent_q[Systolic&&phase_q][0] >= Interval);
    if (!valid_i) no_lane_starts_unasked : assert (u_bank.start == '0);
    if (live_q) assert (Systolic || !phase_q);
  end

  for (genvar k = 0; k < Lanes; k++) begin : gen_lane
    localparam int Phase = k % Phases;

    always_comb begin
      if (live_q) begin
        // The bank itself asserts that one lane starts, and that this count of it is then zero.
        assert (u_bank.gen_contract[k].busy_q
            == (since_q[k] < Interval ? Interval - since_q[k] : 0));
        assert (since_q[k] != '0 && since_q[k] <= LongAgo);
        assert (u_bank.due_q[k] == (Phase == phase_q));
        if (Systolic && since_q[k] != LongAgo) assert (since_q[k][0] == (Phase != phase_q));
        for (int other = 0; other < k; other++) begin
          assert (since_q[k] == LongAgo || since_q[k] != since_q[other]);
        end
      end
    end

    // Lanes wait in the order of their last starts.
    logic [Turns-1:0] turns;
    for (genvar n = 0; n < Turns; n++) begin : gen_turn
      localparam int Lane = (k + n * Phases) % Lanes;
      assign turns[n] = u_bank.turn_q[Lane];
      always_comb if (live_q && turns[0]) assert (since_q[Lane] == recent_q[Phase][n]);
    end
    always_comb if (live_q) assert (one_hot(turns));
  end

  // The watched cycle. Its age is zero while there is none.
  age_t age_q = '0;
  logic [RegisterBits-1:0] tag_q;
  logic [$clog2(Lanes+1)-1:0] lane_q;
  logic [Width-1:0] a_q, b_q;
  logic valid_q, flying, due;

  assign flying = age_q != '0 && valid_q;
  assign due = age_q == LaneLatency;

  always_ff @(posedge clk_i) begin
    age_q <= !rst_ni || age_q == Finished ? '0 : age_q + age_t'(age_q != '0 || watch_i);
    if (age_q == Notice) {a_q, b_q} <= {a_i, b_i};
    if (age_q == '0) begin
      {valid_q, tag_q} <= {valid_i, tag_i};
      for (int k = 0; k < Lanes; k++) if (u_bank.start[k]) lane_q <= k;
    end
  end

  // Covers lie too deep for a blind search, so it is given the densest traffic that is allowed.
  always_comb begin
    if (guided_i && live_q) begin
      assume (rst_ni && valid_i == (recent_q[Systolic&&phase_q][0] >= Interval));
      assume (watch_i == u_bank.start[Lanes-1]);
    end
  end

  logic [LaneLatency-1:0] in_flight;
  logic was_reset_q = 1'b0;

  assign in_flight = u_bank.u_tags.gen_stages.valid_q;
  always_ff @(posedge clk_i) was_reset_q <= !rst_ni;

  always_comb begin
    assert (age_q <= Finished && (live_q || age_q == '0));
    if (was_reset_q) reset_drops_products : assert (in_flight == '0);
    if (due) once_and_on_time : assert (valid_o == valid_q);
    if (due && valid_q) own_destination : assert (tag_o == tag_q);
    if (age_q != '0 && age_q <= LaneLatency) assert (in_flight[age_q-1] == valid_q);
    if (flying) assert (lane_q < Lanes);
    if (flying && age_q <= Interval) assert (since_q[lane_q] == age_q);
    last_lane_finishes : cover (due && valid_q && lane_q == Lanes - 1);
    lane_restarts_at_once : cover (flying && u_bank.start[lane_q] && age_q < Interval + Phases);
  end

  // Between two ages, the watched product travels down an isocore_delay, with this tag.
  `define TRAVELS(line, entered, left, tag) \
      for (genvar n = 0; n < (left) - (entered); n++) begin \
        always_comb begin \
          if (flying && age_q == entered + 1 + n) begin \
            assert (line.gen_stages.valid_q[n] && line.u_tags.gen_stages.data_q[n] == tag); \
          end \
        end \
      end

  `TRAVELS(u_bank.u_tags, 0, LaneLatency, tag_q)

  if (Systolic) begin : gen_systolic
    `define MULT u_bank.gen_systolic.u_mult

    for (genvar k = 0; k < Lanes; k++) begin : gen_lane
      localparam int Ends = Notice + 2 * Digits + 2;

      always_comb begin
        if (live_q) begin
          assert (`MULT.gen_array[k/2*2].u_array.gen_lane[k%2].left_q
              == (since_q[k] > Notice && since_q[k] < Ends ? Ends - since_q[k] : 0));
        end
      end
    end

    `TRAVELS(`MULT.u_lane, 1, LaneLatency, lane_q)

    for (genvar k = 0; k < slices(Width); k++) begin : gen_slice
      always_comb begin
        if (flying && age_q == Finished - 1) begin
          own_lane : assert (`MULT.u_turns.copies_o[k] == {1'b1, $clog2(Lanes)'(lane_q)});
        end
      end
    end
  end else begin : gen_wide
    `define MULT u_bank.gen_wide.u_mult
    `include "isocore_shape.svh"

    localparam int Behind = 1 + DspStages;  // cycles by which an array's steps trail their start
    localparam int ReducerLate =
        isocore_wide_pkg::QuotientLoop + isocore_wide_pkg::reducer_stages(Shape);

    for (genvar k = 0; k < Lanes; k++) begin : gen_lane
      // The lane's step, from 1. Index n is that of n cycles ago.
      age_t [Behind:0] since;
      age_t [Behind:1] earlier_q;
      age_t step;
      logic [1:0] keeps;

      assign since = {earlier_q, since_q[k]};
      assign step = since[Behind];
      assign keeps = {
        `MULT.gen_lane[k].u_lane.u_reducer.u_keep.data_o, `MULT.gen_lane[k].u_lane.u_array.keep_i
      };

      always_ff @(posedge clk_i) begin
        earlier_q <= rst_ni ? since[Behind-1:0] : {Behind{age_t'(LongAgo)}};
      end

      always_comb begin
        if (live_q) begin
          own_steps : assert (keeps[0] == (step < Digits));
          if (keeps[0]) assert (`MULT.gen_lane[k].u_lane.left_q == Digits - 1 - step);
        end
      end

      // The tile's proof assumes this of both arrays, once the first reset has reached them.
      for (genvar array = 0; array < 2; array++) begin : gen_run
        logic [7:0] steps;
        age_t late_step;
        logic reached, known;

        isocore_past #(array * ReducerLate, 1 + $bits(age_t)) u_late (
            clk_i, {live_q, step}, {reached, late_step}
        );
        isocore_run_length u_run (clk_i, keeps[array] || !reached, known, steps);

        always_comb begin
          if (known) at_most_one_product_a_step : assert (steps < Digits);
          if (reached && keeps[array]) assert (known && steps < late_step && late_step < Digits);
          assert (reached || !known);
        end
      end

      always_comb begin
        if (flying && age_q == 1) own_start : assert (`MULT.start_i[k] == (lane_q == k));
      end
    end

    // The tree's proof goes on from here.
    `TRAVELS(`MULT.u_ending, 1, Behind + Digits, lane_q)

    always_comb begin
      if (flying && age_q == Behind + Digits) begin
        own_lane : assert (`MULT.u_ending.valid_o && `MULT.u_ending.tag_o == lane_q);
      end
    end
  end

  if (Whole) begin : gen_whole
    localparam int Wide = Width + Digits * DigitBits;
    localparam logic [Wide-1:0] Prime = Bound >> GuardBits;

    logic [Width-1:0] result;
    logic [Wide-1:0] scaled, plain;
    logic done;

    isocore_joined #(Width) u_joined (product_o, makes_o, passes_o, result);
    assign scaled = Wide'(result) << Digits * DigitBits;
    assign plain = Wide'(a_q) * Wide'(b_q);
    assign done = flying && age_q == Finished;

    always_comb begin
      assume (a_i < Bound && b_i < Bound);
      if (done) product : assert (result < Bound && scaled % Prime == plain % Prime);
      largest_operands : cover (done && a_q == Bound - 1'b1 && b_q == Bound - 1'b1);
    end
  end
endmodule
