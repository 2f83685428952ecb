/* A worker process, which keeps LLVM, its process-wide options and its fatal errors out of the linker. */
#pragma once

#include <sys/types.h>

#include "stage/job.h"
#include "stage/objects.h"
#include "support/file.h"

typedef struct pm_job {
  pm_job_kind kind;
  pm_bitcode_file bitcode;
  pm_bytes slice, llvm_options;
  pm_rewriting rewriting;
} pm_job;

/* A zeroed worker is not running. It serves one thread at a time. */
typedef struct pm_worker {
  pid_t process;
  int socket, spool;
  uint64_t spool_size;
} pm_worker;

/* Starts the process if need be. The caller closes `result`, which outlives the worker. */
bool pm_worker_run(pm_worker *worker, const pm_job *job, pm_file *result, pm_error *error);

/* Returns the process's status from waitpid. */
int pm_worker_stop(pm_worker *worker);

const char *pm_worker_path(pm_arena *arena);
