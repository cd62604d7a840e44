// Inverts modulo Prime in constant time, by Bernstein and Yang's division steps, one a cycle.
// The result is 1 / (a_i * 2^Halvings), below Prime, or 0 for 0. See docs/inverter.md.
// With symbol_i it is 0 if a_i is a square and else 1, and comes Halvings cycles sooner.
//
// A start may come with the last one's valid_o, and no sooner. A reset drops the work, and five
// cycles later no flip-flop depends on it. A start need not wait for that.
module isocore_inverter
  import isocore_inverter_pkg::*;
#(
    parameter int PrimeBits = 32,
    parameter logic [PrimeBits-1:0] Prime = 32'hfffffffb,
    parameter int Steps = 74,
    parameter int Latency = 116,
    parameter int TagBits = 8,
    parameter int SliceWidth = isocore_slice_pkg::SliceBits  // proofs and tests make it less
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic                 valid_i,  // starts an inversion
    input  logic                 symbol_i, // with valid_i: or a Legendre symbol
    input  logic [  TagBits-1:0] tag_i,    // travels with it
    input  logic [PrimeBits-1:0] a_i,      // below Prime; two cycles after valid_i
    output logic                 valid_o,  // Latency cycles after valid_i
    output logic [  TagBits-1:0] tag_o,
    output logic [  PrimeBits:0] result_o  // two cycles after valid_o
);
  localparam int Halvings = halvings(PrimeBits, Steps);
  localparam int Width = Halvings + 2;  // with a sign, and room for a sum
  localparam int Slices = (Width + SliceWidth - 1) / SliceWidth;
  localparam logic [Width-1:0] WidePrime = Width'(Prime);

  if (!Prime[0] || SliceWidth < 3) begin : gen_bad_shape
    $error("the inverter needs an odd prime, and slices of at least three bits");
  end
  if (4096 * Steps < 9437 * PrimeBits + 1) begin : gen_bad_steps
    $error("Steps is below the proven bound");
  end
  if (Latency != 3 + Steps + Halvings + Slices) begin : gen_bad_latency
    $error("Latency is not the inverter's own");
  end

  logic [Width-1:0] twice_a, f, g, d;
  logic [Slices-1:0] wipes, loads;
  logic wipe_q, load_q, busy, is_symbol, minus, unused;
  order_t first_order;
  carries_t first_carries;

  always_ff @(posedge clk_i) begin
    wipe_q <= !rst_ni;
    load_q <= rst_ni && valid_i;
    if (!rst_ni) tag_o <= '0;
    else if (valid_i) tag_o <= tag_i;
  end

  isocore_fanout #(
      .Copies(Slices)
  ) u_wipe (
      .clk_i,
      .data_i  (wipe_q),
      .copies_o(wipes)
  );

  isocore_fanout #(
      .Copies(Slices)
  ) u_load (
      .clk_i,
      .data_i  (load_q),
      .copies_o(loads)
  );

  isocore_inverter_control #(
      .Steps   (Steps),
      .Halvings(Halvings),
      .Latency (Latency)
  ) u_control (
      .clk_i,
      .rst_ni,
      .start_i  (valid_i),
      .symbol_i,
      .symbol_o (is_symbol),
      .busy_o   (busy),
      .done_o   (valid_o),
      .window_i (gen_slice[0].window),
      .order_o  (first_order),
      .carries_o(first_carries)
  );

  assign twice_a = Width'({a_i, 1'b0});

  for (genvar k = 0; k < Slices; k++) begin : gen_slice
    localparam int Low = k * SliceWidth;
    localparam int Bits = k < Slices - 1 ? SliceWidth : Width - Low;

    order_t next_order, order;
    carries_t carries_in, carries_out;
    window_t window;
    logic [1:0] above, below;
    logic unused_ends;

    if (k == 0) begin : gen_lowest
      assign {next_order, carries_in} = {first_order, first_carries};
    end else begin : gen_higher
      assign {next_order, carries_in} = {gen_slice[k-1].order, gen_slice[k-1].carries_out};
    end

    if (k == Slices - 1) begin : gen_highest
      assign above = '0;
    end else begin : gen_lower
      assign above = gen_slice[k+1].below;
    end

    isocore_inverter_slice #(
        .Bits   (Bits),
        .Prime  (WidePrime[Low+:Bits]),
        .Lowest (k == 0),
        .Highest(k == Slices - 1)
    ) u_slice (
        .clk_i,
        .wipe_i   (wipes[k]),
        .load_i   (loads[k]),
        .twice_a_i(twice_a[Low+:Bits]),
        .order_i  (next_order),
        .order_o  (order),
        .carries_i(carries_in),
        .carries_o(carries_out),
        .above_i  (above),
        .below_o  (below),
        .window_o (window),
        .f_o      (f[Low+:Bits]),
        .g_o      (g[Low+:Bits]),
        .d_o      (d[Low+:Bits])
    );
    assign unused_ends = ^{order, carries_out, below, window};
  end

  isocore_inverter_symbol #(
      .HalvingTurns(^WidePrime[2:1])
  ) u_symbol (
      .clk_i,
      .rst_ni,
      .low_wipe_i  (wipes[0]),
      .low_order_i (gen_slice[0].order),
      .low_f_i     (f[2:1]),
      .low_g_i     (g[1]),
      .high_wipe_i (wipes[Slices-1]),
      .high_order_i(gen_slice[Slices-1].order),
      .f_sign_i    (f[Width-1]),
      .g_sign_i    (g[Width-1]),
      .answer_i    (valid_o && is_symbol),
      .minus_o     (minus)
  );

  assign result_o = {d[PrimeBits:1], d[0] || minus};  // a symbol leaves d at 0
  assign unused = ^{f, g, d[Width-1:PrimeBits+1], busy};

`ifndef SYNTHESIS
  logic armed;
  isocore_armed u_armed (.armed_o(armed), .*);

  always_ff @(posedge clk_i) begin
    if (armed && valid_i) begin
      inverter_free : assert (!busy) else $error("an inversion starts while another runs");
    end
  end
`endif
endmodule
