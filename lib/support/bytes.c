#include "support/bytes.h"

#include <endian.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "support/arena.h"

enum { LEB_MAX_SIZE = 10 };

void pm_buffer_free(pm_buffer *buffer) {
  free(buffer->data);
  *buffer = (pm_buffer){0};
}

uint8_t *pm_buffer_extend(pm_buffer *buffer, size_t size) {
  if (!buffer->data || size > buffer->capacity - buffer->size) {
    buffer->capacity = 2 * buffer->size + size + 64;
    buffer->data = pm_checked(realloc(buffer->data, buffer->capacity));
  }
  buffer->size += size;
  return buffer->data + buffer->size - size;
}

void pm_buffer_append(pm_buffer *buffer, const void *data, size_t size) {
  if (size)
    memcpy(pm_buffer_extend(buffer, size), data, size);
}

void pm_buffer_text(pm_buffer *buffer, const char *text) {
  pm_buffer_append(buffer, text, strlen(text));
}

void pm_buffer_vformat(pm_buffer *buffer, const char *format, va_list arguments) {
  char *text;
  int length = vasprintf(&text, format, arguments);
  pm_buffer_append(buffer, pm_checked(length < 0 ? NULL : text), (size_t)length);
  free(text);
}

void pm_buffer_format(pm_buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  pm_buffer_vformat(buffer, format, arguments);
  va_end(arguments);
}

void pm_buffer_uleb(pm_buffer *buffer, uint64_t value) {
  uint8_t *at = pm_buffer_extend(buffer, LEB_MAX_SIZE);
  for (; value >= 0x80; value >>= 7)
    *at++ = (uint8_t)(value | 0x80);
  *at++ = (uint8_t)value;
  buffer->size = (size_t)(at - buffer->data);
}

void pm_buffer_sleb(pm_buffer *buffer, int64_t value) {
  for (; value < -0x40 || value >= 0x40; value >>= 7)
    *pm_buffer_extend(buffer, 1) = (uint8_t)(value | 0x80);
  *pm_buffer_extend(buffer, 1) = (uint8_t)(value & 0x7f);
}

void pm_buffer_u64(pm_buffer *buffer, uint64_t value) {
  value = htole64(value);
  pm_buffer_append(buffer, &value, sizeof value);
}

void pm_buffer_sized(pm_buffer *buffer, pm_bytes bytes) {
  pm_buffer_uleb(buffer, bytes.size);
  pm_buffer_append(buffer, bytes.data, bytes.size);
}

void pm_cursor_fail(pm_cursor *cursor) {
  cursor->failed = true;
  cursor->left = 0;
}

pm_bytes pm_cursor_take(pm_cursor *cursor, uint64_t size) {
  if (size > cursor->left)
    pm_cursor_fail(cursor);
  if (cursor->failed || !size)
    return (pm_bytes){cursor->at, 0};
  cursor->at += size;
  cursor->left -= size;
  return (pm_bytes){cursor->at - size, size};
}

pm_bytes pm_cursor_sized(pm_cursor *cursor) {
  return pm_cursor_take(cursor, pm_cursor_uleb(cursor));
}

/* Reads the 7-bit groups of a LEB number, and says how many bits they held. */
static inline uint64_t read_leb(pm_cursor *cursor, unsigned *bits) {
  uint64_t value = 0;
  for (*bits = 0; cursor->left && *bits < 64;) {
    uint8_t byte = *cursor->at++;
    cursor->left--;
    value |= (uint64_t)(byte & 0x7f) << *bits;
    *bits += 7;
    if (byte < 0x80)
      return value;
  }
  pm_cursor_fail(cursor);
  *bits = 64;
  return 0;
}

uint64_t pm_cursor_uleb(pm_cursor *cursor) {
  unsigned bits;
  return read_leb(cursor, &bits);
}

int64_t pm_cursor_sleb(pm_cursor *cursor) {
  unsigned bits;
  uint64_t value = read_leb(cursor, &bits);
  return (int64_t)(bits < 64 && value >> (bits - 1) ? value | UINT64_MAX << bits : value);
}

uint64_t pm_cursor_u64(pm_cursor *cursor) {
  uint64_t value = 0;
  pm_bytes bytes = pm_cursor_take(cursor, sizeof value);
  if (bytes.size)
    memcpy(&value, bytes.data, sizeof value);
  return le64toh(value);
}

uint32_t pm_cursor_count(pm_cursor *cursor) {
  uint64_t count = pm_cursor_uleb(cursor);
  if (count > cursor->left || count > UINT32_MAX)
    pm_cursor_fail(cursor);
  return cursor->failed ? 0 : (uint32_t)count;
}

const char *pm_cursor_string(pm_cursor *cursor) {
  size_t length = cursor->left ? strnlen((const char *)cursor->at, cursor->left) : 0;
  pm_bytes text = pm_cursor_take(cursor, length + 1);
  return text.size ? (const char *)text.data : "";
}
