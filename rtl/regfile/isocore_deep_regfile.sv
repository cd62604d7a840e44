// isocore_regfile for a deep pipeline, with no forwarding. Read data follows its address by two
// cycles, and includes every write up to the cycle of the address. A read is undefined if its
// word is written in the next.
module isocore_deep_regfile #(
    parameter  int Width    = 16,
    parameter  int Depth    = 256,
    localparam int AddrBits = $clog2(Depth)
) (
    input  logic                clk_i,
    input  logic                write_i,
    input  logic [AddrBits-1:0] write_addr_i,
    input  logic [   Width-1:0] write_data_i,
    input  logic [AddrBits-1:0] read_addr_i [2],
    output logic [   Width-1:0] read_data_o [2]
);
  for (genvar port = 0; port < 2; port++) begin : gen_port
    logic [AddrBits-1:0] addr_q;

    always_ff @(posedge clk_i) addr_q <= read_addr_i[port];

    isocore_ram #(
        .Width(Width),
        .Depth(Depth)
    ) u_ram (
        .clk_i,
        .write_i,
        .write_addr_i,
        .write_data_i,
        .read_addr_i(addr_q),
        .read_data_o(read_data_o[port])
    );
  end
endmodule
