/* Moves bytes to and from the block, and starts and awaits its operations. */
#include "isocore_driver.h"
#ifdef ISOCORE_LOADABLE
#include "isocore_program.h"
#endif

/* A read takes the block three cycles or more, so one poll for each expected cycle is ample. */
#define WIPE_POLLS 0x40000u
#ifndef ISOCORE_MAX_POLLS
#define ISOCORE_MAX_POLLS 0xFFFFFFFFu /* for an operation whose cycles vary */
#endif

#define FEED_OPERATION 0xFFu
#define BLOCK_BYTES 136u /* of a message, in each piece */

#define NO_OPERATION 0x100u
#define IGNORED_EVENTS (ISOCORE_EVENTS_START_IGNORED | ISOCORE_EVENTS_WRITE_IGNORED)
#define ALL_EVENTS (ISOCORE_EVENTS_DONE | ISOCORE_EVENTS_ERASED | IGNORED_EVENTS)

typedef struct {
  uint32_t input_bytes, output_bytes, cycles, takes_message;
} operation_row;

typedef struct {
  uint32_t operation, offset, size, below_p, bias, most;
} range_row;

#ifdef ISOCORE_RANDOM
#define MOST_DRAWS 8u

typedef struct {
  uint32_t released_bytes, places[2 * MOST_DRAWS];
} draw_row;

const uint8_t isocore_draw[1] = {0};
static uint32_t choice; /* of the operation that was started */

#endif
static const uint8_t prime[] = ISOCORE_PRIME;

#ifdef ISOCORE_LOADABLE
#define ERASE_POLLS 0x100000u

/* The first words of a program. Its notes are its own tables. */
enum { TAG, ID_LOW, ID_HIGH, FEATURES, NOTE_COUNT, NOTES };

const uint32_t isocore_program[] = ISOCORE_PROGRAM;
const size_t isocore_program_words = sizeof isocore_program / sizeof isocore_program[0];

static const operation_row *operations;
static const range_row *ranges;
#ifdef ISOCORE_RANDOM
static const draw_row *draws;
#endif
static unsigned operation_count;
#else
static const operation_row operations[] = ISOCORE_OPERATION_TABLE;
static const range_row ranges[] = ISOCORE_RANGE_TABLE;
#ifdef ISOCORE_RANDOM
static const draw_row draws[] = ISOCORE_DRAW_TABLE;
#endif
static const unsigned operation_count = ISOCORE_OPERATIONS;
#endif

static isocore_bus device;
static int attached;
static unsigned started = NO_OPERATION;
static isocore_input message; /* of the operation that was started */

static uint32_t get(uint32_t offset) { return device.read(device.context, offset); }

static void put(uint32_t offset, uint32_t value) { device.write(device.context, offset, value); }

static uint32_t read_mapped(void *base, uint32_t offset) {
  return *(volatile uint32_t *)((uintptr_t)base + offset);
}

static void write_mapped(void *base, uint32_t offset, uint32_t value) {
  *(volatile uint32_t *)((uintptr_t)base + offset) = value;
}

static int wait_until_idle(uint32_t polls) {
  for (; polls > 0; polls--) {
    if (!(get(ISOCORE_REG_STATUS) & ISOCORE_STATUS_BUSY)) return ISOCORE_OK;
  }
  return ISOCORE_ERROR_TIMEOUT;
}

static uint32_t result_in(uint32_t status) {
  return (status & ISOCORE_STATUS_RESULT_MASK) >> ISOCORE_STATUS_RESULT_SHIFT;
}

static int wipe(uint32_t more_command) {
  started = NO_OPERATION;
  put(ISOCORE_REG_COMMAND, ISOCORE_COMMAND_ZEROIZE | more_command);
  const int error = wait_until_idle(WIPE_POLLS);
  /* The driver's own wipe must not wake a caller that waits for the next operation. */
  put(ISOCORE_REG_EVENTS, ALL_EVENTS);
  if (result_in(get(ISOCORE_REG_STATUS)) == ISOCORE_RESULT_BAD_ROM) return ISOCORE_ERROR_BAD_ROM;
  return error;
}

