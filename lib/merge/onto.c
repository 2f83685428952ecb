#include "merge/onto.h"

#include "match/identify.h"
#include "match/match.h"
#include "merge/binaries.h"
#include "support/count.h"
#include "support/hash.h"

/* A hash of all that a profile's locations depend on, whatever the order of the functions. */
static uint64_t hash_code(const pm_shapes *shapes) {
  uint64_t sum = 0;
  PM_EACH (each, shapes->list) {
    const pm_shape *shape = *each;
    uint64_t hash = pm_hash_add(pm_hash_add(shape->name->guid, pm_shape_origin(shape)), shape->fold != 0);
    PM_EACH (site, shape->sites)
      hash = pm_hash_add(hash + (site->callee ? site->callee->guid : 0),
                         pm_location_key(site->location) + site->fingerprint);
    sum += hash;
  }
  return sum;
}

/* Stored shapes stand in for the scans of a link. They have no sizes, which only fitting needs. */
static pm_program *program_of(pm_arena *arena, const pm_shapes *code) {
  pm_scan *scan = PM_NEW(arena, pm_scan, 1);
  scan->shapes.has_probes = code->has_probes;
  PM_EACH (each, code->list) {
    pm_shape *shape = pm_arena_copy(arena, *each, sizeof **each);
    if (shape->is_overridden)
      continue;
    pm_body *body = PM_NEW(arena, pm_body, 1);
    body->name = shape->name;
    PM_PUSH(arena, scan->shapes.list, shape);
    if (shape->name->text)
      PM_PUSH(arena, scan->definitions,
              (pm_definition){.symbol = shape->name, .body = body, .is_local = true});
    PM_EACH (site, shape->sites)
      if (site->callee)
        PM_PUSH(arena, scan->declarations, site->callee);
  }
  return pm_program_join(arena, &(pm_program_module){.scan = scan}, 1, code->has_probes);
}

pm_profile *pm_profile_mend_onto(const pm_shaped_profile *older, const pm_shapes *code, uint64_t *lost) {
  pm_profile *profile = older->profile;
  if (!code->list.count || code->has_probes != profile->kind.has_probes ||
      hash_code(&older->shapes) == hash_code(code))
    return profile;
  pm_arena *arena = profile->arena;
  const pm_program *program = program_of(arena, code);
  const pm_shapes *old_shapes = older->shapes.list.count ? &older->shapes : NULL;
  pm_profile_identify(profile, &(pm_identify_options){.old_shapes = old_shapes, .program = program});
  pm_findings findings = {0};
  pm_profile *mended =
      pm_match(arena, profile, program, &(pm_match_options){.old_shapes = old_shapes}, &findings);
  *lost = pm_count_add(*lost, pm_count_add(findings.lost, findings.outside));

  /* The result must name functions as a recording of that code would. */
  pm_map labels = {0};
  PM_EACH (shape, code->list)
    if (pm_shape_label(*shape) != (*shape)->name)
      *pm_map_slot(arena, &labels, (*shape)->name->guid) = (void *)pm_shape_label(*shape);
  pm_profile_relabel(mended, &labels);
  return mended;
}
