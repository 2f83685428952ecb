/* Counters are added after the compiler's optimisation, so one counter serves all the probes of its block,
 * and each body that the compiler inlined has counts of its own. */
#include "ir/counting/count.h"

#include <inttypes.h>

#include "count/layout.h"
#include "count/table.h"
#include "ir/counting/runtime.h"
#include "ir/descriptors.h"
#include "ir/metadata.h"
#include "ir/outline.h"
#include "profmend/link.h"

typedef struct counter {
  pm_arena *arena;
  pm_module *module;
  pm_frames frames;
  pm_map descriptors;
  pm_map early; /* The functions that may run before the C library is ready. */
  pm_counter_table table;
  PM_VECTOR(pm_outline) outlines; /* Of the table's functions, with only the sites that it has. */

  LLVMBuilderRef builder;
  LLVMValueRef record;
  uint64_t next_counter;
  uint32_t next_indirect;
} counter;

static void mark_early(counter *self, LLVMValueRef function) {
  if (!LLVMIsAFunction(function) || pm_map_get(&self->early, (uintptr_t)function))
    return;
  *pm_map_slot(self->arena, &self->early, (uintptr_t)function) = function;
  PM_EACH_BLOCK (block, function)
    PM_EACH_INSTRUCTION (instruction, block)
      if (LLVMIsACallInst(instruction))
        mark_early(self, LLVMGetCalledValue(instruction));
}

static bool can_count(const counter *self, LLVMValueRef function) {
  return !pm_map_get(&self->early, (uintptr_t)function) && !pm_function_has_attribute(function, "naked") &&
         !pm_function_has_attribute(function, "noprofile");
}

/* Whether control may fail to reach the next instruction or a successor. */
static bool may_leave(LLVMValueRef instruction) {
  if (LLVMIsATerminatorInst(instruction))
    return !LLVMGetNumSuccessors(instruction) || LLVMIsAInvokeInst(instruction) ||
           LLVMIsACallBrInst(instruction);
  if (!LLVMIsACallInst(instruction))
    return false;
  LLVMValueRef callee = LLVMGetCalledValue(instruction);
  return !LLVMIsAFunction(callee) || !pm_function_has_attribute(callee, "willreturn") ||
         !pm_function_has_attribute(callee, "nounwind");
}

static void place_counters(counter *self, const pm_outline *outline, pm_counted_function *counted) {
  uint32_t count = outline->blocks.count;
  pm_block_facts *facts = PM_NEW(self->arena, pm_block_facts, count);
  for (uint32_t i = 0; i < count; i++)
    PM_EACH_INSTRUCTION (instruction, outline->blocks.items[i])
      facts[i].may_leave = facts[i].may_leave || may_leave(instruction);
  PM_EACH (site, outline->sites)
    facts[site->block].is_needed = true;
  pm_flow flow = {.block_count = count};
  pm_outline_add_edges(self->arena, outline, &flow);
  counted->blocks.items = pm_counters_place(self->arena, facts, count, flow.edges.items, flow.edges.count);
  counted->blocks.count = count;
}

static bool is_indirect(const pm_outline_site *site) {
  LLVMValueRef callee = LLVMGetCalledValue(site->instruction);
  return !LLVMIsAConstant(callee) && !LLVMIsAInlineAsm(callee);
}

/* A probe that lost its debug location seems to be the function's own, whichever inlined body it is from. */
static bool is_placed(const pm_outline_site *site) {
  return site->place.kind != PM_SITE_BLOCK ||
         LLVMConstIntGetZExtValue(LLVMGetOperand(site->instruction, 0)) == site->place.frame->name->guid;
}

static void plan_function(counter *self, LLVMValueRef function) {
  pm_outline outline = pm_function_outline(&self->frames, function);
  pm_counted_function counted = {0};
  PM_EACH (frame, outline.frames)
    PM_PUSH(self->arena, counted.frames,
            (pm_counted_frame){
                (*frame)->parent ? (*frame)->parent->index : 0, (*frame)->site.offset, (*frame)->name,
                pm_descriptor_checksum(self->arena, pm_map_get(&self->descriptors, (*frame)->name->guid))});
  PM_EACH (site, outline.sites) {
    if (!is_placed(site))
      continue;
    outline.sites.items[counted.sites.count] = *site;
    PM_PUSH(self->arena, counted.sites,
            (pm_counted_site){site->block, site->place.frame->index, site->place.location.offset,
                              site->callee, is_indirect(site)});
  }
  outline.sites.count = counted.sites.count;
  if (!counted.sites.count || !counted.frames.items[0].checksum)
    return;
  place_counters(self, &outline, &counted);
  PM_PUSH(self->arena, self->table.functions, counted);
  PM_PUSH(self->arena, self->outlines, outline);
}

