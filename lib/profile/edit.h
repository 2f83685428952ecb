/* Arithmetic on whole contexts. `into` and `from` never overlap. */
#pragma once

#include "profile/profile.h"

/* Both add `factor` times the counts of `from`. Merging a context takes in all below it, joins attributes,
 * and gives a checksum where there was none. To copy, merge into a new context. */
void pm_records_merge(pm_arena *arena, pm_records *into, const pm_records *from, double factor);
void pm_context_merge(pm_arena *arena, pm_context *into, const pm_context *from, double factor);

/* The same for a fraction from 0 to 1, but `from` loses exactly what `into` gains. */
void pm_context_move(pm_arena *arena, pm_context *into, pm_context *from, double fraction);

/* The sum of the counts of the records. */
uint64_t pm_records_samples(const pm_records *records);

/* The same for a context and all below it, without contexts marked PM_DUPLICATED_INTO_BASE. */
uint64_t pm_context_samples(const pm_context *context);
uint64_t pm_profile_samples(const pm_profile *profile);

/* Sets each total to the sum of the context's counts, with its children's totals if the profile is nested. */
void pm_profile_update_totals(pm_profile *profile);
