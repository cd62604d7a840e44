// A read of any register gives the last write to it up to the cycle of the read's address,
// unless there is another in the next.
module isocore_deep_regfile_proof
  import isocore_config_pkg::*;
(
    input logic                    clk_i,
    input logic [RegisterBits-1:0] watched_i,
    input logic                    write_i,
    input logic [RegisterBits-1:0] write_addr_i,
    input logic [       Width-1:0] write_data_i,
    input logic [RegisterBits-1:0] read_addr_i [2]
);
  logic [Width-1:0] read_data_o[2], value_q;
  logic written, known_q = 1'b0;

  isocore_steady #(RegisterBits) u_watched (clk_i, watched_i);

  isocore_deep_regfile #(
      .Width(Width),
      .Depth(Registers)
  ) u_regfile (
      .*
  );

  assign written = write_i && write_addr_i == watched_i;

  always_ff @(posedge clk_i) if (written) {known_q, value_q} <= {1'b1, write_data_i};

  for (genvar port = 0; port < 2; port++) begin : gen_port
    logic asked_q = 1'b0, due_q = 1'b0;

    always_ff @(posedge clk_i) begin
      asked_q <= read_addr_i[port] == watched_i;
      due_q   <= asked_q && known_q && !written;
    end

    always_comb begin
      if (due_q) read : assert (read_data_o[port] == value_q);
      if (asked_q) assert (u_regfile.gen_port[port].addr_q == watched_i);
      if (known_q) assert (u_regfile.gen_port[port].u_ram.u_real.words_q[watched_i] == value_q);
      from_the_ram : cover (due_q && read_data_o[port] == 1);
    end
  end
endmodule
