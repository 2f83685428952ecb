/* The old shapes say which functions shared a name in the profiled binary. For the names that they lack, the
 * new program is the best guess. */
#include "match/twin_sets.h"

#include <string.h>

#include "names/suffixes.h"

typedef struct finder {
  pm_arena *arena;
  const pm_profile *profile;
  const bool *is_used;
  const pm_identify_options *options;
  pm_twin_sets sets;
  pm_map old_labels, folds;
} finder;

static pm_twin_set *set_for(finder *self, pm_map *map, uint64_t key) {
  void **slot = pm_map_slot(self->arena, map, key);
  return *slot = *slot ? *slot : PM_NEW(self->arena, pm_twin_set, 1);
}

static void add_member(finder *self, pm_twin_set *set, const pm_name *name, const pm_shape *shape) {
  void **slot = pm_map_slot(self->arena, &self->sets.by_name, name->guid);
  if (*slot)
    return;
  *slot = pm_arena_copy(self->arena, &(pm_twin){name, shape, set, 0}, sizeof(pm_twin));
  PM_PUSH(self->arena, set->members, *slot);
}

static void add_folded(finder *self, const pm_shape *shape, uint64_t fold) {
  pm_twin_set *set = set_for(self, &self->folds, fold);
  set->is_folded = true;
  add_member(self, set, shape->name, shape);
  void **slot = pm_map_slot(self->arena, &self->sets.by_label, pm_shape_label(shape)->guid);
  *slot = *slot ? *slot : set;
}

static void add_labelled(finder *self, const pm_shape *shape, const pm_name *label) {
  if (label && label != shape->name && self->is_used[label->index])
    add_member(self, set_for(self, &self->sets.by_label, label->guid), shape->name, shape);
}

/* The function whose own name is the label of others. */
static void add_namesake(finder *self, const pm_name *name, const pm_shape *shape) {
  pm_twin_set *set = pm_map_get(&self->sets.by_label, name->guid);
  if (set && (!shape || !shape->label))
    add_member(self, set, name, shape);
}

static void add_old(finder *self, const pm_shapes *shapes) {
  pm_map_reserve(self->arena, &self->sets.shapes, shapes->list.count);
  pm_map_reserve(self->arena, &self->old_labels, shapes->list.count);
  PM_EACH (each, shapes->list) {
    pm_shape *shape = *each;
    if (shape->is_overridden)
      continue;
    *pm_map_slot(self->arena, &self->sets.shapes, shape->name->guid) = shape;
    *pm_map_slot(self->arena, &self->old_labels, pm_shape_label(shape)->guid) = shape;
    if (shape->fold)
      add_folded(self, shape, shape->fold);
  }
  PM_EACH (shape, shapes->list)
    if (!(*shape)->is_overridden)
      add_labelled(self, *shape, pm_shape_label(*shape));
  PM_EACH (shape, shapes->list)
    if (!(*shape)->is_overridden)
      add_namesake(self, (*shape)->name, *shape);
}

static const pm_name *unless_old(const finder *self, const pm_name *label) {
  return label && !pm_map_get(&self->old_labels, label->guid) ? label : NULL;
}

static const pm_name *existing_name(const finder *self, const char *text) {
  const pm_name *name = text ? pm_map_get(&self->profile->names->by_guid, pm_guid(text, strlen(text))) : NULL;
  return name && self->is_used[name->index] ? name : NULL;
}

static bool has_unique_names(const finder *self) {
  PM_EACH (function, self->options->program->functions) {
    const pm_name *name = (*function)->name;
    if (self->is_used[pm_name_plain(name)->index] && name->text && strstr(name->text, PM_UNIQUE_SUFFIX))
      return true;
  }
  return self->profile->kind.has_unique_names;
}

/* The profiled binary was built without unique names, and this one has them. The copies of one function from
 * a header are no twins, and are left to the matcher. */
static void add_formerly_shared(finder *self) {
  pm_map firsts = {0}, shared = {0};
  for (int pass = 0; pass < 2; pass++)
    PM_EACH (function, self->options->program->functions) {
      const pm_shape *shape = (*function)->shape;
      pm_former_names former =
          shape ? pm_name_without_unique_suffix(self->arena, shape->name) : (pm_former_names){0};
      const pm_name *label = existing_name(self, former.in_cxx);
      label = unless_old(self, label ? label : existing_name(self, former.in_c));
      if (!label)
        continue;
      const pm_shape *first = pm_map_get(&firsts, label->guid);
      if (!first)
        *pm_map_slot(self->arena, &firsts, label->guid) = (void *)shape;
      else if (pm_shape_origin(first) != pm_shape_origin(shape))
        *pm_map_slot(self->arena, &shared, label->guid) = self;
      if (pass && pm_map_get(&shared, label->guid))
        add_labelled(self, shape, label);
    }
}

/* Equal code was one function in the old binary too, unless the profile has different counts for two of them.
 */
static void guess_folds(finder *self) {
  typedef struct equals {
    pm_shape_list shapes;
    uint64_t total;
    bool is_apart;
  } equals;
  pm_map by_code = {0};
  PM_VECTOR(equals *) all = {0};
  PM_EACH (each, self->options->program->functions) {
    const pm_function *function = *each;
    const pm_definition *definition = function->definition;
    if (!definition || !function->shape || function->is_twin ||
        (self->options->folding == PROFMEND_FOLD_SAFE && !definition->has_unnamed_address))
      continue;
    void **slot = pm_map_slot(self->arena, &by_code, definition->code);
    if (!*slot)
      PM_PUSH(self->arena, all, *slot = PM_NEW(self->arena, equals, 1));
    equals *same = *slot;
    const pm_shape *old = pm_map_get(&self->sets.shapes, function->name->guid);
    PM_PUSH(self->arena, same->shapes, (pm_shape *)(old ? old : function->shape));
    const pm_context *root = pm_profile_find(self->profile, function->name);
    if (root && root->records.count) {
      same->is_apart |= same->total && same->total != root->total;
      same->total = root->total;
    }
  }
  for (uint32_t i = 0; i < all.count; i++)
    if (all.items[i]->shapes.count > 1 && !all.items[i]->is_apart)
      PM_EACH (shape, all.items[i]->shapes)
        add_folded(self, *shape, (uint64_t)(i + 1) << 32);
}

static void add_new(finder *self, bool knows_folds) {
  const pm_program *program = self->options->program;
  if (!knows_folds && self->options->folding)
    guess_folds(self);
  PM_EACH (function, program->functions)
    if ((*function)->shape)
      add_labelled(self, (*function)->shape, unless_old(self, pm_shape_label((*function)->shape)));
  if (!has_unique_names(self))
    add_formerly_shared(self);
  PM_EACH (function, program->functions)
    if (unless_old(self, (*function)->name))
      add_namesake(self, (*function)->name, (*function)->shape);
}

pm_twin_sets pm_twin_sets_find(pm_arena *arena, const pm_profile *profile, const bool *is_used,
                               const pm_identify_options *options) {
  finder self = {.arena = arena, .profile = profile, .is_used = is_used, .options = options};
  const pm_shapes *old = options->old_shapes;
  const pm_binary *binary = old && old->has_probes == profile->kind.has_probes ? old->binaries.items : NULL;
  if (binary && (binary->has_identities || binary->knows_folds))
    add_old(&self, old);
  if (binary && !binary->has_identities)
    self.old_labels = (pm_map){0};
  if (options->program)
    add_new(&self, binary && binary->knows_folds);
  return self.sets;
}
