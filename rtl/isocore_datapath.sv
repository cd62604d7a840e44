// The register RAM, the adder, the multipliers, the inverter and the trimmer, around one write port.
// On an Fp2-wide core a register has two halves, each with its own adder and its side of that port.
// Register addresses come a cycle before their command, and the command waits here for its
// operands. Every latency is fixed, so each unit is told what to do before its data comes.
// Nothing stalls: the program never lets two results reach the write port in one cycle.
module isocore_datapath
  import isocore_config_pkg::*;
  import isocore_fp2_pkg::*;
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
    output logic [       Width-1:0] operand_o,             // A's low half, ReadStages after issue
    output logic                    zero_o,                // it was zero, a cycle after operand_o

    output logic                             constant_read_o,  // enables the constant ROM
    output logic [$clog2(ConstantWords)-1:0] constant_addr_o,
    input  logic [         Halves*Width-1:0] constant_i        // a cycle after its address
);
  localparam int ConstantBits = $clog2(ConstantWords);
  localparam int ModeBits = $clog2(OffsetCount + 1);
  localparam int Slices = slices(Width);
  localparam bit Fp2 = Halves == 2;
  localparam int BankTagBits = RegisterBits + (Fp2 ? $bits(use_t) : 0);

  // A latency is a unit's cycles, the write's, and the register RAM's from a write to its reader's
  // operands. The RAM checks that last part; the others must then come to the same.
  localparam int RamLatency = AddLatency - AdderStages - WriteStages;
  localparam int WriteBack = WriteStages + RamLatency;
  localparam int Halvings = isocore_inverter_pkg::halvings(PrimeBits, InverterSteps);

  if (ConstLatency != AddLatency || MulLatency != LaneLatency + (Fp2 ? 2 : 0) + WriteBack
      || (Fp2 && (PairLatency != 1 + WriteBack || Mul2Latency != MulLatency + 2 * StepSpacing))
      || (Inverts && InvertLatency != InverterLatency + 1 + WriteBack)
      || (Inverts && LegendreLatency != InvertLatency - Halvings)
      || (Trims && (Fp2 || TrimLatency != TrimmerLatency + 1 + WriteBack)))
  begin : gen_bad_latency
    $error("the compiler and the datapath disagree on a latency");
  end

  typedef enum logic [1:0] {
    FromOthers,
    FromConstants,
    FromAdder,
    FromMultiplier
  } source_e;

  typedef struct packed {
    logic                    sum;
    logic                    product;
    product_e                product_of;
    logic                    constant;
    logic                    store;
    logic                    inverse;
    logic                    symbol;       // the inverter is to give only that
    logic                    trim;
    logic                    pair;
    logic [1:0]              halves;       // of B and of A, for a `pair`
    logic [ModeBits-1:0]     mode;
    logic [RegisterBits-1:0] destination;
    logic [ConstantBits-1:0] index;
  } orders_t;

  function automatic product_e product_of(int op);
    if (op == int'(OpMul2)) return OfFp2;
    if (op == int'(OpSquare2)) return OfSquare;
    return op == int'(OpMulEach) ? OfHalves : OfLow;
  endfunction

  // orders[n] is the command that issued n cycles ago.
  orders_t [ReadStages-1:1] orders;
  orders_t [ReadStages-1:2] orders_q;
  orders_t decoded, soon, next;  // the operands of the last two come in two cycles, and in one
  logic [Width-1:0] a[Halves], b[Halves], products[Halves], others[Halves], results[Halves];
  logic [Slices-1:0] product_makes[Halves], product_passes[Halves];
  logic [Halves*Width-1:0] read_words[2], written_word;
  logic [RegisterBits-1:0] short_register, product_register, other_register, register_q, write_addr;
  logic [1:0] drop;
  logic copies, short_valid, short_is_constant, product_valid, other_valid, valid_q, write;
  logic unused_orders;
  source_e source_q;

  assign decoded = '{
          sum: runs_on_adder(command_i.op),
          product: runs_on_multiplier(command_i.op),
          product_of: product_of(int'(command_i.op)),
          constant: runs_on_constants(command_i.op),
          store: command_i.op == OpStore,
          inverse: runs_on_inverter(command_i.op),
          symbol: Inverts && int'(command_i.op) == int'(OpLegendre),
          trim: runs_on_trimmer(command_i.op),
          pair: runs_on_halves(command_i.op),
          halves: command_i.f[1:0],
          mode: command_i.op != OpSub ? '0 : AdderReduces ? 1 : ModeBits'(command_i.f) + 1'b1,
          destination: command_i.d,
          index: ConstantBits'(command_i.imm)
      };
  assign orders = {orders_q, decoded};
  assign {next, soon} = orders[ReadStages-1-:2];
  assign unused_orders = ^{command_i, next, soon};
  assign {store_o, operand_o} = {next.store, a[0]};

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
      .Width        (Halves * Width),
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
      .write_data_i(written_word),
      .read_addr_i,
      .drop_i      (drop),
      .read_data_o (read_words)
  );

  isocore_zero_test #(
      .Width(Width)
  ) u_zero (
      .clk_i,
      .data_i(a[0]),
      .zero_o
  );

  logic [Width-1:0] bank_a, bank_b, bank_product;
  logic [Slices-1:0] bank_makes, bank_passes;
  logic [BankTagBits-1:0] starting_tag, ending_tag;
  logic bank_starts, bank_ends;

  isocore_mult_bank #(
      .Kind       (MultKind),
      .Lanes      (Lanes),
      .Width      (Width),
      .TagBits    (BankTagBits),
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
      .LogicStages(LogicStages),
      .DspStages  (DspStages)
  ) u_mult (
      .clk_i,
      .rst_ni,
      .valid_i  (bank_starts),
      .tag_i    (starting_tag),
      .a_i      (bank_a),
      .b_i      (bank_b),
      .valid_o  (bank_ends),
      .tag_o    (ending_tag),
      .product_o(bank_product),
      .makes_o  (bank_makes),
      .passes_o (bank_passes)
  );

  if (Fp2) begin : gen_fp2
    logic unused_passes;

    isocore_fp2_mult #(
        .Width       (Width),
        .TagBits     (RegisterBits),
        .Spacing     (StepSpacing),
        .OperandBound(LargestElement),
        .ProductBound(ProductBound)
    ) u_fp2 (
        .clk_i,
        .rst_ni,
        .valid_i       (soon.product),
        .product_i     (soon.product_of),
        .tag_i         (soon.destination),
        .a_i           (a),
        .b_i           (b),
        .valid_o       (product_valid),
        .tag_o         (product_register),
        .sums_o        (products),
        .makes_o       (product_makes),
        .passes_o      (product_passes),
        .bank_valid_o  (bank_starts),
        .bank_tag_o    (starting_tag),
        .bank_a_o      (bank_a),
        .bank_b_o      (bank_b),
        .bank_valid_i  (bank_ends),
        .bank_tag_i    (ending_tag),
        .bank_product_i(bank_product),
        .bank_makes_i  (bank_makes)
    );
    assign unused_passes = ^bank_passes;
  end else begin : gen_fp
    assign {bank_starts, starting_tag} = {soon.product, soon.destination};
    assign {bank_a, bank_b} = {a[0], b[0]};
    assign {product_valid, product_register} = {bank_ends, ending_tag};
    assign {products[0], product_makes[0], product_passes[0]} =
        {bank_product, bank_makes, bank_passes};
  end

  logic [Width-1:0] inverse;
  logic [RegisterBits-1:0] inverse_register;
  logic inverse_valid;

  if (Inverts) begin : gen_inverter
    logic [PrimeBits:0] result;

    isocore_inverter #(
        .PrimeBits(PrimeBits),
        .Prime    (PrimeBits'(Bound >> GuardBits)),
        .Steps    (InverterSteps),
        .Latency  (InverterLatency),
        .TagBits  (RegisterBits)
    ) u_inverter (
        .clk_i,
        .rst_ni,
        .valid_i (soon.inverse),
        .symbol_i(soon.symbol),
        .tag_i   (soon.destination),
        .a_i     (a[0][GuardBits+:PrimeBits]),
        .valid_o (inverse_valid),
        .tag_o   (inverse_register),
        .result_o(result)
    );
    assign inverse = Width'(result);
  end else begin : gen_no_inverter
    assign {inverse_valid, inverse_register, inverse} = '0;
  end

  logic [Width-1:0] trimmed;
  logic [RegisterBits-1:0] trimmed_register;
  logic trimmed_valid;

  if (Trims) begin : gen_trimmer
    logic [PrimeBits:0] result;

    isocore_trimmer #(
        .Width    (Width),
        .PrimeBits(PrimeBits),
        .Prime    (PrimeBits'(Bound >> GuardBits)),
        .Steps    (TrimmerSteps),
        .Latency  (TrimmerLatency),
        .TagBits  (RegisterBits)
    ) u_trimmer (
        .clk_i,
        .rst_ni,
        .valid_i (soon.trim),
        .tag_i   (soon.destination),
        .a_i     (a[0]),
        .valid_o (trimmed_valid),
        .tag_o   (trimmed_register),
        .result_o(result)
    );
    assign trimmed = Width'(result) << (GuardBits - 1);  // one doubling makes it canonical
  end else begin : gen_no_trimmer
    assign {trimmed_valid, trimmed_register, trimmed} = '0;
  end

  // A load has a source of the write port to itself, unless one of those or a `pair` needs it too.
  if (Fp2 || Inverts || Trims) begin : gen_gathered
    logic [RegisterBits-1:0] finished_register_q;
    logic loaded_q, inverted_q, trimmed_q;

    always_ff @(posedge clk_i) begin
      {loaded_q, inverted_q, trimmed_q} <= rst_ni ? {loaded_i, inverse_valid, trimmed_valid} : '0;
      finished_register_q <=
          inverse_valid ? inverse_register : trimmed_valid ? trimmed_register : loaded_register_i;
    end
    assign other_valid = next.pair || loaded_q || inverted_q || trimmed_q;
    assign other_register = next.pair ? next.destination : finished_register_q;

    for (genvar h = 0; h < Halves; h++) begin : gen_side
      logic [Width-1:0] words[4];

      assign words[0] = h == 0 ? loaded_data_i : '0;
      assign words[1] = h == 0 ? inverse : '0;
      assign words[2] = Trims ? trimmed : h == 0 ? a[0] : b[0];
      assign words[3] = !Fp2 ? '0 : h == 0 ? a[Halves-1] : b[Halves-1];

      isocore_gather #(
          .Width(Width)
      ) u_gather (
          .clk_i,
          .source_i(next.pair ? {1'b1, next.halves[h]} : {Trims && trimmed_q, inverted_q}),
          .words_i (words),
          .word_o  (others[h])
      );
    end
  end else begin : gen_loaded
    logic unused_units;

    assign {other_valid, other_register, others[0]} = {loaded_i, loaded_register_i, loaded_data_i};
    assign unused_units =
        ^{inverse_valid, inverse_register, inverse, trimmed_valid, trimmed_register, trimmed};
  end

  // The ROM is read in the cycle before its word is due.
  isocore_pipe #(
      .Cycles(AdderStages),
      .Width (1 + ConstantBits)
  ) u_constant (
      .clk_i,
      .data_i({next.constant, next.index}),
      .data_o({constant_read_o, constant_addr_o})
  );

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
    valid_q <= rst_ni && (short_valid || product_valid || other_valid);
    if (short_valid) begin
      {source_q, register_q} <= {short_is_constant ? FromConstants : FromAdder, short_register};
    end else if (product_valid) {source_q, register_q} <= {FromMultiplier, product_register};
    else {source_q, register_q} <= {FromOthers, other_register};
  end

  for (genvar h = 0; h < Halves; h++) begin : gen_half
    logic [Width-1:0] sums[4];
    logic [Slices-1:0] makes[4], passes[4];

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
        .a_i     (a[h]),
        .b_i     (b[h]),
        .sum_o   (sums[FromAdder]),
        .makes_o (makes[FromAdder]),
        .passes_o(passes[FromAdder])
    );

    assign sums[FromMultiplier] = products[h];
    assign {makes[FromMultiplier], passes[FromMultiplier]} = {product_makes[h], product_passes[h]};
    assign {sums[FromConstants], sums[FromOthers]} = {constant_i[h*Width+:Width], others[h]};
    assign {makes[FromConstants], makes[FromOthers]} = '0;
    assign {passes[FromConstants], passes[FromOthers]} = '0;

    isocore_write_port #(
        .Width (Width),
        .Stages(WriteStages)
    ) u_write (
        .clk_i,
        .source_i(source_q),
        .sums_i  (sums),
        .makes_i (makes),
        .passes_i(passes),
        .result_o(results[h])
    );

    // In the RAM the halves' slices take turns, so that those which meet in a product lie together.
    for (genvar k = 0; k < Slices; k++) begin : gen_slice
      localparam int Bits = bits_in(k, Width);
      localparam int Low = k * SliceBits, Stored = Halves * Low + h * Bits;

      assign written_word[Stored+:Bits] = results[h][Low+:Bits];
      assign a[h][Low+:Bits] = read_words[0][Stored+:Bits];
      assign b[h][Low+:Bits] = read_words[1][Stored+:Bits];
    end
  end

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
  logic [Halves-1:0][Width-1:0] result_q;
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
  always_ff @(posedge clk_i) for (int h = 0; h < Halves; h++) result_q[h] <= results[h];
  assign unused_trace = ^{result_valid_q, result_register_q, result_q};

  isocore_armed u_armed (.armed_o(armed), .*);

  logic finished_due_q;
  always_ff @(posedge clk_i) finished_due_q <= rst_ni && (loaded_i || inverse_valid);

  always_ff @(posedge clk_i) begin
    if (armed) begin
      one_result :
      assert ($onehot0({short_valid, product_valid, other_valid})
          && $onehot0({loaded_i, inverse_valid, trimmed_valid}) && !(next.pair && finished_due_q))
      else $error("two results reach the write port in one cycle");

      register_exists :
      assert (!valid_q || int'(register_q) < Registers)
      else $error("a result goes to a register that the core does not have");
    end
  end
`endif
endmodule
