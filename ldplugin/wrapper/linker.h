/* Finding the real linker. */
#pragma once

#include "driver.h"

typedef struct pm_linker {
  const char *path;
  bool is_lld;      /* Else it loads plugins. */
  int version;      /* lld's major version. */
  const char *peer; /* The lld that can read rewritten bitcode: `path`, else profmend's own where the user
                     * named no version, else NULL. */
} pm_linker;

/* Older ones cannot tell which bitcode they choose. */
enum { PM_OLDEST_LLD = 19 };

bool pm_linker_find(const pm_line *line, const pm_driver *driver, pm_linker *linker, pm_error *error);
