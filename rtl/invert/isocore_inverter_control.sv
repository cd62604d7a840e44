// Gives the inverter's lowest slice an order in each cycle. Phases follow from a count alone.
//
// A step subtracts f only while delta is positive. The slices hold the complements of f and d for
// just that time, so they always add, and a carry completes the negation.
module isocore_inverter_control
  import isocore_inverter_pkg::*;
#(
    parameter int Steps    = 19,
    parameter int Halvings = 12,
    parameter int Latency  = 35
) (
    input  logic     clk_i,
    input  logic     rst_ni,
    input  logic     start_i,
    input  logic     symbol_i,   // with start_i: only the Legendre symbol is wanted
    output logic     busy_o,     // no start is allowed
    output logic     done_o,     // Latency cycles after start_i, less Halvings for a symbol
    output logic     symbol_o,   // symbol_i of the latest start
    input  window_t  window_i,
    output order_t   order_o,    // for the next cycle
    output carries_t carries_o   // a cycle after order_o
);
  localparam int AgeBits = $clog2(Latency);
  localparam int DeltaBits = $clog2(Steps + 1) + 1;
  localparam int LastStep = 2 + Steps;
  localparam int LastHalving = LastStep + 1 + Halvings;

  typedef enum logic [2:0] {
    Idle,
    Load,   // the operand is on its way
    Seed,   // (f, g, d, e) = (p, a, 0, 1)
    Step,   // a division step; after the last, f is 1 or -1
    Sign,   // d takes the sign of f, and e is cleared
    Move,   // e = d / 2, the first halving
    Halve,  // e = e / 2 mod p, which also brings it into range
    Keep    // d = e, where it waits for the higher slices; a symbol comes here from Sign
  } phase_e;

  phase_e phase_d, phase_q;
  logic [AgeBits-1:0] age_q;  // cycles since the start, or 0
  logic [DeltaBits-1:0] delta_d, delta_q;  // less 1/2, in two's complement
  logic negated_d, negated_q, ending, d_odd;

  assign busy_o = age_q != '0;
  assign ending = age_q == AgeBits'(symbol_o ? Latency - Halvings - 1 : Latency - 1);

  always_comb begin
    unique case (phase_q)
      Load: phase_d = Seed;
      Seed: phase_d = Step;
      Step: phase_d = age_q == AgeBits'(LastStep) ? Sign : Step;
      Sign: phase_d = symbol_o ? Keep : Move;
      Move: phase_d = Halve;
      Halve: phase_d = age_q == AgeBits'(LastHalving) ? Keep : Halve;
      Idle, Keep: phase_d = start_i ? Load : Idle;
    endcase
  end

  assign d_odd = window_i.d_odd ^ negated_q;

  always_comb begin
    {order_o, delta_d, negated_d} = '0;
    unique case (phase_q)
      Idle, Load: order_o = Rest;
      Seed: {order_o.seed, order_o.add, order_o.swap, order_o.flip, negated_d} = '1;
      Step: begin
        {order_o.step, order_o.add} = {1'b1, window_i.g_odd};
        order_o.swap = window_i.g_odd && negated_q;
        order_o.reduce = window_i.e_odd ^ (window_i.g_odd && d_odd);
        delta_d = order_o.swap ? -delta_q : delta_q + 1'b1;
        negated_d = !delta_d[DeltaBits-1];
        order_o.flip = order_o.swap ? negated_d : negated_d != negated_q;
      end
      Sign: begin
        order_o.clear = 1'b1;
        order_o.flip = window_i.f_second;
        negated_d = negated_q ^ window_i.f_second;
      end
      Move: {order_o.add, order_o.reduce} = {1'b1, d_odd};
      Halve: order_o.reduce = window_i.e_odd;
      Keep: {order_o.swap, order_o.clear} = '1;
    endcase
  end

  always_ff @(posedge clk_i) begin
    phase_q <= rst_ni ? phase_d : Idle;
    age_q <= !rst_ni || ending ? '0 : age_q + AgeBits'(start_i || busy_o);
    done_o <= rst_ni && ending;
    symbol_o <= rst_ni && (start_i ? symbol_i : symbol_o);
    {delta_q, negated_q} <= {delta_d, negated_d};
    carries_o <= '{majority: 1'b0, default: order_o.add && negated_q};
  end
endmodule
