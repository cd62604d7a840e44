// An AXI4-Lite manager around a Verilated isocore_top, for the C driver to run against.
#ifndef ISOCORE_VERILATED_BUS_H
#define ISOCORE_VERILATED_BUS_H

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#ifdef ISOCORE_RANDOM
#include <functional>
#include <random>
#endif

#include "isocore_driver.h"

template <class Top>
class isocore_verilated_bus {
 public:
  explicit isocore_verilated_bus(Top& top) : top_(top) {
    top_.zeroize_i = top_.s_axi_awvalid = top_.s_axi_wvalid = top_.s_axi_arvalid = 0;
    top_.s_axi_bready = top_.s_axi_rready = 1;
    top_.s_axi_wstrb = 0xf;
    reset();
  }

#ifdef ISOCORE_RANDOM
  // Gives noise_i in each cycle. It is the operating system's, unless you set another.
  std::function<bool()> noise = system_noise;

#endif
  void tick() {
#ifdef ISOCORE_RANDOM
    top_.noise_i = noise();
#endif
    top_.clk_i = 0;
    top_.eval();
    top_.clk_i = 1;
    top_.eval();
  }

  void reset() {
    top_.rst_ni = 0;
    tick();
    top_.rst_ni = 1;
  }

  uint32_t read(uint32_t offset) {
    top_.s_axi_araddr = offset;
    top_.s_axi_arvalid = 1;
    wait_for(top_.s_axi_arready, offset);
    tick();
    top_.s_axi_arvalid = 0;
    wait_for(top_.s_axi_rvalid, offset);
    if (top_.s_axi_rresp) fail("a read failed", offset);
    const uint32_t value = top_.s_axi_rdata;
    tick();
    return value;
  }

  // The top takes the address and the data in the same cycle.
  void write(uint32_t offset, uint32_t value) {
    top_.s_axi_awaddr = offset;
    top_.s_axi_wdata = value;
    top_.s_axi_awvalid = top_.s_axi_wvalid = 1;
    wait_for(top_.s_axi_awready, offset);
    tick();
    top_.s_axi_awvalid = top_.s_axi_wvalid = 0;
    wait_for(top_.s_axi_bvalid, offset);
    if (top_.s_axi_bresp) fail("a write failed", offset);
    tick();
  }

  isocore_bus for_driver() {
    using Self = isocore_verilated_bus;
    return {[](void* self, uint32_t at) { return static_cast<Self*>(self)->read(at); },
            [](void* self, uint32_t at, uint32_t to) { static_cast<Self*>(self)->write(at, to); },
            this};
  }

 private:
  static constexpr int kLongestWait = 16;

#ifdef ISOCORE_RANDOM
  static bool system_noise() {
    static std::random_device source("/dev/urandom");
    static uint32_t bits, count;
    bits = count++ % 32 == 0 ? source() : bits >> 1;
    return bits & 1;
  }

#endif
  static void fail(const char* what, uint32_t offset) {
    std::fprintf(stderr, "FAIL: %s at 0x%05x\n", what, static_cast<unsigned>(offset));
    std::exit(1);
  }

  void wait_for(const uint8_t& signal, uint32_t offset) {
    for (int cycle = 0; !signal; cycle++) {
      if (cycle == kLongestWait) fail("the bus hung", offset);
      tick();
    }
  }

  Top& top_;
};

#endif
