/* Writing and reading binary data. Fixed-width numbers are little-endian. */
#pragma once

#include <stdarg.h>

#include "profmend/base.h"

typedef profmend_bytes pm_bytes;

/* Growable output on the heap. A zeroed buffer is empty. */
typedef struct pm_buffer {
  uint8_t *data;
  size_t size, capacity;
} pm_buffer;

void pm_buffer_free(pm_buffer *buffer);

/* Adds `size` bytes for the caller to fill in. */
uint8_t *pm_buffer_extend(pm_buffer *buffer, size_t size) __attribute__((returns_nonnull));
void pm_buffer_append(pm_buffer *buffer, const void *data, size_t size);
void pm_buffer_text(pm_buffer *buffer, const char *text); /* Without its zero byte. */
void pm_buffer_format(pm_buffer *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));
void pm_buffer_vformat(pm_buffer *buffer, const char *format, va_list arguments)
    __attribute__((format(printf, 2, 0)));
void pm_buffer_uleb(pm_buffer *buffer, uint64_t value);
void pm_buffer_sleb(pm_buffer *buffer, int64_t value);
void pm_buffer_u64(pm_buffer *buffer, uint64_t value);
void pm_buffer_sized(pm_buffer *buffer, pm_bytes bytes); /* A ULEB size, then the bytes. */

static inline pm_bytes pm_buffer_bytes(const pm_buffer *buffer) {
  return (pm_bytes){buffer->data, buffer->size};
}

/* Bounds-checked input. After a bad read `failed` stays set and every read gives zero or nothing, so a
 * parser may check once, at the end. */
typedef struct pm_cursor {
  const uint8_t *at;
  size_t left;
  bool failed;
} pm_cursor;

static inline pm_cursor pm_cursor_over(pm_bytes bytes) {
  return (pm_cursor){bytes.data, bytes.size, false};
}

void pm_cursor_fail(pm_cursor *cursor);
pm_bytes pm_cursor_take(pm_cursor *cursor, uint64_t size);
pm_bytes pm_cursor_sized(pm_cursor *cursor);
uint64_t pm_cursor_uleb(pm_cursor *cursor);
int64_t pm_cursor_sleb(pm_cursor *cursor);
uint64_t pm_cursor_u64(pm_cursor *cursor);

/* A ULEB count of items that take at least a byte each, and so safe to allocate for. */
uint32_t pm_cursor_count(pm_cursor *cursor);

/* Text up to a zero byte, which is consumed; "" on failure. */
const char *pm_cursor_string(pm_cursor *cursor);
