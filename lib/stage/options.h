/* The options of docs/options.md. */
#pragma once

#include "support/error.h"
#include "support/vector.h"

typedef struct pm_options {
  const char *profile, *binary, *emit, *report, *cache; /* Paths, or NULL. */
  PM_VECTOR(const char *) renames;
  bool counts, emits_text, is_flow_sensitive, is_quiet, ignores_checksums, forgets_promotions;
  uint64_t jobs, cache_size;
  double min_matched; /* A percentage. */
} pm_options;

pm_options pm_options_default(void);

/* Sets one option, given as "name=value" or "name". */
bool pm_options_set(pm_arena *arena, pm_options *options, const char *option, pm_error *error);

/* How many threads or workers may run at once. */
uint32_t pm_options_threads(const pm_options *options);

/* A counting link has no use for a profile, which may not exist yet. This drops the options about one, so
 * that a build can add profmend-count to the flags that it has. */
void pm_options_drop_profile_if_counting(pm_options *options);

/* Refuses options that make no sense together. */
bool pm_options_check(const pm_options *options, pm_error *error);
