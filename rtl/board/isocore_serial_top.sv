// The accelerator behind a serial port, for any FPGA. `isocore run --port` drives it.
module isocore_serial_top #(
    parameter int BitCycles = 16  // the clock over the baud rate
) (
    input  logic clk_i,
    input  logic rst_ni,  // synchronous, for two cycles or more
`ifdef ISOCORE_RANDOM
    input  logic noise_i, // a raw sample in each cycle
`endif
    input  logic rx_i,    // the serial line from the host; it may be asynchronous
    output logic tx_o     // the serial line to the host
);
  logic [7:0] rx_data, tx_data;
  logic [16:0] addr;
  logic [31:0] write_data, read_data;
  logic [1:0] write_response, read_response;
  logic rx_valid, tx_valid, tx_ready, write_valid, read_valid, write_ready, read_ready;
  logic written, read, unused_irq, unused_data_ready;

  isocore_uart_rx #(
      .BitCycles(BitCycles)
  ) u_rx (
      .valid_o(rx_valid),
      .data_o (rx_data),
      .*
  );

  isocore_uart_tx #(
      .BitCycles(BitCycles)
  ) u_tx (
      .valid_i(tx_valid),
      .ready_o(tx_ready),
      .data_i (tx_data),
      .*
  );

  isocore_serial_bridge u_bridge (
      .clk_i,
      .rst_ni,
      .rx_valid_i   (rx_valid),
      .rx_data_i    (rx_data),
      .tx_valid_o   (tx_valid),
      .tx_ready_i   (tx_ready),
      .tx_data_o    (tx_data),
      .write_valid_o(write_valid),
      .read_valid_o (read_valid),
      .ready_i      (write_ready || read_ready),
      .addr_o       (addr),
      .write_data_o (write_data),
      .answer_i     (written || read),
      .error_i      ((written ? write_response : read_response) != '0),
      .read_data_i  (read_data)
  );

  isocore_top u_top (
      .clk_i,
      .rst_ni,
      .zeroize_i    (1'b0),
`ifdef ISOCORE_RANDOM
      .noise_i,
`endif
      .irq_o        (unused_irq),
      .s_axi_awvalid(write_valid),
      .s_axi_awready(write_ready),
      .s_axi_awaddr (addr),
      .s_axi_wvalid (write_valid),
      .s_axi_wready (unused_data_ready),
      .s_axi_wdata  (write_data),
      .s_axi_wstrb  (4'hf),
      .s_axi_bvalid (written),
      .s_axi_bready (1'b1),
      .s_axi_bresp  (write_response),
      .s_axi_arvalid(read_valid),
      .s_axi_arready(read_ready),
      .s_axi_araddr (addr),
      .s_axi_rvalid (read),
      .s_axi_rready (1'b1),
      .s_axi_rdata  (read_data),
      .s_axi_rresp  (read_response)
  );
endmodule
