#include "stage/counting.h"

#include "count/counts.h"
#include "stage/advice.h"

typedef struct counting {
  uint32_t host;     /* The module that gets the runtime. */
  pm_buffer program; /* As pm_module_count takes it. */
} counting;

/* Most indirect calls never run, and most of the others have one target. */
static uint64_t target_capacity(const pm_mending *mending) {
  enum { LEAST = 4096, ENTRIES_FOR_A_CALL = 4 };
  uint64_t calls = 0, capacity = LEAST;
  PM_EACH (scan, mending->scans)
    PM_EACH (shape, (*scan)->shapes.list)
      PM_EACH (site, (*shape)->sites)
        calls += site->kind == PM_SITE_INDIRECT_CALL;
  while (capacity < calls * ENTRIES_FOR_A_CALL)
    capacity *= 2;
  return capacity;
}

/* The index tells apart two modules of the same bytes. */
static void make_job(const void *shared, uint32_t module, pm_job *job, pm_buffer *slice) {
  (void)slice;
  const counting *self = shared;
  if (module == self->host)
    job->slice = pm_buffer_bytes(&self->program);
  job->rewriting.digest = pm_key_add_number(pm_key_of(job->slice), module);
}

bool pm_counting_run(const pm_link_request *request, const pm_mending *mending, pm_pool *pool,
                     pm_products *products, pm_error *error) {
  const char *output = request->output.path ? request->output.path : "the output";
  counting self = {0};
  while (self.host < mending->scans.count && !(mending->scans.items[self.host]->shapes.has_probes &&
                                               mending->scans.items[self.host]->shapes.list.count))
    self.host++;
  pm_advise_on_counting(request, mending, &products->bytes[PM_PRODUCT_MESSAGES]);
  if (self.host == mending->scans.count)
    return true;
  if (request->output.is_relocatable)
    return pm_fail(
        error, "%s: profmend-count is for the link of a program or a shared library, and not for -r", output);

  pm_buffer_uleb(&self.program, target_capacity(mending));
  pm_counts_describe_program(basename(output), pm_buffer_bytes(&products->bytes[PM_PRODUCT_SHAPES]),
                             &self.program);
  products->rewritten = pm_pool_run(pool, request, PM_JOB_COUNT, make_job, &self);
  pm_buffer_free(&self.program);
  return pm_results_check(&products->rewritten, request, error);
}
