/* Adding up profiles of the same code. */
#pragma once

#include "profile/profile.h"

/* Adds `weight` times the contexts of a profile of the same kind, except those of a function that has another
 * checksum in `into`, whose counts would land on other code. Returns the samples left out. */
uint64_t pm_profile_add_run(pm_profile *into, const pm_profile *from, double weight);

/* Turns a nested profile into a context-sensitive one, in which its inlined bodies are contexts. */
void pm_profile_make_context_sensitive(pm_profile *profile);
