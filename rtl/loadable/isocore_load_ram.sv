// A RAM that is written 32 bits at a time, and is read as isocore_rom is.
// A read of the word being written is undefined; no program runs during a load.
module isocore_load_ram
  import isocore_load_pkg::*;
#(
    parameter  int Width    = 40,
    parameter  int Depth    = 16,
    localparam int AddrBits = $clog2(Depth),
    localparam int Columns  = columns_of(Width)
) (
    input  logic                clk_i,
    input  logic [ Columns-1:0] write_i,       // a bit for each column
    input  logic [AddrBits-1:0] write_addr_i,
    input  logic [        31:0] write_data_i,
    input  logic                en_i,
    input  logic [AddrBits-1:0] addr_i,
    output logic [   Width-1:0] data_o         // a cycle after an enabled address; it then holds
);
  logic unused_data;

  assign unused_data = ^write_data_i;

  for (genvar k = 0; k < Columns; k++) begin : gen_column
    localparam int Bits = Width - 32 * k < 32 ? Width - 32 * k : 32;

    (* no_rw_check *) logic [Bits-1:0] words_q[Depth];

    always_ff @(posedge clk_i) begin
      if (en_i) data_o[32*k+:Bits] <= words_q[addr_i];
      if (write_i[k]) words_q[write_addr_i] <= write_data_i[Bits-1:0];
    end
  end
endmodule
