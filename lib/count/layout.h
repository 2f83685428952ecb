/* What a counting binary and its reader agree on. docs/counting.md describes the files.
 *
 * The counters section is a row of records of 64-bit words: an id, the number of words that follow, and those
 * words. Each module has one, with a word for each counter. The runtime has one too, with a word of its own
 * and a hash table of indirect calls. lib/ir/counting/runtime.ll is written to this layout.
 *
 * The tables section is a row of records of bytes: a tag, then a size and that many bytes. */
#pragma once

#include "support/hash.h"

#define PM_COUNTERS_SECTION "profmend_counters"
#define PM_TABLES_SECTION "profmend_tables"

/* The folder for the counts, and the endings of the files in it. The others end in a number. */
#define PM_COUNTS_VARIABLE "PROFMEND_COUNTS"
#define PM_TABLES_SUFFIX ".tables"

enum { PM_RECORD_HEADER_WORDS = 2, PM_RUNTIME_RECORD_ID = 1, PM_RUNTIME_OWN_WORDS = 1 };

typedef struct pm_target_entry {
  uint64_t site; /* 0 while the entry is free. */
  uint64_t callee, count;
} pm_target_entry;

/* A program's record holds the release of profmend, the binary's name and its shapes. count/table.c describes
 * a module's. */
enum { PM_TABLE_OF_PROGRAM = 'P', PM_TABLE_OF_MODULE = 'M' };

/* Names an indirect call by its module, and by its position among the module's. */
static inline uint64_t pm_indirect_site_id(uint64_t module, uint32_t position) {
  return pm_hash_add(module, position) | 1;
}
