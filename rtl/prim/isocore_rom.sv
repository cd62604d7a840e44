// A ROM loaded from a hex file. Data follows an enabled address by one cycle, and then holds.
module isocore_rom #(
    parameter  int Width    = 8,
    parameter  int Depth    = 16,
    parameter      File     = "",
    localparam int AddrBits = $clog2(Depth)
) (
    input  logic                clk_i,
    input  logic                en_i,
    input  logic [AddrBits-1:0] addr_i,
    output logic [   Width-1:0] data_o
);
  // Synthesis would put a long prime's few constants into logic, at three LUTs for each bit of width.
  (* rom_style = Width > 4096 ? "block" : "auto" *) logic [Width-1:0] words[Depth];

`ifdef VERILATOR
  // This simulator would leave the words that an image lacks random, and stop at a longer image.
  initial begin
    automatic logic [Width-1:0] image[int];
    $readmemh(File, image);
    foreach (words[k]) words[k] = image.exists(k) != 0 ? image[k] : '0;
  end
`else
  initial $readmemh(File, words);
`endif

  always_ff @(posedge clk_i) if (en_i) data_o <= words[addr_i];
endmodule
