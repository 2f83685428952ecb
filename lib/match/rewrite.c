/* An old context goes where its call went. If the call is gone, the context joins the base profile of its
 * function's partner; if its function is gone too, its children try the same.
 *
 * Where a pair has parts, counts cross function boundaries. A new part receives them in a child context,
 * made on demand. An old part gives them from its context at that call or, if it was not inlined there, from
 * that call's share of its base profile. */
#include "match/rewrite.h"

#include "match/vtables.h"
#include "profile/edit.h"
#include "support/count.h"

typedef struct rewriter {
  pm_matcher *matcher;
  pm_profile *mended;
  pm_findings *findings;
  pm_vtable_names vtable_names;
  unsigned depth;
  double *borrowed; /* By name: the share of a base profile that parts have used. */
} rewriter;

/* One old context on its way into a new one. */
typedef struct transfer {
  const pm_pair *pair;
  pm_context *into;
  unsigned into_depth;
  bool is_counted; /* False below a context that its base profile repeats. */
} transfer;

static void rewrite_part(rewriter *self, const transfer *job, uint32_t part, const pm_context *from,
                         double scale);

static pm_context *prepare(pm_context *context, const pm_subject *function) {
  context->checksum = function->checksum;
  return context;
}

static pm_context *context_of_part(rewriter *self, const transfer *job, uint32_t part) {
  if (!part)
    return job->into;
  const pm_part *helper = &job->pair->new_parts.items[part];
  pm_context *parent = context_of_part(self, job, helper->parent);
  return prepare(pm_context_add(self->mended->arena, parent, helper->site, helper->function->name),
                 helper->function);
}

static uint32_t find_old_part(const pm_pair *pair, uint32_t parent, pm_location site, const pm_name *name) {
  for (uint32_t i = parent + 1; i < pair->old_parts.count; i++) {
    const pm_part *part = &pair->old_parts.items[i];
    if (part->parent == parent && part->function->name == name && pm_location_equal(part->site, site))
      return i;
  }
  return 0;
}

/* The new location, with the old one's flow-sensitive bits where they still mean the same. */
static bool follow(rewriter *self, const transfer *job, uint32_t part, pm_location from, pm_link *link) {
  pm_location base = pm_matcher_base(self->matcher, from);
  if (!pm_pair_follow(job->pair, part, base, link))
    return false;
  if (job->pair->has_same_shape)
    link->to.location.discriminator |= from.discriminator ^ base.discriminator;
  return true;
}

static void rewrite_context(rewriter *self, transfer job, const pm_context *from, double scale) {
  pm_context *into = prepare(job.into, job.pair->new);
  bool is_new = !into->total && !into->records.count && !into->children.count && !into->head;
  into->is_path = from->is_path && (is_new || into->is_path);
  PM_RESERVE(self->mended->arena, into->records, from->records.count);
  into->is_flat |= from->is_flat && !job.into_depth;
  rewrite_part(self, &job, 0, from, scale);
}

static void rewrite_to_base(rewriter *self, const pm_context *from, double scale, bool is_root);

static bool fits(const pm_context *from, const pm_subject *old) {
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
  const pm_subject *old = pm_matcher_old(self->matcher, from->name);
  if (!old || (!is_root && from->attributes & PM_DUPLICATED_INTO_BASE))
    return;
  if (!old->pairs.count || !fits(from, old)) {
    orphan_children(self, from, scale);
    return;
  }
  PM_EACH (pair, old->pairs)
    add_to_base(self, *pair, from, scale, is_root);
}

/* Where a function was split, one of its pairs speaks for each site: the first, unless another has linked it.
 */
static bool speaks_for(const pm_pair *pair, pm_location site) {
  pm_link link;
  if (pair->remainder == PM_REMAINDER_OF_OLD)
    return pm_pair_follow(pair, 0, site, &link);
  PM_EACH (other, pair->old->pairs)
    if ((*other)->remainder == PM_REMAINDER_OF_OLD && pm_pair_follow(*other, 0, site, &link))
      return false;
  return true;
}

