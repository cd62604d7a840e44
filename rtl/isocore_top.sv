// The core behind AXI4-Lite, with an interrupt. isocore_regs.rdl describes the registers.
// The bus ports have no _i or _o, so that block-design tools and bus models recognise them.
module isocore_top #(
    parameter ProgramFile  = "program.hex",
    parameter ConstantFile = "constants.hex"
) (
    input  logic clk_i,
    input  logic rst_ni,     // synchronous, for one cycle or more; the core then wipes itself
    input  logic zeroize_i,  // as COMMAND.zeroize, for a tamper alarm; tie it low if unused
`ifdef ISOCORE_RANDOM
    input  logic noise_i,    // a raw sample in each cycle
`endif
    output logic irq_o,      // a level

    input  logic        s_axi_awvalid,
    output logic        s_axi_awready,
    input  logic [16:0] s_axi_awaddr,
    input  logic        s_axi_wvalid,
    output logic        s_axi_wready,
    input  logic [31:0] s_axi_wdata,
    input  logic [ 3:0] s_axi_wstrb,
    output logic        s_axi_bvalid,
    input  logic        s_axi_bready,
    output logic [ 1:0] s_axi_bresp,
    input  logic        s_axi_arvalid,
    output logic        s_axi_arready,
    input  logic [16:0] s_axi_araddr,
    output logic        s_axi_rvalid,
    input  logic        s_axi_rready,
    output logic [31:0] s_axi_rdata,
    output logic [ 1:0] s_axi_rresp
);
  localparam int AddrBits = isocore_regs_pkg::ISOCORE_REGS_MIN_ADDR_WIDTH;

  isocore_regs_pkg::isocore_regs__in_t  to_regs;
  isocore_regs_pkg::isocore_regs__out_t from_regs;
  logic [AddrBits-1:0] addr;
  logic [31:0] write_data, write_mask, read_data, output_data, cycles;
  logic [3:0] input_strobe;
  logic [2:0] status;
  logic [1:0] unused_stalls;  // they guard against a second access, which the bridge never makes
  logic request, write, read_answer, write_answer, read_error, write_error;
  logic start, zeroize, clear_cycles, refusing, busy, done, done_q, ended, self_wiped;
  logic feeds, output_read_q;
`ifdef ISOCORE_LOADABLE
  logic [63:0] program_id;
  logic [31:0] features;
  logic [2:0] load_state;
  logic locked, unused_features;
`endif

  isocore_axi_bridge #(
      .AddrBits(AddrBits)
  ) u_bridge (
      .request_o   (request),
      .write_o     (write),
      .addr_o      (addr),
      .write_data_o(write_data),
      .write_mask_o(write_mask),
      .answer_i    (write ? write_answer : read_answer),
      .error_i     (write ? write_error : read_error),
      .read_data_i (read_data),
      .*
  );

  isocore_regs u_regs (
      .clk                 (clk_i),
      .rst_n               (rst_ni),
      .s_cpuif_req         (request),
      .s_cpuif_req_is_wr   (write),
      .s_cpuif_addr        (addr),
      .s_cpuif_wr_data     (write_data),
      .s_cpuif_wr_biten    (write_mask),
      .s_cpuif_req_stall_wr(unused_stalls[0]),
      .s_cpuif_req_stall_rd(unused_stalls[1]),
      .s_cpuif_rd_ack      (read_answer),
      .s_cpuif_rd_err      (read_error),
      .s_cpuif_rd_data     (read_data),
      .s_cpuif_wr_ack      (write_answer),
      .s_cpuif_wr_err      (write_error),
      .hwif_in             (to_regs),
      .hwif_out            (from_regs)
  );

  // The core itself ignores a start or a write while it is busy.
  isocore_core #(
      .ProgramFile (ProgramFile),
      .ConstantFile(ConstantFile)
  ) u_core (
      .clk_i,
      .rst_ni,
      .start_i       (from_regs.COMMAND.start.value && !zeroize),
      .operation_i   (from_regs.COMMAND.operation.value),
      .zeroize_i     (zeroize),
      .busy_o        (busy),
      .done_o        (done),
      .status_o      (status),
`ifdef ISOCORE_LOADABLE
      .load_i         (from_regs.LOAD_COMMAND.load.value),
      .lock_i         (from_regs.LOAD_COMMAND.lock.value),
      .program_write_i(from_regs.LOAD_DATA.req && &from_regs.LOAD_DATA.wr_biten),
      .program_data_i (from_regs.LOAD_DATA.wr_data),
      .load_state_o   (load_state),
      .locked_o       (locked),
      .program_id_o   (program_id),
      .features_o     (features),
`endif
`ifdef ISOCORE_RANDOM
      .noise_i,
      .draw_i        (from_regs.COMMAND.draw.value),
      .noise_failed_o(to_regs.STATUS.noise_failed.next),
`endif
      .input_write_i (from_regs.INPUT.req && !zeroize),
      .input_word_i  (from_regs.INPUT.addr[14:2]),
      .input_data_i  (from_regs.INPUT.wr_data),
      .input_strobe_i(input_strobe),
      .output_word_i (from_regs.OUTPUT.addr[14:2]),
      .output_data_o (output_data)
  );

  isocore_cycle_counter u_cycles (
      .clk_i,
      .clear_i (!rst_ni || clear_cycles),
      .start_i (start),
      .feeds_i (feeds),
      .stop_i  (done || zeroize),
      .cycles_o(cycles)
  );