static void move_before(const counter *self, LLVMValueRef instruction) {
  LLVMPositionBuilderBefore(self->builder, instruction);
  LLVMSetCurrentDebugLocation2(self->builder, NULL);
}

/* Fetching the bias splits the entry block, and an alloca after that would be a dynamic one. Returns the
 * first instruction after the allocas. */
static LLVMValueRef hoist_allocas(const counter *self, LLVMBasicBlockRef entry) {
  LLVMValueRef first = NULL;
  for (LLVMValueRef each = LLVMGetFirstInstruction(entry), next; each; each = next) {
    next = LLVMGetNextInstruction(each);
    if (!LLVMIsAAllocaInst(each) || !LLVMIsAConstant(LLVMGetOperand(each, 0))) {
      first = first ? first : each;
    } else if (first) {
      move_before(self, first);
      LLVMInstructionRemoveFromParent(each);
      LLVMInsertIntoBuilder(self->builder, each);
    }
  }
  return first;
}

static LLVMValueRef first_free_place(LLVMBasicBlockRef block) {
  LLVMValueRef place = LLVMGetFirstInstruction(block);
  while (LLVMIsAPHINode(place) || LLVMIsALandingPadInst(place))
    place = LLVMGetNextInstruction(place);
  return place;
}

static LLVMValueRef call_helper(const counter *self, const char *name, LLVMValueRef *arguments,
                                unsigned count) {
  LLVMValueRef helper = LLVMGetNamedFunction(self->module->ir, name);
  return LLVMBuildCall2(self->builder, LLVMGlobalGetValueType(helper), helper, arguments, count, "");
}

/* Volatile, or a loop that is killed would take its counts with it in a register. */
static void increment(counter *self, LLVMValueRef counters) {
  LLVMTypeRef word = LLVMInt64TypeInContext(self->module->context);
  LLVMValueRef index = LLVMConstInt(word, PM_RECORD_HEADER_WORDS + self->next_counter++, false);
  LLVMValueRef place = LLVMBuildGEP2(self->builder, word, counters, &index, 1, "");
  LLVMValueRef old = LLVMBuildLoad2(self->builder, word, place, "");
  LLVMSetVolatile(old, true);
  LLVMSetVolatile(LLVMBuildStore(self->builder,
                                 LLVMBuildAdd(self->builder, old, LLVMConstInt(word, 1, false), ""), place),
                  true);
}

/* The runtime learns the target of a call from the word before its entry. The alignment keeps that word in
 * the entry's page. Sanitizers and patching have their own use for the place. */
static void add_prefix(const counter *self, LLVMValueRef function, uint64_t guid) {
  enum { ALIGNMENT = 16 };
  static const char patching[] = "patchable-function-prefix";
  LLVMContextRef context = self->module->context;
  if (LLVMHasPrefixData(function) ||
      pm_global_metadata(function, pm_metadata_kind(context, "func_sanitize")) ||
      pm_global_metadata(function, pm_metadata_kind(context, "kcfi_type")) ||
      LLVMGetStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, patching, sizeof patching - 1))
    return;
  LLVMSetPrefixData(function, LLVMConstInt(LLVMInt64TypeInContext(context), guid, false));
  LLVMSetAlignment(function, PM_MAX(LLVMGetAlignment(function), ALIGNMENT));
}

