#include "driver.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "support/file.h"

/* Scripts, or gcc's collect2, may stand between the driver and us. */
enum { ANCESTOR_LIMIT = 3 };

bool pm_is_linker_name(const char *name) {
  static const char *const families[] = {"gold", "bfd", "mold", "lld"};
  for (size_t i = 0; i < PM_LENGTH(families); i++) {
    const char *version = pm_after(name, families[i]);
    if (version && !version[strspn(version, "-.0123456789")])
      return true;
  }
  return false;
}

static pid_t parent_of(pm_arena *arena, pid_t process) {
  pm_file file;
  pm_error ignored;
  if (!pm_file_open(&file, pm_arena_format(arena, "/proc/%d/status", (int)process), &ignored))
    return 0;
  const char *field = strstr(pm_arena_copy(arena, file.bytes.data, file.bytes.size), "\nPPid:");
  pm_file_close(&file);
  return field ? (pid_t)strtol(field + strlen("\nPPid:"), NULL, 10) : 0;
}

/* Returns whether the arguments choose a linker at all. */
static bool read_arguments(pm_arena *arena, pm_words words, pm_driver *driver) {
  pm_words linkers = {0};
  bool has_path = false;
  for (uint32_t i = 0; i < words.count; i++) {
    const char *word = words.items[i], *prefix = pm_after(word, "-B");
    if (pm_after(word, "-fuse-ld="))
      PM_PUSH(arena, linkers, pm_after(word, "-fuse-ld="));
    if (prefix && (*prefix || i + 1 < words.count))
      PM_PUSH(arena, driver->prefixes, *prefix ? prefix : words.items[++i]);
    has_path |= pm_after(word, "--ld-path=") != NULL;
    if (!strcmp(word, "-ffat-lto-objects") || !strcmp(word, "-fno-fat-lto-objects"))
      driver->has_fat_objects = !pm_after(word, "-fno-");
  }
  /* Without --ld-path= the last name led here. It still counts if we only stand in for that linker. */
  for (uint32_t i = 0; i < linkers.count; i++) {
    const char *name = linkers.items[i];
    bool led_here = !has_path && i + 1 == linkers.count && !pm_is_linker_name(name);
    if (!led_here && !strstr(basename(name), "profmend"))
      driver->linker = *name ? name : "ld";
  }
  return has_path || linkers.count;
}

pm_driver pm_driver_read(pm_arena *arena) {
  pid_t process = getppid();
  for (int level = 0; level < ANCESTOR_LIMIT && process > 1; level++, process = parent_of(arena, process)) {
    const char *program = pm_arena_format(arena, "/proc/%d/exe", (int)process);
    if (pm_file_is_same(program, "/proc/self/exe"))
      break;
    pm_driver driver = {0};
    char path[PATH_MAX] = {0};
    bool is_clang = readlink(program, path, sizeof path - 1) > 0 && strstr(basename(path), "clang");
    pm_words words = pm_expand_response_files(arena, pm_process_arguments(arena, process));
    if (!read_arguments(arena, words, &driver) && !is_clang)
      continue;
    if (is_clang)
      PM_PUSH(arena, driver.prefixes, pm_arena_copy(arena, path, (size_t)(basename(path) - path)));
    return driver;
  }
  return (pm_driver){0};
}
