// The C driver on the Verilated top, one call for each line of standard input.
// Values are x<HEX>. Each answer is: @ RETURNED ACCESSES DRAWS x<OUTPUTS>.

#include <cstring>
#include <deque>
#include <iostream>
#include <sstream>
#include <string>
#include <vector>

#include "Vtop.h"
#include "isocore_verilated_bus.h"
#include "verilated.h"

namespace {

using Bytes = std::vector<uint8_t>;

constexpr uint8_t kUntouched = 0xEE;
constexpr int kPastAnyWipe = 1 << 14;

Vtop* top;
isocore_verilated_bus<Vtop>* bus;
std::deque<uint8_t> pool;
std::string draws, upset;
long accesses, upset_at;
size_t sampled;  // since the last command

bool upset_is(const char* kind) { return upset == kind && accesses >= upset_at; }

// The host stalls through each wipe, so it never sees the core busy with one.
void before_access() {
  if (++accesses != upset_at) return;
  if (upset == "start") bus->write(ISOCORE_REG_COMMAND, ISOCORE_COMMAND_START);
  if (upset != "reset" && upset != "zeroize") return;
  if (upset == "reset") bus->reset();
  top->zeroize_i = upset == "zeroize";
  bus->tick();
  top->zeroize_i = 0;
  for (int cycle = 0; cycle < kPastAnyWipe; cycle++) bus->tick();
}

uint32_t read_register(void*, uint32_t offset) {
  before_access();
  if (offset == ISOCORE_REG_STATUS && upset_is("stuck")) return ISOCORE_STATUS_BUSY;
  uint32_t value = bus->read(offset);
  if (offset == ISOCORE_REG_STATUS && upset_is("fault")) {
    value |= ISOCORE_RESULT_FAULT << ISOCORE_STATUS_RESULT_SHIFT;
  }
  return value;
}

void write_register(void*, uint32_t offset, uint32_t value) {
  before_access();
  bus->write(offset, value);
#ifdef ISOCORE_DRAW_CYCLES
  if (offset == ISOCORE_REG_COMMAND) sampled = 0;
#endif
}

Bytes next_value(std::istream& words) {
  std::string hex;
  words >> hex;
  Bytes data;
  for (size_t at = 1; at < hex.size(); at += 2) data.push_back(std::stoi(hex.substr(at, 2), 0, 16));
  return data;
}

long call(const std::string& name, std::istream& words, Bytes& out) {
  if (name == "init") {
    const isocore_bus access = {read_register, write_register, nullptr};
    return isocore_init_bus(&access);
  }
#if ISOCORE_HAS_SQISIGN
  if (name == "verify") {
    const Bytes pk = next_value(words), sig = next_value(words), msg = next_value(words);
    return isocore_sqisign_verify(pk.data(), pk.size(), sig.data(), sig.size(), msg.data(),
                                  msg.size());
  }
  if (name == "open") {
    const Bytes pk = next_value(words);
    unsigned long long size = 1;
    out = next_value(words);
    const int error = crypto_sign_open(out.data(), &size, out.data(), out.size(), pk.data());
    out.resize(size);
    return error;
  }
#endif
#if ISOCORE_HAS_KEM
  if (name == "keypair") {
    out.assign(CRYPTO_PUBLICKEYBYTES + CRYPTO_SECRETKEYBYTES, kUntouched);
    return crypto_kem_keypair(out.data(), out.data() + CRYPTO_PUBLICKEYBYTES);
  }
  if (name == "enc") {
    out.assign(CRYPTO_CIPHERTEXTBYTES + CRYPTO_BYTES, kUntouched);
    const Bytes pk = next_value(words);
    return crypto_kem_enc(out.data(), out.data() + CRYPTO_CIPHERTEXTBYTES, pk.data());
  }
  if (name == "dec") {
    out.assign(CRYPTO_BYTES, kUntouched);
    const Bytes ct = next_value(words), sk = next_value(words);
    return crypto_kem_dec(out.data(), ct.data(), sk.data());
  }
#endif
#ifdef ISOCORE_DRAW_CYCLES
  if (name == "noise") {
    const Bytes data = next_value(words);
    bus->noise = [data] {
      const size_t at = sampled++ % (8 * data.size());
      return data[at / 8] >> at % 8 & 1;
    };
    return 0;
  }
  // Each further word is x<HEX>, or the size of a piece to draw.
  if (name == "draw") {
    unsigned operation, size;
    words >> operation >> size;
    out.assign(size, kUntouched);
    std::deque<Bytes> given;
    std::vector<isocore_input> inputs;
    for (size_t drawn; !(words >> std::ws).eof();) {
      if (words.peek() == 'x') {
        given.push_back(next_value(words));
        inputs.push_back({given.back().data(), given.back().size()});
      } else if (words >> drawn) {
        inputs.push_back({isocore_draw, drawn});
      }
    }
    const isocore_output output = {out.data(), out.size()};
    return isocore_run(operation, inputs.data(), inputs.size(), &output, 1);
  }
#endif
#ifdef ISOCORE_REG_LOAD_DATA
  static std::vector<uint32_t> program;
  if (name == "load") {
    const Bytes file = next_value(words);
    program.resize(file.size() / 4);
    std::memcpy(program.data(), file.data(), 4 * program.size());
    return isocore_load(program.data(), program.size());
  }
  if (name == "lock") return isocore_lock();
  if (name == "run_loaded") {
    unsigned operation, size;
    words >> operation >> size;
    out.assign(size, kUntouched);
    const Bytes packed = next_value(words);
    const isocore_input input = {packed.data(), packed.size()};
    const isocore_output output = {out.data(), out.size()};
    return isocore_run_in(program.data(), operation, &input, 1, &output, 1);
  }
#endif
  if (name == "run") {
    unsigned operation, size;
    words >> operation >> size;
    out.assign(size, kUntouched);
    const Bytes packed = next_value(words);
    const isocore_input input = {packed.data(), packed.size()};
    const isocore_output output = {out.data(), out.size()};
    return isocore_run(operation, &input, 1, &output, 1);
  }
  if (name == "start_operation") {
    unsigned operation;
    words >> operation;
    static Bytes first, second;  // a message is read until the operation is finished
    first = next_value(words);
    second = next_value(words);
    const isocore_input inputs[] = {{first.data(), first.size()}, {second.data(), second.size()}};
    return isocore_start(operation, inputs, 2);
  }
  if (name == "finish") {
    unsigned size;
    words >> size;
    out.assign(size, kUntouched);
    const isocore_output output = {out.data(), out.size()};
    return isocore_finish(&output, 1);
  }
  if (name == "wipe") return isocore_zeroize();
  if (name == "idle") {
    while (bus->read(ISOCORE_REG_STATUS) & ISOCORE_STATUS_BUSY) continue;
    return 0;
  }
  if (name == "peek") {
    uint32_t offset;
    words >> offset;
    return bus->read(offset);
  }
  if (name == "poke") {
    uint32_t offset;
    words >> offset;
    for (uint32_t value; words >> value;) write_register(nullptr, offset, value);
    return 0;
  }
  if (name == "wait") {
    long cycles;
    for (words >> cycles; cycles > 0; cycles--) bus->tick();
    return 0;
  }
  if (name == "press") {
    bus->reset();
    return 0;
  }
  if (name == "random") {
    const Bytes data = next_value(words);
    pool.assign(data.begin(), data.end());
  } else {
    upset = name;
    words >> upset_at;
  }
  return 0;
}

}  // namespace

extern "C" int randombytes(unsigned char* data, unsigned long long size) {
  draws += std::to_string(size) + ",";
  if (pool.size() < size) return 1;
  for (; size > 0; size--, pool.pop_front()) *data++ = pool.front();
  return 0;
}

int main() {
  VerilatedContext context;
  context.randReset(2);
  context.randSeed(1);
  Vtop model(&context);
  isocore_verilated_bus<Vtop> manager(model);
  top = &model;
  bus = &manager;
  for (std::string line, name; std::getline(std::cin, line);) {
    std::istringstream words(line);
    words >> name;
    Bytes out;
    accesses = 0;
    draws = ",";
    const long returned = call(name, words, out);
    std::printf("@ %ld %ld %s x", returned, accesses, draws.c_str());
    for (const uint8_t byte : out) std::printf("%02x", byte);
    std::printf("\n");
    std::fflush(stdout);
  }
}
