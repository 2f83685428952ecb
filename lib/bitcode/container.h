/* The outer structure of a bitcode file, which LLVM-C does not show: how many modules it holds, which LLVM
 * wrote them, and what kind of summary each has. Needs no LLVM. */
#pragma once

#include "support/bytes.h"
#include "support/error.h"

typedef enum pm_lto_kind { PM_LTO_NO_SUMMARY, PM_LTO_FULL, PM_LTO_THIN } pm_lto_kind;

typedef struct pm_bitcode_module {
  pm_bytes blocks;  /* Its identification and module blocks. */
  pm_bytes strings; /* Its string table block, which the modules of a file may share. */
  pm_lto_kind lto;
  bool has_types; /* All have, but the summaries that are written for a thin link. */
} pm_bitcode_module;

/* A split LTO unit has two: a thin module, and a full one with what whole-program type checks need. */
enum { PM_BITCODE_MODULE_LIMIT = 2 };

typedef struct pm_bitcode {
  pm_bitcode_module modules[PM_BITCODE_MODULE_LIMIT];
  uint32_t count;
  uint32_t llvm_major; /* Of the writer; 0 where it does not say. */
} pm_bitcode;

/* The result points into `bytes`. */
bool pm_bitcode_split(pm_bytes bytes, pm_bitcode *bitcode, pm_error *error);

/* Fails, naming the cure, when the writer is a later LLVM than profmend's. */
bool pm_bitcode_check_version(const pm_bitcode *bitcode, pm_error *error);

/* Adds a module to a bitcode file, which an empty buffer starts. LLVM rebuilds the symbol table that such a
 * file lacks. */
void pm_bitcode_append(pm_buffer *file, const pm_bitcode_module *module);
