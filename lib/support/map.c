#include "support/map.h"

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

void **pm_map_slot(pm_arena *arena, pm_map *map, uint64_t key) {
  if (map->count >= map->capacity / 4 * 3) {
    pm_map old = *map;
    map->capacity = old.capacity ? 2 * old.capacity : 16;
    map->entries = PM_NEW(arena, entry, map->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
      if (old.entries[i].value)
        *find(map, old.entries[i].key) = old.entries[i];
  }
  entry *found = find(map, key);
  if (!found->value) {
    found->key = key;
    map->count++;
  }
  return &found->value;
}
