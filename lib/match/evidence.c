/* Tests whether a context's counts can have come from a shape. Counts on probe 9 cannot be those of a
 * function with five probes. A function also cannot have run unless a search of its control-flow graph gets
 * from the entry to an exit through blocks that have counts. */
#include "match/evidence.h"

#include "match/tuning.h"

static pm_location shifted(pm_profile_kind kind, pm_location location, uint32_t shift) {
  location = pm_base_location(kind, location);
  location.offset = (location.offset + shift) & 0xffff;
  return location;
}

/* The prologue has the function's first line, and the epilogue that of its closing brace. */
static bool is_frame_line(const pm_shape *shape, uint32_t offset) {
  if (!shape->sites.count)
    return false;
  uint32_t last = shape->sites.items[shape->sites.count - 1].location.offset;
  return offset == pm_shape_lineless_offset(shape) || (!offset && shape->sites.items[0].location.offset) ||
         (offset > last && offset <= last + BRACE_DISTANCE);
}

bool pm_shape_explains(const pm_shape *shape, pm_profile_kind kind, const pm_context *context,
                       uint32_t shift) {
  double explained = 0, all = 0;
  PM_EACH (record, context->records) {
    pm_location location = shifted(kind, record->location, shift);
    if (!kind.has_probes && !record->targets.count && is_frame_line(shape, location.offset))
      continue;
    uint32_t index = pm_shape_find(shape, location);
    all += (double)record->count;
    if (index != PM_NO_SITE && (!record->targets.count || shape->sites.items[index].kind != PM_SITE_BLOCK))
      explained += (double)record->count;
  }
  return explained >= all * (kind.has_probes ? EXPLAINED_SHARE_OF_PROBES : EXPLAINED_SHARE_OF_LINES);
}

/* Some profiles give a mangled name in its short form, so another name does not rule such a callee out. */
static bool may_be_callee(const pm_site *site, const pm_name *name) {
  return !site->callee || pm_name_plain(site->callee) == pm_name_plain(name) ||
         (site->callee->text && name->text && site->callee->text[0] == '_' && name->text[0] != '_');
}

/* Marks the blocks that have samples, and those of which a call went elsewhere. */
static void read_blocks(const pm_shape *shape, pm_profile_kind kind, const pm_context *context,
                        uint32_t shift, bool *has_samples, bool *is_barred) {
  PM_EACH (record, context->records) {
    uint32_t index = pm_shape_find(shape, shifted(kind, record->location, shift));
    if (index == PM_NO_SITE || !record->count || shape->sites.items[index].leader == PM_NO_SITE)
      continue;
    const pm_site *site = &shape->sites.items[index];
    bool fits = !record->targets.count || shape->other_calls.count;
    PM_EACH (target, record->targets)
      fits |= may_be_callee(site, target->name);
    (fits ? has_samples : is_barred)[site->leader] = true;
  }
  PM_EACH (child, context->children) {
    uint32_t index = pm_shape_find(shape, shifted(kind, (*child)->site, shift));
    if (index != PM_NO_SITE && shape->sites.items[index].leader != PM_NO_SITE)
      has_samples[shape->sites.items[index].leader] = true;
  }
}

bool pm_shape_may_have_run(pm_arena *scratch, const pm_shape *shape, pm_profile_kind kind,
                           const pm_context *context, uint32_t shift) {
  uint32_t count = shape->sites.count;
  if (!count || !shape->file)
    return true;
  bool *has_samples = PM_NEW(scratch, bool, count), *is_barred = PM_NEW(scratch, bool, count);
  read_blocks(shape, kind, context, shift, has_samples, is_barred);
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
