/* Old shapes from `record` say which binary each function was in. Without them there are two signs: the link
 * only declares the function, or it is a `main` that the link lacks. A profile has no calls from one binary
 * into another, so what only such functions call is outside as well. */
#include "match/outside.h"

#include <string.h>

#include "profile/edit.h"
#include "support/count.h"

/* Code that was compiled to be profiled, and is linked in as a native object, has lost its -flto. */
static bool is_known_outside(const pm_matcher *matcher, const pm_node *old) {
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
static void count_callers(pm_matcher *matcher, const pm_node *caller, int step, int64_t *callers,
                          pm_nodes *found) {
  if (!caller->counts)
    return;
  PM_EACH (record, caller->counts->records)
    PM_EACH (target, record->targets) {
      pm_node *callee = pm_matcher_old(matcher, target->name);
      if (callee == caller)
        continue;
      callers[callee->name->index] += step;
      if (!callers[callee->name->index] && pm_node_is_free(callee) && !callee->is_outside && !callee->host &&
          !(callee->shape && callee->shape->file)) {
        callee->is_outside = true;
        PM_PUSH(matcher->arena, *found, callee);
      }
    }
}

/* A profile of lines also covers the native code of a binary, and the shapes of that binary cover all the
 * rest. */
static bool was_native(const pm_matcher *matcher, const pm_node *old) {
  return !old->shape && !old->pairs.count && !old->host && old->name == pm_name_plain(old->name) &&
         pm_profile_find(matcher->profile, old->name) && !pm_program_find(matcher->program, old->name);
}

/* What was only ever inlined into outside code is outside too, whatever became of the functions between. */
static void find_inlined(const pm_matcher *matcher, const pm_context *context, uint64_t *samples) {
  PM_EACH (child, context->children) {
    pm_node *old = pm_matcher_old(matcher, (*child)->name);
    uint64_t *sum = &samples[(*child)->name->index];
    *sum = pm_count_add(*sum, pm_records_samples(&(*child)->records));
    if (old && *sum >= old->samples && old->kept <= 0 && !(old->shape && old->shape->file))
      old->is_outside = true;
    find_inlined(matcher, *child, samples);
  }
}

void pm_matcher_find_outside(pm_matcher *matcher, pm_old_shapes_use use) {
  bool knows_all_bitcode = use == PM_OLD_SHAPES_USED && !matcher->profile->kind.has_probes &&
                           matcher->options->old_shapes->binaries.count;
  if (knows_all_bitcode)
    PM_EACH (binary, matcher->options->old_shapes->binaries)
      knows_all_bitcode &= binary->knows_folds;
  pm_nodes found = {0};
  PM_EACH (old, matcher->old) {
    (*old)->is_outside = is_known_outside(matcher, *old) || (knows_all_bitcode && was_native(matcher, *old));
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
  uint64_t *samples = PM_NEW(matcher->arena, uint64_t, matcher->profile->names->count);
  if (!matcher->profile->kind.is_context_sensitive)
    PM_EACH (root, matcher->profile->roots)
      if (pm_matcher_old(matcher, (*root)->name)->is_outside)
        find_inlined(matcher, *root, samples);
}
