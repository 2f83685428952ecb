/* Keeps each function's samples while they move between its base profile and its callers.
 *
 * A plain call's samples are in the callee's base as it came, so shares are cut from that alone and never
 * from contexts that join it later. Each share is then the same whatever the other callers take, and an edit
 * to one caller leaves the others' profiles as they were. */
#include "preinline/fitter.h"
#include "preinline/sites.h"
#include "profile/edit.h"
#include "support/count.h"

pm_account *pm_account_of(pm_fitter *fitter, const pm_name *name) {
  void **slot = pm_map_slot(fitter->scratch, &fitter->accounts_by_guid, name->guid);
  if (!*slot) {
    pm_account *account = *slot = PM_NEW(fitter->scratch, pm_account, 1);
    const pm_function *function = pm_program_find(fitter->program, name);
    account->node.key = name->guid;
    account->name = name;
    account->shape = function ? function->shape : NULL;
    account->definition = function ? function->definition : NULL;
    PM_PUSH(fitter->scratch, fitter->accounts, &account->node);
  }
  return *slot;
}

static void link_accounts(pm_fitter *fitter, pm_account *caller, pm_account *callee, uint64_t samples) {
  PM_PUSH(fitter->scratch, caller->node.edges, (pm_graph_edge){&callee->node, (double)samples + 1});
}

/* Makes every call count once, whatever the kind of profile: a duplicated context turns into the call that it
 * repeats, and a context-sensitive one replaces its call target. */
static void count_calls_once(pm_fitter *fitter, pm_context *context) {
  PM_EACH (each, context->children) {
    pm_context *child = *each;
    if (!fitter->kind.is_context_sensitive)
      context->total = pm_count_subtract(context->total, child->total);
    if (!child->is_path) {
      child->head = pm_context_entry_count(child, fitter->kind.has_probes);
      if (fitter->kind.is_context_sensitive)
        pm_site_drop_target(fitter->kind, context, child->site, child->name);
    }
    if (!(child->attributes & PM_DUPLICATED_INTO_BASE))
      count_calls_once(fitter, child);
    else if (child->attributes & PM_SHOULD_BE_INLINED)
      pm_account_of(fitter, child->name)->is_fresh = false;
  }
  pm_context_drop_duplicates(fitter->arena, fitter->kind, context);
}

/* Adds an edge wherever samples may move, and returns those of the context and all below it. */
static uint64_t link_context(pm_fitter *fitter, const pm_context *context) {
  pm_account *caller = pm_account_of(fitter, context->name);
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets) {
      pm_account *callee = pm_account_of(fitter, target->name);
      callee->calls = pm_count_add(callee->calls, target->count);
      if (target->count >= fitter->hot && pm_call_is_open(fitter, caller, callee))
        link_accounts(fitter, caller, callee, target->count);
    }
  uint64_t samples = pm_records_samples(&context->records);
  PM_EACH (child, context->children) {
    uint64_t below = link_context(fitter, *child);
    link_accounts(fitter, caller, pm_account_of(fitter, (*child)->name), below);
    samples = pm_count_add(samples, below);
  }
  return samples;
}

/* A function that the profile never names hosts no context, and nor do the bodies inlined into it. */
static void link_body(pm_fitter *fitter, pm_account *host, const pm_body *body) {
  PM_EACH (child, body->children) {
    pm_account *callee = pm_map_get(&fitter->accounts_by_guid, (*child)->name->guid);
    if (callee) {
      link_accounts(fitter, host, callee, 0);
      link_body(fitter, callee, *child);
    }
  }
}

/* Sampling makes calls and entries disagree. Shares must not add up to more than the base, and they use up
 * that of a function that survives only inlined, unless many of its callers are unknown. */
static void count_entries(const pm_fitter *fitter, pm_account *account) {
  uint64_t entries = pm_context_entry_count(account->base, fitter->kind.has_probes);
  bool is_used_up = !account->definition && account->calls >= entries - entries / 5;
  account->entries = is_used_up ? account->calls : PM_MAX(entries, account->calls);
  account->unclaimed = account->entries - account->calls;
}

void pm_accounts_open(pm_fitter *fitter, pm_profile *profile) {
  PM_EACH (finding, fitter->findings->functions)
    if (finding->status == PM_FRESH)
      pm_account_of(fitter, finding->old_name)->is_fresh = true;
  PM_EACH (root, profile->roots)
    count_calls_once(fitter, *root);
  PM_EACH (root, profile->roots) {
    link_context(fitter, *root);
    pm_account_of(fitter, (*root)->name)->base = *root;
  }
  PM_EACH (node, fitter->accounts) {
    pm_account *account = (pm_account *)*node;
    if (account->definition)
      link_body(fitter, account, account->definition->body);
    if (account->base)
      count_entries(fitter, account);
  }
  pm_graph_sort(fitter->scratch, &fitter->accounts);
}

void pm_account_move_to_context(pm_fitter *fitter, pm_account *callee, pm_context *host, pm_location site,
                                uint64_t calls) {
  if (!calls || !callee->entries || !callee->base || !callee->base->records.count)
    return;
  if (!callee->rest) {
    callee->rest = PM_NEW(fitter->scratch, pm_context, 1);
    pm_context_merge(fitter->arena, callee->rest, callee->base, 1);
  }
  pm_context share = {0};
  pm_context_move(fitter->arena, &share, callee->base, callee->rest,
                  PM_MIN((double)calls / (double)callee->entries, 1));
  share.attributes = 0;
  share.head = calls;
  pm_context_fold(fitter->arena, fitter->kind, &share);
  pm_context_absorb(fitter->arena, pm_context_add(fitter->arena, host, site, callee->name), &share);
  pm_site_drop_target(fitter->kind, host, site, callee->name);
}

void pm_account_add_to_base(pm_fitter *fitter, pm_account *account, pm_context *context) {
  if (!account->root) {
    account->root = PM_NEW(fitter->scratch, pm_context, 1);
    account->root->name = account->name;
  }
  pm_context_absorb(fitter->arena, account->root, context);
  account->has_arrivals = true;
}

const pm_body *pm_child_code(const pm_fitter *fitter, const pm_body *host, const pm_context *child) {
  const pm_body *inlined = pm_body_child(host, child->site, child->name);
  if (inlined)
    return inlined;
  const pm_function *callee = pm_program_find(fitter->program, child->name);
  return callee && callee->definition ? callee->definition->body : NULL;
}
