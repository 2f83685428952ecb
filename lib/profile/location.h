#pragma once

#include <stdint.h>

/* A place in a function, as a profile names it: a probe id, or a line's offset from the function's first
 * line, modulo 65536. */
typedef struct pm_location {
  uint32_t offset, discriminator;
} pm_location;

/* One number that sorts as locations do. */
static inline uint64_t pm_location_key(pm_location location) {
  return (uint64_t)location.offset << 32 | location.discriminator;
}

static inline bool pm_location_equal(pm_location a, pm_location b) {
  return pm_location_key(a) == pm_location_key(b);
}

/* In a flow-sensitive profile the low bits of a discriminator are its base; machine passes own the rest. */
enum { PM_FS_BASE_MASK = 0xff };

/* Without flow-sensitive discriminators the base is prefix-coded, before the duplication factor. */
static inline uint32_t pm_prefix_decode(uint32_t discriminator) {
  uint32_t code = discriminator & 1 ? 0 : discriminator >> 1;
  return (code & 31) | (code & 32 ? code >> 1 & 0xfe0 : 0);
}
