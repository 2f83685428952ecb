/* Settles which function each name in a profile stands for, before any of it is matched. */
#pragma once

#include "profile/profile.h"
#include "profmend/link.h"
#include "shape/program.h"

typedef struct pm_identify_options {
  const pm_shapes *old_shapes; /* Of the profiled binary, or NULL. */
  const pm_program *program;   /* May be NULL. */
  pm_map elsewhere;            /* By GUID: names that belong to other binaries. */
  pm_map dictated;             /* By GUID: names that the user has paired, which stay as they are. */
  profmend_folding folding;
} pm_identify_options;

/* Marks the name that `record` gives a function whose own name another binary has too: "2`main". */
enum { PM_BINARY_MARK = '`' };

/* Renames the profile's contexts and call targets to the identities of their functions. Those that no
 * function may have get the scope PM_SCOPE_AMBIGUOUS or PM_SCOPE_OTHER_BINARY. Returns the samples of the
 * former. */
uint64_t pm_profile_identify(pm_profile *profile, const pm_identify_options *options);
