/* Worker processes, which keep LLVM, its process-wide options and its fatal errors out of the linker. */
#pragma once

#include "stage/job.h"
#include "support/error.h"
#include "support/install.h"
#include "support/vector.h"

typedef struct pm_job {
  pm_request request;
  pm_bytes bitcode, slice, llvm_options;
  pm_bytes result;
  const char *failure; /* Why there is no result. */
} pm_job;

typedef PM_VECTOR(pm_job *) pm_jobs;

/* Jobs, and what the pool calls as each starts and ends. Either may be NULL. */
typedef struct pm_batch {
  pm_jobs jobs;
  pm_arena *results;
  /* Fills in the request and the slice, which need last only until the next call. Returns false if the job
   * needs no worker. */
  bool (*begin)(struct pm_batch *batch, pm_job *job);
  void (*end)(struct pm_batch *batch, const pm_job *job); /* A worker has given the job its result. */
} pm_batch;

/* Set `arena` and `limit`; zero the rest. */
typedef struct pm_pool {
  pm_arena *arena;
  uint32_t limit; /* Of workers; 0 for one on each processor that the process may use. */
  PM_VECTOR(struct pm_worker) workers;
} pm_pool;

/* Gives each job a result or a failure, and reorders the list. Starts workers as they are needed. */
void pm_pool_run(pm_pool *pool, pm_batch *batch);

/* Ends the workers. The pool can be used again. */
void pm_pool_stop(pm_pool *pool);

const char *pm_worker_path(pm_arena *arena);
