#include "match/warm.h"

#include "match/infer.h"
#include "profile/edit.h"
#include "support/count.h"

/* How many levels of new functions below a mended one are followed. */
enum { ROUNDS = 8 };

typedef struct warmer {
  pm_matcher *matcher;
  pm_profile *mended;
  uint64_t *calls; /* By name: calls to a function without a partner that its profile does not show yet. */
  pm_subjects called;
} warmer;

static bool has_changed(const pm_subject *function) {
  PM_EACH (pair, function->pairs)
    if ((*pair)->is_aligned && !(*pair)->has_same_shape)
      return true;
  return !function->pairs.count;
}

static void note_calls(warmer *self, const pm_name *callee, uint64_t count) {
  pm_subject *function = pm_matcher_new(self->matcher, callee);
  if (!function || !count || (function->pairs.count && pm_subject_partner(function)->samples))
    return;
  if (!self->calls[callee->index])
    PM_PUSH(self->matcher->arena, self->called, function);
  self->calls[callee->index] = pm_count_add(self->calls[callee->index], count);
}

static void set_entry(warmer *self, pm_context *context, const pm_shape *shape, uint64_t count) {
  pm_location entry = {1, 0};
  if (!self->mended->kind.has_probes && shape->sites.count)
    entry = shape->sites.items[0].location;
  if (!pm_records_find(&context->records, entry)) {
    pm_records_add(self->mended->arena, &context->records, entry)->count = count;
    context->total = pm_count_add(context->total, count);
  }
}

static void warm_call(warmer *self, pm_context *context, const pm_site *site, double block_count) {
  const pm_record *known = pm_records_find(&context->records, site->location);
  if (!known && block_count < 0)
    return;
  uint64_t count = known ? known->count : pm_count_scale(1, block_count);
  pm_context *child = pm_context_find(context, site->location, site->callee);
  const pm_subject *callee = pm_matcher_new(self->matcher, site->callee);
  if (child && !child->is_path)
    set_entry(self, child, callee->shape, count);
  else if (count && (!known || !known->targets.count))
    pm_record_add_calls(self->mended->arena,
                        pm_records_add(self->mended->arena, &context->records, site->location), site->callee,
                        count);
}

static void warm(warmer *self, pm_context *context) {
  const pm_subject *function = pm_matcher_new(self->matcher, context->name);
  if (has_changed(function) && context->records.count) {
    pm_arena_reset(self->matcher->scratch);
    const double *counts = pm_block_counts_infer(self->matcher->scratch, function->shape, &context->records);
    for (uint32_t i = 0; i < function->shape->sites.count; i++)
      if (pm_matcher_new(self->matcher, function->shape->sites.items[i].callee))
        warm_call(self, context, &function->shape->sites.items[i], counts[i]);
  }
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      if (!pm_context_find(context, record->location, target->name))
        note_calls(self, target->name, target->count);
  PM_EACH (child, context->children)
    warm(self, *child);
}

void pm_matcher_warm(pm_matcher *matcher, pm_profile *mended) {
  warmer self = {matcher, mended, PM_NEW(matcher->arena, uint64_t, mended->names->count), {0}};
  PM_EACH (root, mended->roots)
    warm(&self, *root);
  for (int round = 0; round < ROUNDS && self.called.count; round++) {
    pm_subjects called = self.called;
    self.called = (pm_subjects){0};
    PM_EACH (each, called) {
      const pm_subject *function = *each;
      pm_context added = {
          .name = function->name, .checksum = function->checksum, .head = self.calls[function->name->index]};
      set_entry(&self, &added, function->shape, added.head);
      warm(&self, &added);
      self.calls[function->name->index] = 0;
      pm_context_merge(mended->arena, pm_profile_add(mended, function->name), &added, 1);
    }
  }
}
