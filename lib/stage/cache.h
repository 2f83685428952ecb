/* A folder of results, each named by a key for all that it was made from. Any number of links may share it.
 * An entry that is missing or damaged is made again, so the cache can cost time but never change a result. */
#pragma once

#include "stage/key.h"
#include "support/arena.h"
#include "support/error.h"
#include "support/map.h"

/* A zeroed cache holds nothing and keeps nothing. */
typedef struct pm_cache {
  pm_arena *arena;
  const char *folder;
  pm_key tools; /* The builds of profmend and LLVM, which every entry depends on. */
  pm_map own;   /* By the hash of their names: the entries that this link has asked for or written. */
  bool has_grown;
  pm_error failure; /* Why the first write failed. No other is tried. */
} pm_cache;

void pm_cache_open(pm_cache *cache, pm_arena *arena, const char *folder);

/* Copies the entry into the arena. */
bool pm_cache_get(pm_cache *cache, pm_arena *arena, pm_key key, pm_bytes *value);
void pm_cache_put(pm_cache *cache, pm_key key, pm_bytes value);

/* Now and then removes the entries that were not used for a week, and the least recently used ones beyond
 * `size_limit` bytes. This link's own entries stay, as do files that profmend did not write. */
void pm_cache_prune(pm_cache *cache, uint64_t size_limit);
