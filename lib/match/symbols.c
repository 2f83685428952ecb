/* A function that never ran last month may run now, if new code on a hot path calls it. Left in the symbol
 * list it would be compiled as cold. So all that is reachable in the call graph from new calls and from lost
 * functions leaves the list. */
#include "match/symbols.h"

typedef struct walker {
  pm_matcher *matcher;
  bool *may_run; /* By name. */
  pm_nodes pending;
} walker;

static bool has_run(const pm_node *function) {
  return function->partner && function->partner->kept > 0 && !function->is_rescaled;
}

static void reach(walker *self, const pm_name *name) {
  pm_node *function = pm_matcher_new(self->matcher, name);
  if (function && !self->may_run[name->index] && !has_run(function)) {
    self->may_run[name->index] = true;
    PM_PUSH(self->matcher->arena, self->pending, function);
  }
}

/* Starts from functions whose samples were lost and from new calls in code that ran. */
static bool *find_uncertain(pm_matcher *matcher) {
  walker self = {matcher, PM_NEW(matcher->arena, bool, matcher->profile->names->count), {0}};
  PM_EACH (old, matcher->old)
    if ((*old)->samples && (*old)->kept <= 0)
      reach(&self, pm_matcher_new_name(matcher, (*old)->name));
  PM_EACH (pair, matcher->pairs) {
    const pm_shape *shape = (*pair)->new->shape;
    if ((*pair)->old->samples)
      PM_EACH (call, (*pair)->novel_calls)
        reach(&self, shape->sites.items[pm_shape_find(shape, call->location)].callee);
  }
  while (self.pending.count) {
    const pm_node *caller = self.pending.items[--self.pending.count];
    PM_EACH (site, caller->shape->sites)
      reach(&self, site->callee);
    PM_EACH (call, caller->shape->other_calls)
      reach(&self, call->callee);
  }
  return self.may_run;
}

void pm_matcher_list_symbols(pm_matcher *matcher, pm_profile *mended) {
  const bool *may_run = matcher->profile->symbols.count ? find_uncertain(matcher) : NULL;
  PM_EACH (symbol, matcher->profile->symbols) {
    const pm_name *name = pm_matcher_new_name(matcher, *symbol);
    if (may_run && !may_run[name->index] && pm_program_find(matcher->program, name))
      PM_PUSH(mended->arena, mended->symbols, name);
  }
}
