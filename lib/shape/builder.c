#include "shape/builder.h"

pm_draft_site *pm_draft_add(pm_arena *arena, pm_draft *draft, pm_location location) {
  void **slot = pm_map_slot(arena, &draft->sites_by_location, pm_location_key(location));
  if (!*slot) {
    pm_draft_site *added = *slot = PM_NEW(arena, pm_draft_site, 1);
    added->site.location = location;
    PM_PUSH(arena, draft->sites, added);
  }
  return *slot;
}

void pm_draft_site_position(pm_draft_site *site, int32_t line, unsigned column) {
  pm_site *old = &site->site;
  if (!site->has_position || line < old->line || (line == old->line && column && column < old->column)) {
    old->line = line;
    old->column = (uint16_t)column;
    site->has_position = true;
  }
}

void pm_draft_site_call(pm_draft_site *site, pm_site_kind kind, const pm_name *callee) {
  if (site->site.kind != PM_SITE_INDIRECT_CALL)
    site->site.kind = (uint8_t)kind;
  if (site->site.kind == PM_SITE_INDIRECT_CALL)
    site->site.callee = NULL;
  else if (!site->site.callee)
    site->site.callee = callee;
}

static int compare_sites(const void *a, const void *b) {
  return PM_COMPARE(pm_location_key((*(pm_draft_site *const *)a)->site.location),
                    pm_location_key((*(pm_draft_site *const *)b)->site.location));
}

static int compare_edges(const void *a, const void *b) {
  const pm_edge *x = a, *y = b;
  return x->from != y->from ? PM_COMPARE(x->from, y->from) : PM_COMPARE(x->to, y->to);
}

static void finish_edges(pm_arena *arena, const pm_draft *draft, pm_shape *shape) {
  PM_RESERVE(arena, shape->edges, draft->edges.count);
  PM_EACH (edge, draft->edges)
    PM_PUSH(arena, shape->edges, (pm_edge){edge->from->index, edge->to->index});
  PM_SORT(shape->edges, compare_edges);
  uint32_t kept = 0;
  PM_EACH (edge, shape->edges)
    if (!kept || compare_edges(edge, &shape->edges.items[kept - 1]))
      shape->edges.items[kept++] = *edge;
  shape->edges.count = kept;
}

static int compare_calls(const void *a, const void *b) {
  const pm_other_call *x = a, *y = b;
  int order = PM_COMPARE(pm_location_key(x->location), pm_location_key(y->location));
  return order ? order : PM_COMPARE(x->callee->guid, y->callee->guid);
}

static void finish_other_calls(pm_arena *arena, pm_draft *draft, pm_shape *shape) {
  PM_SORT(draft->calls, compare_calls);
  PM_EACH (call, draft->calls) {
    const pm_draft_site *site = pm_map_get(&draft->sites_by_location, pm_location_key(call->location));
    if (site->site.callee != call->callee && (call == draft->calls.items || compare_calls(call - 1, call)))
      PM_PUSH(arena, shape->other_calls, *call);
  }
}

pm_shape *pm_draft_finish(pm_arena *arena, pm_draft *draft, const pm_name *name) {
  pm_shape *shape = PM_NEW(arena, pm_shape, 1);
  shape->name = name;
  PM_SORT(draft->sites, compare_sites);
  for (uint32_t i = 0; i < draft->sites.count; i++)
    draft->sites.items[i]->index = i;
  PM_RESERVE(arena, shape->sites, draft->sites.count);
  int32_t line = 0;
  PM_EACH (each, draft->sites) {
    pm_site site = (*each)->site;
    site.leader = (*each)->leader ? (*each)->leader->index : PM_NO_SITE;
    site.line = line = (*each)->has_position ? site.line : line;
    PM_PUSH(arena, shape->sites, site);
  }
  finish_edges(arena, draft, shape);
  finish_other_calls(arena, draft, shape);
  return shape;
}
