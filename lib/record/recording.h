/* The state of one recording, and the steps that record.c takes it through. */
#pragma once

#include <signal.h>

#include "merge/binaries.h"
#include "profmend/record.h"
#include "record/samples.h"

#define PM_SAMPLER_NAME "profmend-sampler"

typedef struct pm_recording {
  pm_arena *arena;
  pm_names names;
  const profmend_record_options *options;
  sigset_t mask;       /* The caller's. */
  const char *scratch; /* A temporary folder. */
  pm_samples samples;

  pm_binary_profiles binaries; /* The hottest comes first. */
  uint64_t sample_count;       /* In those binaries; 0 for exact counts. */
} pm_recording;

void pm_recording_tell(const pm_recording *recording, bool is_warning, const char *message);

/* Each fills `binaries`: from `samples`, or from the folder that counting binaries wrote. */
bool pm_recording_symbolise(pm_recording *recording, pm_error *error);
bool pm_recording_collect(pm_recording *recording, const char *folder, pm_error *error);

/* Whether counting binaries have written to the folder. */
bool pm_folder_has_counts(pm_arena *arena, const char *folder);

/* Writes the run's profile to the output, adds it to the output, or puts it aside. Returns the path that
 * holds it, or NULL. `has_failed` says that the run must not replace an earlier profile. */
const char *pm_recording_keep(pm_recording *recording, pm_shaped_profile run, bool has_failed,
                              pm_error *error);
