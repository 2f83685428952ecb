#include "fitting.h"

#include <string.h>

#include "backend/llvm_options.h"
#include "preinline/sites.h"
#include "profile/edit.h"
#include "profile/io.h"
#include "support/count.h"

static const char *child_fault(const pm_profile *fitted, const pm_definition *callee, const pm_cost *call,
                               const pm_context *child) {
  if (!callee || !callee->can_inline || !call)
    return "a context can never be inlined";
  if (call->call_type && call->call_type != callee->type)
    return "a context's type does not fit its call";
  if (fitted->kind.is_preinlined && !(child->attributes & PM_SHOULD_BE_INLINED))
    return "a context is undecided";
  return NULL;
}

static const pm_definition *definition_of(const pm_program *program, const pm_name *name) {
  const pm_function *function = pm_program_find(program, name);
  return function ? function->definition : NULL;
}

static bool is_twins_target(const pm_name *name) {
  return name->text && !strcmp(name->text, PM_TWINS_TARGET);
}

static const char *context_fault(const pm_profile *fitted, const pm_program *program,
                                 const pm_context *context, const pm_body *code) {
  PM_EACH (record, context->records) {
    const pm_cost *call = pm_body_cost(code, pm_base_location(fitted->kind, record->location));
    PM_EACH (target, record->targets)
      if (call && call->call_type && !pm_program_find(program, target->name) &&
          !is_twins_target(target->name))
        return "an indirect call names a function that is gone";
  }
  const char *fault = NULL;
  for (uint32_t i = 0; !fault && i < context->children.count; i++) {
    const pm_context *child = context->children.items[i];
    const pm_body *inlined = pm_body_child(code, child->site, child->name);
    const pm_definition *callee = definition_of(program, child->name);
    if (!inlined)
      fault = child_fault(fitted, callee, pm_body_cost(code, child->site), child);
    if (!fault)
      fault = context_fault(fitted, program, child, inlined ? inlined : callee->body);
  }
  return fault;
}

const char *test_fitted_fault(const pm_profile *fitted, const pm_program *program) {
  if (fitted->kind.is_context_sensitive)
    return "it is still context-sensitive";
  PM_EACH (root, fitted->roots) {
    const pm_definition *definition = definition_of(program, (*root)->name);
    const char *fault = context_fault(fitted, program, *root, definition ? definition->body : NULL);
    if (fault)
      return fault;
  }
  pm_buffer bytes = {0};
  pm_error error;
  pm_profile_write(fitted, PM_FORMAT_EXTBINARY, &bytes);
  bool is_read = pm_profile_parse(fitted->arena, fitted->names, pm_buffer_bytes(&bytes), &error);
  pm_buffer_free(&bytes);
  return is_read ? NULL : "it cannot be read back";
}

static uint64_t most_discounted(const pm_context *context) {
  uint64_t sum = 0, held = 0;
  for (uint32_t i = 0; i < context->children.count; i++) {
    const pm_context *child = context->children.items[i];
    sum = pm_count_add(sum, most_discounted(child));
    held = pm_count_add(held, pm_context_entry_count(child, true));
    if (i + 1 < context->children.count &&
        pm_location_equal(context->children.items[i + 1]->site, child->site))
      continue;
    uint64_t remainder = pm_records_find(&context->records, child->site) ? 0 : held / 2;
    sum = pm_count_add(sum, pm_count_add(held, remainder));
    held = 0;
  }
  return sum;
}

uint64_t test_samples_before_discounts(const pm_profile *fitted) {
  uint64_t sum = pm_profile_samples(fitted);
  if (fitted->kind.has_probes)
    PM_EACH (root, fitted->roots)
      sum = pm_count_add(sum, most_discounted(*root));
  return sum;
}

pm_fit_options test_fit_options(const pm_profile *profile) {
  return pm_llvm_options_for_fitting(&(pm_llvm_options){0}, profile);
}
