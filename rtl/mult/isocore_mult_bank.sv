// Lanes Montgomery multipliers of one kind behind one port. Each product comes out Latency
// cycles after its operands went in. It is announced, with its tag, two cycles ahead of both.
//
// Lanes take products in turn, and nothing stalls: the program must not start more products
// within Interval cycles than there are lanes. Lane k starts only on cycles of k mod Phases, so
// that rule holds for each phase apart.
module isocore_mult_bank
  import isocore_slice_pkg::*;
#(
    parameter logic [127:0] Kind = 128'("wide"),
    parameter int Lanes = 1,
    parameter int Width = 88,
    parameter int TagBits = 8,
    parameter int Latency = 8,
    parameter int Interval = 2,
    parameter int Phases = 1,
    parameter int ModulusBits = 32,
    parameter logic [ModulusBits-1:0] Modulus = 32'hfffffffb,  // p, or a multiple of it
    parameter int Digits = 2,
    parameter int DigitBits = 48,
    parameter int RowBits = 24,  // these five are zero for a kind that has no use for them
    parameter int LimbBits = 16,
    parameter int ZeroBits = 0,
    parameter int DspStages = 0,
    parameter int LogicStages = 0,
    localparam int Slices = slices(Width)
) (
    input  logic               clk_i,
    input  logic               rst_ni,
    input  logic               valid_i,   // starts a product
    input  logic [TagBits-1:0] tag_i,     // travels with it
    input  logic [  Width-1:0] a_i,       // two cycles after valid_i
    input  logic [  Width-1:0] b_i,
    output logic               valid_o,   // Latency cycles after valid_i
    output logic [TagBits-1:0] tag_o,

    // a_i * b_i / 2^(Digits * DigitBits) mod Modulus, two cycles after valid_o. It may be in
    // slices, as isocore_slice_add leaves them.
    output logic [ Width-1:0] product_o,
    output logic [Slices-1:0] makes_o,
    output logic [Slices-1:0] passes_o
);
  // One bit of turn_q is set for each phase; due_q marks the lanes of this cycle's phase.
  logic [Lanes-1:0] turn_q, due_q, start, start_q;

  assign start = valid_i ? turn_q & due_q : '0;
  always_ff @(posedge clk_i) start_q <= rst_ni ? start : '0;

  for (genvar k = 0; k < Lanes; k++) begin : gen_turn
    always_ff @(posedge clk_i) begin
      if (!rst_ni) begin
        turn_q[k] <= k < Phases;
        due_q[k]  <= k % Phases == 0;
      end else begin
        if (valid_i && due_q[k]) turn_q[k] <= turn_q[(k+Lanes-Phases)%Lanes];
        due_q[k] <= Phases == 1 || due_q[(k+Lanes-1)%Lanes];
      end
    end
  end

  isocore_delay #(
      .Cycles (Latency),
      .TagBits(TagBits)
  ) u_tags (
      .*
  );

  // Every kind checks Latency, Interval and Phases against its own.
  case (Kind)
    128'("wide"): begin : gen_wide
      localparam isocore_wide_pkg::shape_t Shape = '{
          width: Width,
          prime_bits: ModulusBits,
          zero_bits: ZeroBits,
          digits: Digits,
          digit_bits: DigitBits,
          row_bits: RowBits,
          limb_bits: LimbBits,
          dsp_stages: DspStages,
          logic_stages: LogicStages
      };

      isocore_wide_mult #(
          .Shape   (Shape),
          .Prime   (Modulus),
          .Lanes   (Lanes),
          .Latency (Latency),
          .Interval(Interval),
          .Phases  (Phases)
      ) u_mult (
          .start_i(start_q),
          .*
      );
    end

    128'("systolic"): begin : gen_systolic
      isocore_systolic_mult #(
          .Width   (Width),
          .Radix   (DigitBits),
          .Words   (Digits),
          .Modulus (Width'(Modulus)),
          .Lanes   (Lanes),
          .Latency (Latency),
          .Interval(Interval),
          .Phases  (Phases)
      ) u_mult (
          .start_i(start_q),
          .*
      );
    end

    128'("piecewise"): begin : gen_piecewise
      localparam isocore_piecewise_pkg::shape_t Shape = '{
          pieces: Digits,
          piece_bits: DigitBits,
          row_bits: RowBits,
          limb_bits: LimbBits
      };

      isocore_piecewise_mult #(
          .Shape   (Shape),
          .Width   (Width),
          .Prime   (Width'(Modulus)),
          .Lanes   (Lanes),
          .Latency (Latency),
          .Interval(Interval),
          .Phases  (Phases)
      ) u_mult (
          .start_i (start_q),
          .ending_i(valid_o),
          .*
      );
    end

    // A kind that you add needs no edit here: see "Adding a multiplier" in docs/architecture.md.
    default: begin : gen_custom
      logic [Lanes-1:0] with_operands_q;

      always_ff @(posedge clk_i) with_operands_q <= rst_ni ? start_q : '0;

      isocore_custom_mult #(
          .Width    (Width),
          .Digits   (Digits),
          .DigitBits(DigitBits),
          .Modulus  (Width'(Modulus)),
          .Lanes    (Lanes),
          .Latency  (Latency),
          .Interval (Interval),
          .Phases   (Phases)
      ) u_mult (
          .start_i(with_operands_q),
          .*
      );
    end
  endcase

  if (Kind != 128'("wide")) begin : gen_unshaped
    logic unused_shape;

    assign {makes_o, passes_o} = '0;
    assign unused_shape = ^{RowBits, LimbBits, ZeroBits, DspStages, LogicStages};
  end

`ifndef SYNTHESIS
  logic armed;
  isocore_armed u_armed (.armed_o(armed), .*);

  for (genvar k = 0; k < Lanes; k++) begin : gen_contract
    int busy_q;  // cycles until the lane may start again

    always_ff @(posedge clk_i) begin
      if (!rst_ni) busy_q <= 0;
      else if (start[k]) busy_q <= Interval - 1;
      else if (busy_q > 0) busy_q <= busy_q - 1;

      if (armed && start[k]) begin
        lane_free : assert (busy_q == 0) else $error("a product starts on a lane that is busy");
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (armed && valid_i) begin
      one_lane :
      assert ($countones(start) == 1)
      else $error("a product does not start on one lane");
    end
  end
`endif
endmodule
