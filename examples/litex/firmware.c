/* Drives a SIKE core and an SQIsign core, and prints what they give, for check.py to check.
 * SIKE is broken (Castryck and Decru, 2022): this is a benchmark, and protects nothing. */
#include <generated/csr.h>
#include <generated/mem.h>
#include <irq.h>

#include "inputs.h"
#include "sike_driver.h"
#ifdef SQISIGN_BASE
#include "sqisign_driver.h"
#endif

#define REGISTER(base, offset) (*(volatile uint32_t *)((base) + (offset)))
#define SIKE(name) REGISTER(SIKE_BASE, SIKE_REG_##name)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define END_OF_TEXT 4

static void send(char letter) {
  while (uart_txfull_read()) continue;
  uart_rxtx_write(letter);
}

/* Every line is CALL NAME HEX, with the lowest byte first. */
static void show(const char *call, const char *name, const void *value, size_t size) {
  static const char digits[] = "0123456789abcdef";
  while (*call) send(*call++);
  send(' ');
  while (*name) send(*name++);
  send(' ');
  for (const uint8_t *byte = value; size--; byte++) {
    send(digits[*byte >> 4]);
    send(digits[*byte & 15]);
  }
  send('\n');
}

#define SHOW(call, value) show(call, #value, &(value), sizeof(value))

static uint32_t cycles_left(void) {
  timer0_update_value_write(1);
  return timer0_value_read();
}

/* Shows what a call returns, and its cycles: on the core at `base`, and as the processor waits. */
#define TIMED(call, base, expression)                            \
  do {                                                           \
    const uint32_t before = cycles_left();                       \
    const int32_t status = (expression);                         \
    const uint32_t whole = before - cycles_left();               \
    const uint32_t core = REGISTER(base, SIKE_REG_CYCLES);       \
    SHOW(call, status), SHOW(call, whole), SHOW(call, core);     \
  } while (0)

/* check.py draws these bytes, so that it can repeat each call. A real system needs a generator. */
static const uint8_t *pool;

int randombytes(unsigned char *data, unsigned long long size) {
  for (size_t k = 0; k < size; k++) data[k] = *pool++;
  return 0;
}

static uint8_t pk[SIKE_CRYPTO_PUBLICKEYBYTES], sk[SIKE_CRYPTO_SECRETKEYBYTES];
static uint8_t ct[SIKE_CRYPTO_CIPHERTEXTBYTES], ss[SIKE_CRYPTO_BYTES];

static void round_trip_by_polling(void) {
  pool = polling_keys;
  TIMED("polling-keygen", SIKE_BASE, sike_crypto_kem_keypair(pk, sk));
  SHOW("polling-keygen", pk), SHOW("polling-keygen", sk);
  pool = polling_m;
  TIMED("polling-encaps", SIKE_BASE, sike_crypto_kem_enc(ct, ss, pk));
  SHOW("polling-encaps", ct), SHOW("polling-encaps", ss);
  sike_erase(ss, sizeof ss);
  TIMED("polling-decaps", SIKE_BASE, sike_crypto_kem_dec(ss, ct, sk));
  SHOW("polling-decaps", ss);
}

static volatile uint32_t interrupts;

/* It clears `done` alone, since sike_finish reads the other events. */
void isr(void) {
  if (irq_pending() & 1u << SIKE_INTERRUPT) {
    SIKE(EVENTS) = SIKE_EVENTS_DONE;
    interrupts++;
  }
}

static int run_by_interrupt(unsigned operation, const sike_input *inputs, size_t input_count,
                            const sike_output *outputs, size_t output_count) {
  const uint32_t earlier = interrupts;
  const int error = sike_start(operation, inputs, input_count);
  if (error) return error;
  SIKE(IRQ_ENABLE) = SIKE_EVENTS_DONE;
  while (interrupts == earlier) continue; /* the processor is free for other work here */
  SIKE(IRQ_ENABLE) = 0;                   /* or the driver's wipe would interrupt too */
  return sike_finish(outputs, output_count);
}

static const sike_input keygen_in[] = {{interrupt_keys, sizeof interrupt_keys}}; /* s, and skb */
static const sike_input encaps_in[] = {{pk, sizeof pk}, {interrupt_m, sizeof interrupt_m}};
static const sike_input decaps_in[] = {{sk, sizeof sk}, {ct, sizeof ct}};
static const sike_output keygen_out[] = {{pk, sizeof pk}, {sk, sizeof sk}};
static const sike_output encaps_out[] = {{ct, sizeof ct}, {ss, sizeof ss}};
static const sike_output decaps_out[] = {{ss, sizeof ss}};

#define BY_INTERRUPT(operation, name) \
  run_by_interrupt(operation, name##_in, COUNT(name##_in), name##_out, COUNT(name##_out))

static void round_trip_by_interrupt(void) {
  irq_setmask(1u << SIKE_INTERRUPT);
  irq_setie(1);
  TIMED("interrupt-keygen", SIKE_BASE, BY_INTERRUPT(SIKE_OP_SIKE_KEYGEN, keygen));
  SHOW("interrupt-keygen", pk), SHOW("interrupt-keygen", sk);
  TIMED("interrupt-encaps", SIKE_BASE, BY_INTERRUPT(SIKE_OP_SIKE_ENCAPS, encaps));
  SHOW("interrupt-encaps", ct), SHOW("interrupt-encaps", ss);
  sike_erase(ss, sizeof ss);
  TIMED("interrupt-decaps", SIKE_BASE, BY_INTERRUPT(SIKE_OP_SIKE_DECAPS, decaps));
  SHOW("interrupt-decaps", ss);
  irq_setie(0);
  const uint32_t count = interrupts;
  SHOW("interrupts", count);
}

static void raise_the_alarm_in_an_operation(void) {
  int32_t status = sike_start(SIKE_OP_SIKE_DECAPS, decaps_in, COUNT(decaps_in));
  tamper_out_write(1);
  tamper_out_write(0);
  if (!status) status = sike_finish(decaps_out, COUNT(decaps_out));
  SHOW("alarm", status), SHOW("alarm", ss);
}

#ifdef SQISIGN_BASE
static int verify(const uint8_t *message, size_t size) {
  return sqisign_sqisign_verify(signer, sizeof signer, signature, sizeof signature, message, size);
}

static void verify_signatures(void) {
  const int32_t status = sqisign_init(SQISIGN_BASE);
  SHOW("sqisign-init", status);
  TIMED("signed", SQISIGN_BASE, verify(signed_message, sizeof signed_message));
  TIMED("forged", SQISIGN_BASE, verify(forged_message, sizeof forged_message));
}
#endif

int main(void) {
  timer0_load_write(UINT32_MAX);
  timer0_en_write(1);
  const int32_t status = sike_init(SIKE_BASE);
  SHOW("sike-init", status);
  round_trip_by_polling();
  round_trip_by_interrupt();
  raise_the_alarm_in_an_operation();
#ifdef SQISIGN_BASE
  verify_signatures();
#endif
  send(END_OF_TEXT);
  return 0;
}
