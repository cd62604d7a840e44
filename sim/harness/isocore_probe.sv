// With +writes=FILE, logs each register write as "cycle register value", for `run --check`.
module isocore_probe #(
    parameter int Width    = 1,
    parameter int AddrBits = 1
) (
    input logic                clk_i,
    input logic                write_i,
    input logic [AddrBits-1:0] write_addr_i,
    input logic [   Width-1:0] write_data_i
);
  string path;
  int log = 0;

  initial if ($value$plusargs("writes=%s", path)) log = $fopen(path, "w");
  final if (log != 0) $fclose(log);

  // The harness holds time at zero until the first start.
  always @(posedge clk_i) begin
    if (log != 0 && write_i && $time != 0) begin
      $fdisplay(log, "%0d %0d %h", $time / 10, write_addr_i, write_data_i);
    end
  end
endmodule

bind isocore_datapath isocore_probe #(
    .Width   ($bits(result_q)),
    .AddrBits(isocore_config_pkg::RegisterBits)
) u_probe (
    .clk_i,
    .write_i     (result_valid_q),
    .write_addr_i(result_register_q),
    .write_data_i(result_q)
);
