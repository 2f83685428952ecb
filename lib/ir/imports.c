#include "ir/imports.h"

#include "backend/slice.h"
#include "ir/metadata.h"

typedef struct request {
  pm_arena *arena;
  const pm_profile *slice;
  const pm_map *defined;
  uint64_t hot_count;
  pm_map inlined; /* Contexts whose code is already in the function. */
  pm_map asked;
  pm_tuple entry;
} request;

static void ask_for(request *self, const pm_name *name) {
  if (pm_map_get(self->defined, name->guid))
    return;
  void **slot = pm_map_slot(self->arena, &self->asked, name->guid);
  if (!*slot)
    pm_tuple_integer(&self->entry, 64, name->guid);
  *slot = self;
}

/* The function's own calls reach the thin link through their weights. Those of bodies that are yet to be
 * inlined do not. */
static void visit(request *self, const pm_context *context) {
  if (!pm_map_get(&self->inlined, (uintptr_t)context)) {
    if (!self->slice->kind.is_preinlined && context->total <= self->hot_count)
      return;
    /* In a pre-inlined profile, a context without the mark is a body that comes with its host. */
    if (!self->slice->kind.is_preinlined || context->attributes & PM_SHOULD_BE_INLINED)
      ask_for(self, context->name);
    PM_EACH (record, context->records)
      PM_EACH (target, record->targets)
        if (target->count > self->hot_count && !pm_slice_is_large_callee(self->slice, target->name))
          ask_for(self, target->name);
  }
  PM_EACH (child, context->children)
    visit(self, *child);
}

void pm_outline_request_imports(pm_arena *arena, const pm_outline *outline, const pm_profile *slice,
                                const pm_context *root, const pm_map *defined, uint64_t hot_count) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(outline->function));
  unsigned kind = pm_metadata_kind(context, "prof");
  LLVMMetadataRef old = pm_global_metadata(outline->function, kind);
  if (!old)
    return;
  request self = {arena, slice, defined, hot_count, .entry = {.arena = arena, .context = context}};
  pm_tuple_text(&self.entry, "function_entry_count");
  pm_tuple_integer(&self.entry, 64,
                   pm_operand_integer(pm_node_operands(arena, LLVMMetadataAsValue(context, old)), 1));
  const pm_context **contexts = pm_outline_contexts(arena, outline, root);
  for (uint32_t i = 0; i < outline->frames.count; i++)
    if (contexts[i])
      *pm_map_slot(arena, &self.inlined, (uintptr_t)contexts[i]) = &self;
  visit(&self, root);
  LLVMGlobalSetMetadata(outline->function, kind, pm_tuple_finish(&self.entry));
}
