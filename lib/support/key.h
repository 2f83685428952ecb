/* 128-bit hashes of content, which name cache entries and stand for profiles inside modules. */
#pragma once

#include <inttypes.h>

#include "support/bytes.h"
#include "support/hash.h"

typedef XXH128_hash_t pm_key;

#define PM_KEY_FORMAT "%016" PRIx64 "%016" PRIx64
#define PM_KEY_PARTS(key) (key).high64, (key).low64

static inline pm_key pm_key_of(pm_bytes bytes) {
  return XXH3_128bits(bytes.data, bytes.size);
}

/* Each adds to a running key. Order matters. */
static inline pm_key pm_key_join(pm_key key, pm_key other) {
  const pm_key pair[] = {key, other};
  return XXH3_128bits(pair, sizeof pair);
}

static inline pm_key pm_key_add_number(pm_key key, uint64_t number) {
  return pm_key_join(key, (pm_key){number, 0});
}

static inline pm_key pm_key_add_text(pm_key key, const char *text) {
  return pm_key_join(key, XXH3_128bits(text, strlen(text)));
}
