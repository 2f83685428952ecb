/* The two steps that run once for each module: from the cache where it has the result, else in a worker. */
#include "shape/scopes.h"
#include "shape/store.h"
#include "stage/stage.h"

/* The jobs of one step, by module. Those of modules without bitcode stay empty. */
typedef struct step {
  pm_job *jobs;
  pm_key *keys;
  pm_jobs pending;
  pm_buffer llvm_options;
} step;

static step new_step(profmend_link *link) {
  return (step){.jobs = PM_NEW(link->arena, pm_job, link->modules.count),
                .keys = PM_NEW(link->arena, pm_key, link->modules.count)};
}

static void add_job(profmend_link *link, step *self, uint32_t index, pm_request request, pm_bytes slice) {
  const pm_link_module *module = &link->modules.items[index];
  pm_job *job = &self->jobs[index];
  self->keys[index] = pm_key_join(pm_key_add_number(module->content, request.kind), request.digest);
  if (!module->bitcode.size || pm_cache_get(&link->cache, self->keys[index], &job->result))
    return;
  slice.data = pm_arena_copy(link->arena, slice.data, slice.size);
  *job = (pm_job){.request = request,
                  .bitcode = module->bitcode,
                  .slice = slice,
                  .llvm_options = pm_buffer_bytes(&self->llvm_options)};
  PM_PUSH(link->arena, self->pending, job);
}

static void run_jobs(profmend_link *link, step *self) {
  pm_pool_run(&link->pool, self->pending);
  PM_EACH (job, self->pending)
    if (!(*job)->failure)
      pm_cache_put(&link->cache, self->keys[*job - self->jobs], (*job)->result);
}

bool pm_stage_scan(profmend_link *link, pm_error *error) {
  step scanning = new_step(link);
  for (uint32_t i = 0; i < link->modules.count; i++)
    add_job(link, &scanning, i, (pm_request){.kind = PM_JOB_SCAN}, (pm_bytes){0});
  run_jobs(link, &scanning);

  uint32_t failures = 0;
  pm_scans scans = {0};
  for (uint32_t i = 0; i < link->modules.count; i++) {
    pm_link_module *module = &link->modules.items[i];
    const char *failure = scanning.jobs[i].failure;
    if (failure && link->profile)
      return pm_fail(error, "%s: %s", module->name, failure);
    if (failure && !failures++)
      pm_stage_warn(link, "the output's shapes leave out modules that cannot be scanned. The first is %s: %s",
                    module->name, failure);
    if (module->bitcode.size)
      module->stored_scan = scanning.jobs[i].result;
    module->scan = module->stored_scan.size
                       ? pm_scan_read(link->arena, &link->names, module->stored_scan, error)
                       : PM_NEW(link->arena, pm_scan, 1);
    if (!module->scan)
      return pm_fail_within(error, "%s", module->name);
    PM_PUSH(link->arena, scans, module->scan);
  }
  pm_scans_scope_twins(&link->names, scans);
  return true;
}

/* A profile of which nothing is left has one use: it clears what the compiler made of it. */
static bool is_worth_applying(const profmend_link *link) {
  bool is_worth = link->mended && link->mended->roots.count;
  PM_EACH (module, link->modules)
    is_worth |= link->mended && module->scan->has_profile;
  return is_worth;
}

bool pm_stage_apply(profmend_link *link, pm_error *error) {
  if (is_worth_applying(link)) {
    link->slicer = pm_slicer_new(link->arena, link->mended, link->program);
    pm_slicer_write_whole(link->slicer, &link->products[PM_PRODUCT_BACKEND_PROFILE]);
  }
  if (!link->slicer && !link->options.is_flow_sensitive) {
    link->fs_encoding = PM_FS_NONE;
    return true;
  }

  step applying = new_step(link);
  pm_llvm_options_write(&link->llvm_options, &applying.llvm_options);
  for (uint32_t i = 0; i < link->modules.count; i++) {
    link->slice.size = 0;
    pm_key digest =
        link->slicer ? pm_slicer_cut(link->slicer, link->modules.items[i].scan, &link->slice) : (pm_key){0};
    digest = pm_key_join(digest, pm_key_of(pm_buffer_bytes(&applying.llvm_options)));
    pm_request request = pm_apply_request(digest, link->fs_encoding, link->options.forgets_promotions);
    add_job(link, &applying, i, request, pm_buffer_bytes(&link->slice));
  }
  run_jobs(link, &applying);
  pm_buffer_free(&applying.llvm_options);
  for (uint32_t i = 0; i < link->modules.count; i++) {
    pm_link_module *module = &link->modules.items[i];
    if (applying.jobs[i].failure)
      return pm_fail(error, "%s: %s", module->name, applying.jobs[i].failure);
    module->rewritten = applying.jobs[i].result;
    module->rewriting = applying.keys[i];
  }
  return true;
}
