/* Leaves a module as if it had been compiled with the mended profile, short of inlining.
 *
 * The backends run LLVM's loader again, on the whole profile and with other modules' functions at hand. That
 * run inlines and promotes. It replaces entry counts and call weights but keeps branch weights, and it comes
 * too late to steer the thin link. So apply must leave behind:
 *
 * - call weights and import GUIDs, from which the summary tells the thin link what to import;
 * - probe factors and promotion history, which the loader trusts;
 * - branch weights, except in a function that runs in several contexts. There each copy is to get the weights
 *   of its own context from the backend. */
#include "ir/apply.h"

#include <llvm-c/DebugInfo.h>

#include "ir/copies.h"
#include "ir/encoding.h"
#include "ir/imports.h"
#include "ir/loader.h"
#include "ir/metadata.h"
#include "ir/promotion.h"
#include "ir/summary.h"
#include "profile/summary.h"
#include "stage/slice.h"

static const char descriptors_key[] = "llvm.pseudo_probe_desc";
static const char mismatch_attribute[] = "profile-checksum-mismatch";

/* Weights that the programmer asked for, with __builtin_expect or its like. */
typedef struct hint {
  LLVMValueRef branch, weights;
} hint;

/* A function with samples, between the steps before the loader and those after it. */
typedef struct sampled {
  pm_outline outline;
  const pm_context *view;
  bool has_several_contexts;
  PM_VECTOR(hint) hints;
} sampled;

typedef struct applier {
  pm_arena *arena;
  pm_module *module;
  const pm_profile *slice;
  pm_profile *views; /* One root for each function with samples: what the loader is given. */
  pm_frames frames;
  LLVMDIBuilderRef builder;
  bool had_profile, keeps_history;
  pm_map checksums, defined; /* By GUID. */
  PM_VECTOR(sampled) functions;
} applier;

static void set_attribute(LLVMValueRef function, const char *name) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                          LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), "", 0));
}

/* Each descriptor is {GUID, checksum, name}, and LLVM believes the first for a GUID. */
static void read_checksums(applier *self) {
  pm_values descriptors = pm_named_node_operands(self->arena, self->module->ir, descriptors_key);
  PM_EACH (descriptor, descriptors) {
    pm_values fields = pm_node_operands(self->arena, *descriptor);
    void **slot = pm_map_slot(self->arena, &self->checksums, pm_operand_integer(fields, 0));
    if (!*slot)
      *slot = pm_arena_copy(self->arena, &(uint64_t){pm_operand_integer(fields, 1)}, sizeof(uint64_t));
  }
}

static bool is_indirect_call(LLVMValueRef instruction) {
  return (LLVMIsACallInst(instruction) || LLVMIsAInvokeInst(instruction)) &&
         !LLVMIsAFunction(LLVMGetCalledValue(instruction));
}

/* Removes what an earlier profile left, but for hints and promotion history. */
static void clear_function(applier *self, LLVMValueRef function) {
  LLVMGlobalEraseMetadata(function, pm_metadata_kind(self->module->context, "prof"));
  LLVMGlobalEraseMetadata(function, pm_metadata_kind(self->module->context, "section_prefix"));
  LLVMRemoveStringAttributeAtIndex(function, LLVMAttributeFunctionIndex, mismatch_attribute,
                                   sizeof mismatch_attribute - 1);
  PM_EACH_BLOCK (block, function) {
    PM_EACH_INSTRUCTION (instruction, block) {
      if (self->keeps_history && is_indirect_call(instruction))
        pm_call_keep_history(self->arena, self->slice->names, instruction);
      else if (self->had_profile &&
               !pm_operand_is(pm_node_operands(self->arena, pm_prof_get(instruction)), 1, "expected"))
        pm_prof_set(instruction, NULL);
    }
  }
}

static bool is_branching(LLVMValueRef terminator) {
  return LLVMGetNumSuccessors(terminator) > 1 && !LLVMIsAInvokeInst(terminator);
}

/* The loader would prefer a hint to samples. */
static void set_hints_aside(applier *self, sampled *function) {
  PM_EACH (block, function->outline.blocks) {
    LLVMValueRef branch = LLVMGetBasicBlockTerminator(*block);
    if (is_branching(branch) && pm_prof_get(branch)) {
      PM_PUSH(self->arena, function->hints, (hint){branch, pm_prof_get(branch)});
      pm_prof_set(branch, NULL);
    }
  }
}

/* A copy of an inline function can differ from the one that the linker chose, which the profile fits. */
static bool fits(const applier *self, const pm_context *view) {
  const uint64_t *checksum = pm_map_get(&self->checksums, view->name->guid);
  return self->frames.has_probes == self->slice->kind.has_probes &&
         (!self->frames.has_probes || (checksum && *checksum == view->checksum));
}

