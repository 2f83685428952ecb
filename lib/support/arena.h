/* Memory that is freed all at once. Allocation returns zeroed memory and does not fail: when the system
 * has none left, the process ends with a message. */
#pragma once

#include <stddef.h>

typedef struct pm_arena pm_arena;

pm_arena *pm_arena_new(void);
void pm_arena_free(pm_arena *arena);

/* Frees everything in the arena, and keeps it ready for reuse. */
void pm_arena_reset(pm_arena *arena);

void *pm_arena_alloc(pm_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
#define PM_NEW(arena, type, count) ((type *)pm_arena_alloc(arena, count, sizeof(type)))

/* A copy followed by a zero byte, so that it serves for text as well. */
void *pm_arena_copy(pm_arena *arena, const void *data, size_t size) __attribute__((returns_nonnull));
char *pm_arena_string(pm_arena *arena, const char *text) __attribute__((returns_nonnull));
char *pm_arena_format(pm_arena *arena, const char *format, ...)
    __attribute__((format(printf, 2, 3), returns_nonnull));

/* Returns the result of malloc or its like, or ends the process when that is NULL. */
void *pm_checked(void *allocation) __attribute__((returns_nonnull));
