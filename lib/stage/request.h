/* All that the caller gives the stage: options, modules and the linker's choices. */
#pragma once

#include "backend/llvm_options.h"
#include "profmend/report.h"
#include "stage/options.h"
#include "stage/worker.h"
#include "support/outputs.h"

typedef struct pm_link_module {
  const char *name;
  pm_bitcode_file bitcode; /* Empty when it came as a scan, or as native code. */
  pm_bytes stored_scan;    /* Empty unless it came as one. */
  pm_map discarded;        /* As in pm_program_module. */
} pm_link_module;

typedef struct pm_link_request {
  pm_arena *arena;
  pm_options options;
  pm_llvm_options llvm_options;
  profmend_output output;               /* Its path is NULL outside a linker. */
  pm_paths other_inputs, other_outputs; /* The caller's. */
  PM_VECTOR(pm_link_module) modules;
  pm_map native; /* By GUID: the symbols that native objects define. */
  pm_key key;    /* Of the options and resolutions that the result depends on. */

  profmend_report_format report_format;
  size_t report_top;
  bool keeps_slices;
  bool wants_rows; /* The findings are to hold each function's alignment. */
} pm_link_request;
