// FuseSoC's sim target: the C driver runs each operation through the bus. The core must accept
// its ROM images, the cycles must be the compiler's, and the two sides of each protocol must
// agree. It shows that the RTL, the ROM images and the driver belong together; `isocore kat` and
// `isocore run --check` check answers.

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "isocore_verilated_bus.h"
#include "verilated.h"

// Verilator names its model after the top module.
#define QUOTED(text) #text
#define HEADER(model) QUOTED(model.h)
#define JOINED(first, second) first##second
#define MODEL JOINED(V, isocore_top)
#include HEADER(MODEL)

namespace {

using Bytes = std::vector<uint8_t>;

const struct {
  uint32_t input_bytes, output_bytes, cycles, takes_message;
} kOperations[] = ISOCORE_OPERATION_TABLE;

constexpr size_t kMessageBytes = 200;  // two pieces

isocore_verilated_bus<MODEL>* bus;

void require(bool holds, const char* what) {
  if (holds) return;
  std::printf("FAIL: %s\n", what);
  std::exit(1);
}

// Repeatable, and so fit for a test only.
Bytes drawn(size_t size) {
  static std::mt19937 generator;
  Bytes data(size);
  for (uint8_t& byte : data) byte = generator();
  return data;
}

// For the operation that has just been accepted.
void check_cycles(unsigned operation) {
  const unsigned cycles = bus->read(ISOCORE_REG_CYCLES), expected = kOperations[operation].cycles;
  std::printf("operation %u took %u cycles\n", operation, cycles);
#ifdef ISOCORE_RANDOM
  require(expected == 0 || cycles == expected || cycles == expected + ISOCORE_DRAW_CYCLES,
          "the cycles are not the compiler's");
#else
  require(expected == 0 || cycles == expected, "the cycles are not the compiler's");
#endif
  require(bus->read(ISOCORE_REG_OUTPUT) == 0, "an output is still readable");
}

// False if the operation rejects its inputs.
bool run(unsigned operation, const Bytes& packed, Bytes& result) {
  result.resize(kOperations[operation].output_bytes);
  const Bytes message = drawn(kOperations[operation].takes_message ? kMessageBytes : 0);
  std::vector<isocore_input> inputs;
  for (const Bytes* piece : {&packed, &message}) {
    if (!piece->empty()) inputs.push_back({piece->data(), piece->size()});
  }
  const isocore_output output = {result.data(), result.size()};
  const int error = isocore_run(operation, inputs.data(), inputs.size(), &output, !result.empty());
  if (error == ISOCORE_ERROR_REJECTED) {
    std::printf("operation %u rejected its input\n", operation);
    return false;
  }
  require(error == ISOCORE_OK, "an operation failed");
  check_cycles(operation);
  return true;
}

void check_operations() {
  Bytes result;
  for (unsigned number = 0; number < ISOCORE_OPERATIONS; number++) {
    run(number, Bytes(kOperations[number].input_bytes), result);
  }
}

#if ISOCORE_HAS_KEM
void check_sike() {
  Bytes pk(CRYPTO_PUBLICKEYBYTES), sk(CRYPTO_SECRETKEYBYTES), ct(CRYPTO_CIPHERTEXTBYTES);
  Bytes sent(CRYPTO_BYTES), received(CRYPTO_BYTES);
  require(!crypto_kem_keypair(pk.data(), sk.data()), "key generation failed");
  // With wrong constants every public key can be zero, and the two sides still agree.
  require(pk != Bytes(pk.size()), "the public key is zero");
  require(!crypto_kem_enc(ct.data(), sent.data(), pk.data()), "encapsulation failed");
  check_cycles(ISOCORE_KEM(OP, ENCAPS));
  require(!crypto_kem_dec(received.data(), ct.data(), sk.data()), "decapsulation failed");
  require(sent == received && sent != Bytes(sent.size()), "SIKE gave no shared secret");
  std::puts("SIKE: the shared secrets agree");
}
#endif

#if ISOCORE_HAS_SIDH
// What follows the key and the peer's public key is a hardened build's seed.
Bytes sidh_round(unsigned operation, Bytes inputs, const Bytes& peer) {
  inputs.insert(inputs.end(), peer.begin(), peer.end());
  const Bytes seed = drawn(kOperations[operation].input_bytes - inputs.size());
  inputs.insert(inputs.end(), seed.begin(), seed.end());
  Bytes result;
  require(run(operation, inputs, result), "a round of SIDH rejected a good key");
  return result;
}

void check_sidh() {
  Bytes ska = drawn(ISOCORE_BYTES_SIDH_KEYGEN_A_IN_SK);
  Bytes skb = drawn(ISOCORE_BYTES_SIDH_KEYGEN_B_IN_SK);
  ska.back() &= 1;  // in range for any prime
  skb.back() &= 1;
  const Bytes pka = sidh_round(ISOCORE_OP_SIDH_KEYGEN_A, ska, {});
  const Bytes pkb = sidh_round(ISOCORE_OP_SIDH_KEYGEN_B, skb, {});
  const Bytes ssa = sidh_round(ISOCORE_OP_SIDH_DERIVE_A, ska, pkb);
  const Bytes ssb = sidh_round(ISOCORE_OP_SIDH_DERIVE_B, skb, pka);
  require(ssa == ssb && ssa != Bytes(ssa.size()), "SIDH gave no shared secret");
  std::puts("SIDH: the shared secrets agree");
}
#endif

#if ISOCORE_HAS_CSIDH
void check_csidh() {
  const Bytes zero(ISOCORE_BYTES_CSIDH_DERIVE_IN_PK);
  Bytes pka = zero, pkb = zero, ssa = zero, ssb = zero;
  std::vector<int8_t> ska(ISOCORE_BYTES_CSIDH_DERIVE_IN_SK), skb = ska;
  require(!isocore_csidh_keypair(pka.data(), ska.data()), "key generation failed");
  require(!isocore_csidh_keypair(pkb.data(), skb.data()), "key generation failed");
  require(!isocore_csidh_validate(pka.data()), "a public key is not valid");
  require(!isocore_csidh_derive(ssa.data(), pkb.data(), ska.data()), "a derivation failed");
  require(!isocore_csidh_derive(ssb.data(), pka.data(), skb.data()), "a derivation failed");
  require(ssa == ssb && ssa != zero, "CSIDH gave no shared secret");
  pka.assign(pka.size(), 0xFF);  // not below p
  require(isocore_csidh_validate(pka.data()) == ISOCORE_ERROR_REJECTED, "a bad key is valid");
  const int error = isocore_csidh_derive(ssb.data(), pka.data(), skb.data());
  require(error == ISOCORE_ERROR_REJECTED && ssb == zero, "a bad key gave a secret");
  std::puts("CSIDH: the shared secrets agree");
}
#endif

}  // namespace

extern "C" int randombytes(unsigned char* data, unsigned long long size) {
  const Bytes bytes = drawn(size);
  std::copy(bytes.begin(), bytes.end(), data);
  return 0;
}

int main(int argc, char** argv) {
  VerilatedContext context;
  context.randReset(2);
  context.commandArgs(argc, argv);
  MODEL top(&context);
  isocore_verilated_bus<MODEL> manager(top);
  bus = &manager;
  const isocore_bus access = manager.for_driver();
  const int error = isocore_init_bus(&access);
  require(error != ISOCORE_ERROR_BAD_ROM, "a ROM image is missing, short, blank or another build's");
  require(!error, "the driver did not find its build, or the wipe hung");
  check_operations();
#if ISOCORE_HAS_KEM
  check_sike();
#endif
#if ISOCORE_HAS_SIDH
  check_sidh();
#endif
#if ISOCORE_HAS_CSIDH
  check_csidh();
#endif
  top.final();
  std::puts("PASS");
}
