// Logs how many bits of the core's registers and buses change in each cycle, for `isocore leakage`.
//
// +toggles=FILE is appended to, for the cycles from +first=N up to +end=N since the last zeroize.
// A cycle's record has 16-bit numbers: each signal's toggles, then each signal's weight, and then
// the registers that the two operand buses show. run/toggles.py names the signals.
module isocore_toggles
  import isocore_config_pkg::*;
#(
    localparam int WordBits = Halves * Width,
    localparam int ByteBits = 8 * (ElementBytes + 2)
) (
    input logic                    clk_i,
    input logic                    zeroize_i,
    input logic                    done_i,
    input logic [RegisterBits-1:0] read_addr_i [2],
    input logic [    WordBits-1:0] operands_i  [2],
    input logic                    write_i,
    input logic [RegisterBits-1:0] write_addr_i,
    input logic [    WordBits-1:0] result_i,
    input logic [ 2**FlagBits-1:0] flags_i,
    input logic [    ByteBits-1:0] bytes_i
);
  localparam int Signals = 7;

  typedef logic [15:0] count_t;

  logic [WordBits-1:0] operands_q[2], result_q, registers_q[Registers];
  logic [2**FlagBits-1:0] flags_q;
  logic [ByteBits-1:0] bytes_q;
  logic [1599:0] hash, hash_q;
  count_t [ReadStages-1:0][1:0] reads_q;

  if (!Hashes) begin : gen_no_hash
    assign hash = '0;
  end else if (SerialHash) begin : gen_serial
    assign hash = u_bytes.gen_hash.gen_serial.u_shake.state_q;
  end else begin : gen_whole
    assign hash = u_bytes.gen_hash.gen_whole.u_shake.state_q;
  end

  string path;
  int log;
  longint first, last, cycle_q;

  initial begin
    if (!($value$plusargs("toggles=%s", path) && $value$plusargs("first=%d", first)
        && $value$plusargs("end=%d", last)))
      $fatal(1, "+toggles, +first or +end is missing");
    log = $fopen(path, "ab");
  end

  always @(posedge done_i) $fflush(log);

  function automatic void record();
    count_t [Signals-1:0] toggles = '0, weights = '0;

    for (int port = 0; port < 2; port++) begin
      toggles[port] = count_t'($countones(operands_i[port] ^ operands_q[port]));
      weights[port] = count_t'($countones(operands_i[port]));
    end
    toggles[2] = count_t'($countones(result_i ^ result_q));
    weights[2] = count_t'($countones(result_i));
    if (write_i) begin
      toggles[3] = count_t'($countones(result_i ^ registers_q[write_addr_i]));
      weights[3] = weights[2];
    end
    toggles[4] = count_t'($countones(flags_i ^ flags_q));
    weights[4] = count_t'($countones(flags_i));
    toggles[5] = count_t'($countones(bytes_i ^ bytes_q));
    weights[5] = count_t'($countones(bytes_i));
    toggles[6] = count_t'($countones(hash ^ hash_q));
    weights[6] = count_t'($countones(hash));
    $fwrite(log, "%u", {reads_q[ReadStages-1], weights, toggles});
  endfunction

  always @(posedge clk_i) begin
    if (zeroize_i) cycle_q <= 0;
    else if ($time % 10 != 0) begin  // the harness's time moves only from start to done
      if (first <= cycle_q && cycle_q < last) record();
      cycle_q <= cycle_q + 1;
    end

    operands_q <= operands_i;
    {result_q, flags_q, bytes_q, hash_q} <= {result_i, flags_i, bytes_i, hash};
    reads_q <= {reads_q[ReadStages-2:0], count_t'(read_addr_i[1]), count_t'(read_addr_i[0])};
    if (write_i) registers_q[write_addr_i] <= result_i;
  end
endmodule

bind isocore_core isocore_toggles u_toggles (
    .clk_i,
    .zeroize_i,
    .done_i      (done_o),
    .read_addr_i (read_addr),
    .operands_i  (u_datapath.read_words),
    .write_i     (u_datapath.result_valid_q),
    .write_addr_i(u_datapath.result_register_q),
    .result_i    (u_datapath.result_q),
    .flags_i     (u_flags.flags_q),
    .bytes_i     ({byte_read_data, byte_write_data, u_bytes.element_q})
);
