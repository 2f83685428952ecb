/* Sizes are IR instructions, and the figures were tuned with scripts/bench. */
#include "preinline/policy.h"

#include "preinline/sites.h"
#include "support/count.h"

enum {
  /* The largest hot callee that LLVM's loader inlines by default, at its cost of 5 an instruction. */
  LOADER_HOT_SIZE = 600,
  /* The share of an indirect call that the loader asks of each target after the first. */
  LOADER_TARGET_PERCENT = 25,

  /* Leaves room below PM_CONTEXT_DEPTH_LIMIT for the callee's own inline tree. */
  DEPTH_LIMIT = 256,

  CALL_SIZE = 8,      /* A body this small is no larger than a call of it. */
  HOT_SIZE = 40,      /* Allowed at the hot threshold, and in proportion above it. */
  FLAT_HOT_SIZE = 14, /* The same without contexts, where a copy's counts are only a share of the average. */
  LARGEST_SIZE = 600, /* However hot. */
  IDLE_PERCENT = 50,  /* What code counts for that never runs in the context. */

  GROWTH_FACTOR = 12,
  SMALLEST_BUDGET = 500,
  LARGEST_BUDGET = 10000,

  /* HOT_SIZE, LARGEST_SIZE and SMALLEST_BUDGET suit programs up to this size. They grow with larger ones, up
     to that many times. */
  USUAL_PROGRAM_SIZE = 1000000,
  LARGEST_ALLOWANCE = 3,
};

uint64_t pm_policy_allowance(const pm_program *program) {
  uint64_t size = 0;
  PM_EACH (function, program->functions)
    size += (*function)->definition ? (*function)->definition->body->size : 0;
  return PM_MIN(PM_MAX(size / USUAL_PROGRAM_SIZE, 1), LARGEST_ALLOWANCE);
}

static bool has_contexts(pm_profile_kind kind) {
  return kind.is_context_sensitive || kind.is_preinlined;
}

/* LLVM's own inliner makes the faster small programs from a flat profile. It takes every hot call, however,
 * and a large program has thousands that are barely hot. */
bool pm_policy_decides(pm_profile_kind kind, uint64_t allowance) {
  return has_contexts(kind) || (kind.has_probes && allowance > 1);
}

uint64_t pm_policy_budget(const pm_fitter *fitter, const pm_account *root) {
  uint64_t size = root->definition ? root->definition->body->size : 0;
  return PM_MIN(PM_MAX(GROWTH_FACTOR * size, SMALLEST_BUDGET * fitter->allowance), LARGEST_BUDGET);
}

static uint64_t total_of(const pm_context *context) {
  uint64_t total = context->total;
  PM_EACH (child, context->children)
    total = pm_count_add(total, total_of(*child));
  return total;
}

/* The instructions that the context shows never to run. Constant arguments remove many of them. */
typedef struct idle_size {
  uint64_t blocks;
  uint64_t bodies; /* Whole inlined bodies. */
} idle_size;

static void add_idle_size(pm_profile_kind kind, const pm_context *context, const pm_body *body,
                          idle_size *idle) {
  PM_EACH (cost, body->costs) {
    pm_site_counts counts = pm_site_count(kind, context, cost->location, NULL);
    if (counts.is_known && !counts.count)
      idle->blocks += cost->size;
  }
  PM_EACH (inlined, body->children) {
    const pm_context *child = pm_context_find(context, (*inlined)->site, (*inlined)->name);
    if (child && total_of(child))
      add_idle_size(kind, child, *inlined, idle);
    else if (!pm_site_count(kind, context, (*inlined)->site, NULL).count)
      idle->bodies += (*inlined)->size;
  }
}

static idle_size idle_size_of(const pm_fitter *fitter, const pm_inline_candidate *candidate) {
  const pm_context *context = candidate->context ? candidate->context : candidate->callee->base;
  idle_size idle = {0};
  if (context)
    add_idle_size(fitter->kind, context, candidate->callee->definition->body, &idle);
  return idle;
}

static uint64_t size_of(const pm_fitter *fitter, const pm_inline_candidate *candidate) {
  idle_size idle = idle_size_of(fitter, candidate);
  return pm_count_subtract(candidate->callee->definition->body->size,
                           (idle.blocks + idle.bodies) * (100 - IDLE_PERCENT) / 100);
}

