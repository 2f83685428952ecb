/* Growable arrays in an arena. A zeroed vector is empty. Growth moves the items, and the macros evaluate
 * their `vector` argument more than once. */
#pragma once

#include <stdint.h>
#include <stdlib.h>

#include "support/arena.h"

#define PM_VECTOR(type)       \
  struct {                    \
    type *items;              \
    uint32_t count, capacity; \
  }

/* Makes room for `wanted` items in all. */
#define PM_RESERVE(arena, vector, wanted)                                                                  \
  ((wanted) > (vector).capacity                                                                            \
       ? (void)((vector).items = pm_vector_grow(arena, (vector).items, (vector).count, &(vector).capacity, \
                                                wanted, sizeof *(vector).items))                           \
       : (void)0)

/* Appends a value, which must not itself change the vector. */
#define PM_PUSH(arena, vector, ...)                                                                       \
  (PM_RESERVE(arena, vector, (size_t)(vector).count + 1), (vector).items[(vector).count] = (__VA_ARGS__), \
   (void)(vector).count++)

/* Opens a zeroed gap at `index` and yields its address. */
#define PM_INSERT(arena, vector, index)                   \
  (PM_RESERVE(arena, vector, (size_t)(vector).count + 1), \
   (typeof((vector).items))pm_vector_open((vector).items, &(vector).count, index, sizeof *(vector).items))

#define PM_SORT(vector, compare) \
  ((vector).count > 1 ? qsort((vector).items, (vector).count, sizeof *(vector).items, compare) : (void)0)

/* Loops with `item` pointing at each element. The body must not grow the vector. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is a declarator.
#define PM_EACH(item, vector) \
  for (typeof(&*(vector).items) item = (vector).items; item && item < (vector).items + (vector).count; item++)
// NOLINTEND(bugprone-macro-parentheses)

/* -1, 0 or 1, for comparison functions. */
#define PM_COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PM_MIN(a, b) ((a) < (b) ? (a) : (b))
#define PM_MAX(a, b) ((a) > (b) ? (a) : (b))
#define PM_LENGTH(array) (sizeof(array) / sizeof *(array))

void *pm_vector_grow(pm_arena *arena, const void *items, uint32_t count, uint32_t *capacity, size_t wanted,
                     size_t item_size) __attribute__((returns_nonnull));
void *pm_vector_open(void *items, uint32_t *count, size_t index, size_t item_size);
