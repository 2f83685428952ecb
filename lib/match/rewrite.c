/* An old context goes where its call went. If the call is gone, the context joins the base profile of its
 * function's partner; if its function is gone too, its children try the same.
 *
 * Where a pair has frames, counts cross function boundaries. A new frame receives them in a child context,
 * made on demand. An old frame gives them from its context at that call or, if it was not inlined there, from
 * that call's share of its base profile. */
#include "match/rewrite.h"

#include "match/vtables.h"
#include "profile/edit.h"
#include "support/count.h"

typedef struct rewriter {
  pm_matcher *matcher;
  pm_profile *mended;
  pm_vtable_names vtable_names;
  unsigned depth;
  double *borrowed; /* By name: the share of a base profile that frames have used. */
} rewriter;

/* One old context on its way into a new one. */
typedef struct transfer {
  const pm_pair *pair;
  pm_context *into;
  unsigned into_depth;
  bool is_counted; /* False below a context that its base profile repeats. */
} transfer;

static void rewrite_frame(rewriter *self, const transfer *job, uint32_t frame, const pm_context *from,
                          double scale);

static pm_context *prepare(pm_context *context, const pm_node *function) {
  context->checksum = function->checksum;
  return context;
}

static pm_context *context_of_frame(rewriter *self, const transfer *job, uint32_t frame) {
  if (!frame)
    return job->into;
  const pm_inline_frame *helper = &job->pair->new_frames.items[frame];
  pm_context *parent = context_of_frame(self, job, helper->parent);
  return prepare(pm_context_add(self->mended->arena, parent, helper->site, helper->function->name),
                 helper->function);
}

static uint32_t find_old_frame(const pm_pair *pair, uint32_t parent, pm_location site, const pm_name *name) {
  for (uint32_t i = parent + 1; i < pair->old_frames.count; i++) {
    const pm_inline_frame *frame = &pair->old_frames.items[i];
    if (frame->parent == parent && frame->function->name == name && pm_location_equal(frame->site, site))
      return i;
  }
  return 0;
}

/* The new location, with the old one's flow-sensitive bits where they still mean the same. */
static bool follow(rewriter *self, const transfer *job, uint32_t frame, pm_location from,
                   pm_location_mapping *mapping) {
  pm_location base = pm_matcher_base(self->matcher, from);
  if (!pm_pair_follow(job->pair, frame, base, mapping))
    return false;
  if (job->pair->has_same_shape)
    mapping->to.location.discriminator |= from.discriminator ^ base.discriminator;
  return true;
}

static void rewrite_context(rewriter *self, transfer job, const pm_context *from, double scale) {
  pm_context *into = prepare(job.into, job.pair->new);
  bool is_new = !into->total && !into->records.count && !into->children.count && !into->head;
  into->is_path = from->is_path && (is_new || into->is_path);
  PM_RESERVE(self->mended->arena, into->records, from->records.count);
  into->is_flat |= from->is_flat && !job.into_depth;
  rewrite_frame(self, &job, 0, from, scale);
}

static void rewrite_to_base(rewriter *self, const pm_context *from, double scale, bool is_root);

static bool fits(const pm_context *from, const pm_node *old) {
  return from->is_path || !from->checksum || from->checksum == old->checksum ||
         from->checksum == old->counts->checksum;
}

static void orphan_children(rewriter *self, const pm_context *from, double scale) {
  PM_EACH (child, from->children)
    rewrite_to_base(self, *child, scale, false);
}

static void add_to_base(rewriter *self, const pm_pair *pair, const pm_context *from, double scale,
                        bool is_root) {
  if (pair->share <= 0 || !pair->is_aligned)
    return;
  uint64_t head =
      is_root || from->head ? from->head : pm_context_entry_count(from, self->mended->kind.has_probes);
  pm_context *into = pm_profile_add(self->mended, pair->new->name);
  rewrite_context(self, (transfer){pair, into, 0, true}, from, scale * pair->share);
  if (pair->remainder != PM_REMAINDER_OF_NEW)
    into->head = pm_count_add(into->head, pm_count_scale(head, scale * pair->share));
  into->attributes |= is_root ? from->attributes : 0;
}

static void rewrite_to_base(rewriter *self, const pm_context *from, double scale, bool is_root) {
  const pm_node *old = pm_matcher_old(self->matcher, from->name);
  if (!old || (!is_root && from->attributes & PM_DUPLICATED_INTO_BASE))
    return;
  if (!old->pairs.count || !fits(from, old)) {
    orphan_children(self, from, scale);
    return;
  }
  PM_EACH (pair, old->pairs)
    add_to_base(self, *pair, from, scale, is_root);
}

/* Where a function was split, one of its pairs speaks for each site: the first, unless another has mapped it.
 */
static bool speaks_for(const pm_pair *pair, pm_location site) {
  pm_location_mapping mapping;
  if (pair->remainder == PM_REMAINDER_OF_OLD)
    return pm_pair_follow(pair, 0, site, &mapping);
  PM_EACH (other, pair->old->pairs)
    if ((*other)->remainder == PM_REMAINDER_OF_OLD && pm_pair_follow(*other, 0, site, &mapping))
      return false;
  return true;
}

