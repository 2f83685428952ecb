/* Finding the real linker, and profmend's other parts. */
#pragma once

#include "line.h"

typedef struct pm_linker {
  const char *path;
  bool is_lld; /* Else it loads plugins. */
} pm_linker;

bool pm_linker_find(const pm_line *line, pm_linker *linker, pm_error *error);

/* Adds what clang would have, had it known that the linker is lld. */
void pm_line_adapt_to_lld(pm_line *line);

/* The path of a file under the lib folder of the prefix that this program is in. */
const char *pm_own_library(pm_arena *arena, const char *name);
