/* Gives a context to the inlined bodies that placing left without one: the call has a count, but the callee
 * has no base to take from. Had the callee been annotated before it was inlined, its branches would have
 * brought their weights along. So the body gets the callee's behaviour over all its contexts, scaled to the
 * call, and marked as a duplicate because no samples have moved. */
#include "preinline/fitter.h"
#include "preinline/sites.h"
#include "profile/edit.h"
#include "profile/flatten.h"

typedef struct estimator {
  pm_fitter *fitter;
  const pm_profile *profile;
  const pm_profile *flat; /* Made when first needed, which is before anything has changed. */
} estimator;

static void add_estimate(estimator *self, pm_context *host, const pm_body *inlined, uint64_t calls) {
  pm_fitter *fitter = self->fitter;
  if (!self->flat)
    self->flat = pm_profile_flatten(fitter->scratch, self->profile);
  const pm_context *model = pm_profile_find(self->flat, inlined->name);
  uint64_t entries = model ? pm_context_entry_count(model, fitter->kind.has_probes) : 0;
  /* Of a callee without samples only the entry probe is known, which helps the bodies inlined into it. */
  if (!entries && !(fitter->kind.has_probes && inlined->children.count))
    return;
  pm_context *child = pm_context_add(fitter->arena, host, inlined->site, inlined->name);
  if (entries)
    pm_context_merge(fitter->arena, child, model, (double)calls / (double)entries);
  else
    pm_records_add(fitter->arena, &child->records, (pm_location){.offset = 1})->count = calls;
  pm_context_fold(fitter->arena, fitter->kind, child);
  child->attributes = PM_DUPLICATED_INTO_BASE;
  pm_site_drop_target(fitter->kind, host, inlined->site, inlined->name);
}

static void walk(estimator *self, pm_context *host, const pm_body *code) {
  if (!code)
    return;
  PM_EACH (inlined, code->children) {
    if (pm_context_find(host, (*inlined)->site, (*inlined)->name))
      continue;
    uint64_t calls = pm_site_count(self->fitter->kind, host, (*inlined)->site, (*inlined)->name).callee_calls;
    if (calls)
      add_estimate(self, host, *inlined, calls);
  }
  PM_EACH (child, host->children)
    walk(self, *child, pm_child_code(self->fitter, code, *child));
}

void pm_contexts_estimate(pm_fitter *fitter, pm_profile *result) {
  estimator self = {.fitter = fitter, .profile = result};
  PM_EACH (root, result->roots) {
    const pm_definition *definition = pm_account_of(fitter, (*root)->name)->definition;
    walk(&self, *root, definition ? definition->body : NULL);
  }
}
