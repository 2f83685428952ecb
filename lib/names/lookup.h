/* Finding functions by what a person would type: the symbol, the GUID in decimal, or the demangled name with
 * or without its parameters. */
#pragma once

#include "names/names.h"

/* Set `arena` and `names`, and zero the rest. Names are demangled only once a symbol has not been found. */
typedef struct pm_name_lookup {
  pm_arena *arena;
  pm_name_list names;
  pm_map by_guid, by_display;
} pm_name_lookup;

pm_name_list pm_name_lookup_find(pm_name_lookup *lookup, const char *typed);
