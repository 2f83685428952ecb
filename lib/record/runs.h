#pragma once

#include "record/binary_file.h"

/* Makes the probe profile of a binary that was sampled in software. Returns NULL on failure. */
pm_profile *pm_runs_make_profile(pm_recording *recording, const pm_binary_file *binary, bool has_contexts,
                                 pm_error *error);
