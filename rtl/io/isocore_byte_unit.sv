// Moves bytes within the buffer, and between it and the registers, flags and hash unit.
// A command becomes a run of steps. Each step reads a byte and uses it two cycles later; an
// operation on two strings reads the source in one step and the target in the next.
// The program must not send a command before the one ahead of it has finished.
module isocore_byte_unit
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_slice_pkg::*;
(
    input logic             clk_i,
    input logic             rst_ni,
    input command_t         command_i,  // a cycle after issue
    input logic             flag_i,     // flag f of the command
    input logic             store_i,    // the next operand_i is that of a `store`
    input logic [Width-1:0] operand_i,

    // The buffer's ports.
    output logic [BufferBits-1:0] read_addr_o,
    input  logic [           7:0] read_data_i,   // two cycles after its address
    output logic                  write_o,
    output logic [BufferBits-1:0] write_addr_o,
    output logic [           7:0] write_data_o,

    output logic                    loaded_o,           // a `load` has its element in two cycles
    output logic [RegisterBits-1:0] loaded_register_o,  // the register that takes it
    output logic [       Width-1:0] loaded_data_o,
    output logic                    flag_write_o,       // a `bit` or a `differ` has its result
    output logic [    FlagBits-1:0] flag_o,             // the number of the flag that takes it
    output logic                    flag_data_o
);
  localparam int ElementBits = 8 * ElementBytes;
  localparam int PermuteBits = Hashes ? $clog2(PermuteSteps + 1) : 0;
  localparam int CountBits = PermuteBits > BufferBits ? PermuteBits : BufferBits;

  // A run's last byte is used so many cycles after issue, besides one for each step.
  localparam int Overhead = 3;
  // A `store` can start at once, if its operand comes before its first byte is used.
  localparam bit StoreWaits = ReadStages > Overhead;
  // From the cycle in which a result leaves its unit to the issue of its first reader.
  localparam int WriteBack = AddLatency - ReadStages - AdderStages;
  localparam int Gathered = Halves == 2 || Inverts || Trims ? 1 : 0;  // see isocore_gather

  if (BitLatency != 1 + Overhead || PermuteLatency != PermuteSteps + Overhead
      || LoadLatency != ElementBytes + Overhead + 1 + Gathered + WriteBack
      || StoreLatency != ElementBytes + Overhead + (StoreWaits ? ReadStages - 1 : 0))
  begin : gen_bad_latency
    $error("the compiler and the byte unit disagree on a latency");
  end

  typedef struct packed {
    logic                  valid;  // the step finishes a byte
    logic                  last;
    logic [BufferBits-1:0] target;
  } step_t;

  opcode_e op_q;
  logic [BufferBits-1:0] seek_q, span_q, source_q, target_q;
  logic [CountBits-1:0] left_q;
  logic [7:0] literal_q, held_q, squeezed;
  logic [ElementBits-1:0] element_q, operand, shifted;
  logic [slices(ElementBits)-1:0][1:0] orders;
  logic loads_q, moves_q;  // these reach far, so they are decoded ahead
  logic storing_q, running_q, second_q, chosen_q, differs_q, paired, starts, unused_inputs;
  step_t reading, waiting_q, using_q;

  assign starts = runs_on_bytes(command_i.op) && !is_setting(command_i.op);
  assign paired = takes_two_steps_a_byte(op_q);
  assign reading = '{running_q && (second_q || !paired), left_q == 1, target_q};
  assign read_addr_o = second_q ? target_q : source_q;
  assign unused_inputs = ^{command_i.imm, operand_i};

  always_ff @(posedge clk_i) begin
    if (command_i.op == OpSeek) seek_q <= BufferBits'(command_i.imm);
    if (command_i.op == OpSpan) span_q <= BufferBits'(command_i.imm);

    second_q  <= running_q && paired && !second_q;
    waiting_q <= reading;
    using_q   <= waiting_q;
    held_q    <= read_data_i;
    storing_q <= store_i;
    loads_q   <= op_q == OpLoad;
    moves_q   <= reading.valid && op_q inside {OpLoad, OpStore};

    if (reading.valid) begin
      source_q  <= source_q + 1'b1;
      target_q  <= target_q + 1'b1;
      left_q    <= left_q - 1'b1;
      running_q <= !reading.last;
    end

    if (using_q.valid) differs_q <= flag_data_o;

    if (starts) begin
      op_q              <= command_i.op;
      running_q         <= !(StoreWaits && command_i.op == OpStore);
      source_q          <= BufferBits'(command_i.op == OpBit ? command_i.imm >> 3 : command_i.imm);
      target_q          <= seek_q;
      literal_q         <= command_i.imm[7:0];
      chosen_q          <= flag_i;
      differs_q         <= 1'b0;
      flag_o            <= command_i.f;
      loaded_register_o <= command_i.d;
      case (command_i.op)
        OpLoad, OpStore: left_q <= CountBits'(ElementBytes);
        OpBit, OpClear: left_q <= CountBits'(1);
        OpPermute: left_q <= CountBits'(PermuteSteps);
        default: left_q <= CountBits'(span_q);
      endcase
    end
    if (StoreWaits && storing_q) running_q <= 1'b1;

    if (!rst_ni) {running_q, waiting_q.valid, using_q.valid, storing_q, moves_q} <= '0;
  end

  // An element moves down a byte in each step of a `load` or a `store`.
  isocore_fanout #(
      .Bits  (2),
      .Copies(slices(ElementBits))
  ) u_orders (
      .clk_i,
      .data_i  ({store_i, store_i || moves_q}),
      .copies_o(orders)
  );

  assign operand = ElementBits'(operand_i >> GuardBits);
  assign shifted = {loads_q ? read_data_i : 8'h00, element_q[ElementBits-1:8]};

  for (genvar k = 0; k < slices(ElementBits); k++) begin : gen_element
    localparam int Low = k * SliceBits;
    localparam int Bits = bits_in(k, ElementBits);

    logic takes, moves;

    assign {takes, moves} = orders[k];

    always_ff @(posedge clk_i) begin
      if (moves) element_q[Low+:Bits] <= takes ? operand[Low+:Bits] : shifted[Low+:Bits];
    end
  end

  always_comb begin
    write_o = using_q.valid;
    write_data_o = read_data_i;
    case (op_q)
      OpCopy: ;
      OpStore: write_data_o = element_q[7:0];
      OpSqueeze: write_data_o = squeezed;
      OpFill: write_data_o = literal_q;
      OpCopyIf: write_data_o = chosen_q ? held_q : read_data_i;
      OpXor: write_data_o = held_q ^ read_data_i;
      OpAnd: write_data_o = held_q & read_data_i;
      default: write_o = 1'b0;
    endcase
  end

  if (Hashes) begin : gen_hash
    logic clear_q, shift_q, step_q, absorbs_literal;
    logic [7:0] absorbed;

    // These reach every bit of the state, so they are decoded a cycle ahead.
    always_ff @(posedge clk_i) begin
      clear_q <= waiting_q.valid && op_q == OpClear;
      shift_q <= waiting_q.valid && (op_q == OpAbsorb || op_q == OpSqueeze);
      step_q  <= waiting_q.valid && op_q == OpPermute;
    end

    assign absorbs_literal = loaded_register_o[0];
    assign absorbed = op_q == OpSqueeze ? '0 : absorbs_literal ? literal_q : read_data_i;

    if (SerialHash) begin : gen_serial
      isocore_serial_shake u_shake (
          .clk_i,
          .clear_i(clear_q),
          .shift_i(shift_q),
          .step_i (step_q),
          .data_i (absorbed),
          .data_o (squeezed)
      );
    end else begin : gen_whole
      isocore_shake u_shake (
          .clk_i,
          .clear_i(clear_q),
          .shift_i(shift_q),
          .step_i (step_q),
          .data_i (absorbed),
          .data_o (squeezed)
      );
    end
  end else begin : gen_no_hash
    assign squeezed = '0;
  end

  assign write_addr_o = using_q.target;
  assign loaded_o = waiting_q.valid && waiting_q.last && op_q == OpLoad;
  assign loaded_data_o = Width'(element_q);
  assign flag_write_o = using_q.valid && using_q.last && (op_q == OpBit || op_q == OpDiffer);
  assign flag_data_o =
      op_q == OpBit ? read_data_i[literal_q[2:0]] : differs_q || held_q != read_data_i;

`ifndef SYNTHESIS
  logic armed;
  isocore_armed u_armed (.armed_o(armed), .*);

  always_ff @(posedge clk_i) begin
    if (armed && starts) begin
      unit_free :
      assert (!running_q && !waiting_q.valid)
      else $error("a command reaches the byte unit while it is busy");
    end
  end
`endif
endmodule
