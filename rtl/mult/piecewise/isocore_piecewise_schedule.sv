// The steps of one product. Pass Ai adds piece i of A times B to the total, and pass Qi adds
// quotient piece i times p. They run as A0, A1, Q0, A2, Q1, ..., so that each quotient is made while
// the grid works on a pass of A. It takes the last step of A0 or of the Q before, which is free.
module isocore_piecewise_schedule
  import isocore_piecewise_pkg::*;
#(
    parameter  shape_t Shape     = '0,
    localparam int     IndexBits = $clog2(Shape.pieces),
    localparam int     PlaceBits = $clog2(2 * Shape.pieces)
) (
    input  logic                 clk_i,
    input  logic                 rst_ni,
    input  logic                 start_i,  // the next cycle has the first step
    output step_t                step_o,
    output logic [IndexBits-1:0] first_o,  // the piece of A, with takes_a
    output logic [IndexBits-1:0] second_o, // that of B or p, with by_b or by_prime
    output logic [PlaceBits-1:0] place_o   // that of the total, with adds
);
  localparam int Pieces = Shape.pieces;
  localparam int StepBits = $clog2(reducing_steps(Shape));

  typedef enum logic [2:0] {
    Idle,
    First,     // A0
    Multiply,  // any later pass of A
    Reduce,
    Wait,      // for the last quotient, as no pass of A is left
    Last       // its pass, which gives the result
  } pass_e;

  pass_e pass_d, pass_q;
  logic [IndexBits-1:0] index_d, index_q;
  logic [StepBits-1:0] step_q, last_step;
  logic of_a, of_quotient, has_piece, ending;

  always_comb begin
    {pass_d, index_d, last_step} = {Idle, IndexBits'(0), StepBits'(0)};
    case (pass_q)
      First: {pass_d, index_d} = {Multiply, IndexBits'(1)};
      Multiply: {pass_d, index_d} = {Reduce, index_q - 1'b1};
      Reduce: begin
        if (index_q == IndexBits'(Pieces - 2)) pass_d = Wait;
        else {pass_d, index_d} = {Multiply, index_q + IndexBits'(2)};
      end
      Wait: {pass_d, index_d} = {Last, IndexBits'(Pieces - 1)};
      default: ;
    endcase
    if (pass_q inside {First, Reduce}) last_step = StepBits'(reducing_steps(Shape) - 1);
    if (pass_q == Multiply) last_step = StepBits'(multiplying_steps(Shape) - 1);
    if (pass_q == Wait) last_step = StepBits'(LeastBetween - 1);
    if (pass_q == Last) last_step = StepBits'(Pieces);
  end

  assign ending = step_q == last_step;

  always_ff @(posedge clk_i) begin
    step_q <= !rst_ni || ending ? '0 : step_q + 1'b1;
    if (!rst_ni) {pass_q, index_q} <= {Idle, IndexBits'(0)};
    else if (ending) {pass_q, index_q} <= {start_i ? First : pass_d, index_d};
  end

  assign of_a = pass_q inside {First, Multiply};
  assign of_quotient = pass_q inside {Reduce, Last};
  assign has_piece = step_q < StepBits'(Pieces);

  always_comb begin
    step_o.quotient = ending && pass_q inside {First, Reduce};
    step_o.takes_a = of_a && step_q == '0;
    step_o.takes_held = step_o.quotient || (of_quotient && step_q == '0);
    {step_o.by_b, step_o.by_prime} = has_piece ? {of_a, of_quotient} : '0;
    step_o.adds = (of_a || of_quotient) && (has_piece || step_q == StepBits'(Pieces));
    step_o.continues = step_o.adds && (of_quotient || (pass_q == Multiply && has_piece));
    step_o.carries = of_quotient && step_q == StepBits'(1);
    step_o.holds = pass_q == First ? step_q == '0 : pass_q == Reduce && step_q == StepBits'(1);
    step_o.ends = pass_q == Last && step_q != '0;
    step_o.follows = pass_q == Last && step_q > StepBits'(1);
  end

  assign first_o = index_q;
  assign second_o = has_piece ? IndexBits'(step_q) : '0;
  assign place_o = step_o.adds ? PlaceBits'(index_q) + PlaceBits'(step_q) : '0;
endmodule
