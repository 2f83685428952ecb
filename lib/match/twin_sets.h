/* The sets of functions that a profile shows under one name. */
#pragma once

#include "match/identify.h"

typedef struct pm_twin {
  const pm_name *name;
  const pm_shape *shape; /* NULL for a function that is only declared. */
  struct pm_twin_set *set;
  uint64_t calls; /* That the profile shows to be its own. */
} pm_twin;

typedef struct pm_twin_set {
  PM_VECTOR(pm_twin *) members;
  bool is_folded;      /* They were one piece of machine code. */
  bool is_in_doubt;    /* Some of its samples were left to no member. */
  uint64_t open_calls; /* That no member is known to have had. */
} pm_twin_set;

typedef struct pm_twin_sets {
  pm_map by_label, by_name; /* By GUID: sets, and their members. */
  pm_map shapes;            /* By GUID: the old shapes, if they have identities. */
} pm_twin_sets;

/* `is_used` says, by the index of a name, whether the profile has it. */
pm_twin_sets pm_twin_sets_find(pm_arena *arena, const pm_profile *profile, const bool *is_used,
                               const pm_identify_options *options);
