/* The suffixes that compilers add to a function's name. */
#pragma once

#include "names/names.h"

/* What -funique-internal-linkage-names puts between the name of a static function and a number. */
#define PM_UNIQUE_SUFFIX ".__uniq."

/* The length of the name that a clone such as `f.resume` or `f.cold.1` was made from, if it is one that LLVM
 * makes after it has read the profile; else the whole length. OpenMP regions and the versions of
 * target_clones are functions of their own. */
size_t pm_name_length_before_clone(const char *text, size_t length);

/* What a static function would be called without -funique-internal-linkage-names: in C++ the name up to
 * ".__uniq.", and in C only the identifier. Either is NULL where there is none. */
typedef struct pm_former_names {
  const char *in_cxx, *in_c;
} pm_former_names;

pm_former_names pm_name_without_unique_suffix(pm_arena *arena, const pm_name *name);

/* Gives their text to the hashes of an MD5-named profile that are other spellings of `name`. */
void pm_names_recover_spellings(pm_names *names, pm_arena *scratch, const pm_name *name);
