/* Old shapes from `record` say which binary each function was in. Without them there are two signs: the link
 * only declares the function, or it is a `main` that the link lacks. A profile has no calls from one binary
 * into another, so what only such functions call is outside as well. */
#include "match/outside.h"

#include <string.h>

/* Code that was compiled to be profiled, and is linked in as a native object, has lost its -flto. */
static bool is_known_outside(const pm_matcher *matcher, const pm_subject *old) {
  const pm_function *function = pm_program_find(matcher->program, old->name);
  bool is_native = pm_map_get(&matcher->options->native, old->name->guid);
  if (old->is_outside || old->pairs.count || old->host)
    return old->is_outside;
  if ((function && function->definition) || (old->shape && old->shape->file) ||
      (is_native && matcher->profile->kind.has_probes))
    return false;
  return function || (old->name->text && !strcmp(old->name->text, "main"));
}

/* Counts each caller's calls up, or down once that caller is known to be outside. */
static void count_callers(pm_matcher *matcher, const pm_subject *caller, int step, int64_t *callers,
                          pm_subjects *found) {
  if (!caller->counts)
    return;
  PM_EACH (record, caller->counts->records)
    PM_EACH (target, record->targets) {
      pm_subject *callee = pm_matcher_old(matcher, target->name);
      if (callee == caller || (callers[callee->name->index] += step))
        continue;
      if (pm_subject_is_free(callee) && !callee->is_outside && !callee->host &&
          !(callee->shape && callee->shape->file)) {
        callee->is_outside = true;
        PM_PUSH(matcher->arena, *found, callee);
      }
    }
}

void pm_matcher_find_outside(pm_matcher *matcher) {
  pm_subjects found = {0};
  PM_EACH (old, matcher->old) {
    (*old)->is_outside = is_known_outside(matcher, *old);
    if ((*old)->is_outside)
      PM_PUSH(matcher->arena, found, *old);
  }
  if (!found.count)
    return;
  int64_t *callers = PM_NEW(matcher->arena, int64_t, matcher->profile->names->count);
  PM_EACH (old, matcher->old)
    count_callers(matcher, *old, 1, callers, &found);
  while (found.count)
    count_callers(matcher, found.items[--found.count], -1, callers, &found);
}