static void prepare_function(applier *self, LLVMValueRef function) {
  const pm_name *name = pm_function_name(self->slice->names, function);
  *pm_map_slot(self->arena, &self->defined, name->guid) = function;
  /* Without samples too: LLVM inlines only between functions that agree on it. */
  set_attribute(function, "use-sample-profile");
  clear_function(self, function);

  const pm_context *base = pm_slice_view(self->slice, name, PM_VIEW_BASE);
  const pm_context *all = pm_slice_view(self->slice, name, PM_VIEW_ALL);
  const pm_context *counts = all ? all : base;
  if (counts && !fits(self, counts)) {
    set_attribute(function, mismatch_attribute);
    return;
  }
  if (!counts && !self->had_profile)
    return;
  sampled found = {pm_function_outline(&self->frames, function), base, .has_several_contexts = all};
  if (self->frames.has_probes)
    pm_outline_share_probes(self->arena, self->builder, &found.outline, counts);
  if (!base)
    return;
  set_hints_aside(self, &found);
  *pm_profile_add(self->views, name) = *base;
  PM_PUSH(self->arena, self->functions, found);
}

static void finish_function(applier *self, sampled *function) {
  const pm_outline *outline = &function->outline;
  PM_EACH (each, function->hints)
    if (pm_prof_get(each->branch))
      each->weights = NULL;
  if (function->has_several_contexts)
    PM_EACH (block, outline->blocks)
      if (is_branching(LLVMGetBasicBlockTerminator(*block)))
        pm_prof_set(LLVMGetBasicBlockTerminator(*block), NULL);
  PM_EACH (each, function->hints)
    if (each->weights)
      pm_prof_set(each->branch, each->weights);
  if (self->keeps_history)
    pm_outline_profile_targets(self->arena, self->slice->names, outline, function->view);
  const pm_context *root = pm_profile_find(self->slice, function->view->name);
  if (root)
    pm_outline_request_imports(self->arena, outline, root, &self->defined,
                               pm_summary_threshold(&self->slice->summary, PM_CUTOFF_HOT));
}

static bool annotate(applier *self, bool is_flow_sensitive, pm_error *error) {
  LLVMModuleRef ir = self->module->ir;
  self->had_profile = LLVMGetModuleFlag(ir, "ProfileSummary", strlen("ProfileSummary"));
  pm_module_set_summary(self->arena, ir, self->slice);
  read_checksums(self);
  /* The loader warns about every module without descriptors, and skips what such a module imports. */
  if (self->slice->kind.has_probes)
    LLVMGetOrInsertNamedMetadata(ir, descriptors_key, sizeof descriptors_key - 1);

  self->views = pm_profile_new(self->arena, self->slice->names, self->slice->kind);
  self->views->summary = self->slice->summary;
  self->views->symbols = self->slice->symbols;
  self->builder = LLVMCreateDIBuilder(ir);
  PM_EACH_DEFINITION (function, ir)
    prepare_function(self, function);
  LLVMDisposeDIBuilder(self->builder);
  if (!pm_module_load_profile(self->module, self->views, is_flow_sensitive, error))
    return false;
  PM_EACH (function, self->functions)
    finish_function(self, function);
  return true;
}

/* It changes the module's hash, and with that the ThinLTO cache keys of the module and its importers. */
static void add_digest(pm_arena *arena, const pm_module *module, pm_key digest) {
  pm_tuple node = {.arena = arena, .context = module->context};
  pm_tuple_text(&node, pm_arena_format(arena, PM_KEY_FORMAT, PM_KEY_PARTS(digest)));
  LLVMAddNamedMetadataOperand(module->ir, "profmend.digest",
                              LLVMMetadataAsValue(module->context, pm_tuple_finish(&node)));
}

static bool rewrite(pm_arena *arena, pm_module *module, const pm_profile *slice, const pm_request *request,
                    pm_error *error) {
  bool has_probes = LLVMGetNamedMetadataNumOperands(module->ir, descriptors_key);
  bool is_flow_sensitive = request->fs_encoding != PM_FS_NONE || (slice && slice->kind.is_flow_sensitive);
  if (!has_probes && pm_module_has_fs_discriminators(module->ir) != is_flow_sensitive)
    pm_module_recode_discriminators(arena, module->ir, is_flow_sensitive);
  add_digest(arena, module, request->digest);
  if (!slice)
    return true;
  applier self = {
      .arena = arena, .module = module, .slice = slice, .keeps_history = !request->forgets_promotions};
  self.frames = (pm_frames){.arena = arena,
                            .names = slice->names,
                            .context = module->context,
                            .has_probes = has_probes,
                            .has_fs_discriminators = is_flow_sensitive};
  return annotate(&self, is_flow_sensitive, error);
}

bool pm_bitcode_apply(const pm_bitcode *bitcode, const pm_profile *slice, const pm_request *request,
                      pm_buffer *out, pm_error *error) {
  bool ok = true;
  for (uint32_t i = 0; ok && i < bitcode->count; i++) {
    pm_arena *arena = pm_arena_new();
    pm_module module;
    ok = pm_module_open(&module, bitcode, i, error) && rewrite(arena, &module, slice, request, error) &&
         pm_module_write(&module, bitcode->count == 1, out, error);
    pm_module_close(&module);
    pm_arena_free(arena);
  }
  return ok;
}
