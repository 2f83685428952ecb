/* Leaves a module as if it had been compiled with the mended profile, short of inlining.
 *
 * The backends run LLVM's loader again, on the slices' roots and with other modules' functions at hand. That
 * run inlines and promotes. It replaces entry counts and call weights but keeps branch weights, and it comes
 * too late to steer the thin link. So apply must leave behind:
 *
 * - call weights and import GUIDs, from which the summary tells the thin link what to import;
 * - probe factors and promotion history, which the loader trusts;
 * - branch weights, except in a function with probes that runs in several contexts. There each copy is to get
 *   the weights of its own context from the backend. From lines the loader infers too poorly for that.
 *
 * Most functions have no root in a slice, so what apply gives them stays.
 */
#include "ir/apply.h"

#include <llvm-c/DebugInfo.h>

#include "backend/slice.h"
#include "ir/copies.h"
#include "ir/descriptors.h"
#include "ir/encoding.h"
#include "ir/hints.h"
#include "ir/imports.h"
#include "ir/lines.h"
#include "ir/loader.h"
#include "ir/metadata.h"
#include "ir/promotion.h"
#include "ir/summary.h"
#include "ir/switches.h"

static const char mismatch_attribute[] = "profile-checksum-mismatch";

/* A function with samples, between the steps before the loader and those after it. */
typedef struct sampled {
  pm_outline outline;
  const pm_context *base, *all; /* Its views. One may be NULL. */
  pm_hints hints;
} sampled;

typedef struct applier {
  pm_arena *arena;
  pm_module *module;
  const pm_profile *slice;
  const pm_llvm_options *options;
  pm_profile *views; /* One root for each function with samples: what the loader is given. */
  pm_frames frames;
  LLVMDIBuilderRef builder;
  uint64_t hot_count;
  bool had_profile, keeps_history;
  pm_map descriptors, defined; /* By GUID. */
  PM_VECTOR(sampled) functions;
} applier;

static void set_attribute(LLVMValueRef function, const char *name, const char *value) {
  LLVMContextRef context = LLVMGetTypeContext(LLVMTypeOf(function));
  LLVMAddAttributeAtIndex(
      function, LLVMAttributeFunctionIndex,
      LLVMCreateStringAttribute(context, name, (unsigned)strlen(name), value, (unsigned)strlen(value)));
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

/* A copy of an inline function can differ from the one that the linker chose, which the profile fits. */
static bool fits(const applier *self, const pm_context *view) {
  LLVMValueRef descriptor = pm_map_get(&self->descriptors, view->name->guid);
  return self->frames.has_probes == self->slice->kind.has_probes &&
         (!self->frames.has_probes ||
          (descriptor && pm_descriptor_checksum(self->arena, descriptor) == view->checksum));
}

/* A binary has one descriptor for each name, and it may well be this one. LLVM would then refuse the profile
 * under full LTO, and llvm-profgen would give the next profile the wrong checksum. */
static void correct_descriptor(const applier *self, const pm_context *view) {
  LLVMValueRef descriptor = pm_map_get(&self->descriptors, view->name->guid);
  if (descriptor && self->slice->kind.has_probes)
    pm_descriptor_set_checksum(self->module->context, descriptor, view->checksum);
}

/* By default the loader cuts a symbol at its first dot. It would take `f.omp_outlined` and `f.avx2.0` for
 * `f`, and a Rust method for any other of its crate. */
static void keep_suffixes(LLVMModuleRef module) {
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function)) {
    size_t length;
    const char *symbol = LLVMGetValueName2(function, &length);
    if (length && memchr(symbol, '.', length) && !LLVMGetIntrinsicID(function))
      set_attribute(function, "sample-profile-suffix-elision-policy", "selected");
  }
}

static void add_view(applier *self, LLVMValueRef function, const pm_context *view) {
  const pm_name *symbol = pm_symbol_name(self->slice->names, function);
  pm_context *root = pm_profile_add(self->views, symbol);
  *root = *view;
  root->name = symbol;
}

static void prepare_function(applier *self, LLVMValueRef function) {
  const pm_name *name = pm_function_name(self->slice->names, function);
  *pm_map_slot(self->arena, &self->defined, pm_symbol_name(self->slice->names, function)->guid) = function;
  /* Without samples too: LLVM inlines only between functions that agree on it. */
  set_attribute(function, "use-sample-profile", "");
  clear_function(self, function);

  const pm_context *base = pm_slice_view(self->slice, name, PM_VIEW_BASE);
  const pm_context *all = pm_slice_view(self->slice, name, PM_VIEW_ALL);
  const pm_context *counts = all ? all : base;
  if (counts && !fits(self, counts)) {
    set_attribute(function, mismatch_attribute, "");
    correct_descriptor(self, counts);
    return;
  }
  if (!counts && !self->had_profile)
    return;
  sampled found = {pm_function_outline(&self->frames, function), base, all, {0}};
  if (self->frames.has_probes)
    pm_outline_share_probes(self->arena, self->builder, &found.outline, counts);
  if (!counts)
    return;
  found.hints = pm_outline_take_hints(self->arena, &found.outline, counts);
  if (base)
    add_view(self, function, base);
  PM_PUSH(self->arena, self->functions, found);
}

