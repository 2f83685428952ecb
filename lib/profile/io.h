/* Profiles as files: LLVM's text, ExtBinary and raw binary formats. */
#pragma once

#include "profile/profile.h"
#include "support/bytes.h"
#include "support/error.h"

typedef enum pm_profile_format {
  PM_FORMAT_EXTBINARY,
  PM_FORMAT_TEXT, /* Has no place for the summary, the symbol list, is_flow_sensitive or is_partial. */
  PM_FORMAT_COMPRESSED_EXTBINARY,
} pm_profile_format;

/* The most that the compressed sections of one file may unpack to. */
#define PM_PROFILE_UNPACKED_LIMIT ((uint64_t)2 << 30)

/* Reads any of the formats. The result does not point into `bytes`. An error gives the place and cause. */
pm_profile *pm_profile_parse(pm_arena *arena, pm_names *names, pm_bytes bytes, pm_error *error);

/* The same from a file, which an error also names. */
pm_profile *pm_profile_load(pm_arena *arena, pm_names *names, const char *path, pm_error *error);

/* Appends the profile to `out`. Equal profiles give equal bytes, in whatever order they were built.
 * ExtBinary holds only GUIDs if the kind asks for that or if some name has no text. */
void pm_profile_write(const pm_profile *profile, pm_profile_format format, pm_buffer *out);
