/* The two steps that run once for each module: from the cache where it has the result, else in a worker. */
#include "shape/scopes.h"
#include "shape/store.h"
#include "stage/stage.h"

/* The jobs of one step, by module. Those of modules without bitcode stay empty. */
typedef struct step {
  pm_batch batch;
  profmend_link *link;
  pm_job *jobs;
  pm_buffer llvm_options;
} step;

static pm_link_module *module_of(const step *self, const pm_job *job) {
  return &self->link->modules.items[job - self->jobs];
}

static pm_key key_of(const step *self, const pm_job *job) {
  return pm_key_join(pm_key_add_number(module_of(self, job)->content, job->request.kind),
                     job->request.digest);
}

static bool recall(step *self, pm_job *job) {
  return pm_cache_get(&self->link->cache, self->batch.results, key_of(self, job), &job->result);
}

/* A link that is killed keeps what it had finished. */
static void remember(pm_batch *batch, const pm_job *job) {
  step *self = (step *)batch;
  pm_cache_put(&self->link->cache, key_of(self, job), job->result);
}

static step new_step(profmend_link *link, pm_job_kind kind, pm_arena *results) {
  step self = {
      {.results = results, .end = remember}, link, PM_NEW(link->arena, pm_job, link->modules.count), {0}};
  for (uint32_t i = 0; i < link->modules.count; i++) {
    pm_job *job = &self.jobs[i];
    *job = (pm_job){.request.kind = kind, .bitcode = link->modules.items[i].bitcode};
    if (job->bitcode.size && !(kind == PM_JOB_SCAN && recall(&self, job)))
      PM_PUSH(link->arena, self.batch.jobs, job);
  }
  return self;
}

bool pm_stage_scan(profmend_link *link, pm_error *error) {
  step scanning = new_step(link, PM_JOB_SCAN, link->mending.arena);
  pm_pool_run(&link->pool, &scanning.batch);

  uint32_t failures = 0;
  pm_scans scans = {0};
  for (uint32_t i = 0; i < link->modules.count; i++) {
    pm_link_module *module = &link->modules.items[i];
    const char *failure = scanning.jobs[i].failure;
    if (failure && link->mending.profile)
      return pm_fail(error, "%s: %s", module->name, failure);
    if (failure && !failures++)
      pm_stage_warn(link, "the output's shapes leave out modules that cannot be scanned. The first is %s: %s",
                    module->name, failure);
    if (module->bitcode.size)
      module->stored_scan = scanning.jobs[i].result;
    module->scan = module->stored_scan.size
                       ? pm_scan_read(link->mending.arena, &link->mending.names, module->stored_scan, error)
                       : PM_NEW(link->mending.arena, pm_scan, 1);
    if (!module->scan)
      return pm_fail_within(error, "%s", module->name);
    PM_PUSH(link->mending.arena, scans, module->scan);
  }
  pm_scans_scope_twins(&link->mending.names, scans);
  return true;
}

/* A profile of which nothing is left has one use: it clears what the compiler made of it. */
static bool is_worth_applying(const profmend_link *link) {
  bool is_worth = link->mending.mended && link->mending.mended->roots.count;
  PM_EACH (module, link->modules)
    is_worth |= link->mending.mended && module->scan->has_profile;
  return is_worth;
}

/* A slice is cut while the workers are busy with earlier ones, and only one is held at a time. */
static bool cut_slice(pm_batch *batch, pm_job *job) {
  step *self = (step *)batch;
  profmend_link *link = self->link;
  pm_slicer *slicer = link->mending.slicer;
  link->slice.size = 0;
  pm_key digest = slicer ? pm_slicer_cut(slicer, module_of(self, job)->scan, &link->slice) : (pm_key){0};
  job->slice = pm_buffer_bytes(&link->slice);
  job->llvm_options = pm_buffer_bytes(&self->llvm_options);
  job->request = pm_apply_request(pm_key_join(digest, pm_key_of(job->llvm_options)), link->fs_encoding,
                                  link->options.forgets_promotions);
  return !recall(self, job);
}

bool pm_stage_apply(profmend_link *link, pm_error *error) {
  if (is_worth_applying(link)) {
    link->mending.slicer = pm_slicer_new(link->mending.arena, link->mending.mended, link->mending.program);
    pm_slicer_write_whole(link->mending.slicer, &link->products[PM_PRODUCT_BACKEND_PROFILE]);
  }
  if (!link->mending.slicer && !link->options.is_flow_sensitive) {
    link->fs_encoding = PM_FS_NONE;
    return true;
  }

  step applying = new_step(link, PM_JOB_APPLY, link->rewritten_arena);
  applying.batch.begin = cut_slice;
  pm_llvm_options_write(&link->llvm_options, &applying.llvm_options);
  pm_pool_run(&link->pool, &applying.batch);
  pm_buffer_free(&applying.llvm_options);
  for (uint32_t i = 0; i < link->modules.count; i++) {
    pm_link_module *module = &link->modules.items[i];
    if (applying.jobs[i].failure)
      return pm_fail(error, "%s: %s", module->name, applying.jobs[i].failure);
    module->rewritten = applying.jobs[i].result;
    module->rewriting = key_of(&applying, &applying.jobs[i]);
  }
  return true;
}