static void rewrite_child(rewriter *self, const transfer *job, uint32_t frame, const pm_context *child,
                          double scale) {
  pm_location site = pm_matcher_base(self->matcher, child->site);
  if (!frame && !speaks_for(job->pair, site))
    return;
  uint32_t expanded = find_old_frame(job->pair, frame, site, child->name);
  if (expanded) {
    rewrite_frame(self, job, expanded, child, scale);
    return;
  }
  const pm_node *old = pm_matcher_old(self->matcher, child->name);
  pm_location_mapping mapping;
  bool is_mapped = follow(self, job, frame, child->site, &mapping) && mapping.to.kind != PM_SITE_BLOCK;
  const pm_pair *pair =
      is_mapped ? pm_pair_find(self->matcher, old, pm_matcher_new(self->matcher, mapping.to.callee)) : NULL;
  /* A line can hold several calls, and an indirect call has any callee. */
  if (!pair && old && old->pairs.count && is_mapped && (!mapping.to.callee || job->pair->is_identity))
    pair = old->pairs.items[0];
  uint64_t calls = pm_count_scale(pm_context_entry_count(child, self->mended->kind.has_probes), scale);
  unsigned depth = job->into_depth + 1 + (is_mapped && mapping.new_frame ? PM_EXPANSION_DEPTH_LIMIT : 0);
  if (pair && pair->is_aligned && !pair->remainder && fits(child, old) &&
      depth + PM_EXPANSION_DEPTH_LIMIT < PM_CONTEXT_DEPTH_LIMIT) {
    pm_context *into = pm_context_add(self->mended->arena, context_of_frame(self, job, mapping.new_frame),
                                      mapping.to.location, pair->new->name);
    bool is_counted = job->is_counted && !(child->attributes & PM_DUPLICATED_INTO_BASE);
    rewrite_context(self, (transfer){pair, into, depth, is_counted}, child, scale);
    into->head = pm_count_add(into->head, pm_count_scale(child->head, scale));
    into->attributes |= child->attributes;
    PM_EACH (rest, old->pairs)
      if (is_counted && (*rest)->remainder == PM_REMAINDER_OF_OLD)
        add_to_base(self, *rest, child, scale, false);
    return;
  }
  if (job->is_counted)
    rewrite_to_base(self, child, scale, false);
  /* The call still ran as often, whatever it calls now. A context-sensitive profile has said so already. */
  const pm_name *callee =
      is_mapped && mapping.to.callee ? mapping.to.callee : pm_matcher_new_name(self->matcher, child->name);
  if (is_mapped && !mapping.is_expanded && calls && !self->mended->kind.is_context_sensitive &&
      pm_program_find(self->matcher->program, callee)) {
    pm_context *caller = context_of_frame(self, job, mapping.new_frame);
    pm_record_add_calls(self->mended->arena,
                        pm_records_add(self->mended->arena, &caller->records, mapping.to.location), callee,
                        calls);
  }
}

/* Takes the share of an expanded function's base profile that one call accounts for. */
static void borrow(rewriter *self, const transfer *job, uint32_t expanded, const pm_target *call,
                   double scale) {
  const pm_context *base = pm_profile_find(self->matcher->profile, call->name);
  uint64_t entries = base ? pm_context_entry_count(base, self->mended->kind.has_probes) : 0;
  double *borrowed = &self->borrowed[call->name->index];
  double share = entries ? PM_MIN(scale * (double)call->count / (double)entries, 1 - *borrowed) : 0;
  if (share * (double)entries >= 0.5 && self->depth < PM_CONTEXT_DEPTH_LIMIT) {
    *borrowed += share;
    rewrite_frame(self, job, expanded, base, share);
  }
}

/* A direct call goes where the new code says. But a line can hold several calls, and a shape names only one.
 */
static const pm_name *new_target(const rewriter *self, const pm_pair *pair, const pm_record *record,
                                 const pm_name *target, const pm_name *callee) {
  const pm_matcher *matcher = self->matcher;
  const pm_name *renamed = pm_matcher_new_name(matcher, target);
  if (!callee || renamed == callee ||
      pm_pair_find(matcher, pm_matcher_old(matcher, target), pm_matcher_new(matcher, callee)))
    return callee ? callee : renamed;
  bool has_several = record->targets.count > 1 && (pair->is_identity || !self->mended->kind.has_probes);
  return has_several || (pair->has_same_shape && pm_program_find(matcher->program, renamed)) ? renamed
                                                                                             : callee;
}

static void rewrite_targets(rewriter *self, const transfer *job, const pm_record *record,
                            const pm_location_mapping *mapping, pm_record *into, double scale) {
  PM_EACH (target, record->targets) {
    const pm_name *callee = new_target(self, job->pair, record, target->name, mapping->to.callee);
    /* A name that could not be recovered from its hash is in neither program. */
    if ((mapping->to.kind == PM_SITE_BLOCK && !job->pair->is_identity) || !callee->text)
      continue;
    pm_target *added = pm_record_add(self->mended->arena, into, callee);
    added->count = pm_count_add(added->count, pm_count_scale(target->count, scale));
  }
}

