/* Looking up one site in a context and in the code that it describes.
 *
 * A site is a location without flow-sensitive bits. It covers all records that differ only in those. */
#pragma once

#include "profile/profile.h"
#include "shape/scan.h"

typedef struct pm_site_counts {
  bool is_known;         /* There is a record. */
  uint64_t count;        /* Of the records. */
  uint64_t calls;        /* Of all their targets. */
  uint64_t callee_calls; /* Of the target that was asked about. */
} pm_site_counts;

/* `callee` may be NULL. */
pm_site_counts pm_site_count(pm_profile_kind kind, const pm_context *context, pm_location site,
                             const pm_name *callee);

/* Turns each child marked PM_DUPLICATED_INTO_BASE into a call target with its head count, and raises the
 * site's count to the sum of its targets. */
void pm_context_drop_duplicates(pm_arena *arena, pm_profile_kind kind, pm_context *host);

/* The site keeps its count. */
void pm_site_drop_target(pm_profile_kind kind, pm_context *context, pm_location site, const pm_name *callee);

/* Folds flow-sensitive bits away, at every depth, for samples that go to code other than they came from. */
void pm_context_fold(pm_arena *arena, pm_profile_kind kind, pm_context *context);
