/* A profile names the vtables that a virtual call saw. When `v1::Shape` becomes `v2::Shape`, its vtable has
 * no code to match, but its methods do. The first pair of methods between two classes maps one's vtable to
 * the other's. */
#include "match/vtables.h"

static uint64_t scope_of(pm_matcher *matcher, const pm_name *name) {
  pm_node vtable = {.name = name};
  return pm_node_structure(matcher, &vtable)->scope;
}

static void prepare(pm_vtable_names *names) {
  pm_matcher *matcher = names->matcher;
  pm_map by_new_scope = {0};
  PM_EACH (vtable, matcher->program->vtables) {
    uint64_t scope = scope_of(matcher, *vtable);
    *pm_map_slot(matcher->arena, &names->by_old_name, (*vtable)->guid) = (void *)*vtable;
    *pm_map_slot(matcher->arena, &names->by_old_scope, scope) = (void *)*vtable;
    *pm_map_slot(matcher->arena, &by_new_scope, scope) = (void *)*vtable;
  }
  /* The surest pairs were made first. */
  PM_EACH (each, matcher->pairs) {
    pm_pair *pair = *each;
    if (pair->old->name == pair->new->name || !pair->old->name->text)
      continue;
    void *vtable = pm_map_get(&by_new_scope, pm_node_structure(matcher, pair->new)->scope);
    uint64_t old_scope = pm_node_structure(matcher, pair->old)->scope;
    if (vtable && !pm_map_get(&names->by_old_scope, old_scope))
      *pm_map_slot(matcher->arena, &names->by_old_scope, old_scope) = vtable;
  }
  names->is_ready = true;
}

const pm_name *pm_vtable_new_name(pm_vtable_names *names, const pm_name *old_name) {
  if (!names->is_ready)
    prepare(names);
  const pm_name *found = pm_map_get(&names->by_old_name, old_name->guid);
  if (!found) {
    found = old_name->text ? pm_map_get(&names->by_old_scope, scope_of(names->matcher, old_name)) : NULL;
    found = *pm_map_slot(names->matcher->arena, &names->by_old_name, old_name->guid) =
        (void *)(found ? found : old_name);
  }
  return found;
}
