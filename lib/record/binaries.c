#include "record/binaries.h"

#include "match/identify.h"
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

static const pm_name *make_label(pm_recording *recording, const pm_name *name) {
  const char *text = pm_arena_format(recording->arena, "%u%c%s", recording->shapes.binaries.count + 1,
                                     PM_BINARY_MARK, pm_name_spelling(recording->arena, name));
  return pm_names_intern(&recording->names, text, strlen(text));
}

/* A run that is appended keeps the labels that its binary had. Returns whether it had any shapes. */
static bool recall_labels(pm_recording *recording, const char *binary, pm_map *labels) {
  const pm_shapes *earlier = &recording->earlier_shapes;
  bool is_known = false;
  PM_EACH (shape, earlier->list) {
    if (strcmp(earlier->binaries.items[(*shape)->binary].name, binary) != 0)
      continue;
    is_known = true;
    const char *mark = (*shape)->label ? strchr((*shape)->label->text, PM_BINARY_MARK) : NULL;
    if (mark)
      *pm_map_slot(recording->arena, labels, pm_guid(mark + 1, strlen(mark + 1))) = (void *)(*shape)->label;
  }
  return is_known;
}

/* A function that two binaries have from one source keeps one name, and its samples add up. */
static void choose_labels(pm_recording *recording, const pm_shapes *shapes, pm_map *labels) {
  pm_map taken = {0}, origins = {0};
  PM_EACH (shape, recording->shapes.list) {
    uint64_t guid = pm_shape_label(*shape)->guid;
    *pm_map_slot(recording->arena, &taken, guid) = *shape;
    *pm_map_slot(recording->arena, &origins, pm_hash_add(guid, pm_shape_origin(*shape))) = *shape;
  }
  PM_EACH (each, shapes->list) {
    const pm_shape *shape = *each;
    const pm_name *name = pm_shape_label(shape);
    bool is_shared = (shape->file || shape->checksum) &&
                     pm_map_get(&origins, pm_hash_add(name->guid, pm_shape_origin(shape)));
    if (!shape->is_overridden && !is_shared && pm_map_get(&taken, name->guid))
      *pm_map_slot(recording->arena, labels, name->guid) = (void *)make_label(recording, name);
  }
}

void pm_recording_add_shapes(pm_recording *recording, const char *path, pm_shapes *shapes,
                             pm_profile *profile) {
  pm_arena *arena = recording->arena;
  pm_binary binary = shapes->binaries.count ? shapes->binaries.items[0] : (pm_binary){.has_identities = true};
  binary.name = basename(path);
  pm_map labels = {0}, seen = {0};
  if (!shapes->list.count && profile)
    PM_EACH (root, profile->roots)
      list_names(arena, *root, &seen, shapes);
  if (!recall_labels(recording, binary.name, &labels))
    choose_labels(recording, shapes, &labels);
  PM_EACH (each, shapes->list) {
    pm_shape *shape = *each;
    const pm_name *label = pm_map_get(&labels, pm_shape_label(shape)->guid);
    shape->label = label ? label : shape->label;
    shape->binary = recording->shapes.binaries.count;
    PM_PUSH(arena, recording->shapes.list, shape);
  }
  PM_PUSH(arena, recording->shapes.binaries, binary);
  if (!labels.count || !profile)
    return;
  PM_EACH (root, profile->roots)
    relabel_context(&labels, *root);
  pm_profile_sort(profile);
}
