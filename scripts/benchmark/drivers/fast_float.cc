// Reads a line of numbers, each as a double, a float and an integer.
#include "driver.h"

#include <cstring>
#include <fast_float/fast_float.h>

template <typename Number> static uint64_t parse(const char *start, const char *end, const char **rest) {
  Number number = 0;
  *rest = fast_float::from_chars(start, end, number).ptr;
  uint64_t bits = 0;
  std::memcpy(&bits, &number, sizeof number);
  return bits;
}

uint64_t process_line(const char *line, size_t size) {
  uint64_t checksum = 0;
  for (const char *start = line, *rest; start < line + size; start = rest + 1) {
    checksum = mix(checksum, parse<int64_t>(start, line + size, &rest));
    checksum = mix(checksum, parse<float>(start, line + size, &rest));
    checksum = mix(checksum, parse<double>(start, line + size, &rest));
  }
  return checksum;
}
