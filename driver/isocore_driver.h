/* A freestanding C99 driver for isocore_top. It needs no library and no heap.
 * It serves one block and one caller at a time, since NIST's functions take no handle. */
#ifndef ISOCORE_DRIVER_H
#define ISOCORE_DRIVER_H

#include <stddef.h>
#include <stdint.h>

#include "isocore_build.h"
#include "isocore_regs.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Every int that the driver returns is one of these. */
enum {
  ISOCORE_OK = 0,
  ISOCORE_ERROR_NO_DEVICE = -1,   /* no init has succeeded, or ID is not this register map's */
  ISOCORE_ERROR_WRONG_BUILD = -2, /* the hardware and the driver come from different builds */
  ISOCORE_ERROR_ARGUMENT = -3,    /* an unknown operation, a wrong size or a null pointer */
  ISOCORE_ERROR_TIMEOUT = -4,
  ISOCORE_ERROR_BUSY = -5,        /* another start or write got in the way */
  ISOCORE_ERROR_REJECTED = -6,    /* an input is out of its range, or the program refused it */
  ISOCORE_ERROR_ERASED = -7,      /* a wipe came between the inputs and the outputs */
  ISOCORE_ERROR_FAULT = -8,       /* the core saw an upset, and wiped itself */
  ISOCORE_ERROR_RANDOM = -9,      /* randombytes failed, or the core's own source did */
#ifdef ISOCORE_LOADABLE
  ISOCORE_ERROR_LOCKED = -11,     /* the core takes no program until a reset */
  ISOCORE_ERROR_DAMAGED = -12,    /* a program is damaged or cut short */
#endif
  ISOCORE_ERROR_BAD_ROM = -10     /* a ROM image is missing, short, blank or another build's */
};

/* 32-bit accesses at byte offsets into the block. They must take effect in program order. */
typedef struct {
  uint32_t (*read)(void *context, uint32_t offset);
  void (*write)(void *context, uint32_t offset, uint32_t value);
  void *context;
} isocore_bus;

typedef struct {
  const uint8_t *data;
  size_t size;
} isocore_input;

typedef struct {
  uint8_t *data;
  size_t size;
} isocore_output;

/* Call one of these first. They check the build id and the ROM images, and wipe the core. */
int isocore_init(uintptr_t base); /* mapped as device memory */
int isocore_init_bus(const isocore_bus *bus);

/* Runs any ISOCORE_OP_. The pieces are packed in order, and must add up to the operation's
 * sizes. If the operation fails, no part of a result is left in the outputs. It ends by wiping
 * the core, so no result stays readable on the bus; CYCLES keeps the operation's count.
 * If the operation takes a message, that is one more piece, the last, of any size. */
int isocore_run(unsigned operation, const isocore_input *inputs, size_t input_count,
                const isocore_output *outputs, size_t output_count);

/* The halves of isocore_run, for a caller that sleeps until the interrupt. Its handler must
 * clear EVENTS.done alone: isocore_finish reads the other events. Whatever isocore_finish returns,
 * it has wiped the core, so it cannot be tried again. It also feeds the message, which must
 * stay in place until then. */
int isocore_start(unsigned operation, const isocore_input *inputs, size_t input_count);
int isocore_finish(const isocore_output *outputs, size_t output_count);

#ifdef ISOCORE_LOADABLE
/* This build's program.bin. Init loads it, unless the core is locked. The functions above, and those
 * of the protocols, give ISOCORE_ERROR_WRONG_BUILD while the core holds any other. */
extern const uint32_t isocore_program[];
extern const size_t isocore_program_words;

/* Wipes the core, and loads any program.bin that was built onto this hardware. The file's words are
 * little-endian. A program for other hardware gives ISOCORE_ERROR_WRONG_BUILD. */
int isocore_load(const uint32_t *program, size_t words);

/* Lets no load begin, until a reset. */
int isocore_lock(void);

/* As isocore_run and isocore_start, for an operation of a program that isocore_load has accepted.
 * Its words must stay in place, since they hold its sizes and ranges. */
