// The whole of an ECP5 board: a PLL, a reset, and the accelerator behind a serial port.
// The PLL's oscillator runs at Multiply times osc_i, and the core's clock at that over Divide.
module isocore_ecp5_top #(
    parameter int Multiply  = 24,
    parameter int Divide    = 10,
    parameter int BitCycles = 521
) (
    input  logic osc_i,      // the board's oscillator
    input  logic button_ni,  // resets and wipes the core
    input  logic rx_i,       // the serial line from the host
    output logic tx_o,       // the serial line to the host
    output logic led_o       // lit once the clock is steady and the reset is over
);
  logic clk, feedback, locked;

  // Feedback at the input's own rate keeps the phase detector as fast as it can be.
  (* ICP_CURRENT = "12", LPF_RESISTOR = "8", MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
      .CLKI_DIV    (1),
      .CLKFB_DIV   (1),
      .FEEDBK_PATH ("CLKOP"),
      .CLKOP_ENABLE("ENABLED"),
      .CLKOP_DIV   (Multiply),
      .CLKOP_CPHASE(Multiply - 1),
      .CLKOS_ENABLE("ENABLED"),
      .CLKOS_DIV   (Divide),
      .CLKOS_CPHASE(Divide - 1)
  ) u_pll (
      .CLKI (osc_i),
      .CLKFB(feedback),
      .RST  (1'b0),
      .STDBY(1'b0),
      .CLKOP(feedback),
      .CLKOS(clk),
      .LOCK (locked)
  );

  // Configuration clears these, so the reset holds until the PLL has locked.
  /* verilator lint_off PROCASSINIT */
  logic [4:0] steady_q = '0;
  /* verilator lint_on PROCASSINIT */

  always @(posedge clk) begin
    steady_q <= {steady_q[3], &steady_q[2:1], steady_q[1:0], locked && button_ni};
  end

  // With a register of its own, the LED's pin does not pull the reset to the edge of the chip.
  assign led_o = steady_q[4];

`ifdef ISOCORE_RANDOM
  logic noise;

  isocore_ecp5_rings u_rings (
      .clk_i  (clk),
      .rst_ni (steady_q[3]),
      .noise_o(noise)
  );

`endif
  isocore_serial_top #(
      .BitCycles(BitCycles)
  ) u_serial (
      .clk_i (clk),
      .rst_ni(steady_q[3]),
`ifdef ISOCORE_RANDOM
      .noise_i(noise),
`endif
      .rx_i,
      .tx_o
  );
endmodule
