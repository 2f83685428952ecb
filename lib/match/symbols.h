/* The symbol list names every function of the profiled binary. LLVM takes a listed function that has no
 * profile to be cold, and an unlisted one to be unknown. */
#pragma once

#include "match/matcher.h"

/* Lists under their new names the functions that did not run, and that no changed code may now run. */
void pm_matcher_list_symbols(pm_matcher *matcher, pm_profile *mended);