/* Returns the samples that it kept. */
static double rewrite_record(rewriter *self, const transfer *job, uint32_t frame, const pm_context *from,
                             const pm_record *record, double scale) {
  pm_location base = pm_matcher_base(self->matcher, record->location);
  if (job->pair->old_frames.count > 1)
    PM_EACH (target, record->targets) {
      uint32_t expanded = find_old_frame(job->pair, frame, base, target->name);
      bool is_in_child =
          self->mended->kind.is_context_sensitive && pm_context_find(from, record->location, target->name);
      if (expanded && !is_in_child)
        borrow(self, job, expanded, target, scale);
    }
  pm_location_mapping mapping;
  if (!follow(self, job, frame, record->location, &mapping))
    return 0;
  pm_context *context = context_of_frame(self, job, mapping.new_frame);
  pm_record *into = pm_records_add(self->mended->arena, &context->records, mapping.to.location);
  uint64_t count = pm_count_scale(record->count, scale);
  into->count = pm_count_add(into->count, count);
  if (!mapping.is_expanded)
    rewrite_targets(self, job, record, &mapping, into, scale);

  double samples = (double)record->count * scale;
  pm_node *old = frame ? job->pair->old_frames.items[frame].function : job->pair->old;
  const pm_node *new =
      mapping.new_frame ? job->pair->new_frames.items[mapping.new_frame].function : job->pair->new;
  if (job->is_counted && pm_mapping_reaches_code(new, &mapping)) {
    old->kept += samples;
    old->kept_confidence += samples * mapping.confidence;
    old->host = frame ? job->pair : old->host;
  }
  return samples;
}

static void rewrite_vtables(rewriter *self, const transfer *job, uint32_t frame, const pm_record *record,
                            double scale) {
  pm_location_mapping mapping;
  if (!follow(self, job, frame, record->location, &mapping))
    return;
  pm_record *into = pm_records_add(
      self->mended->arena, &context_of_frame(self, job, mapping.new_frame)->vtables, mapping.to.location);
  PM_EACH (target, record->targets) {
    const pm_name *name = pm_vtable_new_name(&self->vtable_names, target->name);
    if (name->text) {
      pm_target *added = pm_record_add(self->mended->arena, into, name);
      added->count = pm_count_add(added->count, pm_count_scale(target->count, scale));
    }
  }
}

/* A profile of lines totals every instruction, not every line, and LLVM inlines by that total. So the part
 * of a total that is a context's own is carried over, in the proportion that its samples were. */
static uint64_t own_total(const rewriter *self, const pm_context *context) {
  uint64_t total = context->total;
  if (!self->mended->kind.is_context_sensitive)
    PM_EACH (child, context->children)
      total = pm_count_subtract(total, (*child)->total);
  return total;
}

static void rewrite_frame(rewriter *self, const transfer *job, uint32_t frame, const pm_context *from,
                          double scale) {
  self->depth++;
  double kept = 0, samples = (double)pm_records_samples(&from->records);
  PM_EACH (record, from->records)
    kept += rewrite_record(self, job, frame, from, record, scale);
  job->into->total = pm_count_add(
      job->into->total, pm_count_scale(own_total(self, from), samples > 0 ? kept / samples : scale));
  PM_EACH (record, from->vtables)
    rewrite_vtables(self, job, frame, record, scale);
  PM_EACH (child, from->children)
    rewrite_child(self, job, frame, *child, scale);
  self->depth--;
}

static void add_children_to_total(pm_context *context) {
  PM_EACH (child, context->children) {
    add_children_to_total(*child);
    context->total = pm_count_add(context->total, (*child)->total);
  }
}

void pm_matcher_rewrite(pm_matcher *matcher, pm_profile *mended) {
  rewriter self = {.matcher = matcher, .mended = mended, .vtable_names.matcher = matcher};
  self.borrowed = PM_NEW(matcher->arena, double, matcher->profile->names->count);
  bool *is_expanded = PM_NEW(matcher->arena, bool, matcher->profile->names->count);
  PM_EACH (pair, matcher->pairs)
    for (uint32_t i = 1; i < (*pair)->old_frames.count; i++)
      is_expanded[(*pair)->old_frames.items[i].function->name->index] = true;
  /* Expanded functions go last, with what is left once frames have borrowed from them. */
  for (int is_last = 0; is_last < 2; is_last++)
    PM_EACH (old, matcher->old) {
      const pm_context *root = pm_profile_find(matcher->profile, (*old)->name);
      double left = 1 - self.borrowed[(*old)->name->index];
      if (root && is_expanded[(*old)->name->index] == is_last && left > 0) {
        self.borrowed[(*old)->name->index] = 1;
        rewrite_to_base(&self, root, left, true);
      }
    }
  if (!mended->kind.is_context_sensitive)
    PM_EACH (root, mended->roots)
      add_children_to_total(*root);
}
