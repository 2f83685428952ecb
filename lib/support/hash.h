/* Hashes that are the same on every run. */
#pragma once

#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

static inline uint64_t pm_hash_bytes(const void *data, size_t size) {
  return XXH3_64bits(data, size);
}

static inline uint64_t pm_hash_text(const char *text) {
  return XXH3_64bits(text, strlen(text));
}

/* Adds a value to a running hash. Order matters. */
static inline uint64_t pm_hash_add(uint64_t hash, uint64_t value) {
  const uint64_t pair[] = {hash, value};
  return XXH3_64bits(pair, sizeof pair);
}