static void write_inputs(const isocore_input *inputs, size_t count) {
  uint32_t word = 0, at = 0;
  for (size_t piece = 0; piece < count; piece++) {
    for (size_t k = 0; k < inputs[piece].size; k++) {
#ifdef ISOCORE_RANDOM
      const uint32_t byte = inputs[piece].data == isocore_draw ? 0 : inputs[piece].data[k];
      word |= byte << 8 * (at % 4);
#else
      word |= (uint32_t)inputs[piece].data[k] << 8 * (at % 4);
#endif
      if (++at % 4 == 0) {
        put(ISOCORE_REG_INPUT + at - 4, word);
        word = 0;
      }
    }
  }
  if (at % 4 != 0) put(ISOCORE_REG_INPUT + at - at % 4, word);
}

static void read_outputs(const isocore_output *outputs, size_t count) {
  uint32_t word = 0, at = 0;
  for (size_t piece = 0; piece < count; piece++) {
    for (size_t k = 0; k < outputs[piece].size; k++, at++) {
      word = at % 4 == 0 ? get(ISOCORE_REG_OUTPUT + at) : word >> 8;
      outputs[piece].data[k] = (uint8_t)word;
    }
  }
}

static int inputs_fit(unsigned operation, const isocore_input *inputs, size_t count) {
  if (operation >= operation_count) return 0;
  size_t left = operations[operation].input_bytes;
  if (operations[operation].takes_message) {
    if (!inputs || count-- == 0 || (!inputs[count].data && inputs[count].size > 0)) return 0;
  }
  for (size_t piece = 0; piece < count; piece++) {
    if (!inputs || !inputs[piece].data || inputs[piece].size > left) return 0;
    left -= inputs[piece].size;
  }
  return left == 0;
}

static int outputs_fit(unsigned operation, const isocore_output *outputs, size_t count) {
  if (operation >= operation_count) return 0;
  size_t left = operations[operation].output_bytes;
#ifdef ISOCORE_RANDOM
  left += draws[operation].released_bytes;
#endif
  for (size_t piece = 0; piece < count; piece++) {
    if (!outputs || !outputs[piece].data || outputs[piece].size > left) return 0;
    left -= outputs[piece].size;
  }
#ifdef ISOCORE_RANDOM
  if (left == draws[operation].released_bytes) return 1;
#endif
  return left == 0;
}

#ifdef ISOCORE_RANDOM
static int is_drawn(const isocore_input *inputs, size_t at) {
  for (; at >= inputs->size; inputs++) at -= inputs->size;
  return inputs->data == isocore_draw;
}

/* A bit for each input to draw, or -1 if such a piece is no key or seed. */
static int choice_of(unsigned operation, const isocore_input *inputs, size_t count) {
  const uint32_t *places = draws[operation].places;
  int bits = 0;
  for (size_t piece = 0, at = 0; piece < count; at += inputs[piece++].size) {
    if (inputs[piece].data != isocore_draw) continue;
    size_t n = 0;
    while (n < MOST_DRAWS && (places[2 * n] != at || places[2 * n + 1] != inputs[piece].size)) n++;
    if (n == MOST_DRAWS || inputs[piece].size == 0) return -1;
    bits |= 1 << n;
  }
  return bits;
}

#endif
static uint32_t input_byte(const isocore_input *inputs, size_t at) {
  for (; at >= inputs->size; inputs++) at -= inputs->size;
  return inputs->data[at];
}

/* The core would drop a key's high bits, or reduce a number, without a word. These inputs may be
 * secret, so no branch depends on one. The top bit of a difference is its borrow. */
static int inputs_in_range(unsigned operation, const isocore_input *inputs) {
  uint32_t outside = 0;
  for (size_t row = 0; ranges[row].size > 0; row++) {
    if (ranges[row].operation != operation) continue;
    uint32_t borrow = 0;
    for (size_t k = 0; k < ranges[row].size; k++) {
#ifdef ISOCORE_RANDOM
      if (is_drawn(inputs, ranges[row].offset + k)) break;
#endif
      const uint32_t byte = input_byte(inputs, ranges[row].offset + k);
      if (!ranges[row].below_p) {
        outside |= (ranges[row].most - ((byte + ranges[row].bias) & 0xFFu)) >> 31;
        continue;
      }
      borrow = (byte - prime[k % sizeof prime] - borrow) >> 31;
      if ((k + 1) % sizeof prime == 0) {
        outside |= borrow ^ 1u;
        borrow = 0;
      }
    }
  }
  return !outside;
}

