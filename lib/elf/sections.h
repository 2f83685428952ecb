/* The sections of an ELF file in memory. */
#pragma once

#include <gelf.h>

#include "support/arena.h"
#include "support/bytes.h"
#include "support/error.h"

/* The largest section that is decompressed. */
#define PM_SECTION_SIZE_LIMIT ((uint64_t)2 << 30)

/* NULL when the bytes are no ELF file. Free with elf_end. */
Elf *pm_elf_open(pm_bytes file);

/* The next section of this name that has contents, after `previous` or, given NULL, from the start. */
Elf_Scn *pm_elf_find(Elf *elf, const char *name, Elf_Scn *previous, GElf_Shdr *header);

/* A section as it lies in the file; empty when the file is too short for it. */
pm_bytes pm_elf_stored(pm_bytes file, const GElf_Shdr *header);

/* Appends the contents of every section of this name, decompressed. */
bool pm_elf_read(Elf *elf, pm_bytes file, const char *name, pm_buffer *out, pm_error *error);