/* LLVM's cost-benefit analysis subtracts a callee's cold blocks from its cost, and so would copy any amount
 * of them to each hot call. Twice the cost, less those blocks, is at least the whole size. */
static void charge_for_cold_code(const applier *self, const sampled *function) {
  enum { LARGE_SIZE = 600 }; /* Without the analysis, LLVM inlines this much at any hot call. */
  const pm_context *counts = function->all ? function->all : function->base;
  if (function->outline.size > LARGE_SIZE && pm_context_entry_count(counts, true) >= self->hot_count)
    set_attribute(function->outline.function, "function-inline-cost-multiplier", "2");
}

static void finish_function(applier *self, const sampled *function) {
  const pm_outline *outline = &function->outline;
  if (self->frames.has_probes)
    charge_for_cold_code(self, function);
  else
    pm_outline_weigh_lines(self->arena, outline, function->all ? function->all : function->base,
                           self->slice->kind.is_flow_sensitive);
  pm_outline_peel_switches(self->arena, outline);
  const pm_context *root = function->base ? pm_profile_find(self->slice, function->base->name) : NULL;
  bool is_left_to_backend = self->frames.has_probes && function->all && (root || !function->base);
  pm_outline_return_hints(outline, function->hints, is_left_to_backend);
  if (function->base && self->keeps_history)
    pm_outline_profile_targets(self->arena, self->slice->names, outline, function->base);
  if (root)
    pm_outline_request_imports(self->arena, outline, self->slice, root, &self->defined, self->hot_count);
}

static bool annotate(applier *self, bool is_flow_sensitive, pm_error *error) {
  LLVMModuleRef ir = self->module->ir;
  self->had_profile = LLVMGetModuleFlag(ir, "ProfileSummary", strlen("ProfileSummary"));
  pm_module_set_summary(self->arena, ir, self->slice);
  self->descriptors = pm_module_descriptors(self->arena, ir);
  /* The loader warns about every module without descriptors, and skips what such a module imports. */
  if (self->slice->kind.has_probes)
    LLVMGetOrInsertNamedMetadata(ir, PM_DESCRIPTORS_KEY, sizeof PM_DESCRIPTORS_KEY - 1);

  self->views = pm_profile_new(self->arena, self->slice->names, self->slice->kind);
  self->views->summary = self->slice->summary;
  self->views->symbols = self->slice->symbols;
  self->builder = LLVMCreateDIBuilder(ir);
  keep_suffixes(ir);
  PM_EACH_DEFINITION (function, ir)
    prepare_function(self, function);
  LLVMDisposeDIBuilder(self->builder);
  if (!pm_module_load_profile(self->module, self->views, is_flow_sensitive, self->options, error))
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

static bool rewrite(pm_arena *arena, pm_module *module, const pm_profile *slice,
                    const pm_rewriting *rewriting, const pm_llvm_options *options, pm_error *error) {
  bool has_probes = LLVMGetNamedMetadataNumOperands(module->ir, PM_DESCRIPTORS_KEY);
  bool is_flow_sensitive = rewriting->fs_encoding != PM_FS_NONE || (slice && slice->kind.is_flow_sensitive);
  if (!has_probes && pm_module_has_fs_discriminators(module->ir) != is_flow_sensitive)
    pm_module_recode_discriminators(arena, module->ir, is_flow_sensitive);
  add_digest(arena, module, rewriting->digest);
  if (!slice)
    return true;
  applier self = {.arena = arena,
                  .module = module,
                  .slice = slice,
                  .options = options,
                  .hot_count = pm_llvm_options_for_fitting(options, slice).hot,
                  .keeps_history = !rewriting->forgets_promotions};
  self.frames = (pm_frames){.arena = arena,
                            .names = slice->names,
                            .context = module->context,
                            .has_probes = has_probes,
                            .has_fs_discriminators = is_flow_sensitive};
  return annotate(&self, is_flow_sensitive, error);
}

bool pm_module_apply(pm_module *module, const pm_profile *slice, const pm_rewriting *rewriting,
                     const pm_llvm_options *options, pm_error *error) {
  pm_arena *arena = pm_arena_new();
  bool ok = rewrite(arena, module, slice, rewriting, options, error);
  pm_arena_free(arena);
  return ok;
}
