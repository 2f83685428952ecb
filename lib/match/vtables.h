/* Vtables follow the renames of their classes, which the pairs of their methods show. */
#pragma once

#include "match/matcher.h"

/* Set `matcher` and zero the rest. */
typedef struct pm_vtable_names {
  pm_matcher *matcher;
  bool is_ready;
  pm_map by_old_name, by_old_scope;
} pm_vtable_names;

/* The name itself where the vtable still exists, or no successor is known. */
const pm_name *pm_vtable_new_name(pm_vtable_names *names, const pm_name *old_name);
