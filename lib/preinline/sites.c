#include "preinline/sites.h"

#include <string.h>

#include "profile/unsorted.h"
#include "support/count.h"

/* The site's record after `previous`, which is NULL at first. */
static pm_record *next_record(pm_profile_kind kind, const pm_context *context, pm_location site,
                              const pm_record *previous) {
  const pm_records *records = &context->records;
  if (!kind.is_flow_sensitive)
    return previous ? NULL : pm_records_find(records, site);
  size_t index = previous ? (size_t)(previous - records->items) + 1 : pm_records_first_at(records, site);
  for (; index < records->count && records->items[index].location.offset == site.offset; index++)
    if (pm_location_equal(pm_base_location(kind, records->items[index].location), site))
      return &records->items[index];
  return NULL;
}

pm_site_counts pm_site_count(pm_profile_kind kind, const pm_context *context, pm_location site,
                             const pm_name *callee) {
  pm_site_counts counts = {0};
  for (const pm_record *record = NULL; (record = next_record(kind, context, site, record));) {
    counts.is_known = true;
    counts.count = pm_count_add(counts.count, record->count);
    PM_EACH (target, record->targets) {
      counts.calls = pm_count_add(counts.calls, target->count);
      if (target->name == callee)
        counts.callee_calls = pm_count_add(counts.callee_calls, target->count);
    }
  }
  return counts;
}

void pm_context_drop_duplicates(pm_arena *arena, pm_profile_kind kind, pm_context *host) {
  pm_records calls = {0};
  uint32_t kept = 0;
  PM_EACH (each, host->children) {
    pm_context *child = *each;
    if (!(child->attributes & PM_DUPLICATED_INTO_BASE)) {
      host->children.items[kept++] = child;
    } else if (!child->is_path) {
      pm_record *call = pm_records_add(arena, &calls, child->site);
      if (child->head)
        pm_record_add(arena, call, child->name)->count = child->head;
    }
  }
  host->children.count = kept;
  if (!calls.count)
    return;
  pm_records_append(arena, &host->records, &calls);
  pm_records_sort(arena, &host->records);
  PM_EACH (call, calls) {
    pm_site_counts counts = pm_site_count(kind, host, call->location, NULL);
    pm_record *record = pm_records_find(&host->records, call->location);
    record->count = pm_count_add(record->count, pm_count_subtract(counts.calls, counts.count));
  }
}

void pm_site_drop_target(pm_profile_kind kind, pm_context *context, pm_location site, const pm_name *callee) {
  for (pm_record *record = NULL; (record = next_record(kind, context, site, record));) {
    pm_target *target = pm_record_find(record, callee);
    if (target) {
      const pm_target *last = &record->targets.items[--record->targets.count];
      memmove(target, target + 1, (size_t)(last - target) * sizeof *target);
    }
  }
}

void pm_context_fold(pm_arena *arena, pm_profile_kind kind, pm_context *context) {
  if (!kind.is_flow_sensitive)
    return;
  PM_EACH (record, context->records)
    record->location = pm_base_location(kind, record->location);
  pm_records_sort(arena, &context->records);
  PM_EACH (child, context->children)
    pm_context_fold(arena, kind, *child);
}
