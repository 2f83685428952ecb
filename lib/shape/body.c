#include "shape/scan.h"

static int compare_costs(const void *a, const void *b) {
  return PM_COMPARE(pm_location_key(((const pm_cost *)a)->location),
                    pm_location_key(((const pm_cost *)b)->location));
}

static int compare_children(const void *a, const void *b) {
  const pm_body *x = *(pm_body *const *)a, *y = *(pm_body *const *)b;
  int order = PM_COMPARE(pm_location_key(x->site), pm_location_key(y->site));
  return order ? order : PM_COMPARE(x->name->guid, y->name->guid);
}

void pm_body_sort_children(pm_body *body) {
  PM_SORT(body->children, compare_children);
}

const pm_cost *pm_body_cost(const pm_body *body, pm_location site) {
  if (!body || !body->costs.count)
    return NULL;
  return bsearch(&(pm_cost){.location = site}, body->costs.items, body->costs.count, sizeof(pm_cost),
                 compare_costs);
}

const pm_body *pm_body_child(const pm_body *body, pm_location site, const pm_name *name) {
  if (!body || !body->children.count)
    return NULL;
  pm_body wanted = {.name = name, .site = site}, *key = &wanted;
  pm_body **found = bsearch(&key, body->children.items, body->children.count, sizeof key, compare_children);
  return found ? *found : NULL;
}

pm_body *pm_body_join(pm_arena *arena, const pm_body *first, const pm_body *second) {
  pm_body *joined = PM_NEW(arena, pm_body, 1);
  *joined = (pm_body){.name = first->name, .site = first->site, .size = first->size + second->size};
  PM_EACH (cost, first->costs)
    PM_PUSH(arena, joined->costs, *cost);
  PM_EACH (cost, second->costs)
    if (!pm_body_cost(first, cost->location))
      PM_PUSH(arena, joined->costs, *cost);
  PM_EACH (child, first->children) {
    const pm_body *other = pm_body_child(second, (*child)->site, (*child)->name);
    PM_PUSH(arena, joined->children, other ? pm_body_join(arena, *child, other) : *child);
  }
  PM_EACH (child, second->children)
    if (!pm_body_child(first, (*child)->site, (*child)->name))
      PM_PUSH(arena, joined->children, *child);
  PM_SORT(joined->costs, compare_costs);
  pm_body_sort_children(joined);
  return joined;
}
