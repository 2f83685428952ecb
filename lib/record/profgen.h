/* Has llvm-profgen make the profile of one binary. */
#pragma once

#include "record/binary_file.h"

#define PM_PROFGEN "bin/llvm-profgen"

/* Writes the binary's samples in the form of `perf script`, which llvm-profgen reads. */
bool pm_profgen_write_script(const pm_recording *recording, const pm_binary_file *binary, bool has_stacks,
                             const char *path, pm_error *error);

/* Warns if llvm-profgen left out many samples. Returns NULL on failure. */
pm_profile *pm_profgen_run(pm_recording *recording, const pm_binary_file *binary, bool has_contexts,
                           pm_error *error);
