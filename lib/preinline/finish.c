/* The last walk over the placed contexts: marks the decisions, clears indirect calls of targets that cannot
 * be promoted, and reports both. */
#include <string.h>

#include "preinline/fitter.h"
#include "preinline/sites.h"
#include "profile/edit.h"
#include "support/count.h"

/* Older backends cannot read a profile that has vtable records. */
enum { FIRST_LLVM_WITH_VTABLES = 22 };

typedef struct finisher {
  pm_fitter *fitter;
  bool marks_decisions;
  pm_map vtables;
  const pm_name *root;
  const pm_name *twins; /* The target that stands for all those that LLVM cannot find by name. */
} finisher;

static bool can_be_called(const pm_program *program, const pm_name *name, uint32_t call_type) {
  const pm_function *function = pm_program_find(program, name);
  return function && (!function->definition || function->definition->type == call_type);
}

static bool is_twin(const pm_program *program, const pm_name *name) {
  const pm_function *function = pm_program_find(program, name);
  return function ? function->is_twin : name->scope == PM_SCOPE_AMBIGUOUS;
}

/* Calls of twins stay in the site's total, or its other targets would look hotter than they are. */
static void check_targets(finisher *self, pm_context *context, const pm_body *code) {
  pm_fitter *fitter = self->fitter;
  PM_EACH (record, context->records) {
    pm_location site = pm_base_location(fitter->kind, record->location);
    const pm_cost *call = record->targets.count ? pm_body_cost(code, site) : NULL;
    if (!call || !call->call_type)
      continue;
    uint32_t kept = 0;
    uint64_t twin_calls = 0;
    PM_EACH (target, record->targets) {
      if (is_twin(fitter->program, target->name))
        twin_calls = pm_count_add(twin_calls, target->count);
      if (is_twin(fitter->program, target->name) ||
          !can_be_called(fitter->program, target->name, call->call_type))
        continue;
      if (target->count && target->count >= fitter->hot)
        PM_PUSH(fitter->arena, fitter->findings->promotions,
                (pm_call_finding){self->root, context->name, target->name, site, target->count});
      record->targets.items[kept++] = *target;
    }
    record->targets.count = kept;
    if (twin_calls)
      pm_record_add(fitter->arena, record, self->twins)->count = twin_calls;
  }
}

/* As llvm-profgen has it, a call probe does not count the calls that a context holds: LLVM adds those back
 * when it flattens. A line's count is that of all its instructions, and stays. */
static void discount_contexts(pm_context *context) {
  uint32_t kept = 0;
  PM_EACH (record, context->records) {
    uint64_t held = 0, calls = 0;
    for (uint32_t i = pm_context_first_at(context, record->location);
         i < context->children.count && pm_location_equal(context->children.items[i]->site, record->location);
         i++)
      held = pm_count_add(held, pm_context_entry_count(context->children.items[i], true));
    PM_EACH (target, record->targets)
      calls = pm_count_add(calls, target->count);
    uint64_t count =
        held ? PM_MIN(record->count, PM_MAX(calls, pm_count_subtract(record->count, held))) : record->count;
    bool is_spent = held && !calls && count <= held / 2;
    context->total = pm_count_subtract(context->total, record->count - (is_spent ? 0 : count));
    record->count = count;
    if (!is_spent)
      context->records.items[kept++] = *record;
  }
  context->records.count = kept;
}

static void check_vtables(const finisher *self, pm_context *context) {
  uint32_t kept_records = 0;
  PM_EACH (record, context->vtables) {
    uint32_t kept = 0;
    PM_EACH (vtable, record->targets)
      if (pm_map_get(&self->vtables, vtable->name->guid))
        record->targets.items[kept++] = *vtable;
    record->targets.count = kept;
    if (kept)
      context->vtables.items[kept_records++] = *record;
  }
  context->vtables.count = kept_records;
}

static void note_inlining(finisher *self, const pm_context *host, const pm_body *code, pm_context *child) {
  pm_fitter *fitter = self->fitter;
  pm_call_finding call = {self->root, host->name, child->name, child->site, child->head};
  if (pm_body_cost(code, child->site)->call_type)
    PM_PUSH(fitter->arena, fitter->findings->promotions, call);
  if (self->marks_decisions) {
    child->attributes |= PM_SHOULD_BE_INLINED;
    PM_PUSH(fitter->arena, fitter->findings->preinlined, call);
  }
}

static void walk(finisher *self, pm_context *context, const pm_body *code) {
  const pm_shape *shape = pm_account_of(self->fitter, context->name)->shape;
  if (shape && !context->checksum)
    context->checksum = shape->checksum;
  context->is_path = context->is_flat = false;
  check_targets(self, context, code);
  check_vtables(self, context);
  PM_EACH (child, context->children) {
    if (!pm_body_child(code, (*child)->site, (*child)->name))
      note_inlining(self, context, code, *child);
    /* No format stores the head count of an inlined call. */
    (*child)->head = 0;
    walk(self, *child, pm_child_code(self->fitter, code, *child));
  }
  if (self->fitter->kind.has_probes && context->children.count)
    discount_contexts(context);
  if (!context->total)
    context->total = pm_records_samples(&context->records);
  PM_EACH (child, context->children)
    context->total = pm_count_add(context->total, (*child)->total);
}

static int compare_hottest(const void *a, const void *b) {
  const pm_call_finding *left = a, *right = b;
  const uint64_t keys[][2] = {{right->count, left->count},
                              {left->root->guid, right->root->guid},
                              {left->caller->guid, right->caller->guid},
                              {pm_location_key(left->site), pm_location_key(right->site)},
                              {left->callee->guid, right->callee->guid}};
  size_t i = 0;
  while (i + 1 < PM_LENGTH(keys) && keys[i][0] == keys[i][1])
    i++;
  return PM_COMPARE(keys[i][0], keys[i][1]);
}

void pm_contexts_finish(pm_fitter *fitter, pm_profile *result) {
  finisher self = {.fitter = fitter, .marks_decisions = result->kind.is_preinlined};
  self.twins = pm_names_intern(result->names, PM_TWINS_TARGET, strlen(PM_TWINS_TARGET));
  if (PROFMEND_LLVM_MAJOR >= FIRST_LLVM_WITH_VTABLES)
    PM_EACH (vtable, fitter->program->vtables)
      *pm_map_slot(fitter->scratch, &self.vtables, (*vtable)->guid) = &self;
  PM_EACH (root, result->roots) {
    const pm_definition *definition = pm_account_of(fitter, (*root)->name)->definition;
    self.root = (*root)->name;
    (*root)->attributes = 0;
    walk(&self, *root, definition ? definition->body : NULL);
  }
  PM_SORT(fitter->findings->preinlined, compare_hottest);
  PM_SORT(fitter->findings->promotions, compare_hottest);
}
