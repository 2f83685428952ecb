#include "support/map.h"

#include <stdckdint.h>

enum { FIRST_CAPACITY = 16 };

typedef struct pm_map_entry {
  uint64_t key;
  void *value;
} entry;

static entry *find(const pm_map *map, uint64_t key) {
  uint32_t mask = map->capacity - 1;
  uint32_t index = (uint32_t)(((key ^ key >> 32) * 0x9e3779b97f4a7c15U) >> 32) & mask;
  while (map->entries[index].value && map->entries[index].key != key)
    index = (index + 1) & mask;
  return &map->entries[index];
}

void *pm_map_get(const pm_map *map, uint64_t key) {
  return map->capacity ? find(map, key)->value : NULL;
}

void pm_map_reserve(pm_arena *arena, pm_map *map, size_t count) {
  pm_map old = *map;
  while (count > (size_t)map->capacity / 4 * 3)
    if (ckd_mul(&map->capacity, map->capacity ? map->capacity : FIRST_CAPACITY / 2, 2))
      pm_checked(NULL);
  if (map->capacity == old.capacity)
    return;
  map->entries = PM_NEW(arena, entry, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.entries[i].value)
      *find(map, old.entries[i].key) = old.entries[i];
}

void **pm_map_slot(pm_arena *arena, pm_map *map, uint64_t key) {
  pm_map_reserve(arena, map, (size_t)map->count + 1);
  entry *found = find(map, key);
  if (!found->value) {
    found->key = key;
    map->count++;
  }
  return &found->value;
}
