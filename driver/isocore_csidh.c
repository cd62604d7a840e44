/* CSIDH, CTIDH, dCTIDH and SQALE. The host draws the key and the seeds, unless the core can. */
#include "isocore_driver.h"

#if ISOCORE_HAS_CSIDH

#define SK_BYTES ISOCORE_BYTES_CSIDH_DERIVE_IN_SK
#define PK_BYTES ISOCORE_BYTES_CSIDH_DERIVE_IN_PK
#define SS_BYTES ISOCORE_BYTES_CSIDH_DERIVE_OUT_SS
#define SEED_BYTES ISOCORE_CSIDH_SEED_BYTES
#define MOST_SEED_BYTES 32u
#define DEGREES ISOCORE_CSIDH_DEGREES
#define DUMMY_MARK 0x80u

#ifdef ISOCORE_RANDOM
/* The last input is left for a seed, if the operation takes one. */
static int run(unsigned operation, isocore_input *inputs, size_t count, size_t seed_size,
               uint8_t *result, size_t size) {
  const isocore_output output = {result, size};
  inputs[count - 1].data = isocore_draw;
  inputs[count - 1].size = seed_size;
  const int error = isocore_run(operation, inputs, seed_size ? count : count - 1, &output, 1);
  if (error && result) isocore_erase(result, size);
  return error;
}

int isocore_csidh_keypair(uint8_t *pk, int8_t *sk) {
  const isocore_input inputs[2] = {{isocore_draw, SK_BYTES}, {isocore_draw, SEED_BYTES}};
  const isocore_output outputs[2] = {{pk, PK_BYTES}, {(uint8_t *)sk, SK_BYTES}};
  const int error = isocore_run(ISOCORE_OP_CSIDH_KEYGEN, inputs, SEED_BYTES ? 2 : 1, outputs, 2);
  if (error && pk) isocore_erase(pk, PK_BYTES);
  if (error && sk) isocore_erase(sk, SK_BYTES);
  return error;
}
#else
static const struct {
  uint16_t size, bound;
} batches[] = ISOCORE_CSIDH_BATCHES;
static const uint64_t thresholds[] = ISOCORE_CSIDH_THRESHOLDS;

/* Every operation takes sk, pk or both. The last input is left for a seed, if it takes one. */
static int run(unsigned operation, isocore_input *inputs, size_t count, size_t seed_size,
               uint8_t *result, size_t size) {
  uint8_t seed[MOST_SEED_BYTES];
  const isocore_output output = {result, size};
  int error = seed_size && randombytes(seed, seed_size) ? ISOCORE_ERROR_RANDOM : ISOCORE_OK;
  inputs[count - 1].data = seed;
  inputs[count - 1].size = seed_size;
  if (!error) error = isocore_start(operation, inputs, seed_size ? count : count - 1);
  isocore_erase(seed, sizeof seed);
  if (!error) error = isocore_finish(&output, 1);
  if (error && result) isocore_erase(result, size);
  return error;
}

/* From here to the key's last byte, no branch or address depends on a random number. */
static uint32_t is_below(uint64_t a, uint64_t b) { return (uint32_t)((a - b) >> 63); }

static uint32_t pick(uint32_t bit, uint32_t if_one, uint32_t if_zero) {
  return if_zero ^ ((0u - bit) & (if_one ^ if_zero));
}

static uint64_t random_bits(unsigned count, int *error) {
  uint64_t word = 0;
  if (!*error && randombytes((unsigned char *)&word, sizeof word)) *error = ISOCORE_ERROR_RANDOM;
  const uint64_t bits = word >> (64 - count);
  isocore_erase(&word, sizeof word);
  return bits;
}

/* Adds 1 to a size, `bound` times. The first `weight` steps take a degree that is still at 0. The
 * rest mark a dummy slot, or follow Polya's urn: they take a degree in proportion to its size, or
 * else a spare place that starts at 1. So all vectors are equally likely, to within 2^-36. */
