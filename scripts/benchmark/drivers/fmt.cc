// Formats each word of a log line by what it holds.
#include "driver.h"

#include <cstdlib>
#include <cstring>
#include <fmt/format.h>
#include <iterator>

uint64_t process_line(const char *line, size_t size) {
  fmt::memory_buffer text;
  auto out = std::back_inserter(text);
  for (const char *word = line; word < line + size;) {
    size_t length = std::strcspn(word, " ");
    uint64_t value = 0;
    for (size_t i = 0; i < length; i++)
      value = mix(value, word[i]);
    if (*word > '9')
      fmt::format_to(out, "{:<12}|{:>{}}|", fmt::string_view(word, length), *word, length);
    else if (length <= 3)
      fmt::format_to(out, "{} {:+08d} {:#x} ", value % 1000, static_cast<int>(value), value);
    else
      fmt::format_to(out, "{} {:.3f} {:12.4e} ", (value % 100000) / 7.0, (value % 977) / 3.0, value * 1e-9);
    word += length + 1;
  }
  return fmt::format("{1}: {0}", fmt::to_string(text), size).size();
}
