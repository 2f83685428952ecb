#include "sampler/engine.h"

enum { LARGEST_OPERAND = 64, LINE_BYTES = PM_PAGE_BYTES / 64, LONGEST_STRING = 256 << 10 };

/* x87, SSE, AVX and AVX-512. The processor ignores those that it lacks. */
enum { VECTOR_UNITS = 0xe7 };

typedef uint64_t unaligned_word __attribute__((aligned(1), may_alias));

static void exchange_vectors(pm_vector_state *save, const pm_vector_state *restore) {
  __asm__ volatile("xsave64 %0; xrstor64 %1"
                   : "+m"(*save)
                   : "m"(*restore), "a"(VECTOR_UNITS), "d"(0)
                   : "memory");
}

__attribute__((noinline)) static void *miss(pm_engine *engine, void *(*find)(pm_engine *, uint64_t),
                                            uint64_t key) {
  exchange_vectors(&engine->program_vectors, &engine->own_vectors);
  void *found = find(engine, key);
  exchange_vectors(&engine->own_vectors, &engine->program_vectors);
  return found;
}

static inline void note_landmark(pm_engine *engine, uint64_t address, bool is_code) {
  engine->trace.landmark.address = address;
  engine->trace.landmark.instructions = engine->trace.instructions;
  engine->trace.landmark.is_code = is_code;
}

static inline uint64_t line_bit(uint64_t address) {
  return (uint64_t)1 << (address % PM_PAGE_BYTES / LINE_BYTES);
}

/* The copy of an operand that lies within a page, or NULL. */
static inline uint8_t *locate(pm_engine *engine, uint64_t address, unsigned size) {
  uint64_t number = address / PM_PAGE_BYTES;
  struct pm_engine_page *page = &engine->pages[number % PM_ENGINE_PAGES];
  if (__builtin_expect(page->tag != ~number, 0)) {
    uint8_t *copy = miss(engine, engine->find_page, number);
    if (!copy)
      return NULL;
    page->tag = ~number;
    page->copy = copy;
    page->touched = &engine->touched[(copy - *engine->copies) / PM_PAGE_BYTES];
  }
  uint64_t first = line_bit(address), both = first | line_bit(address + size - 1);
  if (__builtin_expect((*page->touched & both) != both, 0)) {
    if (!(*page->touched & first))
      note_landmark(engine, address, false);
    *page->touched |= both;
  }
  // NOLINTNEXTLINE(clang-analyzer-core.NullPointerArithm): a page with a tag has a copy.
  return page->copy + address % PM_PAGE_BYTES;
}

static inline const pm_block *block_at(pm_engine *engine, uint64_t address) {
  uint64_t tag = address + engine->layout;
  struct pm_engine_block *entry = &engine->blocks[tag / 2 % PM_ENGINE_BLOCKS];
  if (__builtin_expect(entry->tag != tag, 0)) {
    entry->block = miss(engine, engine->find_block, address);
    entry->tag = tag;
  }
  return entry->block;
}

static inline bool crosses_pages(uint64_t address, unsigned size) {
  return address % PM_PAGE_BYTES + size > PM_PAGE_BYTES;
}

/* Gathers an operand that lies in two pages, runs the stub on it, and scatters it again. */
static bool run_across_pages(pm_engine *engine, const pm_step *step, uint64_t address) {
  uint8_t operand[LARGEST_OPERAND], *copies[LARGEST_OPERAND];
  unsigned size = step->size;
  for (unsigned i = 0; i < size; i++) {
    copies[i] = locate(engine, address + i, 1);
    if (!copies[i])
      return false;
    operand[i] = *copies[i];
  }
  step->stub(&engine->registers, operand);
  for (unsigned i = 0; i < size; i++)
    *copies[i] = operand[i];
  return true;
}

/* The stack and tables of code addresses are aligned, so a word in two pages is not worth following. */
static inline unaligned_word *word_at(pm_engine *engine, uint64_t address) {
  return crosses_pages(address, sizeof(uint64_t))
             ? NULL
             : (unaligned_word *)locate(engine, address, sizeof(uint64_t));
}

static inline bool push(pm_engine *engine, uint64_t value) {
  unaligned_word *top = word_at(engine, engine->registers.values[PM_RSP] -= sizeof value);
  if (top)
    *top = value;
  return top;
}

static inline bool pop(pm_engine *engine, uint64_t *value) {
  const unaligned_word *top = word_at(engine, engine->registers.values[PM_RSP]);
  engine->registers.values[PM_RSP] += sizeof *value;
  if (top)
    *value = *top;
  return top;
}

static inline uint64_t address_of(const uint64_t *values, const pm_step *step) {
  return values[step->segment] + values[step->base] + (values[step->index] << step->shift) +
         (uint64_t)step->displacement;
}

static inline bool evaluate(pm_engine *engine, const pm_step *step, uint64_t *value) {
  *value = address_of(engine->registers.values, step);
  if (!step->is_indirect)
    return true;
  const unaligned_word *word = word_at(engine, *value);
  if (word)
    *value = *word;
  return word;
}

