/* Telling one build of a binary from another, whether it is stripped or not. */
#pragma once

#include "support/bytes.h"
#include "support/vector.h"

/* The build id in hexadecimal, or "" if the file has none. */
const char *pm_elf_build_id(pm_arena *arena, pm_bytes file);

/* The build id, or else a hash of the code. "" for a file that is no ELF binary. */
const char *pm_elf_identity(pm_arena *arena, pm_bytes file);

typedef struct pm_code_segment {
  uint64_t offset, size, address;
} pm_code_segment;

typedef PM_VECTOR(pm_code_segment) pm_code_segments;

/* The executable segments, in the order of the program headers. */
pm_code_segments pm_elf_code_segments(pm_arena *arena, pm_bytes file);

/* Whether the file has a section of this name with contents. */
bool pm_elf_has_section(pm_bytes file, const char *name);
