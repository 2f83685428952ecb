#include "support/arena.h"

#include <stdarg.h>
#include <stdckdint.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "support/vector.h"

/* Under AddressSanitizer each allocation is a chunk of its own, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__)
#define SHARE_CHUNKS 0
#elif defined(__has_feature)
#define SHARE_CHUNKS !__has_feature(address_sanitizer)
#else
#define SHARE_CHUNKS 1
#endif

/* Chunks grow with their arena. From HUGE_PAGE up they are mapped as huge pages: a whole program's names and
 * contexts are visited in no order, and with small pages a third of that time goes to address translation. */
enum { ALIGNMENT = 8, USUAL_CHUNK = 32 << 10, HUGE_PAGE = 2 << 20, LARGEST_CHUNK = 16 << 20 };

/* Each input of a link has an arena, and most of those hold only a few hundred bytes. */
enum { TINY_CHUNK = 1 << 10 };

typedef struct chunk {
  struct chunk *next;
  size_t size; /* With this header. */
  alignas(ALIGNMENT) char bytes[];
} chunk;

struct pm_arena {
  chunk *chunks;
  chunk *current; /* The one that small allocations are cut from. */
  size_t used;
};

static bool is_mapped(size_t size) {
  return SHARE_CHUNKS && size >= HUGE_PAGE;
}

static chunk *add_chunk(pm_arena *arena, size_t size) {
  chunk *added;
  if (is_mapped(size)) {
    added = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(pm_checked(added == MAP_FAILED ? NULL : added), size, MADV_HUGEPAGE);
  } else {
    added = pm_checked(calloc(1, size));
  }
  *added = (chunk){arena->chunks, size};
  return arena->chunks = added;
}

static void free_chunk(chunk *done) {
  if (is_mapped(done->size))
    munmap(done, done->size);
  else
    free(done);
}

void *pm_checked(void *allocation) {
  if (!allocation) {
    fputs("profmend: error: out of memory\n", stderr);
    _Exit(EXIT_FAILURE);
  }
  return allocation;
}

pm_arena *pm_arena_new(void) {
  return pm_checked(calloc(1, sizeof(pm_arena)));
}

void pm_arena_reset(pm_arena *arena) {
  for (chunk *each = arena->chunks, *next; each; each = next) {
    next = each->next;
    if (each != arena->current)
      free_chunk(each);
  }
  arena->chunks = arena->current;
  if (arena->current) {
    arena->current->next = NULL;
    memset(arena->current->bytes, 0, arena->used);
  }
  arena->used = 0;
}

void pm_arena_free(pm_arena *arena) {
  if (!arena)
    return;
  arena->current = NULL;
  pm_arena_reset(arena);
  free(arena);
}

void *pm_arena_alloc(pm_arena *arena, size_t count, size_t size) {
  size_t bytes, chunk_size = arena->current ? arena->current->size : 0;
  if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX / 2)
    return pm_checked(NULL);
  if (!SHARE_CHUNKS || bytes > PM_MAX(chunk_size, USUAL_CHUNK) / 8)
    return add_chunk(arena, sizeof(chunk) + bytes)->bytes;
  bytes = (bytes + ALIGNMENT - 1) & -(size_t)ALIGNMENT;
  if (!arena->current || sizeof(chunk) + arena->used + bytes > chunk_size) {
    bool is_tiny = !arena->current && bytes <= TINY_CHUNK / 2;
    arena->current =
        add_chunk(arena, is_tiny ? TINY_CHUNK : PM_MIN(PM_MAX(2 * chunk_size, USUAL_CHUNK), LARGEST_CHUNK));
    arena->used = 0;
  }
  arena->used += bytes;
  return arena->current->bytes + arena->used - bytes;
}

void *pm_arena_copy(pm_arena *arena, const void *data, size_t size) {
  void *copy = pm_arena_alloc(arena, size + 1, 1);
  return size ? memcpy(copy, data, size) : copy;
}

char *pm_arena_string(pm_arena *arena, const char *text) {
  return pm_arena_copy(arena, text, strlen(text));
}

char *pm_arena_format(pm_arena *arena, const char *format, ...) {
  char *text;
  va_list arguments;
  va_start(arguments, format);
  int length = vasprintf(&text, format, arguments);
  va_end(arguments);
  char *copy = pm_arena_string(arena, pm_checked(length < 0 ? NULL : text));
  free(text);
  return copy;
}