double pm_policy_priority(const pm_fitter *fitter, const pm_inline_candidate *candidate) {
  if (!fitter->decides || !candidate->callee->definition)
    return 0;
  return (double)candidate->count / (double)(size_of(fitter, candidate) + 1);
}

static bool calls_another(const pm_fitter *fitter, const pm_shape *host,
                          const pm_inline_candidate *candidate) {
  uint32_t index = host && fitter->kind.has_probes ? pm_shape_find(host, candidate->site) : PM_NO_SITE;
  const pm_site *site = index == PM_NO_SITE ? NULL : &host->sites.items[index];
  return site && site->kind == PM_SITE_DIRECT_CALL && site->callee && site->callee != candidate->callee->name;
}

static bool loader_promotes(const pm_fitter *fitter, const pm_inline_candidate *candidate) {
  bool is_dominant = (double)candidate->count * 100 >= (double)candidate->site_count * LOADER_TARGET_PERCENT;
  if (!fitter->kind.has_probes && !fitter->decides)
    return true;
  return candidate->count >= fitter->hot && (is_dominant || candidate->is_hottest);
}

static bool is_possible(pm_fitter *fitter, const pm_account *root, const pm_inline_candidate *candidate) {
  const pm_definition *definition = candidate->callee->definition;
  const pm_cost *call = pm_body_cost(candidate->host_code, candidate->site);
  if (fitter->never_inlines || !call || !definition || !definition->can_inline || candidate->callee == root ||
      candidate->depth > DEPTH_LIMIT)
    return false;
  /* The backends have no root for such a function, and so inline nothing into it. */
  if (!pm_function_owns_name(pm_program_find(fitter->program, root->name)))
    return false;
  if (call->call_type)
    return call->call_type == definition->type &&
           !pm_program_find(fitter->program, candidate->callee->name)->is_twin &&
           loader_promotes(fitter, candidate);
  return !calls_another(fitter, pm_account_of(fitter, candidate->host->name)->shape, candidate);
}

/* With lines the loader judges a context by its total, with probes by its entries. */
static bool loader_inlines(const pm_fitter *fitter, const pm_inline_candidate *candidate) {
  bool is_hot =
      fitter->kind.has_probes ? candidate->count > fitter->hot : total_of(candidate->context) >= fitter->hot;
  return is_hot ? size_of(fitter, candidate) <= LOADER_HOT_SIZE
                : fitter->kind.has_probes && candidate->callee->definition->body->size <= CALL_SIZE;
}

static bool is_worthwhile(const pm_fitter *fitter, const pm_inline_candidate *candidate, uint64_t size) {
  if (size <= CALL_SIZE)
    return candidate->count > 0;
  uint64_t hot_size = has_contexts(fitter->kind) ? HOT_SIZE * fitter->allowance : FLAT_HOT_SIZE;
  double allowed = (double)hot_size * (double)candidate->count / (double)PM_MAX(fitter->hot, 1);
  return candidate->count > fitter->cold && (double)size <= allowed &&
         size <= LARGEST_SIZE * fitter->allowance;
}

/* An earlier pre-inliner counted on a compiler that has the profile, and so leaves cold calls alone. One that
 * had none has inlined them into the callee, and each copy of it would now carry them along. */
static bool stands_decided(pm_fitter *fitter, const pm_inline_candidate *candidate) {
  if (!candidate->context || !(candidate->context->attributes & PM_SHOULD_BE_INLINED) ||
      pm_call_is_open(fitter, pm_account_of(fitter, candidate->host->name), candidate->callee))
    return false;
  return idle_size_of(fitter, candidate).bodies <= CALL_SIZE;
}

bool pm_policy_accepts(pm_fitter *fitter, const pm_account *root, const pm_inline_candidate *candidate,
                       uint64_t *budget) {
  if (!is_possible(fitter, root, candidate))
    return false;
  if (!fitter->decides)
    return loader_inlines(fitter, candidate);
  uint64_t size = size_of(fitter, candidate), growth = pm_count_subtract(size, CALL_SIZE);
  /* The profile does not end a recursion of plain calls, so the budget must. */
  if (!candidate->context && !growth)
    growth = 1;
  if (!stands_decided(fitter, candidate) && (growth > *budget || !is_worthwhile(fitter, candidate, size)))
    return false;
  *budget = pm_count_subtract(*budget, growth);
  return true;
}
