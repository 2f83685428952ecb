/* Function and vtable names, interned so that equal names are one pointer. */
#pragma once

#include <stdbool.h>

#include "support/map.h"
#include "support/vector.h"

typedef struct pm_name {
  uint64_t guid;    /* LLVM's: the first eight bytes of the text's MD5. */
  const char *text; /* NULL while only the GUID is known, as in an MD5-named profile. */
  uint32_t length;
  uint32_t index; /* Counts up from 0 in order of interning, for side tables. */
} pm_name;

typedef PM_VECTOR(const pm_name *) pm_name_list;

/* Set `arena` and zero the rest. */
typedef struct pm_names {
  pm_arena *arena;
  pm_map by_text, by_guid;
  uint32_t count;
} pm_names;

/* Interning a text whose GUID was interned before gives that name its text. */
const pm_name *pm_names_intern(pm_names *names, const char *text, size_t length);
const pm_name *pm_names_intern_guid(pm_names *names, uint64_t guid);

uint64_t pm_guid(const char *text, size_t length);

/* The text, or the GUID in decimal as LLVM prints it. */
const char *pm_name_spelling(pm_arena *arena, const pm_name *name);

/* How much of a symbol LLVM keeps when it looks for the symbol's profile: all but a trailing ".llvm.N" or
 * ".part.N". */
size_t pm_symbol_canonical_length(const char *symbol, size_t length);
