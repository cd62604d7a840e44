// One half of the results that are only moved: a half of a register, or a unit's finished word.
// They share one source of the write port, so that its multiplexer stays one LUT deep.
module isocore_gather
  import isocore_slice_pkg::*;
#(
    parameter int Width = 100
) (
    input  logic             clk_i,
    input  logic [      1:0] source_i,     // a cycle before its word
    input  logic [Width-1:0] words_i [4],
    output logic [Width-1:0] word_o        // a cycle after words_i
);
  logic [slices(Width)-1:0][1:0] sources;

  isocore_fanout #(
      .Bits  (2),
      .Copies(slices(Width))
  ) u_source (
      .clk_i,
      .data_i  (source_i),
      .copies_o(sources)
  );

  for (genvar k = 0; k < slices(Width); k++) begin : gen_slice
    localparam int Low = k * SliceBits;
    localparam int Bits = bits_in(k, Width);

    logic odd, high;

    assign {high, odd} = sources[k];

    always_ff @(posedge clk_i) begin
      word_o[Low+:Bits] <= high ? (odd ? words_i[3][Low+:Bits] : words_i[2][Low+:Bits])
                                : (odd ? words_i[1][Low+:Bits] : words_i[0][Low+:Bits]);
    end
  end
endmodule
