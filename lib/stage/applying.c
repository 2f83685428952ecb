#include "stage/applying.h"

typedef struct applying {
  const pm_slicer *slicer; /* NULL where only the discriminators change. */
  pm_scans scans;
  pm_buffer *kept_slices; /* By module, or NULL. */
  pm_buffer llvm_options;
  pm_fs_encoding fs_encoding;
  bool forgets_promotions;
} applying;

/* A profile of which nothing is left has one use: it clears what the compiler made of it. */
static bool is_worth_applying(const pm_mending *mending) {
  bool is_worth = mending->mended && mending->mended->roots.count;
  PM_EACH (scan, mending->scans)
    is_worth |= mending->mended && (*scan)->has_profile;
  return is_worth;
}

/* A slice is cut as its job starts, so each worker's thread holds only one. */
static void make_job(const void *shared, uint32_t module, pm_job *job, pm_buffer *slice) {
  const applying *self = shared;
  pm_key digest = {0};
  if (self->slicer) {
    pm_slicer_cut(self->slicer, self->scans.items[module], slice);
    digest = pm_slicer_digest(self->slicer, self->scans.items[module]);
  }
  job->slice = pm_buffer_bytes(slice);
  if (self->kept_slices)
    pm_buffer_append(&self->kept_slices[module], slice->data, slice->size);
  job->llvm_options = pm_buffer_bytes(&self->llvm_options);
  job->rewriting = pm_rewriting_new(pm_key_join(digest, pm_key_of(job->llvm_options)), self->fs_encoding,
                                    self->forgets_promotions);
}

bool pm_applying_run(const pm_link_request *request, pm_mending *mending, pm_pool *pool,
                     pm_products *products, pm_error *error) {
  applying self = {
      .slicer = is_worth_applying(mending) ? pm_mending_slicer(mending) : NULL,
      .scans = mending->scans,
      .kept_slices = request->keeps_slices ? PM_NEW(mending->arena, pm_buffer, request->modules.count) : NULL,
      .fs_encoding = mending->fs_encoding,
      .forgets_promotions = request->options.forgets_promotions};
  products->backend.has_profile = self.slicer;
  if (self.slicer)
    pm_slicer_write_whole(self.slicer, &products->bytes[PM_PRODUCT_BACKEND_PROFILE]);
  if (!self.slicer && !request->options.is_flow_sensitive) {
    products->backend.fs_encoding = PM_FS_NONE;
    return true;
  }
  pm_llvm_options_write(&request->llvm_options, &self.llvm_options);
  products->rewritten = pm_pool_run(pool, request, PM_JOB_APPLY, make_job, &self);
  pm_buffer_free(&self.llvm_options);
  for (uint32_t module = 0; self.kept_slices && module < request->modules.count; module++) {
    pm_buffer_sized(&products->bytes[PM_PRODUCT_SLICES], pm_buffer_bytes(&self.kept_slices[module]));
    pm_buffer_free(&self.kept_slices[module]);
  }
  return pm_results_check(&products->rewritten, request, error);
}
