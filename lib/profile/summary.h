/* The distribution of a profile's counts, from which LLVM decides what is hot and what is cold. */
#pragma once

#include "profile/profile.h"

/* Gives the numbers that llvm-profdata gives, except that sums saturate. */
pm_summary pm_summary_compute(pm_arena *arena, const pm_profile *profile);

enum { PM_CUTOFF_HOT = 990000, PM_CUTOFF_COLD = 999999 };

/* The smallest of the largest counts that make up `cutoff` millionths of all samples. A count is hot from
 * the threshold of PM_CUTOFF_HOT up, and cold from that of PM_CUTOFF_COLD down. */
uint64_t pm_summary_threshold(const pm_summary *summary, uint64_t cutoff);

/* LLVM's weights have 32 bits and saturate. This scales down a profile whose counts are larger, with its
 * summary. */
void pm_profile_limit_counts(pm_profile *profile);