`ifdef ISOCORE_LOADABLE
  assign zeroize = zeroize_i || from_regs.COMMAND.zeroize.value
      || (from_regs.LOAD_COMMAND.load.value && !locked);
`else
  assign zeroize = zeroize_i || from_regs.COMMAND.zeroize.value;
`endif
  assign clear_cycles = zeroize_i || (zeroize && !from_regs.COMMAND.keep_cycles.value);
  assign refusing = busy || zeroize;
  assign start = from_regs.COMMAND.start.value && !refusing;
  assign feeds = isocore_isa_pkg::Extended && status == isocore_isa_pkg::StatusMore
      && from_regs.COMMAND.operation.value == isocore_isa_pkg::FeedOperation;
  assign ended = done && !done_q;
  assign self_wiped =
      status == isocore_isa_pkg::StatusFault || status == isocore_isa_pkg::StatusMissingInput;
  assign irq_o = from_regs.EVENTS.intr;

  for (genvar k = 0; k < 4; k++) begin : gen_strobe
    assign input_strobe[k] = from_regs.INPUT.wr_biten[8*k];
  end

  always_ff @(posedge clk_i) begin
    done_q        <= rst_ni && done;
    output_read_q <= rst_ni && from_regs.OUTPUT.req;
  end

  assign to_regs.BUILD_LOW.value.next = isocore_build_pkg::BuildId[31:0];
  assign to_regs.BUILD_HIGH.value.next = isocore_build_pkg::BuildId[63:32];
  assign to_regs.CONFIG.prime_bits.next = isocore_build_pkg::PrimeBits;
  assign to_regs.CONFIG.multipliers.next = 8'(isocore_config_pkg::Lanes);
  assign to_regs.CONFIG.core.next = 4'(isocore_build_pkg::CoreKind);
`ifdef ISOCORE_LOADABLE
  assign to_regs.FEATURES.operations.next = features[7:0];
  assign to_regs.FEATURES.sidh.next = features[8];
  assign to_regs.FEATURES.sike.next = features[9];
  assign to_regs.FEATURES.csidh.next = features[10];
  assign to_regs.FEATURES.sqisign.next = features[11];
  assign to_regs.FEATURES.hash.next = isocore_config_pkg::Hashes;
  assign to_regs.FEATURES.hardened.next = features[17];
  assign unused_features = ^features;
  assign to_regs.PROGRAM_LOW.value.next = program_id[31:0];
  assign to_regs.PROGRAM_HIGH.value.next = program_id[63:32];
  assign to_regs.LOAD_STATUS.state.next = load_state;
  assign to_regs.LOAD_STATUS.locked.next = locked;
  assign to_regs.LOAD_DATA.wr_ack = from_regs.LOAD_DATA.req;
`else
  assign to_regs.FEATURES.operations.next = isocore_config_pkg::Operations;
  assign to_regs.FEATURES.sidh.next = isocore_build_pkg::HasSidh;
  assign to_regs.FEATURES.sike.next = isocore_build_pkg::HasSike;
  assign to_regs.FEATURES.csidh.next = isocore_build_pkg::HasCsidh;
  assign to_regs.FEATURES.sqisign.next = isocore_build_pkg::HasSqisign;
  assign to_regs.FEATURES.hash.next = isocore_config_pkg::Hashes;
  assign to_regs.FEATURES.hardened.next = isocore_build_pkg::Hardened;
`endif
  assign to_regs.STATUS.busy.next = busy;
  assign to_regs.STATUS.done.next = done;
  assign to_regs.STATUS.result.next = status;
  assign to_regs.EVENTS.done.next = ended;
  assign to_regs.EVENTS.start_ignored.next = from_regs.COMMAND.start.value && refusing;
  assign to_regs.EVENTS.write_ignored.next = from_regs.INPUT.req && refusing;
  assign to_regs.EVENTS.erased.next = zeroize || (ended && self_wiped);
  assign to_regs.CYCLES.value.next = cycles;
  assign to_regs.INPUT = '{wr_ack: from_regs.INPUT.req, rd_ack: 1'b0, rd_data: '0};
  assign to_regs.OUTPUT = '{wr_ack: 1'b0, rd_ack: output_read_q, rd_data: output_data};
endmodule
