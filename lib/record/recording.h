/* The state of one recording, and the steps that record.c takes it through. */
#pragma once

#include <signal.h>

#include "profile/profile.h"
#include "profmend/record.h"
#include "record/scripts.h"
#include "shape/shape.h"

typedef struct pm_recording {
  pm_arena *arena;
  pm_names names;
  const profmend_record_options *options;
  sigset_t mask; /* The caller's. */
  pm_scripts scripts;

  pm_profile *earlier; /* The profile to add to, or NULL. */
  pm_shapes earlier_shapes;

  pm_profile *profile;
  pm_shapes shapes;
  bool has_shapes; /* Those are more than names. */
  const pm_script *hottest;
  uint64_t samples; /* In the binaries that `profile` covers. */
} pm_recording;

#define PM_SAMPLER_NAME "profmend-sampler"

extern const char pm_profgen[];

void pm_recording_tell(const pm_recording *recording, bool is_warning, const char *message);

/* Has llvm-profgen turn the scripts into `profile`, and collects `shapes`. */
bool pm_recording_symbolise(pm_recording *recording, pm_error *error);
