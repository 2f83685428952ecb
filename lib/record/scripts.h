/* Samples on disk, in the form of `perf script` that llvm-profgen reads. It takes one binary at one address,
 * so each module gets a file of its own, in which the module always lies at the same address and all other
 * code at address 1. A folder holds these files and an index of them. */
#pragma once

#include <stdio.h>

#include "record/mappings.h"
#include "support/error.h"

typedef struct pm_code_branch {
  pm_code_place from, to;
} pm_code_branch;

typedef struct pm_branch_sample {
  uint64_t count;
  const pm_code_place *stack; /* Where the last branch led, then return addresses, innermost first. */
  size_t depth;
  const pm_code_branch *branches; /* Latest first. */
  size_t length;
} pm_branch_sample;

typedef struct pm_script {
  const char *binary;
  const char *path;   /* "" for a binary that was loaded but not sampled. */
  uint64_t version;   /* Of the binary that was sampled. */
  uint64_t samples;   /* Independent looks at the program that found it in this module. */
  uint64_t framed;    /* Evidence for frame pointers in this module... */
  uint64_t frameless; /* ...and against them. */
  FILE *file;         /* While it is being written. */
} pm_script;

/* Set the first three fields and zero the rest. */
typedef struct pm_scripts {
  pm_arena *arena;
  const char *folder;
  pm_code_modules *modules; /* Only for writing. */
  PM_VECTOR(pm_script *) list;
  pm_map by_module;
  bool is_from_hardware;
  int status;  /* Of the program, as a shell would give it. */
  int failure; /* The first errno from writing. */
} pm_scripts;

pm_script *pm_scripts_get(pm_scripts *scripts, uint32_t module);
void pm_scripts_add(pm_scripts *scripts, uint32_t module, const pm_branch_sample *sample);

/* Closes the files and writes the index. */
bool pm_scripts_finish(pm_scripts *scripts, pm_error *error);

/* Reads the index that another process wrote. */
bool pm_scripts_load(pm_scripts *scripts, pm_error *error);
