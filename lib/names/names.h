/* Function and vtable names, interned so that equal names are one pointer. */
#pragma once

#include "support/map.h"
#include "support/vector.h"

typedef struct pm_name {
  uint64_t guid;    /* LLVM's: the first eight bytes of the text's MD5. */
  const char *text; /* NULL while only the GUID is known, as in an MD5-named profile. */
  uint32_t length;
  uint32_t index; /* Counts up from 0 in order of interning, for side tables. */
  /* Functions that share one name are told apart by a scope. Each has the same text, but a GUID of our own.
   */
  const struct pm_name *plain; /* NULL unless it has a scope. */
  uint64_t scope;
} pm_name;

/* The scopes of samples that no function of this link may have. */
enum {
  PM_SCOPE_AMBIGUOUS = 1, /* They may be those of any of several functions. */
  PM_SCOPE_OTHER_BINARY,
};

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

const pm_name *pm_names_intern_scoped(pm_names *names, const pm_name *plain, uint64_t scope);

/* The name that LLVM and profiles use. */
static inline const pm_name *pm_name_plain(const pm_name *name) {
  return name->plain ? name->plain : name;
}

uint64_t pm_guid(const char *text, size_t length);

/* The text, or the GUID in decimal as LLVM prints it. */
const char *pm_name_spelling(pm_arena *arena, const pm_name *name);

/* How much of a symbol LLVM keeps when it looks for the symbol's profile: all but a trailing ".llvm.N" or
 * ".part.N". */
size_t pm_symbol_canonical_length(const char *symbol, size_t length);
