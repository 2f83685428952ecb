/* A linker's command line in a response file. */
#include <sys/mman.h>
#include <unistd.h>

#include "common/line.h"
#include "fuzzing.h"
#include "support/file.h"

static void fuzz(pm_arena *arena, pm_names *, pm_bytes input) {
  /* With an @ the input would name other files to read. */
  if (memchr(input.data, '@', input.size))
    return;
  int file = memfd_create("response", MFD_CLOEXEC);
  REQUIRE(file >= 0 && pm_descriptor_write(file, input));
  pm_words words = {0};
  PM_PUSH(arena, words, pm_arena_format(arena, "@/proc/self/fd/%d", file));
  pm_line line;
  pm_line_read(&line, arena, words);
  close(file);

  REQUIRE(line.had_response_file && line.plugin_index <= line.arguments.count);
  size_t size = 0;
  PM_EACH (word, line.arguments)
    size += strlen(*word);
  REQUIRE(size <= input.size);
}
