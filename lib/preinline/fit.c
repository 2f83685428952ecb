#include "preinline/fit.h"

#include "preinline/policy.h"
#include "profile/edit.h"

/* A root without samples says that its code is cold, so it needs both a record and some code. */
static bool says_anything(const pm_account *account) {
  const pm_context *root = account->root;
  return root && (root->children.count || pm_records_samples(&root->records) ||
                  (account->definition && (root->records.count || root->head)));
}

static pm_profile *gather_roots(const pm_fitter *fitter, const pm_profile *input) {
  pm_profile *result = pm_profile_new(fitter->arena, input->names, input->kind);
  result->kind.is_context_sensitive = false;
  result->kind.is_preinlined = fitter->decides;
  /* The names are the program's own, so LLVM must not shorten its symbols to find them. */
  result->kind.has_unique_names = true;
  result->symbols = input->symbols;
  result->summary = input->summary;
  pm_map_reserve(fitter->arena, &result->roots_by_guid, input->roots.count);
  PM_EACH (node, fitter->accounts) {
    const pm_account *account = (const pm_account *)*node;
    if (says_anything(account))
      pm_context_absorb(fitter->arena, pm_profile_add(result, account->name), account->root);
  }
  return result;
}

pm_profile *pm_profile_fit(pm_arena *arena, pm_profile *profile, const pm_program *program,
                           pm_fit_options options, pm_findings *findings) {
  uint64_t allowance = pm_policy_allowance(program);
  pm_fitter fitter = {.arena = arena,
                      .scratch = pm_arena_new(),
                      .program = program,
                      .findings = findings,
                      .kind = profile->kind,
                      .hot = options.hot,
                      .cold = options.cold,
                      .allowance = allowance,
                      .decides = pm_policy_decides(profile->kind, allowance),
                      .never_inlines = options.never_inlines};
  pm_map_reserve(fitter.scratch, &fitter.accounts_by_guid, profile->roots.count);
  pm_accounts_open(&fitter, profile);
  pm_contexts_place(&fitter);
  pm_profile *result = gather_roots(&fitter, profile);
  pm_contexts_estimate(&fitter, result);
  pm_contexts_finish(&fitter, result);
  pm_arena_free(fitter.scratch);
  return result;
}
