/* What each driver gives main.c, and a checksum that shows whether two builds behave alike. */
#ifndef DRIVER_H
#define DRIVER_H

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Puts the library to work on one line of input, which ends in a NUL, and returns a checksum. */
uint64_t process_line(const char *line, size_t size);

#ifdef __cplusplus
}
#endif

static inline uint64_t mix(uint64_t checksum, uint64_t value) {
  return (checksum * 1000003) + value;
}

#endif
