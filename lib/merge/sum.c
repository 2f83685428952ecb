#include "merge/sum.h"

#include "preinline/sites.h"
#include "profile/edit.h"
#include "support/count.h"

typedef struct merger {
  pm_arena *arena;
  double weight;
  pm_map known; /* By GUID: a context that has the function's checksum. */
  uint64_t left_out;
} merger;

static void note_checksums(merger *self, pm_context *context) {
  if (context->checksum)
    *pm_map_slot(self->arena, &self->known, context->name->guid) = context;
  PM_EACH (child, context->children)
    note_checksums(self, *child);
}

static bool fits(merger *self, const pm_context *context) {
  const pm_context *known = pm_map_get(&self->known, context->name->guid);
  if (!known || !context->checksum || known->checksum == context->checksum)
    return true;
  self->left_out = pm_count_add(self->left_out, pm_context_samples(context));
  return false;
}

static void merge(merger *self, pm_context *into, bool is_new, const pm_context *from) {
  bool is_path = from->is_path && (is_new || into->is_path);
  pm_context own = *from;
  own.children.count = 0;
  pm_context_merge(self->arena, into, &own, self->weight);
  into->is_path = is_path;
  PM_EACH (entry, from->children) {
    const pm_context *child = *entry;
    if (!fits(self, child))
      continue;
    bool is_new_child = !pm_context_find(into, child->site, child->name);
    merge(self, pm_context_add(self->arena, into, child->site, child->name), is_new_child, child);
  }
}

uint64_t pm_profile_add_run(pm_profile *into, const pm_profile *from, double weight) {
  merger self = {.arena = into->arena, .weight = weight};
  PM_EACH (root, into->roots)
    note_checksums(&self, *root);
  PM_EACH (root, from->roots) {
    if (!fits(&self, *root))
      continue;
    bool is_new = !pm_profile_find(into, (*root)->name);
    merge(&self, pm_profile_add(into, (*root)->name), is_new, *root);
  }
  into->kind.is_flow_sensitive |= from->kind.is_flow_sensitive;
  into->kind.has_unique_names |= from->kind.has_unique_names;
  return self.left_out;
}

/* A context-sensitive total leaves out the children, and each call is also a target in its caller. */
static void separate_contexts(pm_profile *profile, pm_context *context) {
  PM_EACH (child, context->children) {
    context->total = pm_count_subtract(context->total, (*child)->total);
    (*child)->head = pm_context_entry_count(*child, profile->kind.has_probes);
  }
  pm_context_drop_duplicates(profile->arena, profile->kind, context);
  PM_EACH (each, context->children) {
    pm_context *child = *each;
    pm_record_add_calls(profile->arena, pm_records_add(profile->arena, &context->records, child->site),
                        child->name, child->head);
    child->attributes = child->attributes & PM_SHOULD_BE_INLINED ? 0 : PM_WAS_INLINED;
    separate_contexts(profile, child);
  }
}

void pm_profile_make_context_sensitive(pm_profile *profile) {
  if (!profile->kind.is_context_sensitive)
    PM_EACH (root, profile->roots)
      separate_contexts(profile, *root);
  profile->kind.is_context_sensitive = true;
  profile->kind.is_preinlined = false;
}
