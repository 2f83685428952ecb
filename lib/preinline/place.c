/* Puts each context where its code will be.
 *
 * Functions are placed top-down, so that a root holds all its samples before anything is decided about it.
 * Walking a root beside its code, a call is one of three things:
 *
 *   inlined already    it gets a context, cut from the callee's base if the profile has a plain call
 *   worth inlining     its context stays, and the walk goes on in the callee's own code
 *   neither            its context joins the callee's root, and leaves a call target
 *
 * In a cycle, a context can join a root that has been placed. That root is then placed again. This ends,
 * because such contexts only move up, and shares are cut the first time alone. */
#include "preinline/heap.h"
#include "preinline/policy.h"
#include "preinline/sites.h"
#include "support/count.h"

typedef struct placer {
  pm_fitter *fitter;
  pm_arena *arena; /* Reset for each root. */
  pm_account *root;
  pm_heap candidates;
  uint64_t candidate_count;
  PM_VECTOR(pm_context *) hosts;
  PM_VECTOR(pm_inline_candidate *) refused;
} placer;

static void offer(placer *self, pm_inline_candidate candidate) {
  pm_inline_candidate *copy = pm_arena_copy(self->arena, &candidate, sizeof candidate);
  pm_heap_push(self->arena, &self->candidates,
               (pm_heap_entry){pm_policy_priority(self->fitter, copy), self->candidate_count++, copy});
}

/* Offers the children at one site, from index `first`, and returns the index after them. */
static uint32_t offer_children(placer *self, pm_inline_candidate call, uint32_t first) {
  pm_fitter *fitter = self->fitter;
  pm_context **children = call.host->children.items;
  call.site = children[first]->site;
  call.site_count = pm_site_count(fitter->kind, call.host, call.site, NULL).calls;
  uint64_t largest = 0;
  uint32_t end = first;
  for (; end < call.host->children.count && pm_location_equal(children[end]->site, call.site); end++) {
    call.site_count = pm_count_add(call.site_count, children[end]->head);
    largest = PM_MAX(largest, children[end]->head);
  }
  for (uint32_t i = first; i < end; i++) {
    if (pm_body_child(call.host_code, call.site, children[i]->name))
      continue;
    call.context = children[i];
    call.callee = pm_account_of(fitter, call.context->name);
    call.count = call.context->head;
    call.is_hottest = call.count == largest;
    offer(self, call);
  }
  return end;
}

static void offer_plain_calls(placer *self, pm_inline_candidate call) {
  pm_fitter *fitter = self->fitter;
  const pm_account *caller = pm_account_of(fitter, call.host->name);
  PM_EACH (record, call.host->records) {
    call.site = pm_base_location(fitter->kind, record->location);
    call.site_count = record->count;
    PM_EACH (target, record->targets) {
      call.callee = pm_account_of(fitter, target->name);
      call.count = target->count;
      if (call.count >= fitter->hot && pm_call_is_open(fitter, caller, call.callee) &&
          !pm_context_find(call.host, call.site, target->name) &&
          !pm_body_child(call.host_code, call.site, target->name))
        offer(self, call);
    }
  }
}

/* Where no target names the callee, the site's count can still claim entries that no other call does. */
static void move_calls_to_context(placer *self, pm_context *host, pm_location site, pm_account *callee) {
  if (self->root->is_placed || !callee)
    return;
  pm_site_counts counts = pm_site_count(self->fitter->kind, host, site, callee->name);
  if (!counts.calls && callee->unclaimed >= counts.count / 2 && !pm_context_find(host, site, callee->name)) {
    counts.callee_calls = PM_MIN(counts.count, callee->unclaimed);
    callee->unclaimed -= counts.callee_calls;
  }
  pm_account_move_to_context(self->fitter, callee, host, site, counts.callee_calls);
}

static void walk(placer *self, pm_context *host, const pm_body *code, uint32_t depth) {
  for (uint32_t i = 0; code && i < code->children.count; i++) {
    const pm_body *inlined = code->children.items[i];
    move_calls_to_context(self, host, inlined->site,
                          pm_map_get(&self->fitter->accounts_by_guid, inlined->name->guid));
    pm_context *child = pm_context_find(host, inlined->site, inlined->name);
    if (child)
      walk(self, child, inlined, depth + 1);
  }
  pm_inline_candidate call = {.host = host, .host_code = code, .depth = depth};
  for (uint32_t i = 0; i < host->children.count;)
    i = offer_children(self, call, i);
  if (self->fitter->decides && !self->root->is_placed)
    offer_plain_calls(self, call);
  PM_PUSH(self->arena, self->hosts, host);
}

static void accept(placer *self, const pm_inline_candidate *call) {
  if (!call->context && pm_context_find(call->host, call->site, call->callee->name))
    return;
  move_calls_to_context(self, call->host, call->site, call->callee);
  pm_context *child = pm_context_find(call->host, call->site, call->callee->name);
  if (child)
    walk(self, child, call->callee->definition->body, call->depth + 1);
}

/* The root is in order again before anything joins it, as it may be the callee itself. */
static void hand_over_refused(placer *self) {
  pm_fitter *fitter = self->fitter;
  PM_EACH (call, self->refused)
    (*call)->context->attributes |= PM_DUPLICATED_INTO_BASE;
  PM_EACH (host, self->hosts)
    pm_context_drop_duplicates(fitter->arena, fitter->kind, *host);
  PM_EACH (call, self->refused) {
    (*call)->context->attributes = 0;
    pm_context_fold(fitter->arena, fitter->kind, (*call)->context);
    pm_account_add_to_base(fitter, (*call)->callee, (*call)->context);
  }
}

static void place(pm_fitter *fitter, pm_arena *arena, pm_account *root) {
  if (root->base)
    pm_account_add_to_base(fitter, root, root->rest ? root->rest : root->base);
  root->base = NULL;
  root->has_arrivals = false;
  placer self = {.fitter = fitter, .arena = arena, .root = root};
  walk(&self, root->root, root->definition ? root->definition->body : NULL, 1);
  uint64_t budget = pm_policy_budget(fitter, root);
  for (pm_inline_candidate *call; (call = pm_heap_pop(&self.candidates));)
    if (pm_policy_accepts(fitter, root, call, &budget))
      accept(&self, call);
    else if (call->context)
      PM_PUSH(arena, self.refused, call);
  hand_over_refused(&self);
  root->is_placed = true;
  pm_arena_reset(arena);
}

/* Places the cycle that starts at index `first`, and returns the index after it. */
static uint32_t place_cycle(pm_fitter *fitter, pm_arena *arena, uint32_t first) {
  pm_graph_node **nodes = fitter->accounts.items;
  uint32_t end = first;
  while (end < fitter->accounts.count && nodes[end]->component == nodes[first]->component)
    end++;
  for (bool has_placed = true; has_placed;) {
    has_placed = false;
    for (uint32_t i = first; i < end; i++) {
      pm_account *account = (pm_account *)nodes[i];
      if (account->base || account->has_arrivals) {
        place(fitter, arena, account);
        has_placed = true;
      }
    }
  }
  return end;
}

void pm_contexts_place(pm_fitter *fitter) {
  pm_arena *arena = pm_arena_new();
  for (uint32_t i = 0; i < fitter->accounts.count;)
    i = place_cycle(fitter, arena, i);
  pm_arena_free(arena);
}
