#include "record/merge.h"

#include "profile/edit.h"
#include "support/count.h"
#include "support/hash.h"

typedef struct merger {
  pm_arena *arena;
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
  pm_context_merge(self->arena, into, &own, 1);
  into->is_path = is_path;
  PM_EACH (entry, from->children) {
    const pm_context *child = *entry;
    if (!fits(self, child))
      continue;
    bool is_new_child = !pm_context_find(into, child->site, child->name);
    merge(self, pm_context_add(self->arena, into, child->site, child->name), is_new_child, child);
  }
}

uint64_t pm_profile_add_run(pm_profile *into, const pm_profile *from) {
  merger self = {.arena = into->arena};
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

static uint64_t shape_key(const pm_shape *shape) {
  return pm_hash_add(pm_hash_add(shape->name->guid, pm_shape_label(shape)->guid), shape->checksum);
}

static uint32_t find_binary(pm_arena *arena, pm_shapes *shapes, pm_binary binary, uint32_t among) {
  for (uint32_t i = 0; i < among; i++)
    if (!strcmp(shapes->binaries.items[i].name, binary.name))
      return i;
  PM_PUSH(arena, shapes->binaries, binary);
  return shapes->binaries.count - 1;
}

uint32_t pm_shapes_add_run(pm_arena *arena, pm_shapes *into, const pm_shapes *from) {
  pm_map anywhere = {0}, known = {0};
  PM_EACH (shape, into->list) {
    *pm_map_slot(arena, &anywhere, shape_key(*shape)) = *shape;
    *pm_map_slot(arena, &known, shape_key(*shape) + (*shape)->binary) = *shape;
  }
  uint32_t moved = 0, *binaries = PM_NEW(arena, uint32_t, from->binaries.count), among = into->binaries.count;
  for (uint32_t i = 0; i < from->binaries.count; i++)
    binaries[i] = find_binary(arena, into, from->binaries.items[i], among);
  PM_EACH (each, from->list) {
    const pm_shape *same = pm_map_get(&anywhere, shape_key(*each));
    moved += same && same->line != (*each)->line && same->file == (*each)->file;
    pm_shape *copy = pm_arena_copy(arena, *each, sizeof **each);
    copy->binary = binaries[copy->binary];
    if (!pm_map_get(&known, shape_key(copy) + copy->binary))
      PM_PUSH(arena, into->list, copy);
  }
  into->has_probes |= from->has_probes;
  return moved;
}
