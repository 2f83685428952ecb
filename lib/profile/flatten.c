#include "profile/flatten.h"

#include "profile/edit.h"
#include "profile/unsorted.h"
#include "support/count.h"

typedef PM_VECTOR(const pm_context *) context_list;

static void cover_targets(pm_record *record) {
  uint64_t calls = 0;
  PM_EACH (target, record->targets)
    calls = pm_count_add(calls, target->count);
  record->count = PM_MAX(record->count, calls);
}

/* Lists the contexts of each function under its GUID, and gives it a root in `flat`. */
static void group(pm_arena *arena, pm_map *groups, pm_profile *flat, const pm_context *context) {
  void **slot = pm_map_slot(arena, groups, context->name->guid);
  if (!*slot) {
    *slot = PM_NEW(arena, context_list, 1);
    pm_profile_add(flat, context->name);
  }
  context_list *list = *slot;
  PM_PUSH(arena, *list, context);
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      group(arena, groups, flat, *child);
}

/* Appends a context's records, with its children as calls. */
static void append_records(pm_arena *scratch, pm_records *all, const pm_context *context,
                           pm_profile_kind kind) {
  pm_records records = {0};
  pm_records_merge(scratch, &records, &context->records, 1);
  PM_EACH (each, context->children) {
    const pm_context *child = *each;
    const pm_record *own = pm_records_find(&context->records, child->site);
    if (kind.is_context_sensitive && own && pm_record_find(own, child->name))
      continue;
    pm_record call = {.location = child->site};
    pm_record_add(scratch, &call, child->name)->count = pm_context_entry_count(child, kind.has_probes);
    PM_PUSH(scratch, records, call);
  }
  if (records.count > context->records.count) {
    pm_records_sort(scratch, &records);
    PM_EACH (record, records) {
      uint32_t first = pm_context_first_at(context, record->location);
      bool has_child = first < context->children.count &&
                       pm_location_equal(context->children.items[first]->site, record->location);
      if (has_child)
        cover_targets(record);
    }
  }
  pm_records_append(scratch, all, &records);
}

static void add_up(pm_arena *arena, pm_arena *scratch, pm_context *sum, const context_list *contexts,
                   const pm_profile *profile) {
  const pm_context *root = pm_profile_find(profile, sum->name), *hottest = NULL;
  pm_records records = {0}, vtables = {0};
  sum->is_path = true;
  PM_EACH (each, *contexts) {
    const pm_context *context = *each;
    sum->is_path &= context->is_path;
    bool has_head = context == root || context->head || context->is_path;
    sum->head = pm_count_add(sum->head, has_head ? context->head
                                                 : pm_context_entry_count(context, profile->kind.has_probes));
    if (context->checksum && (!hottest || context->total > hottest->total))
      hottest = context;
    append_records(scratch, &records, context, profile->kind);
    pm_records copy = {0};
    pm_records_merge(scratch, &copy, &context->vtables, 1);
    pm_records_append(scratch, &vtables, &copy);
  }
  pm_records_sort(scratch, &records);
  pm_records_sort(scratch, &vtables);
  pm_records_merge(arena, &sum->records, &records, 1);
  pm_records_merge(arena, &sum->vtables, &vtables, 1);
  sum->checksum = hottest ? hottest->checksum : 0;
  sum->total = pm_records_samples(&sum->records);
}

static pm_profile *flatten(pm_arena *arena, const pm_profile *profile, bool may_share) {
  pm_profile *flat = pm_profile_new(arena, profile->names, profile->kind);
  flat->kind.is_context_sensitive = flat->kind.is_preinlined = false;
  flat->symbols = profile->symbols;
  flat->summary = profile->summary;
  pm_arena *lists = pm_arena_new(), *scratch = pm_arena_new();
  pm_map groups = {0};
  pm_map_reserve(lists, &groups, profile->roots.count);
  pm_map_reserve(arena, &flat->roots_by_guid, profile->roots.count);
  PM_EACH (root, profile->roots)
    group(lists, &groups, flat, *root);
  PM_EACH (sum, flat->roots) {
    const context_list *contexts = pm_map_get(&groups, (*sum)->name->guid);
    const pm_context *only = pm_profile_find(profile, (*sum)->name);
    if (may_share && contexts->count == 1 && only && !only->children.count) {
      **sum = *only;
      (*sum)->total = pm_records_samples(&only->records);
      continue;
    }
    add_up(arena, scratch, *sum, contexts, profile);
    pm_arena_reset(scratch);
  }
  pm_arena_free(lists);
  pm_arena_free(scratch);
  return flat;
}

pm_profile *pm_profile_flatten(pm_arena *arena, const pm_profile *profile) {
  return flatten(arena, profile, false);
}

pm_profile *pm_profile_flatten_sharing(pm_arena *arena, const pm_profile *profile) {
  return flatten(arena, profile, true);
}
