// Drives isocore_core through its ports, from random initial state.
//
// Usage:    simulator [WAVES FIRST_CYCLE END_CYCLE] [+plusargs]
// Each line of standard input is one start:    OPERATION CYCLE_LIMIT OUTPUT_BYTES x<INPUT_HEX>
// and is answered by "@progress CYCLES" lines, then "@done STATUS CYCLES x<HEX>" or "@timeout".
// The line "zeroize" stops and wipes the core, and is answered by "@wiped".
#ifdef ISOCORE_LOADABLE
// The line    load x<HEX>    loads a program, and has no answer.
#endif
#ifdef ISOCORE_RANDOM
// The line    draw CHOICE x<HEX>    gives the next start its draw_i, and its samples of noise.
#endif
// Any other line ends the simulator, and so does a failed assertion.

#include <cstdint>
#include <cstdio>
#include <iostream>
#include <sstream>
#include <string>
#ifdef ISOCORE_RANDOM
#include <vector>
#endif

#include "Vtop.h"
#include "verilated.h"

#if VM_TRACE_FST
#include "verilated_fst_c.h"
using Trace = VerilatedFstC;
#elif VM_TRACE
#include "verilated_vcd_c.h"
using Trace = VerilatedVcdC;
#endif

namespace {

constexpr uint64_t kProgressCycles = 1 << 16;
constexpr uint64_t kLongestWipe = 1 << 18;
#ifdef ISOCORE_LOADABLE
constexpr uint64_t kLongestErase = 1 << 21;
#endif
constexpr uint64_t kPeriod = 10;

// The RTL has failed an assertion, and has said which.
struct Stopped {};

class Bench {
 public:
  explicit Bench(VerilatedContext& context) : context_(context), core_(&context) {}

  void reset() {
    core_.start_i = core_.zeroize_i = core_.input_write_i = core_.rst_ni = 0;
#ifdef ISOCORE_LOADABLE
    core_.load_i = core_.lock_i = core_.program_write_i = 0;
#endif
#ifdef ISOCORE_RANDOM
    core_.draw_i = core_.noise_i = 0;
#endif
    tick();
    core_.rst_ni = 1;
    await_wipe();
  }

  void zeroize() {
    core_.zeroize_i = 1;
    tick();
    core_.zeroize_i = 0;
    await_wipe();
    std::cout << "@wiped" << std::endl;
  }

  ~Bench() {
    core_.final();
#if VM_TRACE
    trace_.close();
#endif
  }

#if VM_TRACE
  void record(const char* path, uint64_t first, uint64_t end) {
    first_ = first;
    end_ = end;
    core_.trace(&trace_, 99);
    trace_.open(path);
  }
#endif

#ifdef ISOCORE_LOADABLE
  void load(const std::string& hex) {
    constexpr int kErasing = 1;
    core_.load_i = 1;
    tick();
    core_.load_i = 0;
    for (uint64_t cycle = 0; core_.load_state_o == kErasing && cycle < kLongestErase; cycle++) tick();
    core_.program_write_i = 1;
    for (size_t at = 0; at + 8 <= hex.size(); at += 8) {
      core_.program_data_i = __builtin_bswap32(std::stoul(hex.substr(at, 8), nullptr, 16));
      tick();
    }
    core_.program_write_i = 0;
    tick();
  }

#endif
#ifdef ISOCORE_RANDOM
  void draw(const std::string& line) {
    std::string word;
    unsigned choice = 0;
    std::istringstream(line) >> word >> choice >> word;
    core_.draw_i = choice;
    for (size_t at = 1; at < word.size(); at += 2) {
      const unsigned byte = std::stoul(word.substr(at, 2), nullptr, 16);
      for (int bit = 0; bit < 8; bit++) samples_.push_back(byte >> bit & 1);
    }
  }

#endif
  void write(const std::string& hex) {
    core_.input_write_i = 1;
    for (size_t byte = 0; 2 * byte < hex.size(); byte++) {
      core_.input_word_i = byte / 4;
      core_.input_strobe_i = 1 << byte % 4;
      core_.input_data_i = std::stoul(hex.substr(2 * byte, 2), nullptr, 16) << 8 * (byte % 4);
      tick();
    }
    core_.input_write_i = 0;
  }

