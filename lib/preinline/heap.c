#include "preinline/heap.h"

static bool precedes(const pm_heap_entry *a, const pm_heap_entry *b) {
  return a->priority != b->priority ? a->priority > b->priority : a->tie < b->tie;
}

void pm_heap_push(pm_arena *arena, pm_heap *heap, pm_heap_entry entry) {
  size_t hole = heap->count;
  PM_PUSH(arena, *heap, entry);
  for (; hole && precedes(&entry, &heap->items[(hole - 1) / 2]); hole = (hole - 1) / 2)
    heap->items[hole] = heap->items[(hole - 1) / 2];
  heap->items[hole] = entry;
}

void *pm_heap_pop(pm_heap *heap) {
  if (!heap->count)
    return NULL;
  void *first = heap->items[0].item;
  pm_heap_entry last = heap->items[--heap->count];
  size_t hole = 0;
  for (size_t child = 1; child < heap->count; child = 2 * hole + 1) {
    child += child + 1 < heap->count && precedes(&heap->items[child + 1], &heap->items[child]);
    if (!precedes(&heap->items[child], &last))
      break;
    heap->items[hole] = heap->items[child];
    hole = child;
  }
  heap->items[hole] = last;
  return first;
}
