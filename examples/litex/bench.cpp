// Clocks the system from random initial state, and prints its console until the firmware ends.

#include <cstdio>
#include <random>

#include "Vtop.h"
#include "verilated.h"

constexpr long kMostCycles = 4'000'000;
constexpr int kEndOfText = 4;

int main() {
  VerilatedContext context;
  context.randReset(2);
  context.randSeed(1);
  Vtop system(&context);
  std::random_device entropy;
  unsigned samples = 0;
  system.serial_source_ready = 1;
  system.serial_sink_valid = 0;
  for (long cycle = 0; cycle < kMostCycles; cycle++) {
    samples = cycle % 32 == 0 ? entropy() : samples >> 1;
    system.noise = samples & 1;
    for (const bool level : {false, true}) {
      system.clock = level;
      system.eval();
    }
    if (!system.serial_source_valid) continue;
    if (system.serial_source_data == kEndOfText) return 0;
    std::putchar(system.serial_source_data);
  }
  std::printf("\nerror: the firmware did not end within %ld cycles\n", kMostCycles);
  return 1;
}
