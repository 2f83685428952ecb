#include "match/subjects.h"

#include "profile/edit.h"
#include "profile/flatten.h"
#include "profile/unsorted.h"
#include "support/count.h"

static pm_subject *add_subject(pm_matcher *matcher, const pm_name *name, bool is_old) {
  pm_subject **slot = &(is_old ? matcher->old_by_name : matcher->new_by_name)[name->index];
  if (!*slot) {
    *slot = PM_NEW(matcher->arena, pm_subject, 1);
    **slot = (pm_subject){.name = name, .is_old = is_old, .lineless_offset = PM_NO_SITE};
    pm_subjects *list = is_old ? &matcher->old : &matcher->new;
    PM_PUSH(matcher->arena, *list, *slot);
  }
  return *slot;
}

/* Line 0 less the function's first line wraps round to an offset far beyond the others. */
static uint32_t find_lineless_offset(const pm_subject *subject) {
  enum { FAR = 2048 };
  if (subject->shape)
    return (0U - subject->shape->line) & 0xffff;
  uint32_t last = 0, before_last = 0;
  if (subject->counts)
    PM_EACH (record, subject->counts->records)
      if (record->location.offset != last) {
        before_last = last;
        last = record->location.offset;
      }
  return last - before_last > FAR ? last : PM_NO_SITE;
}

static void count_samples(pm_matcher *matcher, const pm_context *context) {
  pm_subject *subject = pm_matcher_old(matcher, context->name);
  subject->samples = pm_count_add(subject->samples, pm_records_samples(&context->records));
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      count_samples(matcher, *child);
}

static int compare_by_guid(const void *a, const void *b) {
  return PM_COMPARE((*(pm_context *const *)a)->name->guid, (*(pm_context *const *)b)->name->guid);
}

static void fold(pm_matcher *matcher, pm_records *records) {
  bool needs_folding = false;
  PM_EACH (record, *records)
    needs_folding |= !pm_location_equal(pm_matcher_base(matcher, record->location), record->location);
  if (!needs_folding)
    return;
  pm_records folded = {0};
  pm_records_merge(matcher->arena, &folded, records, 1);
  PM_EACH (record, folded)
    record->location = pm_matcher_base(matcher, record->location);
  pm_records_sort(matcher->arena, &folded);
  *records = folded;
}

static void add_sampled(pm_matcher *matcher, pm_context *counts) {
  fold(matcher, &counts->records);
  pm_subject *subject = add_subject(matcher, counts->name, true);
  subject->counts = counts;
  subject->checksum = counts->checksum;
  subject->entries = pm_context_entry_count(counts, matcher->profile->kind.has_probes);
}

static void gather_profile(pm_matcher *matcher) {
  pm_profile *flat = pm_profile_flatten_sharing(matcher->arena, matcher->profile);
  /* The result must not depend on the order of the profile's file. Link order keeps a module's data together.
   */
  PM_EACH (function, matcher->new) {
    pm_context *counts = pm_profile_find(flat, (*function)->name);
    if (counts)
      add_sampled(matcher, counts);
  }
  PM_VECTOR(pm_context *) others = {0};
  PM_EACH (counts, flat->roots)
    if (!pm_matcher_old(matcher, (*counts)->name))
      PM_PUSH(matcher->arena, others, *counts);
  PM_SORT(others, compare_by_guid);
  PM_EACH (counts, others)
    add_sampled(matcher, *counts);
  PM_EACH (root, matcher->profile->roots)
    count_samples(matcher, *root);
  /* A function that was never sampled may have been renamed too. */
  for (uint32_t i = 0, sampled = matcher->old.count; i < sampled; i++)
    PM_EACH (record, matcher->old.items[i]->counts->records)
      PM_EACH (target, record->targets) {
        add_subject(matcher, target->name, true);
        matcher->has_targets = true;
      }
  PM_EACH (symbol, matcher->profile->symbols)
    add_subject(matcher, *symbol, true);
}

typedef struct tally {
  uint32_t agreeing, all;
} tally;

