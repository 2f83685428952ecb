#include "support/vector.h"

#include <string.h>

void *pm_vector_grow(pm_arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                     size_t item_size) {
  if (wanted > UINT32_MAX)
    return pm_checked(NULL);
  size_t doubled = PM_MIN(2 * (size_t)*capacity, UINT32_MAX);
  *capacity = (uint32_t)PM_MAX(wanted, doubled);
  void *grown = pm_arena_alloc(arena, *capacity, item_size);
  return count ? memcpy(grown, items, count * item_size) : grown;
}

void *pm_vector_open(void *items, uint32_t *count, size_t index, size_t item_size) {
  char *gap = (char *)items + index * item_size;
  memmove(gap + item_size, gap, ((*count)++ - index) * item_size);
  return memset(gap, 0, item_size);
}
