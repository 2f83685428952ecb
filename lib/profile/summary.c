#include "profile/summary.h"

#include <string.h>

#include "profile/unsorted.h"
#include "support/bytes.h"
#include "support/count.h"

static const uint32_t cutoffs[] = {10000,  100000, 200000, 300000, 400000, 500000, 600000, 700000,
                                   800000, 900000, 950000, 990000, 999000, 999900, 999990, 999999};

typedef struct builder {
  pm_summary summary;
  pm_buffer counts; /* Of uint64_t: all that are not zero. */
} builder;

static void add_counts(builder *self, const pm_context *context) {
  pm_summary *summary = &self->summary;
  summary->count_count += context->records.count;
  PM_EACH (record, context->records) {
    summary->total = pm_count_add(summary->total, record->count);
    summary->max_count = PM_MAX(summary->max_count, record->count);
    if (record->count)
      memcpy(pm_buffer_extend(&self->counts, sizeof record->count), &record->count, sizeof record->count);
  }
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      add_counts(self, *child);
}

static void add_functions(builder *self, const pm_profile *profile) {
  self->summary.function_count = profile->roots.count;
  PM_EACH (root, profile->roots) {
    self->summary.max_function_count = PM_MAX(self->summary.max_function_count, (*root)->head);
    add_counts(self, *root);
  }
}

static void drop_context(pm_profile *merged, const pm_context *context) {
  if (!context->is_path) {
    pm_context *function = pm_profile_add(merged, context->name);
    function->head = pm_count_add(function->head, context->head);
    PM_EACH (record, context->records)
      PM_PUSH(merged->arena, function->records,
              (pm_record){.location = record->location, .count = record->count});
  }
  PM_EACH (child, context->children)
    drop_context(merged, *child);
}

/* Splitting by context lowers every count, so LLVM first adds up the contexts of each function. */
static void add_merged_functions(builder *self, const pm_profile *profile) {
  pm_profile *merged = pm_profile_new(pm_arena_new(), profile->names, profile->kind);
  PM_EACH (root, profile->roots)
    drop_context(merged, *root);
  PM_EACH (root, merged->roots)
    pm_records_sort(merged->arena, &(*root)->records);
  add_functions(self, merged);
  pm_arena_free(merged->arena);
}

/* A radix sort, as there can be tens of millions. Takes over `counts` and returns what the caller frees. */
static uint64_t *sort_counts(uint64_t *counts, size_t length, uint64_t largest) {
  enum { BITS = 11, MASK = (1 << BITS) - 1 };
  uint64_t *sorted = pm_checked(calloc(length + 1, sizeof *counts));
  for (unsigned shift = 0; shift < 64 && largest >> shift; shift += BITS) {
    size_t starts[MASK + 2] = {0};
    for (size_t i = 0; i < length; i++)
      starts[(counts[i] >> shift & MASK) + 1]++;
    for (size_t digit = 0; digit < MASK; digit++)
      starts[digit + 1] += starts[digit];
    for (size_t i = 0; i < length; i++)
      sorted[starts[counts[i] >> shift & MASK]++] = counts[i];
    uint64_t *spare = counts;
    counts = sorted;
    sorted = spare;
  }
  free(sorted);
  return counts;
}

pm_summary pm_summary_compute(pm_arena *arena, const pm_profile *profile) {
  builder self = {0};
  if (profile->kind.is_context_sensitive)
    add_merged_functions(&self, profile);
  else
    add_functions(&self, profile);

  size_t length = self.counts.size / sizeof(uint64_t), left = length;
  uint64_t *counts = sort_counts((void *)self.counts.data, length, self.summary.max_count);
  uint64_t sum = 0, smallest = 0;
  for (size_t i = 0; i < PM_LENGTH(cutoffs); i++) {
    uint64_t wanted = (uint64_t)((__uint128_t)self.summary.total * cutoffs[i] / 1000000);
    /* Equal counts are taken together. */
    while (left && (sum < wanted || counts[left - 1] == smallest)) {
      smallest = counts[--left];
      sum = pm_count_add(sum, smallest);
    }
    PM_PUSH(arena, self.summary.cutoffs, (pm_cutoff){cutoffs[i], smallest, length - left});
  }
  free(counts);
  return self.summary;
}

uint64_t pm_summary_threshold(const pm_summary *summary, uint64_t cutoff) {
  PM_EACH (entry, summary->cutoffs)
    if (entry->cutoff >= cutoff)
      return entry->min_count;
  return 0;
}

/* What ran must not come to look as if it never did. */
static void scale_down(uint64_t *count, double factor) {
  *count = PM_MAX(pm_count_scale(*count, factor), *count > 0);
}

static void scale_records(const pm_records *records, double factor) {
  PM_EACH (record, *records) {
    scale_down(&record->count, factor);
    PM_EACH (target, record->targets)
      scale_down(&target->count, factor);
  }
}

static void scale_context(pm_context *context, double factor) {
  scale_down(&context->total, factor);
  scale_down(&context->head, factor);
  scale_records(&context->records, factor);
  scale_records(&context->vtables, factor);
  PM_EACH (child, context->children)
    scale_context(*child, factor);
}

/* The limit leaves room for the sums of a function's contexts. */
void pm_profile_limit_counts(pm_profile *profile) {
  const uint64_t limit = UINT32_MAX / 4;
  pm_summary *summary = &profile->summary;
  if (summary->max_count <= UINT32_MAX)
    return;
  double factor = (double)limit / (double)summary->max_count;
  PM_EACH (root, profile->roots)
    scale_context(*root, factor);
  scale_down(&summary->total, factor);
  scale_down(&summary->max_count, factor);
  scale_down(&summary->max_function_count, factor);
  PM_EACH (cutoff, summary->cutoffs)
    scale_down(&cutoff->min_count, factor);
}
