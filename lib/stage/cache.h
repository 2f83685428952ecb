/* A folder of results, each named by a key for all that it was made from. Any number of links may share it.
 * An entry that is missing or damaged is made again, so the cache can cost time but never change a result. */
#pragma once

#include <pthread.h>

#include "support/file.h"
#include "support/key.h"
#include "support/map.h"

/* A zeroed cache holds nothing and keeps nothing. Several threads may get and put at once. */
typedef struct pm_cache {
  const char *folder;
  pm_key tools;         /* The builds of profmend and LLVM, which every entry depends on. */
  pthread_mutex_t lock; /* Guards the fields below. */
  pm_arena *arena;
  pm_map own; /* By the hash of their names: the entries that this link has asked for or written. */
  bool has_grown;
  pm_error failure; /* Why the first write failed. No other is tried. */
} pm_cache;

/* A value, and the open file that holds it. */
typedef struct pm_cache_entry {
  pm_file file;
  pm_bytes value;
} pm_cache_entry;

void pm_cache_open(pm_cache *cache, const char *folder);

/* The caller closes the entry's file. */
bool pm_cache_get(pm_cache *cache, pm_key key, pm_cache_entry *entry);
void pm_cache_put(pm_cache *cache, pm_key key, pm_bytes value);

/* Now and then removes the entries that were not used for a week, and the least recently used ones beyond
 * `size_limit` bytes. This link's own entries stay, as do files that profmend did not write. Only `failure`
 * may be read afterwards. */
void pm_cache_close(pm_cache *cache, uint64_t size_limit);
