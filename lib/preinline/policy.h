/* Which calls to inline. */
#pragma once

#include "preinline/fitter.h"

/* A call that is not inlined yet. */
typedef struct pm_inline_candidate {
  pm_context *host;
  const pm_body *host_code; /* May be NULL. */
  pm_location site;
  pm_account *callee;
  pm_context *context; /* NULL for a plain call. */
  uint64_t count;
  uint64_t site_count; /* Of the calls to all callees there. */
  bool is_hottest;     /* Of the contexts there. */
  uint32_t depth;
} pm_inline_candidate;

/* The factor on the limits of size. The same growth is a smaller share of a larger program. It is a whole
 * number, so that an edit hardly ever changes it, and with it the decisions all over the program. */
uint64_t pm_policy_allowance(const pm_program *program);

/* Whether the result carries decisions. If not, the policy only foresees those of LLVM's loader. */
bool pm_policy_decides(pm_profile_kind kind, uint64_t allowance);

/* How many instructions a function may gain. */
uint64_t pm_policy_budget(const pm_fitter *fitter, const pm_account *root);

/* Candidates with more go first. */
double pm_policy_priority(const pm_fitter *fitter, const pm_inline_candidate *candidate);

/* Takes what an accepted candidate adds to `root` off the budget. */
bool pm_policy_accepts(pm_fitter *fitter, const pm_account *root, const pm_inline_candidate *candidate,
                       uint64_t *budget);
