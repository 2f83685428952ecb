/* A priority queue in an arena. A zeroed heap is empty. */
#pragma once

#include "support/vector.h"

typedef struct pm_heap_entry {
  double priority;
  uint64_t tie; /* Among equal priorities, the lowest comes first. */
  void *item;
} pm_heap_entry;

typedef PM_VECTOR(pm_heap_entry) pm_heap;

void pm_heap_push(pm_arena *arena, pm_heap *heap, pm_heap_entry entry);

/* Removes the item of the highest priority; NULL when there is none. */
void *pm_heap_pop(pm_heap *heap);