static void instrument(counter *self, const pm_outline *outline, const pm_counted_function *counted) {
  LLVMContextRef context = self->module->context;
  /* It now writes to memory. */
  LLVMRemoveEnumAttributeAtIndex(outline->function, LLVMAttributeFunctionIndex, pm_attribute_kind("memory"));
  LLVMRemoveEnumAttributeAtIndex(outline->function, LLVMAttributeFunctionIndex,
                                 pm_attribute_kind("speculatable"));
  add_prefix(self, outline->function, counted->frames.items[0].name->guid);

  move_before(self, hoist_allocas(self, outline->blocks.items[0]));
  LLVMValueRef bias = call_helper(self, "profmend.bias", NULL, 0);
  LLVMValueRef counters =
      LLVMBuildGEP2(self->builder, LLVMInt8TypeInContext(context), self->record, &bias, 1, "");
  for (uint32_t i = 0; i < counted->blocks.count; i++) {
    if (i)
      move_before(self, first_free_place(outline->blocks.items[i]));
    if (counted->blocks.items[i].has_counter)
      increment(self, counters);
  }
  PM_EACH (site, outline->sites) {
    if (site->place.kind == PM_SITE_BLOCK) {
      LLVMInstructionEraseFromParent(site->instruction); /* It would only hinder optimisation now. */
    } else if (is_indirect(site)) {
      uint64_t id = pm_indirect_site_id(self->table.id, self->next_indirect++);
      LLVMValueRef arguments[] = {LLVMConstInt(LLVMInt64TypeInContext(context), id, false),
                                  LLVMGetCalledValue(site->instruction), bias};
      move_before(self, site->instruction);
      call_helper(self, "profmend.count_target", arguments, PM_LENGTH(arguments));
    }
  }
}

static const char *symbol_for(const counter *self, const char *what) {
  return pm_arena_format(self->arena, PROFMEND_COUNTING_PREFIX "%s_%016" PRIx64, what, self->table.id);
}

static bool add_table(const counter *self, pm_bytes program_record, pm_error *error) {
  pm_buffer table = {0}, records = {0};
  pm_counter_table_write(&self->table, &table);
  pm_buffer_append(&records, program_record.data, program_record.size);
  pm_buffer_uleb(&records, PM_TABLE_OF_MODULE);
  pm_buffer_sized(&records, pm_buffer_bytes(&table));
  bool ok = pm_module_add_table(self->arena, self->module, symbol_for(self, "table"),
                                pm_buffer_bytes(&records), error);
  pm_buffer_free(&table);
  pm_buffer_free(&records);
  return ok;
}

static bool instrument_all(counter *self, pm_error *error) {
  uint64_t words = 0;
  PM_EACH (function, self->table.functions)
    PM_EACH (block, function->blocks)
      words += block->has_counter;
  self->record = pm_module_add_counters(self->module, symbol_for(self, "counters"), self->table.id, words);
  self->builder = LLVMCreateBuilderInContext(self->module->context);
  for (uint32_t i = 0; i < self->outlines.count; i++)
    instrument(self, &self->outlines.items[i], &self->table.functions.items[i]);
  LLVMDisposeBuilder(self->builder);
  LLVMSetLinkage(LLVMGetNamedFunction(self->module->ir, "profmend.bias"), LLVMInternalLinkage);
  LLVMSetLinkage(LLVMGetNamedFunction(self->module->ir, "profmend.count_target"), LLVMInternalLinkage);
  return pm_module_run_passes(self->module, "always-inline", error);
}

bool pm_module_count(pm_names *names, pm_module *module, uint64_t id, pm_bytes program, pm_error *error) {
  pm_arena *arena = names->arena;
  counter self = {arena,
                  module,
                  {arena, names, module->context, .has_probes = true},
                  pm_module_descriptors(arena, module->ir),
                  .table.id = id};
  for (LLVMValueRef each = LLVMGetFirstGlobalIFunc(module->ir); each; each = LLVMGetNextGlobalIFunc(each))
    mark_early(&self, LLVMGetGlobalIFuncResolver(each));
  PM_EACH_DEFINITION (function, module->ir)
    if (self.descriptors.count && can_count(&self, function))
      plan_function(&self, function);
  if (!self.outlines.count && !program.size)
    return true;

  pm_cursor host = pm_cursor_over(program);
  uint64_t target_capacity = pm_cursor_uleb(&host);
  return add_table(&self, pm_cursor_take(&host, host.left), error) && instrument_all(&self, error) &&
         (!program.size || pm_module_add_runtime(arena, module, target_capacity, error));
}
