#pragma once

#include "names/names.h"

typedef struct pm_demangled {
  const char *text;   /* As its author wrote it, for C++ and Rust; else the symbol, without its suffix. */
  const char *unread; /* The end of a mangled name that the demangler could not read. Usually empty. */
  const char *suffix; /* Such as ".resume" or ".cold.1", but never the one that makes a static name unique. */
} pm_demangled;

pm_demangled pm_name_demangle(pm_arena *arena, const pm_name *name);

/* The text and suffix, for people. */
const char *pm_name_display(pm_arena *arena, const pm_name *name);