int isocore_run_in(const uint32_t *program, unsigned operation, const isocore_input *inputs,
                   size_t input_count, const isocore_output *outputs, size_t output_count);
int isocore_start_in(const uint32_t *program, unsigned operation, const isocore_input *inputs,
                     size_t input_count);

#endif
#ifdef ISOCORE_RANDOM
/* As the data of a piece that is exactly one key or seed: the core draws that input itself. The
 * outputs may then end with the operation's released keys, all of them, in the inputs' order; one
 * that was not drawn is zeros. A failed health test gives ISOCORE_ERROR_RANDOM, until a reset. */
extern const uint8_t isocore_draw[1];

#endif
/* Stops any operation, and returns once the core has wiped itself. It clears CYCLES. */
int isocore_zeroize(void);

/* Clears memory in a way that the compiler cannot drop. */
void isocore_erase(void *data, size_t size);

#define ISOCORE_HAS_KEM (ISOCORE_HAS_SIKE || ISOCORE_HAS_SIKE_COMPRESSED)

#ifndef ISOCORE_RANDOM
#if ISOCORE_HAS_KEM || ISOCORE_HAS_CSIDH
/* You supply this. It returns 0 on success. */
int randombytes(unsigned char *data, unsigned long long size);
#endif
#endif

#if ISOCORE_HAS_CSIDH
/* These draw their seeds, and end by zeroizing the core. If they fail, they clear their outputs.
 * The ISOCORE_BYTES_CSIDH_ macros give the sizes. An invalid pk gives ISOCORE_ERROR_REJECTED. */
int isocore_csidh_keypair(uint8_t *pk, int8_t *sk);
int isocore_csidh_derive(uint8_t *ss, const uint8_t *pk, const int8_t *sk);
int isocore_csidh_validate(const uint8_t *pk);
#endif

#if ISOCORE_HAS_SQISIGN
#define CRYPTO_PUBLICKEYBYTES ISOCORE_BYTES_SQISIGN_VERIFY_IN_PK
#define CRYPTO_BYTES ISOCORE_BYTES_SQISIGN_VERIFY_IN_SIG

/* ISOCORE_OK means valid. Whatever is not, a wrong size too, gives ISOCORE_ERROR_REJECTED. */
int isocore_sqisign_verify(const uint8_t *pk, size_t pk_size, const uint8_t *sig, size_t sig_size,
                           const uint8_t *msg, size_t msg_size);

/* NIST's form, where sm is the signature and then the message. Only a valid message is copied to
 * m, which may be sm; otherwise *mlen is 0. */
int crypto_sign_open(unsigned char *m, unsigned long long *mlen, const unsigned char *sm,
                     unsigned long long smlen, const unsigned char *pk);
#endif

#if ISOCORE_HAS_KEM
/* NIST's functions are plain SIKE's, unless the build has only the compressed kind. */
#if ISOCORE_HAS_SIKE
#define ISOCORE_KEM(kind, name) ISOCORE_##kind##_SIKE_##name
#else
#define ISOCORE_KEM(kind, name) ISOCORE_##kind##_SIKE_COMPRESSED_##name
#endif
#define CRYPTO_PUBLICKEYBYTES ISOCORE_KEM(BYTES, KEYGEN_OUT_PK)
#define CRYPTO_SECRETKEYBYTES ISOCORE_KEM(BYTES, KEYGEN_OUT_SK)
#define CRYPTO_CIPHERTEXTBYTES ISOCORE_KEM(BYTES, ENCAPS_OUT_CT)
#define CRYPTO_BYTES ISOCORE_KEM(BYTES, ENCAPS_OUT_SS)

/* Each of these ends by zeroizing the core, and clears its outputs if it fails.
 * SIKE is broken (Castryck and Decru, 2022): use them as a benchmark, never to protect data. */
int crypto_kem_keypair(unsigned char *pk, unsigned char *sk);
int crypto_kem_enc(unsigned char *ct, unsigned char *ss, const unsigned char *pk);
int crypto_kem_dec(unsigned char *ss, const unsigned char *ct, const unsigned char *sk);
#endif

#ifdef __cplusplus
}
#endif

#endif
