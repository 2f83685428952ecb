/* Which bitcode lld chooses for a link. */
#pragma once

#include "linker.h"

typedef struct pm_chosen {
  const char *name;   /* As lld spells it: "f.o", or "lib.a(f.o at 104)". */
  pm_words discarded; /* Symbols that it names, and that neither it nor an earlier module provides. */
} pm_chosen;

typedef struct pm_resolution {
  pm_words files; /* Every file that lld read, in order. */
  PM_VECTOR(pm_chosen) modules;
  pm_words native; /* Symbols that the modules name, and that a native object of the link defines. */
} pm_resolution;

/* When lld rejects the link, passes on what it said and sets `status`. */
bool pm_resolution_ask(const pm_line *line, const char *lld, pm_resolution *resolution, int *status,
                       pm_error *error);
