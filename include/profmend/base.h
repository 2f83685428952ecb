/* Types that the whole of libprofmend's interface uses. */
#ifndef PROFMEND_BASE_H
#define PROFMEND_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A function that can fail returns false or NULL and leaves here a message for the user, naming the file
 * and the cause. The library ends the process only when memory runs out. */
typedef struct profmend_error {
  char message[2048];
} profmend_error;

/* Bytes that someone else owns. */
typedef struct profmend_bytes {
  const uint8_t *data;
  size_t size;
} profmend_bytes;

#endif
