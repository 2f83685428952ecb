/* Has llvm-profgen make the profile of one binary. */
#pragma once

#include "record/binary_file.h"

#define PM_PROFGEN PROFMEND_LLVM_BINDIR "/llvm-profgen"

/* Writes the binary's samples in the form of `perf script`, which llvm-profgen reads. */
bool pm_profgen_write_script(const pm_recording *recording, const pm_binary_file *binary, bool has_stacks,
                             const char *path, pm_error *error);

/* The profile lives in the arena of `names`. Returns NULL on failure. */
pm_profile *pm_profgen_run(const pm_recording *recording, const pm_binary_file *binary, bool has_contexts,
                           pm_names *names, pm_error *error);

/* Warns if the last run left out many samples. */
void pm_profgen_warn(const pm_recording *recording, const pm_binary_file *binary);
