/* Branch samples on disk. A folder holds a file for each binary that was sampled, and an index. Places are
 * offsets in the binary's file, so a profile can be made of the folder on another machine. */
#pragma once

#include <stdio.h>

#include "record/mappings.h"
#include "support/bytes.h"
#include "support/error.h"

enum { PM_SAMPLE_DEPTH_LIMIT = 256, PM_SAMPLE_BRANCH_LIMIT = 256 };

typedef struct pm_code_branch {
  pm_code_place from, to;
} pm_code_branch;

typedef enum pm_run_end { PM_RUN_JUMPS, PM_RUN_CALLS, PM_RUN_RETURNS } pm_run_end;

/* A software sample is one straight run of code. It has two branches: from its last instruction to the next
 * one in the file, and the branch that led to it. Its stack is that during the run. */
typedef struct pm_branch_sample {
  uint64_t count;
  const pm_code_place *stack; /* Where the thread was, then return addresses, innermost first. */
  size_t depth;
  const pm_code_branch *branches; /* Latest first. */
  size_t length;
  pm_run_end end; /* Of a software sample. */
} pm_branch_sample;

typedef struct pm_sampled_binary {
  const char *path;     /* Where it was when it ran. */
  const char *identity; /* As from pm_elf_identity; "" where unknown. */
  uint32_t number;      /* Which names its file of samples; 0 for a binary that was loaded but not sampled. */
  uint64_t count;       /* Independent looks at the program that found it in this binary. */
  uint64_t framed;      /* Evidence for frame pointers in this binary... */
  uint64_t frameless;   /* ...and against them. */
  FILE *file;           /* While it is being written. */
} pm_sampled_binary;

/* Set the first three fields and zero the rest. */
typedef struct pm_samples {
  pm_arena *arena;
  const char *folder;
  pm_code_modules *modules; /* Only for writing. */
  PM_VECTOR(pm_sampled_binary *) list;
  pm_map by_module;
  bool is_from_hardware;
  double error;     /* Of software samples: about what share of their counts chance has misplaced. */
  bool was_stopped; /* The recorder passed on a request to stop. */
  int status;       /* Of the program, as a shell would give it. */
  int failure;      /* The first errno from writing. */
} pm_samples;

pm_sampled_binary *pm_samples_of(pm_samples *samples, uint32_t module);
void pm_samples_add(pm_samples *samples, uint32_t module, const pm_branch_sample *sample);

/* Closes the files and writes the index. */
bool pm_samples_finish(pm_samples *samples, pm_error *error);

/* Both are for a folder that another process wrote. */
bool pm_samples_exist(pm_arena *arena, const char *folder);
bool pm_samples_load(pm_samples *samples, pm_error *error);

/* Calls `take` for each sample of a binary. Its own places are in module 1, and all others are 0. */
bool pm_samples_read(const pm_samples *samples, const pm_sampled_binary *binary,
                     void take(void *user, const pm_branch_sample *sample), void *user, pm_error *error);