  void run(unsigned operation, uint64_t limit, size_t output_bytes) {
    uint64_t cycles = 0;
    core_.operation_i = operation;
    core_.start_i = 1;
    do {
      counted_tick();
      core_.start_i = 0;
#ifdef ISOCORE_RANDOM
      core_.draw_i = 0;
      core_.noise_i = cycles < samples_.size() && samples_[cycles];
#endif
      if (++cycles % kProgressCycles == 0) std::cout << "@progress " << cycles << std::endl;
    } while (!core_.done_o && cycles < limit);
#ifdef ISOCORE_RANDOM
    samples_.clear();
#endif
    if (!core_.done_o) {
      std::cout << "@timeout" << std::endl;
      return;
    }
    const std::string output = read(output_bytes);
    std::cout << "@done " << +core_.status_o << ' ' << cycles << " x" << output << std::endl;
  }

 private:
  void edge(bool level) {
    core_.clk_i = level;
    core_.eval();
    if (context_.gotError()) throw Stopped();
  }

  void tick() {
    edge(false);
    edge(true);
  }

  void await_wipe() {
    for (uint64_t cycle = 0; core_.busy_o && cycle < kLongestWipe; cycle++) tick();
  }

  // Time passes only from start to done, so cycle n of a session is at time 10n.
  void counted_tick() {
    for (const bool level : {false, true}) {
      context_.timeInc(level ? 0 : kPeriod / 2);
      edge(level);
      context_.timeInc(level ? kPeriod / 2 : 0);
#if VM_TRACE
      const uint64_t cycle = context_.time() / kPeriod;
      if (first_ <= cycle && cycle < end_) trace_.dump(context_.time());
#endif
    }
  }

  std::string read(size_t bytes) {
    std::string hex;
    for (size_t byte = 0; byte < bytes; byte++) {
      core_.output_word_i = byte / 4;
      tick();
      char digits[3];
      std::snprintf(digits, sizeof digits, "%02x", core_.output_data_o >> 8 * (byte % 4) & 0xff);
      hex += digits;
    }
    return hex;
  }

  VerilatedContext& context_;
  Vtop core_;
#ifdef ISOCORE_RANDOM
  std::vector<bool> samples_;
#endif
#if VM_TRACE
  Trace trace_;
  uint64_t first_ = 0, end_ = 0;
#endif
};

}  // namespace

int main(int argc, char** argv) {
  VerilatedContext context;
  context.randReset(2);
  context.randSeed(1);
  context.traceEverOn(VM_TRACE);
  context.fatalOnError(false);  // an abort would cut short the trace and the probe's log
  context.commandArgs(argc, argv);
  Bench bench(context);
  try {
    bench.reset();
#if VM_TRACE
    bench.record(argv[1], std::stoull(argv[2]), std::stoull(argv[3]));
#endif
    unsigned operation;
    uint64_t limit;
    size_t output_bytes;
    std::string input;
    for (std::string line; std::getline(std::cin, line);) {
      if (line == "zeroize") {
        bench.zeroize();
#ifdef ISOCORE_RANDOM
      } else if (line.rfind("draw ", 0) == 0) {
        bench.draw(line);
#endif
#ifdef ISOCORE_LOADABLE
      } else if (line.rfind("load x", 0) == 0) {
        bench.load(line.substr(6));
#endif
      } else if (std::istringstream(line) >> operation >> limit >> output_bytes >> input) {
        bench.write(input.substr(1));
        bench.run(operation, limit, output_bytes);
      } else {
        break;
      }
    }
  } catch (const Stopped&) {
    return 1;
  }
}
