/* NIST's key-encapsulation functions. The host draws the randomness, unless the core can. */
#include "isocore_driver.h"

#if ISOCORE_HAS_KEM

#if ISOCORE_HAS_SIKE
#define KEY_BYTES ISOCORE_BYTES_SIKE_KEYGEN_IN_SKB
#define SPARE_KEY_BITS (8 * KEY_BYTES - ISOCORE_SKB_BITS)
#else
#define KEY_BYTES ISOCORE_BYTES_SIKE_COMPRESSED_KEYGEN_IN_SKA
#define SPARE_KEY_BITS 0 /* the core masks this key */
#endif

#define SEED_BYTES 32u
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

#ifndef ISOCORE_RANDOM
static int draw(uint8_t *data, size_t size) {
  return randombytes(data, size) == 0 ? ISOCORE_OK : ISOCORE_ERROR_RANDOM;
}

#endif
/* Runs an operation unless `error` is set already. Only a hardened build takes the seed. */
static int run(int error, unsigned operation, const uint8_t *first, size_t first_size,
               const uint8_t *second, size_t second_size, const isocore_output *outputs,
               size_t output_count) {
#ifdef ISOCORE_RANDOM
  const uint8_t *seed = isocore_draw;
#else
  uint8_t seed[SEED_BYTES];
  if (!error && ISOCORE_HARDENED) error = draw(seed, SEED_BYTES);
#endif
  const isocore_input inputs[] = {{first, first_size}, {second, second_size}, {seed, SEED_BYTES}};
  if (!error) error = isocore_start(operation, inputs, ISOCORE_HARDENED ? 3 : 2);
#ifndef ISOCORE_RANDOM
  isocore_erase(seed, SEED_BYTES);
#endif
  if (!error) error = isocore_finish(outputs, output_count);
  for (size_t k = 0; error && k < output_count; k++) {
    if (outputs[k].data) isocore_erase(outputs[k].data, outputs[k].size);
  }
  return error;
}

#ifdef ISOCORE_RANDOM
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
  const isocore_output outputs[] = {{pk, CRYPTO_PUBLICKEYBYTES}, {sk, CRYPTO_SECRETKEYBYTES}};
  return run(ISOCORE_OK, ISOCORE_KEM(OP, KEYGEN), isocore_draw, ISOCORE_KEM(BYTES, KEYGEN_IN_S),
             isocore_draw, KEY_BYTES, outputs, COUNT(outputs));
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
  const isocore_output outputs[] = {{ct, CRYPTO_CIPHERTEXTBYTES}, {ss, CRYPTO_BYTES}};
  return run(ISOCORE_OK, ISOCORE_KEM(OP, ENCAPS), pk, CRYPTO_PUBLICKEYBYTES, isocore_draw,
             ISOCORE_KEM(BYTES, ENCAPS_IN_M), outputs, COUNT(outputs));
}
#else
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk) {
  uint8_t s[ISOCORE_KEM(BYTES, KEYGEN_IN_S)], key[KEY_BYTES];
  const isocore_output outputs[] = {{pk, CRYPTO_PUBLICKEYBYTES}, {sk, CRYPTO_SECRETKEYBYTES}};
  int error = draw(s, sizeof s);
  if (!error) error = draw(key, sizeof key);
  if (!error) key[sizeof key - 1] &= 0xFFu >> SPARE_KEY_BITS;
  error = run(error, ISOCORE_KEM(OP, KEYGEN), s, sizeof s, key, sizeof key, outputs, COUNT(outputs));
  isocore_erase(s, sizeof s);
  isocore_erase(key, sizeof key);
  return error;
}

int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk) {
  uint8_t m[ISOCORE_KEM(BYTES, ENCAPS_IN_M)];
  const isocore_output outputs[] = {{ct, CRYPTO_CIPHERTEXTBYTES}, {ss, CRYPTO_BYTES}};
  int error = draw(m, sizeof m);
  error = run(error, ISOCORE_KEM(OP, ENCAPS), pk, CRYPTO_PUBLICKEYBYTES, m, sizeof m, outputs,
              COUNT(outputs));
  isocore_erase(m, sizeof m);
  return error;
}
#endif

int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk) {
  const isocore_output outputs[] = {{ss, CRYPTO_BYTES}};
  return run(ISOCORE_OK, ISOCORE_KEM(OP, DECAPS), sk, CRYPTO_SECRETKEYBYTES, ct,
             CRYPTO_CIPHERTEXTBYTES, outputs, COUNT(outputs));
}

#endif
