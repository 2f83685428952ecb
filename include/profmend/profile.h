/* LLVM sample profiles as files: reading, converting and describing them. */
#ifndef PROFMEND_PROFILE_H
#define PROFMEND_PROFILE_H

#include "profmend/base.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct profmend_profile profmend_profile;

/* Reads text, ExtBinary or raw binary. */
profmend_profile *profmend_profile_open(const char *path, profmend_error *error);
void profmend_profile_close(profmend_profile *profile);

/* Declares that the discriminators are flow-sensitive, which a text profile cannot say. */
void profmend_profile_set_flow_sensitive(profmend_profile *profile);

/* What the profile holds that the text format has no place for, as a phrase; NULL if there is nothing. */
const char *profmend_profile_lost_in_text(profmend_profile *profile);

/* Zeroed options ask for plain ExtBinary. Names that were read as MD5 hashes are always written so. */
typedef struct profmend_save_options {
  bool text;
  bool compress, md5_names; /* For ExtBinary. */
} profmend_save_options;

/* The file appears whole or not at all. "-" is standard output. */
bool profmend_profile_save(const profmend_profile *profile, const char *path, profmend_save_options options,
                           profmend_error *error);

/* Both return text for people, which lasts until the profile is closed. The first gives the profile's kind,
 * its sizes and thresholds, and its `top` hottest functions. The second gives, in the text format, the sum
 * of all contexts of one function, named by its symbol, its demangled name or its GUID. */
const char *profmend_profile_describe(profmend_profile *profile, size_t top);
const char *profmend_profile_describe_function(profmend_profile *profile, const char *name,
                                               profmend_error *error);

#ifdef __cplusplus
}
#endif

#endif
