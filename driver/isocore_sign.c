/* SQIsign's verification. The host checks two lengths and feeds bytes; the core does the rest. */
#include "isocore_driver.h"

#if ISOCORE_HAS_SQISIGN

int isocore_sqisign_verify(const uint8_t *pk, size_t pk_size, const uint8_t *sig, size_t sig_size,
                           const uint8_t *msg, size_t msg_size) {
  const isocore_input inputs[3] = {{pk, pk_size}, {sig, sig_size}, {msg, msg_size}};
  uint8_t valid = 0;
  const isocore_output output = {&valid, 1};
  /* A peer chose these lengths, so a wrong one is no mistake of the caller's. */
  if (pk_size != CRYPTO_PUBLICKEYBYTES || sig_size != CRYPTO_BYTES) return ISOCORE_ERROR_REJECTED;
  const int error = isocore_run(ISOCORE_OP_SQISIGN_VERIFY, inputs, 3, &output, 1);
  return error ? error : valid ? ISOCORE_OK : ISOCORE_ERROR_REJECTED;
}

int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk) {
  if (!mlen) return ISOCORE_ERROR_ARGUMENT;
  *mlen = 0;
  if (smlen < CRYPTO_BYTES) return ISOCORE_ERROR_REJECTED;
  const size_t size = (size_t)(smlen - CRYPTO_BYTES);
  if (!sm || (!m && size > 0) || size != smlen - CRYPTO_BYTES) return ISOCORE_ERROR_ARGUMENT;
  const uint8_t *message = sm + CRYPTO_BYTES;
  const int error =
      isocore_sqisign_verify(pk, CRYPTO_PUBLICKEYBYTES, sm, CRYPTO_BYTES, message, size);
  if (error) return error;
  /* Upward, so that m may be sm. It is volatile, or a compiler might call memmove. */
  for (size_t k = 0; k < size; k++) ((volatile unsigned char *)m)[k] = message[k];
  *mlen = size;
  return ISOCORE_OK;
}

#endif
