/* Rename files, which may also hold the rules of LLVM's symbol remapping files. docs/report.md gives the
 * syntax. */
#pragma once

#include "match/match.h"
#include "names/lookup.h"
#include "support/bytes.h"
#include "support/error.h"

typedef struct pm_rename_reader {
  pm_arena *arena;
  pm_name_lookup old, new; /* The functions of the profile, and of the program. */
  pm_renames renames;
  PM_VECTOR(const char *) warnings;
} pm_rename_reader;

pm_rename_reader pm_rename_reader_new(pm_arena *arena, const pm_profile *profile, const pm_program *program);

/* Adds to the renames. A line that names no function is a warning, as it may be meant for another profile. */
bool pm_rename_reader_add(pm_rename_reader *reader, const char *path, pm_bytes text, pm_error *error);

/* remap.c: adds the renames that follow from remapping rules, each on the line where `path` has it. */
bool pm_rename_reader_remap(pm_rename_reader *reader, const char *path, pm_bytes rules, pm_error *error);
