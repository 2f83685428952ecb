/* Keeps apart the functions of the binaries in one recording. */
#pragma once

#include "record/recording.h"

/* Adds a binary's shapes to those of the recording. Where an earlier binary has another function of the same
 * name, this one's gets a label, and that label in `profile`, which is NULL for a binary without samples. */
void pm_recording_add_shapes(pm_recording *recording, const char *path, pm_shapes *shapes,
                             pm_profile *profile);
