#pragma once

#include "ir/module.h"
#include "profile/profile.h"
#include "stage/job.h"

/* Rewrites the profile metadata of every module in a bitcode file from the file's slice of the mended
 * profile, and appends the new file to `out`. Without a slice it only prepares the discriminators. */
bool pm_bitcode_apply(const pm_bitcode *bitcode, const pm_profile *slice, const pm_request *request,
                      pm_buffer *out, pm_error *error);
