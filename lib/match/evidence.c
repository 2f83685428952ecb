#include "match/evidence.h"

/* Code generation brings back a few lines that no instruction of the IR has. */
static const double explained_share_of_probes = 0.98, explained_share_of_lines = 0.8;

bool pm_shape_explains(const pm_shape *shape, pm_profile_kind kind, const pm_context *context,
                       uint32_t shift) {
  double explained = 0, all = 0;
  PM_EACH (record, context->records) {
    pm_location location = pm_base_location(kind, record->location);
    location.offset = (location.offset + shift) & 0xffff;
    if (!kind.has_probes && location.offset == pm_shape_lineless_offset(shape))
      continue;
    uint32_t index = pm_shape_find(shape, location);
    all += (double)record->count;
    if (index != PM_NO_SITE && (!record->targets.count || shape->sites.items[index].kind != PM_SITE_BLOCK))
      explained += (double)record->count;
  }
  return explained >= all * (kind.has_probes ? explained_share_of_probes : explained_share_of_lines);
}

/* Some profiles give a mangled name in its short form, so another name does not rule such a callee out. */
static bool may_be_callee(const pm_site *site, const pm_name *name) {
  return !site->callee || pm_name_plain(site->callee) == pm_name_plain(name) ||
         (site->callee->text && name->text && site->callee->text[0] == '_' && name->text[0] != '_');
}

/* For each site, whether the context has samples there that it could have made. */
static bool *find_sampled(pm_arena *scratch, const pm_shape *shape, pm_profile_kind kind,
                          const pm_context *context) {
  bool *is_sampled = PM_NEW(scratch, bool, shape->sites.count);
  PM_EACH (record, context->records) {
    uint32_t index = pm_shape_find(shape, pm_base_location(kind, record->location));
    if (index == PM_NO_SITE || !record->count)
      continue;
    bool fits = !record->targets.count || shape->other_calls.count;
    PM_EACH (target, record->targets)
      fits |= may_be_callee(&shape->sites.items[index], target->name);
    is_sampled[index] |= fits;
  }
  PM_EACH (child, context->children) {
    uint32_t index = pm_shape_find(shape, pm_base_location(kind, (*child)->site));
    if (index != PM_NO_SITE)
      is_sampled[index] = true;
  }
  return is_sampled;
}

bool pm_shape_may_have_run(pm_arena *scratch, const pm_shape *shape, pm_profile_kind kind,
                           const pm_context *context) {
  uint32_t count = shape->sites.count;
  if (!count || !shape->file)
    return true;
  const bool *is_sampled = find_sampled(scratch, shape, kind, context);
  /* A block is barred if it has no samples at all, or if one of its calls went elsewhere. */
  bool *has_samples = PM_NEW(scratch, bool, count), *is_barred = PM_NEW(scratch, bool, count);
  for (uint32_t i = 0; i < count; i++) {
    const pm_site *site = &shape->sites.items[i];
    const pm_record *record = pm_records_find(&context->records, site->location);
    if (site->leader == PM_NO_SITE)
      continue;
    has_samples[site->leader] |= is_sampled[i];
    is_barred[site->leader] |= !is_sampled[i] && record && record->count;
  }
  uint32_t *first_edge = PM_NEW(scratch, uint32_t, count + 1);
  bool *is_entered = PM_NEW(scratch, bool, count), *is_seen = PM_NEW(scratch, bool, count);
  PM_EACH (edge, shape->edges) {
    first_edge[edge->from + 1]++;
    is_entered[edge->to] |= edge->to != edge->from;
  }
  PM_VECTOR(uint32_t) pending = {0};
  for (uint32_t i = 0; i < count; i++) {
    first_edge[i + 1] += first_edge[i];
    if (shape->sites.items[i].leader == i && (!is_entered[i] || !i))
      PM_PUSH(scratch, pending, i);
  }
  if (!pending.count)
    return true;
  while (pending.count) {
    uint32_t block = pending.items[--pending.count];
    if (is_seen[block] || is_barred[block] || !has_samples[block])
      continue;
    is_seen[block] = true;
    if (first_edge[block] == first_edge[block + 1])
      return true;
    for (uint32_t i = first_edge[block]; i < first_edge[block + 1]; i++)
      PM_PUSH(scratch, pending, shape->edges.items[i].to);
  }
  return false;
}
