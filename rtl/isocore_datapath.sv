// The register RAM, the adder and the multipliers, around one write port.
// Register addresses come a cycle before their command, and the command waits here for its
// operands. Every latency is fixed, so each unit is told what to do before its data comes.
// Nothing stalls: the program never lets two results reach the write port in one cycle.
module isocore_datapath
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
  import isocore_slice_pkg::*;
(
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  logic [RegisterBits-1:0] read_addr_i      [2],  // of A and B, in the cycle of issue
    input  command_t                command_i,             // a cycle after issue
    input  logic                    flag_i,                // flag f of the command
    input  logic                    loaded_i,              // a `load` ends in two cycles
    input  logic [RegisterBits-1:0] loaded_register_i,     // the register that takes its element
    input  logic [       Width-1:0] loaded_data_i,         // two cycles after loaded_i
    output logic                    store_o,               // the next operand_o is a `store`'s
    output logic [       Width-1:0] operand_o,             // A, ReadStages cycles after issue
    output logic                    zero_o,                // A was zero, a cycle after operand_o

    output logic                             constant_read_o,  // enables the constant ROM
    output logic [$clog2(ConstantWords)-1:0] constant_addr_o,
    input  logic [                Width-1:0] constant_i        // a cycle after its address
);
  localparam int ConstantBits = $clog2(ConstantWords);
  localparam int ModeBits = $clog2(OffsetCount + 1);
  localparam int Slices = slices(Width);

  // A latency is a unit's cycles, the write's, and the register RAM's from a write to its reader's
  // operands. The RAM checks that last part; the others must then come to the same.
  localparam int RamLatency = AddLatency - AdderStages - WriteStages;

  if (ConstLatency != AddLatency || MulLatency != LaneLatency + WriteStages + RamLatency)
  begin : gen_bad_latency
    $error("the compiler and the datapath disagree on a latency");
  end

  typedef enum logic [1:0] {
    FromBytes,
    FromConstants,
    FromAdder,
    FromMultiplier
  } source_e;

  typedef struct packed {
    logic                    sum;
    logic                    product;
    logic                    constant;
    logic                    store;
    logic [ModeBits-1:0]     mode;
    logic [RegisterBits-1:0] destination;
    logic [ConstantBits-1:0] index;
  } orders_t;

  // orders[n] is the command that issued n cycles ago.
  orders_t [ReadStages-1:1] orders;
  orders_t [ReadStages-1:2] orders_q;
  orders_t decoded, next;  // the operands of `next` come in the next cycle
  logic [Width-1:0] operands[2], sums[4], result;
  logic [Slices-1:0] makes[4], passes[4];
  logic [RegisterBits-1:0] short_register, product_register, register_q, write_addr;
  logic [1:0] drop;
  logic copies, short_valid, short_is_constant, product_valid, valid_q, write, unused_orders;
  source_e source_q;

  assign decoded = '{
          sum: runs_on_adder(command_i.op),
          product: runs_on_multiplier(command_i.op),
          constant: runs_on_constants(command_i.op),
          store: command_i.op == OpStore,
          mode: command_i.op != OpSub ? '0 : AdderReduces ? 1 : ModeBits'(command_i.f) + 1'b1,
          destination: command_i.d,
          index: ConstantBits'(command_i.imm)
      };
  assign orders = {orders_q, decoded};
  assign next = orders[ReadStages-1];
  assign unused_orders = ^{command_i, next};
  assign {store_o, operand_o} = {next.store, operands[0]};

  always_ff @(posedge clk_i) orders_q <= rst_ni ? orders[ReadStages-2:1] : '0;

  // A `select` or a `move` is the sum of one operand and zero.
  assign copies = Extended && int'(command_i.op) == int'(OpMove);

  isocore_pipe #(
      .Cycles(AddressStages - 1),
      .Width (2)
  ) u_drop (
      .clk_i,
      .data_i(command_i.op == OpSelect ? {flag_i, !flag_i} : {copies, 1'b0}),
      .data_o(drop)
  );

  isocore_regfile #(
      .Width        (Width),
      .Depth        (Registers),
      .AddrBits     (RegisterBits),
      .Stages       (ReadStages),
      .AddressStages(AddressStages),
      .Forwarded    (ForwardedWrites),
      .Latency      (RamLatency)
  ) u_regfile (
      .clk_i,
      .rst_ni,
      .write_i     (write),
      .write_addr_i(write_addr),
      .write_data_i(result),
      .read_addr_i,
      .drop_i      (drop),
      .read_data_o (operands)
  );

  isocore_zero_test #(
      .Width(Width)
  ) u_zero (
      .clk_i,
      .data_i(operands[0]),
      .zero_o
  );

  isocore_addsub #(
      .Width      (Width),
      .Reduces    (AdderReduces),
      .Bound      (Bound),
      .OffsetCount(OffsetCount),
      .Offsets    (Offsets),
      .Stages     (AdderStages)
  ) u_addsub (
      .clk_i,
      .mode_i  (next.mode),
      .a_i     (operands[0]),
      .b_i     (operands[1]),
      .sum_o   (sums[FromAdder]),
      .makes_o (makes[FromAdder]),
      .passes_o(passes[FromAdder])
  );

  isocore_mult_bank #(
      .Kind       (MultKind),
      .Lanes      (Lanes),
      .Width      (Width),
      .TagBits    (RegisterBits),
      .Latency    (LaneLatency),
      .Interval   (LaneInterval),
      .Phases     (LanePhases),
      .ModulusBits(ModulusBits),
      .Modulus    (Modulus),
      .Digits     (Digits),
      .DigitBits  (DigitBits),
      .RowBits    (RowBits),
      .LimbBits   (LimbBits),
      .ZeroBits   (ZeroBits),
      .DspStages  (DspStages)
  ) u_mult (
      .clk_i,
      .rst_ni,
      .valid_i  (orders[ReadStages-2].product),
      .tag_i    (orders[ReadStages-2].destination),
      .a_i      (operands[0]),
      .b_i      (operands[1]),
      .valid_o  (product_valid),
      .tag_o    (product_register),
      .product_o(sums[FromMultiplier]),
      .makes_o  (makes[FromMultiplier]),
      .passes_o (passes[FromMultiplier])
  );

  // The ROM is read in the cycle before its word is due.
  isocore_pipe #(
      .Cycles(AdderStages),
      .Width (1 + ConstantBits)
  ) u_constant (
      .clk_i,
      .data_i({next.constant, next.index}),
      .data_o({constant_read_o, constant_addr_o})
  );

  assign {sums[FromConstants], sums[FromBytes]} = {constant_i, loaded_data_i};
  assign {makes[FromConstants], makes[FromBytes], passes[FromConstants], passes[FromBytes]} = '0;

  // Each unit announces a result two cycles ahead. Sums and constants take equally long.
  isocore_delay #(
      .Cycles (AdderStages - 1),
      .TagBits(RegisterBits + 1)
  ) u_short (
      .clk_i,
      .rst_ni,
      .valid_i(next.sum || next.constant),
      .tag_i  ({next.constant, next.destination}),
      .valid_o(short_valid),
      .tag_o  ({short_is_constant, short_register})
  );

  always_ff @(posedge clk_i) begin
    valid_q <= rst_ni && (short_valid || product_valid || loaded_i);
    if (short_valid) begin
      {source_q, register_q} <= {short_is_constant ? FromConstants : FromAdder, short_register};
    end else if (product_valid) {source_q, register_q} <= {FromMultiplier, product_register};
    else {source_q, register_q} <= {FromBytes, loaded_register_i};
  end

  isocore_write_port #(
      .Width (Width),
      .Stages(WriteStages)
  ) u_write (
      .clk_i,
      .source_i(source_q),
      .sums_i  (sums),
      .makes_i (makes),
      .passes_i(passes),
      .result_o(result)
  );

  isocore_delay #(
      .Cycles (WriteStages - 2),
      .TagBits(RegisterBits)
  ) u_destination (
      .clk_i,
      .rst_ni,
      .valid_i(valid_q),
      .tag_i  (register_q),
      .valid_o(write),
      .tag_o  (write_addr)
  );

`ifndef SYNTHESIS
  // What the register RAM takes in this cycle, for the simulators' trace of writes.
  logic [Width-1:0] result_q;
  logic [RegisterBits-1:0] result_register_q;
  logic result_valid_q, armed, unused_trace;

  isocore_delay #(
      .Cycles (3),
      .TagBits(RegisterBits)
  ) u_trace (
      .clk_i,
      .rst_ni,
      .valid_i(write),
      .tag_i  (write_addr),
      .valid_o(result_valid_q),
      .tag_o  (result_register_q)
  );
  always_ff @(posedge clk_i) result_q <= result;
  assign unused_trace = ^{result_valid_q, result_register_q, result_q};

  isocore_armed u_armed (.armed_o(armed), .*);

  always_ff @(posedge clk_i) begin
    if (armed) begin
      one_result :
      assert ($onehot0({short_valid, product_valid, loaded_i}))
      else $error("two results reach the write port in one cycle");

      register_exists :
      assert (!valid_q || int'(register_q) < Registers)
      else $error("a result goes to a register that the core does not have");
    end
  end
`endif
endmodule
