// Takes the guard bits off an element, by Montgomery's reduction with a table in place of a product.
// Each step divides by 2^StepBits modulo Prime: it drops so many low bits, and adds their share.
// For a_i below Prime * 2^(Steps * StepBits), the result is below 2 * Prime.
//
// Each slice works a cycle behind the one below it, as in the inverter. A start may come with the
// last one's valid_o, and no sooner. Three cycles after a reset, no flip-flop depends on the past.
module isocore_trimmer #(
    parameter int Width = 44,
    parameter int PrimeBits = 32,
    parameter logic [PrimeBits-1:0] Prime = 32'hfffffffb,
    parameter int Steps = 3,
    parameter int StepBits = 5,  // with a bit of the sum, they fill one LUT
    parameter int Latency = 4,
    parameter int TagBits = 8,
    parameter int SliceWidth = isocore_slice_pkg::SliceBits  // proofs and tests make it less
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               valid_i,  // starts the steps
    input  logic [TagBits-1:0] tag_i,    // travels with them
    input  logic [  Width-1:0] a_i,      // two cycles after valid_i
    output logic               valid_o,  // Latency cycles after valid_i
    output logic [TagBits-1:0] tag_o,
    output logic [PrimeBits:0] result_o  // a_i / 2^(Steps * StepBits), two cycles after valid_o
);
  localparam int Slices = (Width + SliceWidth - 1) / SliceWidth;
  localparam int Choices = 2 ** StepBits;

  if (!Prime[0] || SliceWidth < StepBits || Width <= PrimeBits) begin : gen_bad_shape
    $error("the trimmer needs an odd prime, guard bits, and slices that hold a step's bits");
  end
  if (Latency != Steps + Slices) begin : gen_bad_latency
    $error("Latency is not the trimmer's own");
  end

  // Entry n is n / 2^StepBits modulo Prime.
  function automatic logic [Choices-1:0][Width-1:0] shares();
    for (int n = 0; n < Choices; n++) begin
      logic [Width+StepBits-1:0] share = $bits(share)'(n);
      for (int i = 0; i < StepBits; i++) share = (share[0] ? share + $bits(share)'(Prime) : share) >> 1;
      shares[n] = share[Width-1:0];
    end
  endfunction

  localparam logic [Choices-1:0][Width-1:0] Shares = shares();

  logic [Latency:0] ages_q;  // bit n: a start came n + 1 cycles ago
  logic [Slices-1:0] wipes, loads;
  logic [Width-1:0] number;
  logic wipe_q, unused;

  always_ff @(posedge clk_i) begin
    wipe_q <= !rst_ni;
    ages_q <= rst_ni ? {ages_q[Latency-1:0], valid_i} : '0;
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
      .data_i  (ages_q[0]),
      .copies_o(loads)
  );

  for (genvar k = 0; k < Slices; k++) begin : gen_slice
    localparam int Low = k * SliceWidth;
    localparam int Bits = k < Slices - 1 ? SliceWidth : Width - Low;

    logic [Bits-1:0] bits_q, sum, shares_here[Choices];
    logic [StepBits-1:0] dropped, above, below;
    logic steps_d, steps_q, carry_in, carry_out, unused_ends;

    if (k == 0) begin : gen_lowest
      assign steps_d = ages_q[1] || (steps_q && !ages_q[1+Steps]);
      assign {dropped, carry_in} = {bits_q[StepBits-1:0], 1'b0};
    end else begin : gen_higher
      assign steps_d = gen_slice[k-1].steps_q;

      always_ff @(posedge clk_i) begin
        {dropped, carry_in} <= wipes[k] ? '0 : {gen_slice[k-1].dropped, gen_slice[k-1].carry_out};
      end
    end

    // The slice above is a step behind, and is making these bits in this very cycle.
    if (k == Slices - 1) begin : gen_highest
      assign above = '0;
    end else begin : gen_lower
      assign above = gen_slice[k+1].below;
    end

    for (genvar n = 0; n < Choices; n++) begin : gen_share
      assign shares_here[n] = Shares[n][Low+:Bits];
    end

    assign {carry_out, sum} = {1'b0, Bits'({above, bits_q} >> StepBits)}
        + {1'b0, shares_here[dropped]} + (Bits + 1)'(carry_in);
    assign below = StepBits'(steps_q ? sum : bits_q);
    assign number[Low+:Bits] = bits_q;
    assign unused_ends = ^{below, carry_out};

    always_ff @(posedge clk_i) begin
      steps_q <= steps_d && !wipes[k];
      if (wipes[k]) bits_q <= '0;
      else if (loads[k]) bits_q <= a_i[Low+:Bits];
      else if (steps_q) bits_q <= sum;
    end
  end

  assign valid_o = ages_q[Latency-1];
  assign result_o = number[PrimeBits:0];
  assign unused = ^{number, ages_q};

`ifndef SYNTHESIS
  logic armed;
  isocore_armed u_armed (.armed_o(armed), .*);

  always_ff @(posedge clk_i) begin
    if (armed && valid_i) begin
      trimmer_free :
      assert (ages_q[Latency-2:0] == '0) else $error("a `trim` starts while another runs");
    end
  end
`endif
endmodule
