// Resolves an instruction's operands in the cycle of its issue, so a later `bind` or `next`
// cannot disturb it. The command follows a cycle later.
module isocore_decoder
  import isocore_config_pkg::*;
  import isocore_isa_pkg::*;
(
    input  logic                    clk_i,
    input  logic                    rst_ni,
    input  instruction_t            issued_i,        // a nop in idle cycles
    input  logic [    LoopBits-1:0] index_i,         // of the innermost loop
    output logic [RegisterBits-1:0] read_addr_o[2],  // of A and B, in the cycle of issue
    output command_t                command_o        // a cycle after issue
);
  localparam int OffsetBits = OperandBits - 1 - PointerBits;

  logic [2**PointerBits-1:0][RegisterBits-1:0] pointers;

  for (genvar k = 0; k < 2 ** PointerBits; k++) begin : gen_pointer
    if (k < Pointers) begin : gen_used
      logic [RegisterBits-1:0] base, base_q;
      assign base = RegisterBits'(k % 3 == 0 ? issued_i.d : k % 3 == 1 ? issued_i.a : issued_i.b);
      always_ff @(posedge clk_i) begin
        if (issued_i.op == OpBind && issued_i.f == FlagBits'(k / 3)) base_q <= base;
`ifdef ISOCORE_LOADABLE
        if (!rst_ni) base_q <= '0;  // a loaded program could spell a key in its pointers
`endif
      end
      assign pointers[k] = base_q;
    end else begin : gen_empty
      assign pointers[k] = '0;
    end
  end

  // The registers that a, b and d name, each directly or as a pointer and an offset.
  logic [2:0][OperandBits-1:0] operands;
  logic [2:0][RegisterBits-1:0] resolved;

  // A `move` adds the loop's index to a or to d, or takes it from a.
  logic [2:0] indexed;
  logic [RegisterBits-1:0] shift;
  logic moves, moves_to;

  assign operands = {issued_i.d, issued_i.b, issued_i.a};
  assign moves = Extended && int'(issued_i.op) == int'(OpMove);
  assign moves_to = issued_i.f[MoveToBit];
  assign indexed = {moves && moves_to, 1'b0, moves && !moves_to};
  assign shift =
      issued_i.f[MoveDownBit] && !moves_to ? -RegisterBits'(index_i) : RegisterBits'(index_i);

  for (genvar k = 0; k < 3; k++) begin : gen_operand
    logic indirect;
    logic [PointerBits-1:0] pointer;
    logic [OffsetBits-1:0] offset;
    logic [RegisterBits-1:0] named, direct;

    assign {indirect, pointer, offset} = operands[k];
    assign named = operands[k][RegisterBits-1:0];
    assign direct = Extended && indexed[k] ? named + shift : named;
    assign resolved[k] = indirect ? pointers[pointer] + RegisterBits'(offset) : direct;
  end

  assign read_addr_o[0] = resolved[0];
  assign read_addr_o[1] = resolved[1];

  logic [2*OperandBits-1:0] step;
  logic unused_idle;

  always_comb begin
    step = '0;
    if (issued_i.op == OpConst && issued_i.f[0]) step = (2 * OperandBits)'(index_i);
    if (issued_i.op == OpBit && issued_i.d == IndexUp) step = (2 * OperandBits)'(index_i);
    if (issued_i.op == OpBit && issued_i.d == IndexDown) step = -(2 * OperandBits)'(index_i);
  end
  assign unused_idle = ^issued_i.idle;

  always_ff @(posedge clk_i) begin
    command_o <= '{
        op: rst_ni ? issued_i.op : OpNop,
        f: issued_i.f,
        d: resolved[2],
        imm: {issued_i.a, issued_i.b} + step
    };
  end
endmodule
