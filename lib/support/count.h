/* Arithmetic on sample counts, which saturate and never wrap. */
#pragma once

#include <stdint.h>

static inline uint64_t pm_count_add(uint64_t a, uint64_t b) {
  return a + b < a ? UINT64_MAX : a + b;
}

static inline uint64_t pm_count_subtract(uint64_t a, uint64_t b) {
  return a > b ? a - b : 0;
}

/* Rounds to the nearest count. `factor` is not negative, and 1 changes nothing. */
static inline uint64_t pm_count_scale(uint64_t count, double factor) {
  if (factor == 1)
    return count;
  double scaled = (double)count * factor + 0.5;
  return scaled < 0x1p64 ? (uint64_t)scaled : UINT64_MAX;
}
