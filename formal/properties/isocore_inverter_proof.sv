// The whole inverter at a reduced width: from any state, with every operand, any starts that keep
// the start rule, and any resets. The induction looks back over a whole inversion, so it needs no
// invariant about the numbers.
module isocore_inverter_proof #(
    parameter int Prime      = 13,
    parameter int Steps      = 10,
    parameter int Latency    = 23,
    parameter int Scale      = 6,
    parameter int SliceWidth = 3,
    localparam int PrimeBits = $clog2(Prime),
    localparam int TagBits   = 1
) (
    input logic                 clk_i,
    input logic                 rst_ni,
    input logic                 valid_i,
    input logic                 symbol_i,
    input logic [  TagBits-1:0] tag_i,
    input logic [PrimeBits-1:0] a_i
);
  localparam int Notice = 2;  // cycles from an announcement to its operand, or its result
  localparam int WipeCycles = 5;
  localparam int Width = PrimeBits + $clog2(Steps) + 1;
  localparam int Slices = (Width + SliceWidth - 1) / SliceWidth;
  localparam int SymbolLatency = 3 + Steps + Slices;
  typedef logic [2*PrimeBits:0] product_t;

  logic valid_o;
  logic [TagBits-1:0] tag_o, tag_q;
  logic [PrimeBits:0] result_o;

  isocore_inverter #(
      .PrimeBits (PrimeBits),
      .Prime     (PrimeBits'(Prime)),
      .Steps     (Steps),
      .Latency   (Latency),
      .TagBits   (TagBits),
      .SliceWidth(SliceWidth)
  ) u_inverter (
      .*
  );

  logic [$clog2(Latency+1)-1:0] age_q = '0;  // of the latest start, or 0
  logic [Notice-1:0] announced_q = '0;
  logic [WipeCycles-1:0] wiping_q = '0;  // bit n: a reset n + 1 cycles ago, and no start since
  logic [PrimeBits-1:0] a_q;
  logic [Notice-1:0] was_symbol_q;
  logic live_q = 1'b0, symbol_q, due, inverted, answered, done, is_square;
  int latency;
  product_t product;

  always_comb begin
    is_square = 1'b0;
    for (int root = 0; root < Prime; root++) is_square |= a_q == root * root % Prime;
  end

  assign latency = symbol_q ? SymbolLatency : Latency;
  assign due = age_q == latency;
  assign {answered, inverted} = !done ? '0 : was_symbol_q[Notice-1] ? 2'b10 : 2'b01;
  assign done = announced_q[Notice-1];
  assign product = product_t'(result_o) * product_t'(a_q);

  always_ff @(posedge clk_i) begin
    live_q <= 1'b1;
    if (!rst_ni) age_q <= '0;
    else if (valid_i) age_q <= 1;
    else if (age_q != '0) age_q <= due ? '0 : age_q + 1'b1;
    announced_q <= rst_ni ? Notice'({announced_q, due}) : '0;
    wiping_q <= rst_ni && valid_i ? '0 : WipeCycles'({wiping_q, !rst_ni});
    was_symbol_q <= Notice'({was_symbol_q, symbol_q});
    if (valid_i) {tag_q, symbol_q} <= {tag_i, symbol_i};
    if (age_q == Notice) a_q <= a_i;
  end

  always_comb begin
    if (!live_q) assume (!rst_ni);
    if (valid_i) assume (age_q == '0 || due);
    if (age_q == Notice) assume (a_i < Prime);

    if (live_q) once_and_on_time : assert (valid_o == due);
    if (due) own_tag : assert (tag_o == tag_q);
    if (done) canonical : assert (result_o < Prime);
    if (done && a_q == '0) zero_for_zero : assert (result_o == '0);
    if (answered) legendre : assert (result_o == {{PrimeBits{1'b0}}, !is_square});
    if (inverted && a_q != '0) inverse : assert (product % product_t'(Prime) == Scale);
    largest_operand_then_another : cover (inverted && a_q == Prime - 1 && age_q == Notice);
    no_square_then_an_inversion : cover (answered && !is_square && age_q == Notice && !symbol_q);
    zero_operand : cover (done && a_q == '0);
  end

  `define CONTROL u_inverter.u_control
  `define SYMBOL u_inverter.u_symbol
  `define SLICE u_inverter.gen_slice[k].u_slice

  always_comb begin
    assert (age_q <= latency && (live_q || {age_q, announced_q, wiping_q} == '0));
    if (live_q) assert (`CONTROL.age_q == (due ? '0 : age_q));
    if (age_q != '0) assert (`CONTROL.symbol_o == symbol_q);
    if (live_q && (age_q == '0 || age_q > latency + 1 - Slices)) assert (`CONTROL.phase_q == '0);
  end

  // Every flip-flop of the unit is named below.
  logic wiped;
  assign wiped = wiping_q[WipeCycles-1] && wiping_q[WipeCycles-2:0] == '0;

  always_comb begin
    if (wiped) begin
      control_wiped :
      assert ({`CONTROL.phase_q, `CONTROL.age_q, `CONTROL.delta_q, `CONTROL.negated_q,
               `CONTROL.carries_o, valid_o, tag_o, u_inverter.wipe_q, u_inverter.load_q,
               u_inverter.wipes, u_inverter.loads} == '0 && u_inverter.d == 2);
      symbol_wiped :
      assert ({`CONTROL.symbol_o, `SYMBOL.high_q, `SYMBOL.crossed_q, `SYMBOL.swapped_q,
               `SYMBOL.answer_q, `SYMBOL.minus_o} == '0 && `SYMBOL.low_q == `SYMBOL.HalvingTurns);
    end
    wipe_ends : cover (wiped);
  end

  for (genvar k = 0; k < Slices; k++) begin : gen_slice
    always_comb begin
      if (wiped) begin
        slice_wiped :
        assert ({`SLICE.twice_g_q, `SLICE.twice_e_q, `SLICE.carries_o} == '0
            && `SLICE.f_q == ~`SLICE.Prime && `SLICE.order_q == isocore_inverter_pkg::Rest);
      end
    end
  end
endmodule