/* A wipe at any point since the first input makes the result worthless, whatever STATUS says:
 * the outputs may have been read as zeros. The driver writes every input, so one that the core
 * misses was erased too. */
static int verdict(void) {
  const uint32_t status = get(ISOCORE_REG_STATUS), events = get(ISOCORE_REG_EVENTS);
  const uint32_t result = result_in(status);
  if (result == ISOCORE_RESULT_BAD_ROM) return ISOCORE_ERROR_BAD_ROM;
#ifdef ISOCORE_RANDOM
  if (choice && (status & ISOCORE_STATUS_NOISE_FAILED)) return ISOCORE_ERROR_RANDOM;
#endif
  if (result == ISOCORE_RESULT_FAULT) return ISOCORE_ERROR_FAULT;
  if (events & ISOCORE_EVENTS_ERASED) return ISOCORE_ERROR_ERASED;
  if (result == ISOCORE_RESULT_MISSING_INPUT) return ISOCORE_ERROR_ERASED;
  if (events & IGNORED_EVENTS) return ISOCORE_ERROR_BUSY;
  if (!(status & ISOCORE_STATUS_DONE)) return ISOCORE_ERROR_FAULT;
  if (result == ISOCORE_RESULT_REJECTED) return ISOCORE_ERROR_REJECTED;
  return result == ISOCORE_RESULT_OK ? ISOCORE_OK : ISOCORE_ERROR_FAULT;
}

static void start(uint32_t command) { put(ISOCORE_REG_COMMAND, ISOCORE_COMMAND_START | command); }

/* A piece is a count and a block. It returns where the next begins: after the last, the first. */
static size_t feed(size_t from) {
  const size_t left = message.size - from, count = left < BLOCK_BYTES ? left : BLOCK_BYTES;
  uint32_t word = (uint32_t)count;
  for (uint32_t at = 1; at <= BLOCK_BYTES; at++) {
    if (at <= count) word |= (uint32_t)message.data[from + at - 1] << 8 * (at % 4);
    if (at % 4 == 3 || at == BLOCK_BYTES) {
      put(ISOCORE_REG_INPUT + at - at % 4, word);
      word = 0;
    }
  }
  start(FEED_OPERATION);
  return count == BLOCK_BYTES ? from + count : 0;
}

static int collect(const isocore_output *outputs, size_t count) {
  const uint32_t cycles = operations[started].cycles;
  for (size_t fed = 0;; fed = feed(fed)) {
    /* The second wait covers a wipe that begins as the operation is due to end. */
    if (wait_until_idle(cycles ? cycles : ISOCORE_MAX_POLLS) && wait_until_idle(WIPE_POLLS)) {
      return ISOCORE_ERROR_TIMEOUT;
    }
    if (!operations[started].takes_message) break;
    if (result_in(get(ISOCORE_REG_STATUS)) != ISOCORE_RESULT_MORE) break;
  }
  read_outputs(outputs, count);
  return verdict();
}

#ifdef ISOCORE_LOADABLE
static int is_locked(void) {
  return (get(ISOCORE_REG_LOAD_STATUS) & ISOCORE_LOAD_STATUS_LOCKED) != 0;
}

static uint32_t load_state(void) {
  return get(ISOCORE_REG_LOAD_STATUS) & ISOCORE_LOAD_STATUS_STATE_MASK;
}

static int holds(const uint32_t *program) {
  return load_state() == ISOCORE_STATE_LOADED && get(ISOCORE_REG_PROGRAM_LOW) == program[ID_LOW] &&
         get(ISOCORE_REG_PROGRAM_HIGH) == program[ID_HIGH];
}