static void rewrite_child(rewriter *self, const transfer *job, uint32_t part, const pm_context *child,
                          double scale) {
  pm_location site = pm_matcher_base(self->matcher, child->site);
  if (!part && !speaks_for(job->pair, site))
    return;
  uint32_t opened = find_old_part(job->pair, part, site, child->name);
  if (opened) {
    rewrite_part(self, job, opened, child, scale);
    return;
  }
  const pm_subject *old = pm_matcher_old(self->matcher, child->name);
  pm_link link;
  bool is_linked = follow(self, job, part, child->site, &link) && link.to.kind != PM_SITE_BLOCK;
  const pm_pair *pair =
      is_linked ? pm_pair_find(self->matcher, old, pm_matcher_new(self->matcher, link.to.callee)) : NULL;
  /* A line can hold several calls, and an indirect call has any callee. */
  if (!pair && old && old->pairs.count && is_linked && (!link.to.callee || job->pair->is_identity))
    pair = old->pairs.items[0];
  uint64_t calls = pm_count_scale(pm_context_entry_count(child, self->mended->kind.has_probes), scale);
  unsigned depth = job->into_depth + 1 + (is_linked && link.new_part ? PM_OPENING_DEPTH_LIMIT : 0);
  if (pair && pair->is_aligned && !pair->remainder && fits(child, old) &&
      depth + PM_OPENING_DEPTH_LIMIT < PM_CONTEXT_DEPTH_LIMIT) {
    pm_context *into = pm_context_add(self->mended->arena, context_of_part(self, job, link.new_part),
                                      link.to.location, pair->new->name);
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
      is_linked && link.to.callee ? link.to.callee : pm_matcher_new_name(self->matcher, child->name);
  if (is_linked && !link.is_opened && calls && !self->mended->kind.is_context_sensitive &&
      pm_program_find(self->matcher->program, callee)) {
    pm_context *caller = context_of_part(self, job, link.new_part);
    pm_record_add_calls(self->mended->arena,
                        pm_records_add(self->mended->arena, &caller->records, link.to.location), callee,
                        calls);
  }
}

/* Takes the share of an opened function's base profile that one call accounts for. */
static void borrow(rewriter *self, const transfer *job, uint32_t opened, const pm_target *call,
                   double scale) {
  const pm_context *base = pm_profile_find(self->matcher->profile, call->name);
  uint64_t entries = base ? pm_context_entry_count(base, self->mended->kind.has_probes) : 0;
  double *borrowed = &self->borrowed[call->name->index];
  double share = entries ? PM_MIN(scale * (double)call->count / (double)entries, 1 - *borrowed) : 0;
  if (share * (double)entries >= 0.5 && self->depth < PM_CONTEXT_DEPTH_LIMIT) {
    *borrowed += share;
    rewrite_part(self, job, opened, base, share);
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

static void rewrite_targets(rewriter *self, const transfer *job, const pm_record *record, const pm_link *link,
                            pm_record *into, double scale) {
  PM_EACH (target, record->targets) {
    const pm_name *callee = new_target(self, job->pair, record, target->name, link->to.callee);
    /* A name that could not be recovered from its hash is in neither program. */
    if ((link->to.kind == PM_SITE_BLOCK && !job->pair->is_identity) || !callee->text)
      continue;
    pm_target *added = pm_record_add(self->mended->arena, into, callee);
    added->count = pm_count_add(added->count, pm_count_scale(target->count, scale));
  }
}

/* Returns the samples that it kept. */
static double rewrite_record(rewriter *self, const transfer *job, uint32_t part, const pm_context *from,
                             const pm_record *record, double scale) {
  pm_location base = pm_matcher_base(self->matcher, record->location);
  if (job->pair->old_parts.count > 1)
    PM_EACH (target, record->targets) {
      uint32_t opened = find_old_part(job->pair, part, base, target->name);
      bool is_in_child =
          self->mended->kind.is_context_sensitive && pm_context_find(from, record->location, target->name);
      if (opened && !is_in_child)
        borrow(self, job, opened, target, scale);
    }
  pm_link link;
  if (!follow(self, job, part, record->location, &link))
    return 0;
  pm_context *context = context_of_part(self, job, link.new_part);
  pm_record *into = pm_records_add(self->mended->arena, &context->records, link.to.location);
  uint64_t count = pm_count_scale(record->count, scale);
  into->count = pm_count_add(into->count, count);
  if (!link.is_opened)
    rewrite_targets(self, job, record, &link, into, scale);

  double samples = (double)record->count * scale;
  pm_subject *old = part ? job->pair->old_parts.items[part].function : job->pair->old;
  const pm_subject *new = link.new_part ? job->pair->new_parts.items[link.new_part].function : job->pair->new;
  if (job->is_counted && pm_link_reaches_code(new, &link)) {
    old->kept += samples;
    old->kept_confidence += samples * link.confidence;
    old->host = part ? job->pair : old->host;
    if (job->pair->has_same_shape && !pm_location_equal(base, record->location))
      self->findings->fs_kept = pm_count_add(self->findings->fs_kept, count);
  }
  return samples;
}

static void rewrite_vtables(rewriter *self, const transfer *job, uint32_t part, const pm_record *record,
                            double scale) {
  pm_link link;
  if (!follow(self, job, part, record->location, &link))
    return;
  pm_record *into = pm_records_add(self->mended->arena, &context_of_part(self, job, link.new_part)->vtables,
                                   link.to.location);
  PM_EACH (target, record->targets) {
    const pm_name *name = pm_vtable_new_name(&self->vtable_names, target->name);
    if (name->text) {
      pm_target *added = pm_record_add(self->mended->arena, into, name);
      added->count = pm_count_add(added->count, pm_count_scale(target->count, scale));
    }
  }
}

/* A profile of lines totals every instruction, not every line, and LLVM inlines by that total. So the part of
 * a total that is a context's own is carried over, in the proportion that its samples were. */
static uint64_t own_total(const rewriter *self, const pm_context *context) {
  uint64_t total = context->total;
  if (!self->mended->kind.is_context_sensitive)
    PM_EACH (child, context->children)
      total = pm_count_subtract(total, (*child)->total);
  return total;
}

static void rewrite_part(rewriter *self, const transfer *job, uint32_t part, const pm_context *from,
                         double scale) {
  self->depth++;
  double kept = 0, samples = (double)pm_records_samples(&from->records);
  PM_EACH (record, from->records)
    kept += rewrite_record(self, job, part, from, record, scale);
  job->into->total = pm_count_add(
      job->into->total, pm_count_scale(own_total(self, from), samples > 0 ? kept / samples : scale));
  PM_EACH (record, from->vtables)
    rewrite_vtables(self, job, part, record, scale);
  PM_EACH (child, from->children)
    rewrite_child(self, job, part, *child, scale);
  self->depth--;
}

static void add_children_to_total(pm_context *context) {
  PM_EACH (child, context->children) {
    add_children_to_total(*child);
    context->total = pm_count_add(context->total, (*child)->total);
  }
}

void pm_matcher_rewrite(pm_matcher *matcher, pm_profile *mended, pm_findings *findings) {
  rewriter self = {
      .matcher = matcher, .mended = mended, .findings = findings, .vtable_names.matcher = matcher};
  self.borrowed = PM_NEW(matcher->arena, double, matcher->profile->names->count);
  bool *is_opened = PM_NEW(matcher->arena, bool, matcher->profile->names->count);
  PM_EACH (pair, matcher->pairs)
    for (uint32_t i = 1; i < (*pair)->old_parts.count; i++)
      is_opened[(*pair)->old_parts.items[i].function->name->index] = true;
  /* Opened functions go last, with what is left once parts have borrowed from them. */
  for (int is_last = 0; is_last < 2; is_last++)
    PM_EACH (old, matcher->old) {
      const pm_context *root = pm_profile_find(matcher->profile, (*old)->name);
      double left = 1 - self.borrowed[(*old)->name->index];
      if (root && is_opened[(*old)->name->index] == is_last && left > 0) {
        self.borrowed[(*old)->name->index] = 1;
        rewrite_to_base(&self, root, left, true);
      }
    }
  if (!mended->kind.is_context_sensitive)
    PM_EACH (root, mended->roots)
      add_children_to_total(*root);
}
