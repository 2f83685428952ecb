/* The machine's inner loop. It is compiled to leave the vector registers alone, since they hold the program's
 * values, and it calls nothing but stubs and the two functions that serve its misses. */
#pragma once

#include "sampler/machine.h"

enum { PM_ENGINE_PAGES = 1 << 12, PM_ENGINE_BLOCKS = 1 << 18 };

typedef struct pm_engine {
  pm_vector_state program_vectors, own_vectors;
  pm_registers registers;
  pm_trace trace;
  uint32_t run; /* Counts up. */
  uint8_t (*copies)[PM_PAGE_BYTES];
  uint64_t touched[PM_ENGINE_PAGES]; /* For each of the copies. */

  /* Direct-mapped caches. A page's tag is its number, inverted so that zero is empty. A block's is its
   * address plus `layout`, a hash of the process's mappings. */
  uint64_t layout;
  struct pm_engine_page {
    uint64_t tag;
    uint8_t *copy;
    uint64_t *touched; /* A bit for each 64 bytes. */
  } pages[PM_ENGINE_PAGES];
  struct pm_engine_block {
    uint64_t tag;
    const pm_block *block;
  } blocks[PM_ENGINE_BLOCKS];

  /* Each returns NULL for what cannot be had. */
  void *(*find_page)(struct pm_engine *engine, uint64_t number);
  void *(*find_block)(struct pm_engine *engine, uint64_t address);
} pm_engine;

/* Runs from the address in PM_BLOCK_ADDRESS, and adds to the trace. */
void pm_engine_run(pm_engine *engine, uint64_t instructions);