static void take_tables(const uint32_t *program) {
  operation_count = program[FEATURES] & ISOCORE_FEATURES_OPERATIONS_MASK;
  operations = (const operation_row *)(program + NOTES);
#ifdef ISOCORE_RANDOM
  draws = (const draw_row *)(operations + operation_count);
  ranges = (const range_row *)(draws + operation_count);
#else
  ranges = (const range_row *)(operations + operation_count);
#endif
}

/* A program may come from anywhere, so its tables must not lead the driver out of any buffer. */
static int has_sound_tables(const uint32_t *program, size_t words) {
  if (words <= NOTES || program[NOTE_COUNT] > words - NOTES) return 0;
  const size_t bytes = program[NOTE_COUNT] * sizeof program[0];
#ifdef ISOCORE_RANDOM
  const size_t each = sizeof *operations + sizeof *draws;
#else
  const size_t each = sizeof *operations;
#endif
  const size_t first = (program[FEATURES] & ISOCORE_FEATURES_OPERATIONS_MASK) * each;
  if (first > bytes) return 0;
  take_tables(program);
  for (size_t row = 0; row < (bytes - first) / sizeof *ranges; row++) {
    if (ranges[row].size == 0) return 1;
    if (ranges[row].operation >= operation_count) return 0;
    const uint32_t room = operations[ranges[row].operation].input_bytes;
    if (ranges[row].size > room || ranges[row].offset > room - ranges[row].size) return 0;
  }
  return 0;
}

/* An operation's number means another operation in another program, which must not get its keys. */
static int choose(const uint32_t *program) {
  if (!attached) return ISOCORE_ERROR_NO_DEVICE;
  if (!program) return ISOCORE_ERROR_ARGUMENT;
  if (started != NO_OPERATION) return ISOCORE_ERROR_BUSY;
  if (!holds(program)) return ISOCORE_ERROR_WRONG_BUILD;
  take_tables(program);
  return ISOCORE_OK;
}

int isocore_load(const uint32_t *program, size_t words) {
  if (!attached) return ISOCORE_ERROR_NO_DEVICE;
  if (!program) return ISOCORE_ERROR_ARGUMENT;
  if (started != NO_OPERATION) return ISOCORE_ERROR_BUSY;
  if (is_locked()) return ISOCORE_ERROR_LOCKED;
  if (!has_sound_tables(program, words)) return ISOCORE_ERROR_DAMAGED;
  put(ISOCORE_REG_LOAD_COMMAND, ISOCORE_LOAD_COMMAND_LOAD);
  for (uint32_t polls = ERASE_POLLS; load_state() == ISOCORE_STATE_ERASING; polls--) {
    if (polls == 0) return ISOCORE_ERROR_TIMEOUT;
  }
  for (size_t k = 0; k < words; k++) put(ISOCORE_REG_LOAD_DATA, program[k]);
  put(ISOCORE_REG_EVENTS, ALL_EVENTS);
  if (load_state() == ISOCORE_STATE_FOREIGN) return ISOCORE_ERROR_WRONG_BUILD;
  return holds(program) ? ISOCORE_OK : ISOCORE_ERROR_DAMAGED;
}

int isocore_lock(void) {
  if (!attached) return ISOCORE_ERROR_NO_DEVICE;
  put(ISOCORE_REG_LOAD_COMMAND, ISOCORE_LOAD_COMMAND_LOCK);
  return is_locked() ? ISOCORE_OK : ISOCORE_ERROR_FAULT;
}

#endif
void isocore_erase(void *data, size_t size) {
  volatile uint8_t *bytes = (volatile uint8_t *)data;
  for (size_t k = 0; k < size; k++) bytes[k] = 0;
}

int isocore_init(uintptr_t base) {
  const isocore_bus mapped = {read_mapped, write_mapped, (void *)base};
  return isocore_init_bus(&mapped);
}

