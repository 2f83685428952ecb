/* What the compiler driver was asked for, but does not pass on to the linker. */
#pragma once

#include "common/line.h"

typedef struct pm_driver {
  const char *linker; /* The name or path in -fuse-ld=, other than that by which it ran us; or NULL. */
  pm_words prefixes;  /* Where it looks for a linker before PATH: those of -B, then clang's own folder. */
  bool has_fat_objects;
} pm_driver;

/* Reads the command line of the nearest process above this one that names a linker. */
pm_driver pm_driver_read(pm_arena *arena);

/* Whether the name is that of gold, GNU ld, mold or lld, with or without a version. */
bool pm_is_linker_name(const char *name);