/* Lines have no checksum. The shape must have the lines that were sampled, and the calls where they were. */
static bool has_same_lines(const pm_shape *shape, const pm_context *counts) {
  tally lines = {0}, calls = {0};
  PM_EACH (record, counts->records) {
    uint32_t index = pm_shape_find(shape, record->location);
    const pm_site *site = index == PM_NO_SITE ? NULL : &shape->sites.items[index];
    if (record->location.offset == find_lineless_offset(&(pm_subject){.shape = shape}))
      continue;
    lines.all++;
    lines.agreeing += site != NULL;
    if (record->targets.count) {
      calls.all++;
      calls.agreeing +=
          site && site->kind != PM_SITE_BLOCK && (!site->callee || pm_record_find(record, site->callee));
    }
  }
  return 3 * lines.agreeing >= 2 * lines.all && 3 * calls.agreeing >= 2 * calls.all;
}

static bool belongs(const pm_matcher *matcher, const pm_shape *shape, const pm_subject *subject) {
  return matcher->profile->kind.has_probes ? shape->checksum == subject->checksum
                                           : has_same_lines(shape, subject->counts);
}

/* Shapes from a neighbouring version agree on most functions, and are right about just those. Shapes that
 * disagree on many say nothing reliable, even of the functions that the profile cannot check. */
static pm_old_shapes_use gather_old_shapes(pm_matcher *matcher, const pm_shapes *shapes) {
  if (!shapes || !shapes->list.count)
    return PM_OLD_SHAPES_ABSENT;
  if (shapes->has_probes != matcher->profile->kind.has_probes)
    return PM_OLD_SHAPES_FOREIGN;
  bool *is_named = PM_NEW(matcher->scratch, bool, matcher->profile->names->count);
  PM_EACH (shape, shapes->list) {
    pm_subject *subject = pm_matcher_old(matcher, (*shape)->name);
    is_named[(*shape)->name->index] = true;
    if (subject && subject->counts && !subject->shape && belongs(matcher, *shape, subject))
      subject->shape = *shape;
  }
  tally functions = {0};
  PM_EACH (subject, matcher->old)
    if ((*subject)->samples && is_named[(*subject)->name->index]) {
      functions.all++;
      functions.agreeing += (*subject)->shape != NULL;
    }
  unsigned percent_needed = shapes->has_probes ? 95 : 80;
  if (!functions.agreeing || 100 * (uint64_t)functions.agreeing < percent_needed * (uint64_t)functions.all) {
    PM_EACH (subject, matcher->old)
      (*subject)->shape = NULL;
    return PM_OLD_SHAPES_FOREIGN;
  }
  PM_EACH (shape, shapes->list) {
    pm_subject *subject = add_subject(matcher, (*shape)->name, true);
    if (!subject->shape && (!subject->counts || !shapes->has_probes)) {
      subject->shape = *shape;
      subject->checksum = (*shape)->checksum;
    }
  }
  return PM_OLD_SHAPES_USED;
}

pm_old_shapes_use pm_matcher_gather(pm_matcher *matcher) {
  uint32_t name_count = matcher->profile->names->count;
  matcher->new_names = PM_NEW(matcher->arena, const pm_name *, name_count);
  matcher->old_by_name = PM_NEW(matcher->arena, pm_subject *, name_count);
  matcher->new_by_name = PM_NEW(matcher->arena, pm_subject *, name_count);
  PM_EACH (function, matcher->program->functions)
    if ((*function)->shape) {
      pm_subject *subject = add_subject(matcher, (*function)->name, false);
      subject->shape = (*function)->shape;
      subject->checksum = subject->shape->checksum;
    }
  gather_profile(matcher);
  pm_old_shapes_use use = gather_old_shapes(matcher, matcher->options->old_shapes);
  for (int is_old = 0; is_old < 2 && !matcher->profile->kind.has_probes; is_old++)
    PM_EACH (subject, *(is_old ? &matcher->old : &matcher->new))
      (*subject)->lineless_offset = find_lineless_offset(*subject);
  return use;
}
