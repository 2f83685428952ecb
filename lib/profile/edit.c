#include "profile/edit.h"

#include "support/count.h"

static bool is_empty(const pm_context *context) {
  return !context->total && !context->head && !context->records.count && !context->vtables.count &&
         !context->children.count;
}

/* In these three, `rest` is NULL unless counts are taken from it. It has all that `from` has. */
static void transfer_count(uint64_t *into, uint64_t from, uint64_t *rest, double factor) {
  uint64_t amount = pm_count_scale(from, factor);
  if (rest) {
    amount = PM_MIN(amount, *rest);
    *rest -= amount;
  }
  *into = pm_count_add(*into, amount);
}

static void transfer_records(pm_arena *arena, pm_records *into, const pm_records *from, pm_records *rest,
                             double factor) {
  PM_RESERVE(arena, *into, from->count);
  for (uint32_t i = 0; i < from->count; i++) {
    const pm_record *source = &from->items[i];
    pm_record *record = pm_records_add(arena, into, source->location), *left = rest ? &rest->items[i] : NULL;
    transfer_count(&record->count, source->count, left ? &left->count : NULL, factor);
    PM_RESERVE(arena, record->targets, source->targets.count);
    for (uint32_t j = 0; j < source->targets.count; j++) {
      const pm_target *target = &source->targets.items[j];
      transfer_count(&pm_record_add(arena, record, target->name)->count, target->count,
                     left ? &left->targets.items[j].count : NULL, factor);
    }
  }
}

static void transfer_own(pm_arena *arena, pm_context *into, const pm_context *from, pm_context *rest,
                         double factor) {
  into->is_path = from->is_path && (into->is_path || is_empty(into));
  into->attributes |= from->attributes;
  if (!into->checksum)
    into->checksum = from->checksum;
  transfer_count(&into->total, from->total, rest ? &rest->total : NULL, factor);
  transfer_count(&into->head, from->head, rest ? &rest->head : NULL, factor);
  transfer_records(arena, &into->records, &from->records, rest ? &rest->records : NULL, factor);
  transfer_records(arena, &into->vtables, &from->vtables, rest ? &rest->vtables : NULL, factor);
}

void pm_context_move(pm_arena *arena, pm_context *into, const pm_context *whole, pm_context *rest,
                     double fraction) {
  transfer_own(arena, into, whole, rest, fraction);
  PM_RESERVE(arena, into->children, whole->children.count);
  for (uint32_t i = 0; i < whole->children.count; i++) {
    const pm_context *child = whole->children.items[i];
    pm_context_move(arena, pm_context_add(arena, into, child->site, child->name), child,
                    rest ? rest->children.items[i] : NULL, fraction);
  }
}

void pm_records_merge(pm_arena *arena, pm_records *into, const pm_records *from, double factor) {
  transfer_records(arena, into, from, NULL, factor);
}

void pm_context_merge(pm_arena *arena, pm_context *into, const pm_context *from, double factor) {
  pm_context_move(arena, into, from, NULL, factor);
}

void pm_context_absorb(pm_arena *arena, pm_context *into, pm_context *from) {
  if (is_empty(into)) {
    pm_location site = into->site;
    const pm_name *name = into->name;
    from->attributes |= into->attributes;
    from->checksum = into->checksum ? into->checksum : from->checksum;
    *into = *from;
    into->site = site;
    into->name = name;
    return;
  }
  transfer_own(arena, into, from, NULL, 1);
  PM_EACH (child, from->children)
    pm_context_absorb(arena, pm_context_add(arena, into, (*child)->site, (*child)->name), *child);
}

void pm_record_add_calls(pm_arena *arena, pm_record *record, const pm_name *callee, uint64_t count) {
  pm_target *target = pm_record_add(arena, record, callee);
  target->count = pm_count_add(target->count, count);
  uint64_t calls = 0;
  PM_EACH (each, record->targets)
    calls = pm_count_add(calls, each->count);
  record->count = PM_MAX(record->count, calls);
}

uint64_t pm_records_samples(const pm_records *records) {
  uint64_t sum = 0;
  PM_EACH (record, *records)
    sum = pm_count_add(sum, record->count);
  return sum;
}

uint64_t pm_context_samples(const pm_context *context) {
  uint64_t sum = pm_records_samples(&context->records);
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      sum = pm_count_add(sum, pm_context_samples(*child));
  return sum;
}

uint64_t pm_profile_samples(const pm_profile *profile) {
  uint64_t sum = 0;
  PM_EACH (root, profile->roots)
    sum = pm_count_add(sum, pm_context_samples(*root));
  return sum;
}
