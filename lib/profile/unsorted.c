#include "profile/unsorted.h"

#include <string.h>

#include "profile/edit.h"
#include "support/count.h"
#include "support/hash.h"

#define APPEND_ALL(arena, into, from)                                                         \
  do {                                                                                        \
    if ((from).count) {                                                                       \
      PM_RESERVE(arena, into, (size_t)(into).count + (from).count);                           \
      memcpy((into).items + (into).count, (from).items, (from).count * sizeof *(from).items); \
      (into).count += (from).count;                                                           \
    }                                                                                         \
  } while (0)

pm_context *pm_context_append(pm_arena *arena, pm_context *parent, pm_location site, const pm_name *name) {
  pm_context *child = PM_NEW(arena, pm_context, 1);
  child->name = name;
  child->site = site;
  PM_PUSH(arena, parent->children, child);
  return child;
}

void pm_records_append(pm_arena *arena, pm_records *into, const pm_records *from) {
  APPEND_ALL(arena, *into, *from);
}

pm_context *pm_profile_follow(pm_profile *profile, pm_arena *scratch, pm_map *known, pm_context *parent,
                              pm_location site, const pm_name *name) {
  const uint64_t frame[] = {(uintptr_t)parent, pm_location_key(site), name->guid};
  void **slot = pm_map_slot(scratch, known, pm_hash_bytes(frame, sizeof frame));
  if (!*slot) {
    pm_context *context =
        parent ? pm_context_append(profile->arena, parent, site, name) : pm_profile_add(profile, name);
    context->is_path = true;
    *slot = context;
  }
  return *slot;
}

/* Sorts, folds equal neighbours into the first of them, and returns how many items are left. */
static inline uint32_t sort_and_fold(pm_arena *arena, void *items, uint32_t count, size_t size,
                                     int compare(const void *, const void *),
                                     void fold(pm_arena *, void *into, const void *from)) {
  char *bytes = items;
  uint32_t kept = 1;
  while (kept < count && compare(bytes + (kept - 1) * size, bytes + kept * size) < 0)
    kept++;
  if (kept >= count)
    return count;
  qsort(items, count, size, compare);
  kept = 1;
  for (uint32_t i = 1; i < count; i++)
    if (compare(bytes + (kept - 1) * size, bytes + i * size))
      memmove(bytes + kept++ * size, bytes + i * size, size);
    else
      fold(arena, bytes + (kept - 1) * size, bytes + i * size);
  return kept;
}

#define SORT_AND_FOLD(arena, vector, compare, fold) \
  ((vector).count =                                 \
       sort_and_fold(arena, (vector).items, (vector).count, sizeof *(vector).items, compare, fold))

static int compare_targets(const void *a, const void *b) {
  return PM_COMPARE(((const pm_target *)a)->name->guid, ((const pm_target *)b)->name->guid);
}

static void fold_targets(pm_arena *, void *into, const void *from) {
  pm_target *target = into;
  target->count = pm_count_add(target->count, ((const pm_target *)from)->count);
}

static int compare_records(const void *a, const void *b) {
  return PM_COMPARE(pm_location_key(((const pm_record *)a)->location),
                    pm_location_key(((const pm_record *)b)->location));
}

static void fold_records(pm_arena *arena, void *into, const void *from) {
  pm_record *record = into;
  const pm_record *repeat = from;
  record->count = pm_count_add(record->count, repeat->count);
  APPEND_ALL(arena, record->targets, repeat->targets);
}

void pm_records_sort(pm_arena *arena, pm_records *records) {
  SORT_AND_FOLD(arena, *records, compare_records, fold_records);
  PM_EACH (record, *records)
    SORT_AND_FOLD(arena, record->targets, compare_targets, fold_targets);
}

static int compare_children(const void *a, const void *b) {
  const pm_context *left = *(pm_context *const *)a, *right = *(pm_context *const *)b;
  int by_site = PM_COMPARE(pm_location_key(left->site), pm_location_key(right->site));
  return by_site ? by_site : PM_COMPARE(left->name->guid, right->name->guid);
}

static void fold_children(pm_arena *arena, void *into, const void *from) {
  pm_context *context = *(pm_context **)into;
  const pm_context *repeat = *(pm_context *const *)from;
  context->total = pm_count_add(context->total, repeat->total);
  context->head = pm_count_add(context->head, repeat->head);
  context->checksum = PM_MAX(context->checksum, repeat->checksum);
  context->attributes |= repeat->attributes;
  context->is_path &= repeat->is_path;
  pm_records_append(arena, &context->records, &repeat->records);
  pm_records_append(arena, &context->vtables, &repeat->vtables);
  APPEND_ALL(arena, context->children, repeat->children);
}

void pm_context_sort(pm_arena *arena, pm_context *context) {
  pm_records_sort(arena, &context->records);
  pm_records_sort(arena, &context->vtables);
  SORT_AND_FOLD(arena, context->children, compare_children, fold_children);
  PM_EACH (child, context->children)
    pm_context_sort(arena, *child);
}

void pm_profile_sort(pm_profile *profile) {
  typeof(profile->roots) roots = profile->roots;
  memset(&profile->roots, 0, sizeof profile->roots);
  profile->roots_by_guid = (pm_map){0};
  PM_EACH (root, roots) {
    pm_context_sort(profile->arena, *root);
    pm_context_absorb(profile->arena, pm_profile_add(profile, (*root)->name), *root);
  }
}
