#include "merge/binaries.h"

#include "match/identify.h"
#include "merge/sum.h"
#include "profile/unsorted.h"
#include "support/hash.h"

static void relabel(const pm_map *labels, const pm_name **name) {
  const pm_name *label = pm_map_get(labels, (*name)->guid);
  if (label)
    *name = label;
}

static void relabel_context(const pm_map *labels, pm_context *context) {
  relabel(labels, &context->name);
  PM_EACH (record, context->records)
    PM_EACH (target, record->targets)
      relabel(labels, &target->name);
  PM_EACH (child, context->children)
    relabel_context(labels, *child);
}

void pm_profile_relabel(pm_profile *profile, const pm_map *labels) {
  if (!labels->count)
    return;
  PM_EACH (root, profile->roots)
    relabel_context(labels, *root);
  pm_profile_sort(profile);
}

/* Of a binary that stored no shapes, the names of its sampled functions still tell a link what is not its
 * own. */
static void list_names(pm_arena *arena, const pm_context *context, pm_map *seen, pm_shapes *shapes) {
  void **slot = pm_map_slot(arena, seen, context->name->guid);
  if (!*slot)
    PM_PUSH(arena, shapes->list,
            *slot = pm_arena_copy(arena, &(pm_shape){.name = context->name}, sizeof(pm_shape)));
  PM_EACH (child, context->children)
    list_names(arena, *child, seen, shapes);
}

/* The labels that the binaries so far have used, and the same keyed also by where the function is written. */
typedef struct joiner {
  pm_arena *arena;
  pm_shaped_profile whole;
  pm_map taken, origins;
} joiner;

/* A function that two binaries have from one source keeps one name, and its samples add up. */
static pm_map choose_labels(const joiner *self, const pm_shapes *shapes) {
  pm_map labels = {0};
  PM_EACH (each, shapes->list) {
    const pm_shape *shape = *each;
    const pm_name *name = pm_shape_label(shape);
    bool is_shared = (shape->file || shape->checksum) &&
                     pm_map_get(&self->origins, pm_hash_add(name->guid, pm_shape_origin(shape)));
    if (shape->is_overridden || is_shared || !pm_map_get(&self->taken, name->guid))
      continue;
    const char *text = pm_arena_format(self->arena, "%u%c%s", self->whole.shapes.binaries.count + 1,
                                       PM_BINARY_MARK, pm_name_spelling(self->arena, name));
    *pm_map_slot(self->arena, &labels, name->guid) =
        (void *)pm_names_intern(self->whole.profile->names, text, strlen(text));
  }
  return labels;
}

static void add_binary(joiner *self, pm_shaped_profile *binary) {
  pm_shapes *all = &self->whole.shapes;
  pm_map seen = {0};
  if (!binary->shapes.list.count)
    PM_EACH (root, binary->profile->roots)
      list_names(self->arena, *root, &seen, &binary->shapes);
  pm_map labels = choose_labels(self, &binary->shapes);
  PM_EACH (each, binary->shapes.list) {
    pm_shape *shape = *each;
    const pm_name *label = pm_map_get(&labels, pm_shape_label(shape)->guid);
    shape->label = label ? label : shape->label;
    shape->binary = all->binaries.count;
    PM_PUSH(self->arena, all->list, shape);
    uint64_t guid = pm_shape_label(shape)->guid;
    *pm_map_slot(self->arena, &self->taken, guid) = shape;
    *pm_map_slot(self->arena, &self->origins, pm_hash_add(guid, pm_shape_origin(shape))) = shape;
  }
  PM_PUSH(self->arena, all->binaries, binary->shapes.binaries.items[0]);
  pm_profile_relabel(binary->profile, &labels);
  if (binary->profile != self->whole.profile)
    pm_profile_add_run(self->whole.profile, binary->profile, 1);
}

pm_shaped_profile pm_binaries_join(pm_binary_profiles binaries) {
  pm_profile *first = binaries.items->profile;
  joiner self = {first->arena, .whole = {first, {.has_probes = first->kind.has_probes}}};
  PM_EACH (binary, binaries)
    add_binary(&self, binary);
  return self.whole;
}

/* Takes the number of the binary off the shape's label, and notes in `plain` how to do so in the profile. */
static void unlabel(pm_names *names, pm_shape *shape, pm_map *plain) {
  const char *mark = shape->label && shape->label->text ? strchr(shape->label->text, PM_BINARY_MARK) : NULL;
  if (!mark)
    return;
  const pm_name *name = pm_names_intern(names, mark + 1, strlen(mark + 1));
  *pm_map_slot(names->arena, plain, shape->label->guid) = (void *)name;
  shape->label = name == pm_name_plain(shape->name) ? NULL : name;
}

pm_binary_profiles pm_binaries_split(pm_shaped_profile whole) {
  pm_arena *arena = whole.profile->arena;
  pm_binary_profiles binaries = {0};
  if (!whole.shapes.binaries.count)
    PM_PUSH(arena, whole.shapes.binaries, (pm_binary){.name = "", .has_identities = true});
  do {
    pm_binary *binary = &whole.shapes.binaries.items[binaries.count];
    PM_PUSH(arena, binaries,
            (pm_shaped_profile){pm_profile_new(arena, whole.profile->names, whole.profile->kind),
                                {whole.shapes.has_probes, .binaries = {binary, 1, 1}}});
  } while (binaries.count < whole.shapes.binaries.count);
  binaries.items->profile->symbols = whole.profile->symbols;

  /* A function that several binaries share goes with the first. */
  pm_map owners = {0}, plain = {0};
  PM_EACH (each, whole.shapes.list) {
    pm_shape *shape = *each;
    pm_shaped_profile *binary = &binaries.items[shape->binary];
    void **owner = pm_map_slot(arena, &owners, pm_shape_label(shape)->guid);
    *owner = *owner ? *owner : binary;
    unlabel(whole.profile->names, shape, &plain);
    shape->binary = 0;
    if (!pm_shape_is_only_a_name(shape))
      PM_PUSH(arena, binary->shapes.list, shape);
  }
  PM_EACH (root, whole.profile->roots) {
    const pm_shaped_profile *owner = pm_map_get(&owners, (*root)->name->guid);
    *pm_profile_add((owner ? owner : binaries.items)->profile, (*root)->name) = **root;
  }
  PM_EACH (binary, binaries)
    pm_profile_relabel(binary->profile, &plain);
  return binaries;
}