static void draw_sizes(uint8_t *sizes, uint32_t count, uint32_t bound, uint32_t weight,
                       int *error) {
  for (uint32_t step = 0; step < bound; step++) {
    const uint32_t is_late = 1u ^ is_below(step, weight);
    const uint32_t in_urn = ISOCORE_CSIDH_SLOTS ? 0u : is_late;
    const uint32_t gain = ISOCORE_CSIDH_SLOTS ? pick(is_late, DUMMY_MARK, 1u) : 1u;
    const uint64_t point = random_bits(48, error) * pick(in_urn, step + 1, count - step) >> 48;
    uint32_t end = 0;
    for (uint32_t k = 0; k < count; k++) {
      const uint32_t is_passed = is_below(point, end);
      end += pick(in_urn, sizes[k], is_below(sizes[k], 1));
      sizes[k] = (uint8_t)(sizes[k] + pick(is_below(point, end) ^ is_passed, gain, 0));
    }
  }
}

/* A slot takes the number of the next degree that was drawn, and a direction. */
static void fill_slots(uint8_t *sk, const uint8_t *sizes, int *error) {
  for (uint32_t slot = 0; slot < SK_BYTES / 2; slot++) {
    uint32_t seen = 0, number = 0, size = 0;
    for (uint32_t k = 0; k < DEGREES; k++) {
      const uint32_t is_open = is_below(seen, slot + 1);
      number = pick(is_open, k, number);
      size = pick(is_open, sizes[k], size);
      seen += is_below(0, sizes[k]);
    }
    sk[slot] = (uint8_t)number;
    sk[SK_BYTES / 2 + slot] = (uint8_t)pick(size & 1u, 1u + (uint32_t)random_bits(1, error), 0);
  }
}

static int draw_key(uint8_t *sk) {
  uint8_t sizes[DEGREES], *run = sizes;
  const uint64_t *threshold = thresholds;
  int error = ISOCORE_OK;
  isocore_erase(sizes, sizeof sizes);
  for (size_t batch = 0; batch < sizeof batches / sizeof *batches; batch++) {
    const uint32_t count = batches[batch].size, bound = batches[batch].bound;
    const uint64_t fraction = random_bits(63, &error);
    uint32_t weight = 0;
    for (uint32_t k = 0; k < count && k < bound; k++) {
      weight += 1u ^ is_below(fraction, *threshold++);
    }
    draw_sizes(run, count, bound, weight, &error);
    run += count;
  }
  if (ISOCORE_CSIDH_SLOTS) fill_slots(sk, sizes, &error);
  for (size_t k = 0; k < DEGREES && !ISOCORE_CSIDH_SLOTS; k++) {
    sk[k] = (uint8_t)pick((uint32_t)random_bits(1, &error), 0u - sizes[k], sizes[k]);
  }
  isocore_erase(sizes, sizeof sizes);
  return error;
}

int isocore_csidh_keypair(uint8_t *pk, int8_t *sk) {
  isocore_input inputs[2] = {{(const uint8_t *)sk, SK_BYTES}, {NULL, 0}};
  int error = sk ? draw_key((uint8_t *)sk) : ISOCORE_ERROR_ARGUMENT;
  if (!error) error = run(ISOCORE_OP_CSIDH_KEYGEN, inputs, 2, SEED_BYTES, pk, PK_BYTES);
  if (error && pk) isocore_erase(pk, PK_BYTES);
  if (error && sk) isocore_erase(sk, SK_BYTES);
  return error;
}
#endif

int isocore_csidh_derive(uint8_t *ss, const uint8_t *pk, const int8_t *sk) {
  isocore_input inputs[3] = {{(const uint8_t *)sk, SK_BYTES}, {pk, PK_BYTES}, {NULL, 0}};
  return run(ISOCORE_OP_CSIDH_DERIVE, inputs, 3, SEED_BYTES, ss, SS_BYTES);
}

int isocore_csidh_validate(const uint8_t *pk) {
  isocore_input inputs[2] = {{pk, PK_BYTES}, {NULL, 0}};
  uint8_t valid = 0;
  const size_t seed_size = ISOCORE_CSIDH_SLOTS ? 0u : SEED_BYTES;
  const int error = run(ISOCORE_OP_CSIDH_VALIDATE, inputs, 2, seed_size, &valid, 1);
  return error ? error : valid ? ISOCORE_OK : ISOCORE_ERROR_REJECTED;
}

#endif
