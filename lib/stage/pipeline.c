#include "stage/pipeline.h"

#include "preinline/fit.h"
#include "stage/advice.h"
#include "stage/applying.h"
#include "stage/counting.h"
#include "stage/flow_sensitive.h"
#include "stage/reporting.h"

bool pm_pipeline_mend(const pm_link_request *request, const pm_sources *sources, pm_pool *pool,
                      pm_mending *mending, pm_products *products, pm_error *error) {
  pm_messages *messages = &products->bytes[PM_PRODUCT_MESSAGES];
  if (!pm_mending_read(mending, request, sources, error))
    return false;
  if (!pm_mending_scan(mending, request, pool, messages, error))
    return false;
  products->backend.fs_encoding = mending->fs_encoding;
  if (!mending->profile)
    return true;

  mending->program = pm_mending_join(mending, request, mending->profile->kind.has_probes);
  pm_advise_on_modules(request, mending, messages);
  mending->matching = (pm_match_options){.native = request->native,
                                         .ignore_checksums = request->options.ignores_checksums,
                                         .wants_rows = pm_reporting_needs_rows(request),
                                         .threads = pm_options_threads(&request->options)};
  if (!pm_mending_read_renames(mending, sources, messages, error))
    return false;
  pm_mending_identify(mending, request);

  pm_profile *matched =
      pm_match(mending->arena, mending->profile, mending->program, &mending->matching, &mending->findings);
  pm_fit_options thresholds = pm_llvm_options_for_fitting(&request->llvm_options, matched);
  mending->mended = pm_profile_fit(mending->arena, matched, mending->program, thresholds, &mending->findings);
  products->backend.has_profile = true;
  products->backend.has_probes = mending->mended->kind.has_probes;
  products->backend.is_preinlined = mending->mended->kind.is_preinlined;

  pm_roots folded = pm_profile_fold_changed(mending->mended, mending->profile, &mending->findings);
  if (request->options.emit)
    pm_mending_write_profile(mending, request->options.emits_text,
                             &products->bytes[PM_PRODUCT_EMITTED_PROFILE]);
  pm_roots_hide_from_machine_passes(folded);

  pm_advise_on_findings(request, mending, messages);
  return pm_reporting_run(request, mending, products, error);
}

bool pm_pipeline_link(const pm_link_request *request, const pm_sources *sources, pm_pool *pool,
                      pm_products *products, pm_error *error) {
  pm_key key = pool->cache.folder ? pm_products_key(request, sources) : (pm_key){0};
  if (pm_products_recall(products, pool, key))
    return true;
  pm_mending *mending = pm_mending_new();
  bool ok = pm_pipeline_mend(request, sources, pool, mending, products, error);
  if (ok && !request->output.is_relocatable)
    pm_mending_write_shapes(mending, request, &products->bytes[PM_PRODUCT_SHAPES]);
  if (ok)
    ok = request->options.counts ? pm_counting_run(request, mending, pool, products, error)
                                 : pm_applying_run(request, mending, pool, products, error);
  /* A module that could not be scanned may have met a passing trouble. */
  if (ok && !mending->lacks_scans)
    pm_products_remember(products, pool, key);
  pm_mending_free(mending);
  return ok;
}
