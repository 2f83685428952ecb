/* Arithmetic on whole contexts. `into` and `from` never overlap. */
#pragma once

#include "profile/profile.h"

/* Both add `factor` times the counts of `from`. Merging a context takes in all below it, joins attributes,
 * and gives a checksum where there was none. To copy, merge into a new context. */
void pm_records_merge(pm_arena *arena, pm_records *into, const pm_records *from, double factor);
void pm_context_merge(pm_arena *arena, pm_context *into, const pm_context *from, double factor);

/* Moves a fraction of `whole` out of `rest`, which loses exactly what `into` gains. `rest` is `whole` itself,
 * or began as a copy of it: then one share does not depend on the rounding of the others. */
void pm_context_move(pm_arena *arena, pm_context *into, const pm_context *whole, pm_context *rest,
                     double fraction);

/* Merges without copying what `into` lacks, so that time follows the overlap. `from` is used up. */
void pm_context_absorb(pm_arena *arena, pm_context *into, pm_context *from);

/* Notes `count` more calls to `callee`, and raises the record's count to the sum of its targets. */
void pm_record_add_calls(pm_arena *arena, pm_record *record, const pm_name *callee, uint64_t count);

/* The sum of the counts of the records. */
uint64_t pm_records_samples(const pm_records *records);

/* The same for a context and all below it, without contexts marked PM_DUPLICATED_INTO_BASE. */
uint64_t pm_context_samples(const pm_context *context);
uint64_t pm_profile_samples(const pm_profile *profile);
