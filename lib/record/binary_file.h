/* Finds the file that llvm-profgen is to read for a binary that ran. */
#pragma once

#include "record/recording.h"

typedef struct pm_binary_file {
  const pm_sampled_binary *sampled;
  const char *name; /* For messages: the file that the code was read from. */
  const char *path; /* That file, or a temporary one that joins it with its debug file. */
  bool has_lines, has_probes, is_counting;
  const char *trouble; /* Why the file cannot serve, or NULL. */
} pm_binary_file;

/* False for a binary that --binary leaves out. */
bool pm_binary_file_find(const pm_recording *recording, const pm_sampled_binary *sampled,
                         pm_binary_file *file);

/* Whether the file at `path` is a counting binary. */
bool pm_binary_is_counting(const char *path);
