/* What every fuzz target needs. A target defines `fuzz`, and gets a fresh arena for each input. */
#pragma once

#include <stdio.h>
#include <string.h>

#include "names/names.h"
#include "support/bytes.h"
#include "support/error.h"

#define REQUIRE(condition) \
  ((condition) ? (void)0   \
               : ((void)fprintf(stderr, "%s:%d: not so: %s\n", __FILE__, __LINE__, #condition), abort()))

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  pm_names names = {.arena = pm_arena_new()};
  fuzz(names.arena, &names, (pm_bytes){data, size});
  pm_arena_free(names.arena);
  return 0;
}

/* For targets with several inputs: takes what comes before a line of "====", or else everything. The copy
 * lets AddressSanitizer see its end. */
static inline pm_bytes take_part(pm_arena *arena, pm_bytes *input) {
  static const char separator[] = "\n====\n";
  const uint8_t *end = memmem(input->data, input->size, separator, strlen(separator));
  size_t size = end ? (size_t)(end - input->data) : input->size,
         taken = end ? size + strlen(separator) : size;
  pm_bytes part = {memcpy(pm_arena_alloc(arena, size, 1), input->data, size), size};
  *input = (pm_bytes){input->data + taken, input->size - taken};
  return part;
}

static inline bool are_equal(const pm_buffer *a, const pm_buffer *b) {
  return a->size == b->size && (!a->size || !memcmp(a->data, b->data, a->size));
}