static bool run_string(pm_engine *engine, const pm_step *step) {
  uint64_t *values = engine->registers.values, count = step->is_repeated ? values[PM_RCX] : 1;
  if (count > LONGEST_STRING / step->size)
    return false;
  bool is_copy = step->operation == PM_COPY_STRING;
  for (uint64_t i = 0; i < count * step->size; i++) {
    uint8_t *to = locate(engine, values[PM_RDI]++, 1);
    const uint8_t *from = is_copy ? locate(engine, values[PM_RSI]++, 1)
                                  : (const uint8_t *)&values[PM_RAX] + (i & (step->size - 1U));
    if (!to || !from)
      return false;
    *to = *from;
  }
  if (step->is_repeated)
    values[PM_RCX] = 0;
  return true;
}

/* Conditions come in pairs, of which the odd one is the negation. */
static inline bool holds(unsigned condition, unsigned flags) {
  unsigned overflow = flags & 1, carry = flags >> 8 & 1, parity = flags >> 10 & 1, zero = flags >> 14 & 1,
           sign = flags >> 15, less = sign ^ overflow;
  unsigned pairs = overflow | carry << 1 | zero << 2 | (carry | zero) << 3 | sign << 4 | parity << 5 |
                   less << 6 | (less | zero) << 7;
  return (pairs >> condition / 2 ^ condition) & 1;
}

typedef enum outcome { FELL_THROUGH, BRANCHED, STOPPED } outcome;

/* `next` comes in as the address after the block. */
static inline outcome run_block(pm_engine *engine, const pm_block *block, uint64_t *next) {
  uint64_t *values = engine->registers.values, value;
  for (const pm_step *step = block->steps;; step++) {
    bool ok = true;
    switch (step->operation) {
    case PM_RUN:
      step->stub(&engine->registers, NULL);
      break;
    case PM_RUN_MEMORY: {
      uint64_t address = address_of(values, step);
      uint8_t *copy = crosses_pages(address, step->size) ? NULL : locate(engine, address, step->size);
      if (copy)
        step->stub(&engine->registers, copy);
      else
        ok = run_across_pages(engine, step, address);
      break;
    }
    case PM_ADDRESS:
      values[step->target] = address_of(values, step) & UINT64_MAX >> (64 - 8 * step->size);
      break;
    case PM_PUSH_VALUE:
      ok = evaluate(engine, step, &value) && push(engine, value);
      break;
    case PM_POP_VALUE:
      ok = pop(engine, &values[step->target]);
      break;
    case PM_LEAVE:
      values[PM_RSP] = values[PM_RBP];
      ok = pop(engine, &values[PM_RBP]);
      break;
    case PM_COPY_STRING:
    case PM_FILL_STRING:
      ok = run_string(engine, step);
      break;
    case PM_JUMP_IF:
      if (!holds(step->target, engine->registers.flags))
        return FELL_THROUGH;
      *next = address_of(values, step);
      return BRANCHED;
    case PM_JUMP:
      return evaluate(engine, step, next) ? BRANCHED : STOPPED;
    case PM_CALL:
      value = *next;
      return evaluate(engine, step, next) && push(engine, value) ? BRANCHED : STOPPED;
    case PM_RETURN:
      return pop(engine, next) ? BRANCHED : STOPPED;
    case PM_FALL_THROUGH:
      return FELL_THROUGH;
    default:
      engine->trace.end = step->operation == PM_SYSTEM_CALL ? PM_TRACE_SYSTEM_CALL : PM_TRACE_UNSUPPORTED;
      engine->trace.sequel = *next;
      return STOPPED;
    }
    if (!ok)
      return STOPPED;
  }
}

static inline void log_transfer(pm_engine *engine, const pm_block *from, const pm_block *to) {
  pm_transfer *transfer = &engine->trace.transfers[engine->trace.count++];
  transfer->from = from;
  transfer->to = to;
  transfer->stack = engine->registers.values[PM_RSP];
  transfer->frame = engine->registers.values[PM_RBP];
}

void pm_engine_run(pm_engine *engine, uint64_t instructions) {
  exchange_vectors(&engine->own_vectors, &engine->program_vectors);
  uint64_t *address = &engine->registers.values[PM_BLOCK_ADDRESS];
  const pm_block *block = block_at(engine, *address);
  log_transfer(engine, NULL, block);
  while (block) {
    if (engine->trace.instructions >= instructions) {
      engine->trace.end = PM_TRACE_FULL;
      break;
    }
    engine->trace.instructions += block->instructions;
    if (__builtin_expect(*block->last_run != engine->run, 0)) {
      engine->trace.new_blocks += !*block->last_run || engine->run - *block->last_run > PM_RECENT_RUNS;
      *block->last_run = engine->run;
      if (block->exit != PM_FALL_THROUGH)
        note_landmark(engine, *address + block->last, true);
    }
    uint64_t next = *address + block->size;
    outcome result = run_block(engine, block, &next);
    if (result == STOPPED)
      break;
    const pm_block *following = block_at(engine, *address = next);
    if (result == BRANCHED && following)
      log_transfer(engine, block, following);
    block = following;
  }
  exchange_vectors(&engine->program_vectors, &engine->own_vectors);
}
