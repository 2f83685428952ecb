#include "profile/profile.h"

#include "support/count.h"

pm_profile *pm_profile_new(pm_arena *arena, pm_names *names, pm_profile_kind kind) {
  pm_profile *profile = PM_NEW(arena, pm_profile, 1);
  *profile = (pm_profile){.arena = arena, .names = names, .kind = kind};
  return profile;
}

static pm_context *new_context(pm_arena *arena, pm_location site, const pm_name *name) {
  pm_context *context = PM_NEW(arena, pm_context, 1);
  context->name = name;
  context->site = site;
  return context;
}

pm_context *pm_profile_find(const pm_profile *profile, const pm_name *name) {
  return pm_map_get(&profile->roots_by_guid, name->guid);
}

pm_context *pm_profile_add(pm_profile *profile, const pm_name *name) {
  void **slot = pm_map_slot(profile->arena, &profile->roots_by_guid, name->guid);
  if (!*slot) {
    *slot = new_context(profile->arena, (pm_location){0}, name);
    PM_PUSH(profile->arena, profile->roots, *slot);
  }
  return *slot;
}

/* The first index that `is_before` does not hold for, trying the end first. */
static inline uint32_t search(const void *items, uint32_t count, const void *key,
                              bool is_before(const void *items, uint32_t index, const void *key)) {
  if (!count || is_before(items, count - 1, key))
    return count;
  uint32_t low = 0, high = count - 1;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (is_before(items, middle, key))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

typedef struct child_key {
  uint64_t site, guid;
} child_key;

static bool child_is_before(const void *items, uint32_t index, const void *key) {
  const pm_context *child = ((pm_context *const *)items)[index];
  const child_key *wanted = key;
  uint64_t site = pm_location_key(child->site);
  return site != wanted->site ? site < wanted->site : child->name->guid < wanted->guid;
}

static uint32_t child_index(const pm_context *parent, pm_location site, uint64_t guid) {
  child_key key = {pm_location_key(site), guid};
  return search(parent->children.items, parent->children.count, &key, child_is_before);
}

uint32_t pm_context_first_at(const pm_context *parent, pm_location site) {
  return child_index(parent, site, 0);
}

pm_context *pm_context_find(const pm_context *parent, pm_location site, const pm_name *name) {
  uint32_t index = child_index(parent, site, name->guid);
  pm_context *child = index < parent->children.count ? parent->children.items[index] : NULL;
  return child && child->name == name && pm_location_equal(child->site, site) ? child : NULL;
}

pm_context *pm_context_add(pm_arena *arena, pm_context *parent, pm_location site, const pm_name *name) {
  pm_context *child = pm_context_find(parent, site, name);
  if (!child) {
    uint32_t index = child_index(parent, site, name->guid);
    *PM_INSERT(arena, parent->children, index) = child = new_context(arena, site, name);
  }
  return child;
}

static bool record_is_before(const void *items, uint32_t index, const void *key) {
  return pm_location_key(((const pm_record *)items)[index].location) <
         pm_location_key(*(const pm_location *)key);
}

uint32_t pm_records_first_at(const pm_records *records, pm_location location) {
  return search(records->items, records->count, &location, record_is_before);
}

pm_record *pm_records_find(const pm_records *records, pm_location location) {
  uint32_t index = pm_records_first_at(records, location);
  bool found = index < records->count && pm_location_equal(records->items[index].location, location);
  return found ? &records->items[index] : NULL;
}

pm_record *pm_records_add(pm_arena *arena, pm_records *records, pm_location location) {
  uint32_t index = pm_records_first_at(records, location);
  if (index == records->count || !pm_location_equal(records->items[index].location, location))
    PM_INSERT(arena, *records, index)->location = location;
  return &records->items[index];
}

static bool target_is_before(const void *items, uint32_t index, const void *key) {
  return ((const pm_target *)items)[index].name->guid < ((const pm_name *)key)->guid;
}

pm_target *pm_record_find(const pm_record *record, const pm_name *name) {
  uint32_t index = search(record->targets.items, record->targets.count, name, target_is_before);
  bool found = index < record->targets.count && record->targets.items[index].name == name;
  return found ? &record->targets.items[index] : NULL;
}

pm_target *pm_record_add(pm_arena *arena, pm_record *record, const pm_name *name) {
  uint32_t index = search(record->targets.items, record->targets.count, name, target_is_before);
  if (index == record->targets.count || record->targets.items[index].name != name)
    PM_INSERT(arena, record->targets, index)->name = name;
  return &record->targets.items[index];
}

uint64_t pm_context_entry_count(const pm_context *context, bool has_probes) {
  const pm_record *first = context->records.count ? context->records.items : NULL;
  if (has_probes && first && first->location.offset == 1) {
    /* A flow-sensitive profile spreads one probe over several discriminators. */
    uint64_t sum = 0;
    for (uint32_t i = 0; i < context->records.count && first[i].location.offset == 1; i++)
      sum = pm_count_add(sum, first[i].count);
    if (sum)
      return sum;
  }
  if (context->head)
    return context->head;
  if (!context->children.count)
    return first ? first->count : 0;
  pm_location site = context->children.items[0]->site;
  if (first && pm_location_key(first->location) < pm_location_key(site))
    return first->count;
  uint64_t sum = 0;
  PM_EACH (child, context->children) {
    if (!pm_location_equal((*child)->site, site))
      break;
    sum = pm_count_add(sum, pm_context_entry_count(*child, has_probes));
  }
  return sum;
}