int isocore_init_bus(const isocore_bus *bus) {
  const uint32_t id =
      ISOCORE_ID_MAGIC << ISOCORE_ID_MAGIC_SHIFT | ISOCORE_ID_VERSION << ISOCORE_ID_VERSION_SHIFT;
  attached = 0;
  if (!bus || !bus->read || !bus->write) return ISOCORE_ERROR_ARGUMENT;
  /* Member by member, since a compiler may copy a whole struct with memcpy. */
  device.read = bus->read;
  device.write = bus->write;
  device.context = bus->context;
  if (get(ISOCORE_REG_ID) != id) return ISOCORE_ERROR_NO_DEVICE;
  if (get(ISOCORE_REG_BUILD_HIGH) != ISOCORE_BUILD_ID_HIGH ||
      get(ISOCORE_REG_BUILD_LOW) != ISOCORE_BUILD_ID_LOW) {
    return ISOCORE_ERROR_WRONG_BUILD;
  }
  const int error = wipe(0);
  attached = !error;
#ifdef ISOCORE_LOADABLE
  if (attached && !is_locked()) return isocore_load(isocore_program, isocore_program_words);
#endif
  return error;
}

int isocore_zeroize(void) { return attached ? wipe(0) : ISOCORE_ERROR_NO_DEVICE; }

static int begin(unsigned operation, const isocore_input *inputs, size_t input_count) {
  if (!attached) return ISOCORE_ERROR_NO_DEVICE;
  if (!inputs_fit(operation, inputs, input_count)) return ISOCORE_ERROR_ARGUMENT;
#ifdef ISOCORE_RANDOM
  const int wanted = choice_of(operation, inputs, input_count);
  if (wanted < 0) return ISOCORE_ERROR_ARGUMENT;
#endif
  if (!inputs_in_range(operation, inputs)) return ISOCORE_ERROR_REJECTED;
  if (started != NO_OPERATION || wait_until_idle(WIPE_POLLS)) return ISOCORE_ERROR_BUSY;
  put(ISOCORE_REG_EVENTS, ALL_EVENTS);
  if (operations[operation].takes_message) {
    message.data = inputs[--input_count].data;
    message.size = inputs[input_count].size;
  }
  write_inputs(inputs, input_count);
#ifdef ISOCORE_RANDOM
  choice = (uint32_t)wanted;
  start(operation | choice << ISOCORE_COMMAND_DRAW_SHIFT);
#else
  start(operation);
#endif
  started = operation;
  return ISOCORE_OK;
}

int isocore_finish(const isocore_output *outputs, size_t output_count) {
  if (!attached) return ISOCORE_ERROR_NO_DEVICE;
  const int fit = outputs_fit(started, outputs, output_count);
  int error = fit ? collect(outputs, output_count) : ISOCORE_ERROR_ARGUMENT;
  const int wipe_error = wipe(ISOCORE_COMMAND_KEEP_CYCLES);
  if (!error) error = wipe_error;
  for (size_t piece = 0; error && fit && piece < output_count; piece++) {
    isocore_erase(outputs[piece].data, outputs[piece].size);
  }
  return error;
}

static int run(unsigned operation, const isocore_input *inputs, size_t input_count,
               const isocore_output *outputs, size_t output_count) {
  if (!outputs_fit(operation, outputs, output_count)) return ISOCORE_ERROR_ARGUMENT;
  const int error = begin(operation, inputs, input_count);
  return error ? error : isocore_finish(outputs, output_count);
}

#ifdef ISOCORE_LOADABLE
int isocore_start_in(const uint32_t *program, unsigned operation, const isocore_input *inputs,
                     size_t input_count) {
  const int error = choose(program);
  return error ? error : begin(operation, inputs, input_count);
}

int isocore_run_in(const uint32_t *program, unsigned operation, const isocore_input *inputs,
                   size_t input_count, const isocore_output *outputs, size_t output_count) {
  const int error = choose(program);
  return error ? error : run(operation, inputs, input_count, outputs, output_count);
}

#endif
int isocore_start(unsigned operation, const isocore_input *inputs, size_t input_count) {
#ifdef ISOCORE_LOADABLE
  return isocore_start_in(isocore_program, operation, inputs, input_count);
#else
  return begin(operation, inputs, input_count);
#endif
}

int isocore_run(unsigned operation, const isocore_input *inputs, size_t input_count,
                const isocore_output *outputs, size_t output_count) {
#ifdef ISOCORE_LOADABLE
  return isocore_run_in(isocore_program, operation, inputs, input_count, outputs, output_count);
#else
  return run(operation, inputs, input_count, outputs, output_count);
#endif
}
