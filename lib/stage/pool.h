/* Runs one job for each module: from the cache where it has the result, and else in a worker. Each worker has
 * a thread of its own, which also prepares its jobs, hashes them and stores their results. */
#pragma once

#include "stage/cache.h"
#include "stage/request.h"

/* What a job left for its module. */
typedef struct pm_result {
  pm_cache_entry output; /* Empty for a module without bitcode. */
  pm_key key;            /* Its name in the cache. */
  char *failure;         /* Why there is no output, or NULL. */
} pm_result;

typedef struct pm_results {
  pm_result *items; /* By module. */
  uint32_t count;
} pm_results;

void pm_results_free(pm_results *results);

/* Fails for the first module whose job did. */
bool pm_results_check(const pm_results *results, const pm_link_request *request, pm_error *error);

typedef struct pm_pool {
  pm_cache cache;
  uint32_t size;
  pm_worker *workers;
} pm_pool;

/* Opens the cache, if the options name one, and then hashes the modules. Workers start when they are needed.
 */
void pm_pool_open(pm_pool *pool, pm_link_request *request);

/* Ends the workers and prunes the cache. */
void pm_pool_close(pm_pool *pool, const pm_link_request *request);

/* Fills in the job of a module, which arrives with its bitcode, and may point it at `slice`. It is called on
 * several threads at once. */
typedef void pm_job_maker(const void *user, uint32_t module, pm_job *job, pm_buffer *slice);

/* `make` is NULL for jobs that need nothing but their bitcode. */
pm_results pm_pool_run(pm_pool *pool, const pm_link_request *request, pm_job_kind kind, pm_job_maker *make,
                       const void *user);
