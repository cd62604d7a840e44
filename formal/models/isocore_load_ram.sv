// A program's RAM that gives any word at each read, so that a proof holds for every program.
module isocore_load_ram #(
    parameter  int Width    = 40,
    parameter  int Depth    = 16,
    localparam int AddrBits = $clog2(Depth),
    localparam int Columns  = isocore_load_pkg::columns_of(Width)
) (
    input  logic                clk_i,
    input  logic [ Columns-1:0] write_i,
    input  logic [AddrBits-1:0] write_addr_i,
    input  logic [        31:0] write_data_i,
    input  logic                en_i,
    input  logic [AddrBits-1:0] addr_i,
    output logic [   Width-1:0] data_o
);
  (* free *) logic [Width-1:0] word;

  always_ff @(posedge clk_i) if (en_i) data_o <= word;
endmodule
