#include "shape/merge.h"

#include "shape/builder.h"

static bool adds_sites(const pm_shape *copy, const pm_shape *fullest) {
  PM_EACH (site, copy->sites)
    if (pm_shape_find(fullest, site->location) == PM_NO_SITE)
      return true;
  PM_EACH (call, copy->other_calls)
    if (!pm_shape_calls(fullest, call->location, call->callee))
      return true;
  return false;
}

/* Adds the sites that the draft lacks, and the edges that touch them. */
static void absorb(pm_arena *scratch, pm_draft *draft, const pm_shape *copy) {
  pm_draft_site **drafted = PM_NEW(scratch, pm_draft_site *, copy->sites.count);
  bool *is_new = PM_NEW(scratch, bool, copy->sites.count);
  for (uint32_t i = 0; i < copy->sites.count; i++) {
    uint32_t count = draft->sites.count;
    drafted[i] = pm_draft_add(scratch, draft, copy->sites.items[i].location);
    is_new[i] = draft->sites.count > count;
  }
  for (uint32_t i = 0; i < copy->sites.count; i++) {
    const pm_site *site = &copy->sites.items[i];
    if (is_new[i])
      *drafted[i] = (pm_draft_site){.site = *site,
                                    .leader = site->leader == PM_NO_SITE ? NULL : drafted[site->leader],
                                    .has_position = site->line || site->column};
  }
  PM_EACH (call, copy->other_calls)
    if (pm_shape_find(copy, call->location) != PM_NO_SITE)
      PM_PUSH(scratch, draft->calls, *call);
  PM_EACH (edge, copy->edges)
    if (is_new[edge->from] || is_new[edge->to])
      PM_PUSH(scratch, draft->edges, (pm_draft_edge){drafted[edge->from], drafted[edge->to]});
}

static pm_shape *clone(pm_arena *arena, const pm_shape *shape) {
  pm_shape *copy = pm_arena_copy(arena, shape, sizeof *shape);
  copy->sites.items = pm_arena_copy(arena, shape->sites.items, shape->sites.count * sizeof(pm_site));
  copy->edges.items = pm_arena_copy(arena, shape->edges.items, shape->edges.count * sizeof(pm_edge));
  copy->other_calls.items =
      pm_arena_copy(arena, shape->other_calls.items, shape->other_calls.count * sizeof(pm_other_call));
  copy->other_calls.capacity = copy->other_calls.count;
  copy->sites.capacity = copy->sites.count;
  copy->edges.capacity = copy->edges.count;
  return copy;
}

pm_shape *pm_shape_merge(pm_arena *arena, const pm_shape_list *copies) {
  if (!copies->count)
    return PM_NEW(arena, pm_shape, 1);
  const pm_shape *fullest = copies->items[0];
  PM_EACH (copy, *copies)
    if ((*copy)->sites.count > fullest->sites.count || (!fullest->file && (*copy)->file))
      fullest = *copy;

  pm_arena *scratch = NULL;
  pm_draft draft = {0};
  PM_EACH (copy, *copies) {
    if (*copy == fullest || !adds_sites(*copy, fullest))
      continue;
    if (!scratch)
      absorb(scratch = pm_arena_new(), &draft, fullest);
    absorb(scratch, &draft, *copy);
  }
  pm_shape *merged = scratch ? pm_draft_finish(arena, &draft, fullest->name) : clone(arena, fullest);
  merged->checksum = fullest->checksum;
  merged->label = fullest->label;
  merged->is_minimal = fullest->is_minimal;
  merged->file = fullest->file;
  merged->line = fullest->line;
  pm_arena_free(scratch);
  return merged;
}
