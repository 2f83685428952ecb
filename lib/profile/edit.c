#include "profile/edit.h"

#include "support/count.h"

typedef struct transfer {
  pm_arena *arena;
  double factor;
  bool takes; /* Only then is `from` written to. */
} transfer;

static void transfer_count(const transfer *how, uint64_t *into, uint64_t *from) {
  uint64_t amount = pm_count_scale(*from, how->factor);
  if (how->takes) {
    amount = PM_MIN(amount, *from);
    *from -= amount;
  }
  *into = pm_count_add(*into, amount);
}

static void transfer_records(const transfer *how, pm_records *into, const pm_records *from) {
  PM_RESERVE(how->arena, *into, from->count);
  PM_EACH (source, *from) {
    pm_record *record = pm_records_add(how->arena, into, source->location);
    transfer_count(how, &record->count, &source->count);
    PM_RESERVE(how->arena, record->targets, source->targets.count);
    PM_EACH (target, source->targets)
      transfer_count(how, &pm_record_add(how->arena, record, target->name)->count, &target->count);
  }
}

static void transfer_context(const transfer *how, pm_context *into, pm_context *from) {
  bool is_new = !into->total && !into->head && !into->records.count && !into->children.count;
  into->is_path = from->is_path && (into->is_path || is_new);
  into->attributes |= from->attributes;
  if (!into->checksum)
    into->checksum = from->checksum;
  transfer_count(how, &into->total, &from->total);
  transfer_count(how, &into->head, &from->head);
  transfer_records(how, &into->records, &from->records);
  transfer_records(how, &into->vtables, &from->vtables);
  PM_RESERVE(how->arena, into->children, from->children.count);
  PM_EACH (child, from->children)
    transfer_context(how, pm_context_add(how->arena, into, (*child)->site, (*child)->name), *child);
}

void pm_records_merge(pm_arena *arena, pm_records *into, const pm_records *from, double factor) {
  transfer_records(&(transfer){arena, factor, false}, into, from);
}

void pm_context_merge(pm_arena *arena, pm_context *into, const pm_context *from, double factor) {
  transfer_context(&(transfer){arena, factor, false}, into, (pm_context *)from);
}

void pm_context_move(pm_arena *arena, pm_context *into, pm_context *from, double fraction) {
  transfer_context(&(transfer){arena, fraction, true}, into, from);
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

static void update_totals(pm_context *context, bool is_nested) {
  context->total = pm_records_samples(&context->records);
  PM_EACH (child, context->children) {
    update_totals(*child, is_nested);
    if (is_nested)
      context->total = pm_count_add(context->total, (*child)->total);
  }
}

void pm_profile_update_totals(pm_profile *profile) {
  PM_EACH (root, profile->roots)
    update_totals(*root, !profile->kind.is_context_sensitive);
}
