/* LLVM takes a function without samples to be cold, even a new `validate` that a hot loop now calls. So
 * counts are propagated top-down: a new call gets the count of its block, and the callee that many entries.
 *
 * A function that has samples of its own is left as it is, however its callers changed. Scaling it to its new
 * calls makes one doubtful call count for the whole tree below, and measures worse than doing nothing. The
 * exception is a call whose guard was deleted, which leaves no doubt. */
#include "match/propagate.h"

#include "match/tuning.h"
#include "profile/edit.h"
#include "support/count.h"

typedef struct propagator {
  pm_matcher *matcher;
  pm_profile *mended;
  uint64_t *calls; /* By name: calls to a function without samples that its profile does not show yet. */
  pm_nodes called;
  PM_VECTOR(pm_target) unguarded; /* Calls whose guards were deleted. */
} propagator;

/* The pair that gives a new function its samples, if any does. */
static const pm_pair *source_of(const pm_node *function) {
  PM_EACH (pair, function->pairs)
    if ((*pair)->old->samples)
      return *pair;
  return NULL;
}

static void note_calls(propagator *self, const pm_target *target) {
  pm_node *function = pm_matcher_new(self->matcher, target->name);
  if (!function || !target->count || source_of(function))
    return;
  uint64_t *calls = &self->calls[target->name->index];
  if (!*calls)
    PM_PUSH(self->matcher->arena, self->called, function);
  *calls = pm_count_add(*calls, target->count);
}

/* With lines, the function is new: the first line of an old one need not have a count, nor be its entry. */
static void set_entry(propagator *self, pm_context *context, const pm_shape *shape, uint64_t count) {
  pm_location entry = {1, 0};
  if (!self->mended->kind.has_probes && shape->sites.count)
    entry = shape->sites.items[0].location;
  if (!pm_records_find(&context->records, entry)) {
    pm_records_add(self->mended->arena, &context->records, entry)->count = count;
    context->total = pm_count_add(context->total, count);
  }
}

/* The count of a call that has none of its own is its block's. */
static const pm_record *record_of(const pm_context *context, const pm_shape *shape, const pm_site *call) {
  const pm_record *own = pm_records_find(&context->records, call->location);
  if (own || call->leader == PM_NO_SITE)
    return own;
  return pm_records_find(&context->records, shape->sites.items[call->leader].location);
}

static void rescale(propagator *self, pm_node *function, uint64_t calls, int depth);

static void rescale_callees(propagator *self, const pm_context *context, int depth) {
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      if (!pm_context_find(context, record->location, target->name))
        rescale(self, pm_matcher_new(self->matcher, target->name), target->count, depth);
  PM_EACH (child, context->children)
    rescale_callees(self, *child, depth);
}

static void rescale(propagator *self, pm_node *function, uint64_t calls, int depth) {
  const pm_pair *pair = function ? source_of(function) : NULL;
  pm_context *root = pair ? pm_profile_find(self->mended, function->name) : NULL;
  uint64_t entries = root ? pm_context_entry_count(root, self->mended->kind.has_probes) : 0;
  if (!entries || function->is_rescaled || depth == PROPAGATION_DEPTH ||
      (double)calls < RESCALED_GROWTH * (double)PM_MAX(pair->old->entries, entries))
    return;
  function->is_rescaled = true;
  pm_context added = {0};
  pm_context_merge(self->mended->arena, &added, root, (double)calls / (double)entries - 1);
  rescale_callees(self, &added, depth + 1);
  pm_context_absorb(self->mended->arena, root, &added);
}

static void count_new_call(propagator *self, pm_context *context, const pm_shape *shape,
                           pm_novel_call novel) {
  const pm_site *call = &shape->sites.items[pm_shape_find(shape, novel.location)];
  pm_node *callee = pm_matcher_new(self->matcher, call->callee);
  const pm_record *record = record_of(context, shape, call);
  /* The first line of a block is too rough a guide to add to a function that has samples. */
  if (!callee || !record || (!self->mended->kind.has_probes && source_of(callee) && !novel.was_guarded))
    return;
  uint64_t count = record->count;
  if (novel.was_guarded)
    PM_PUSH(self->matcher->arena, self->unguarded, (pm_target){call->callee, count});
  bool has_targets = record->targets.count && pm_location_equal(record->location, call->location);
  pm_context *child = pm_context_find(context, call->location, call->callee);
  if (child && !child->is_path)
    set_entry(self, child, callee->shape, count);
  else if (count && !has_targets)
    pm_record_add_calls(self->mended->arena,
                        pm_records_add(self->mended->arena, &context->records, call->location), call->callee,
                        count);
}

static void count_new_calls(propagator *self, pm_context *context) {
  const pm_node *function = pm_matcher_new(self->matcher, context->name);
  const pm_pair *pair = source_of(function);
  const pm_shape *shape = function->shape;
  if (pair)
    PM_EACH (call, pair->novel_calls)
      count_new_call(self, context, shape, *call);
  else if (self->mended->kind.has_probes)
    PM_EACH (site, shape->sites)
      count_new_call(self, context, shape, (pm_novel_call){site->location, false});
}

static void propagate(propagator *self, pm_context *context) {
  count_new_calls(self, context);
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      if (!pm_context_find(context, record->location, target->name))
        note_calls(self, target);
  PM_EACH (child, context->children)
    propagate(self, *child);
}

void pm_matcher_propagate(pm_matcher *matcher, pm_profile *mended) {
  propagator self = {matcher, mended, PM_NEW(matcher->arena, uint64_t, mended->names->count), {0}, {0}};
  PM_EACH (root, mended->roots)
    propagate(&self, *root);
  PM_EACH (call, self.unguarded)
    rescale(&self, pm_matcher_new(matcher, call->name), call->count, 0);
  for (int round = 0; round < PROPAGATION_DEPTH && self.called.count; round++) {
    pm_nodes called = self.called;
    self.called = (pm_nodes){0};
    PM_EACH (each, called) {
      const pm_node *function = *each;
      uint64_t *calls = &self.calls[function->name->index];
      pm_context added = {.name = function->name, .checksum = function->checksum, .head = *calls};
      set_entry(&self, &added, function->shape, *calls);
      propagate(&self, &added);
      *calls = 0;
      pm_context_merge(mended->arena, pm_profile_add(mended, function->name), &added, 1);
    }
  }
}
