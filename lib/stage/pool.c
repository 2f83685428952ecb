#include "stage/pool.h"

#include "support/threads.h"

/* Starting a worker costs about as much as reading this much bitcode. */
enum { BYTES_WORTH_A_WORKER = 256 << 10 };

void pm_results_free(pm_results *results) {
  PM_EACH (result, *results) {
    pm_file_close(&result->output.file);
    free(result->failure);
  }
  free(results->items);
  *results = (pm_results){0};
}

bool pm_results_check(const pm_results *results, const pm_link_request *request, pm_error *error) {
  for (uint32_t i = 0; i < results->count; i++)
    if (results->items[i].failure)
      return pm_fail(error, "%s: %s", request->modules.items[i].name, results->items[i].failure);
  return true;
}

/* The largest module is the first worker's. */
static uint32_t workers_wanted(const pm_link_request *request) {
  size_t bytes = 0, largest = 0;
  PM_EACH (module, request->modules) {
    bytes += module->bitcode.bytes.size;
    largest = PM_MAX(largest, module->bitcode.bytes.size);
  }
  return (uint32_t)PM_MIN(pm_options_threads(&request->options),
                          (bytes - largest) / BYTES_WORTH_A_WORKER + 1);
}

static void hash_module(void *modules, uint32_t index, uint32_t thread) {
  (void)thread;
  pm_bitcode_file *bitcode = &((pm_link_module *)modules)[index].bitcode;
  bitcode->content = pm_key_of(bitcode->bytes);
}

void pm_pool_open(pm_pool *pool, pm_link_request *request) {
  *pool = (pm_pool){.size = workers_wanted(request)};
  pool->workers = PM_NEW(request->arena, pm_worker, pool->size);
  if (!request->options.cache || !request->modules.count)
    return;
  pm_cache_open(&pool->cache, request->options.cache);
  pm_threads_run(pool->size, request->modules.count, hash_module, request->modules.items);
}

void pm_pool_close(pm_pool *pool, const pm_link_request *request) {
  for (uint32_t i = 0; i < pool->size; i++)
    pm_worker_stop(&pool->workers[i]);
  pm_cache_close(&pool->cache, request->options.cache_size);
}

typedef struct batch {
  pm_pool *pool;
  const pm_link_module *modules;
  PM_VECTOR(const pm_link_module *) order;
  pm_job_kind kind;
  pm_job_maker *make;
  const void *user;
  pm_results results;
} batch;

/* A result is cached as soon as it is done, so a link that is killed keeps what it had finished. */
static void run_job(void *shared, uint32_t position, uint32_t thread) {
  const batch *self = shared;
  const pm_link_module *module = self->order.items[position];
  uint32_t index = (uint32_t)(module - self->modules);
  pm_job job = {self->kind, .bitcode = module->bitcode};
  pm_buffer slice = {0};
  if (self->make)
    self->make(self->user, index, &job, &slice);

  pm_result *result = &self->results.items[index];
  result->key = pm_key_join(pm_key_add_number(job.bitcode.content, job.kind), job.rewriting.digest);
  result->key = pm_key_join(result->key, pm_key_of(job.slice));
  pm_error error;
  if (!pm_cache_get(&self->pool->cache, result->key, &result->output)) {
    if (pm_worker_run(&self->pool->workers[thread], &job, &result->output.file, &error)) {
      result->output.value = result->output.file.bytes;
      pm_cache_put(&self->pool->cache, result->key, result->output.value);
    } else {
      result->failure = pm_checked(strdup(error.message));
    }
  }
  pm_buffer_free(&slice);
}

static int compare_smallest_first(const void *a, const void *b) {
  return PM_COMPARE((*(const pm_link_module *const *)a)->bitcode.bytes.size,
                    (*(const pm_link_module *const *)b)->bitcode.bytes.size);
}

static int compare_largest_first(const void *a, const void *b) {
  return -compare_smallest_first(a, b);
}

pm_results pm_pool_run(pm_pool *pool, const pm_link_request *request, pm_job_kind kind, pm_job_maker *make,
                       const void *user) {
  uint32_t count = request->modules.count;
  batch self = {pool,
                request->modules.items,
                {0},
                kind,
                make,
                user,
                {pm_checked(calloc((size_t)count + 1, sizeof(pm_result))), count}};
  PM_EACH (module, request->modules)
    if (module->bitcode.bytes.size)
      PM_PUSH(request->arena, self.order, module);
  /* A lone worker scans the largest module last, and so still holds it when that is to be rewritten. */
  PM_SORT(self.order,
          pool->size == 1 && kind == PM_JOB_SCAN ? compare_smallest_first : compare_largest_first);
  pm_threads_run(pool->size, self.order.count, run_job, &self);
  return self.results;
}
