/* The code in one input of the stage. */
#pragma once

#include "profmend/input.h"
#include "support/arena.h"
#include "support/error.h"
#include "support/key.h"

/* Bitcode, and where a worker can read it. */
typedef struct pm_bitcode_file {
  pm_bytes bytes;
  const char *path;
  uint64_t offset;
  pm_key content; /* The hash of the bytes, where there is a cache; else zero. */
} pm_bitcode_file;

/* Its bytes are empty where the member has no bitcode. */
pm_bitcode_file pm_bitcode_file_of(pm_arena *arena, const profmend_member *member);

/* Fails unless the member is a native object. */
bool pm_check_native(const profmend_member *member, pm_error *error);
