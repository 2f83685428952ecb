/* A hash map from 64-bit keys to pointers, in an arena. A zeroed map is empty. It offers no iteration,
 * so that no output can depend on its order. */
#pragma once

#include <stdint.h>

#include "support/arena.h"

typedef struct pm_map {
  struct pm_map_entry *entries;
  uint32_t count, capacity;
} pm_map;

/* The key's value, or NULL. */
void *pm_map_get(const pm_map *map, uint64_t key);

/* Makes room for so many keys in all. A map that grows step by step leaves its smaller tables in the arena.
 */
void pm_map_reserve(pm_arena *arena, pm_map *map, size_t count);

/* Where the key's value is kept. If that holds NULL the key is new, and the caller stores a pointer there
 * before using the map again. */
void **pm_map_slot(pm_arena *arena, pm_map *map, uint64_t key);
