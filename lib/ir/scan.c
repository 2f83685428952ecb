#include "ir/scan.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <string.h>

#include "ir/descriptors.h"
#include "ir/fingerprint.h"
#include "ir/flatten.h"
#include "ir/metadata.h"
#include "shape/merge.h"

/* Everything that the module shows of one source function. */
typedef struct source_function {
  const pm_name *name;
  uint64_t checksum;
  pm_shape_list copies;
  bool is_blurred; /* Its probes cannot be told from those of the code that is inlined into it. */
} source_function;

typedef struct scanner {
  pm_arena *arena;
  pm_frames frames; /* Its arena holds what the result does not need. */
  pm_scan *scan;
  PM_VECTOR(source_function *) functions;
  pm_map functions_by_guid;
} scanner;

static source_function *add_function(scanner *self, const pm_name *name) {
  void **slot = pm_map_slot(self->frames.arena, &self->functions_by_guid, name->guid);
  if (!*slot) {
    source_function *added = *slot = PM_NEW(self->frames.arena, source_function, 1);
    added->name = name;
    PM_PUSH(self->frames.arena, self->functions, added);
  }
  return *slot;
}

/* Each descriptor is {GUID, checksum, name}. */
static void read_descriptors(scanner *self, LLVMModuleRef module) {
  static const char key[] = PM_DESCRIPTORS_KEY;
  unsigned count = LLVMGetNamedMetadataNumOperands(module, key);
  LLVMValueRef *descriptors = PM_NEW(self->frames.arena, LLVMValueRef, count);
  LLVMGetNamedMetadataOperands(module, key, descriptors);
  for (unsigned i = 0; i < count; i++) {
    LLVMValueRef fields[3];
    if (LLVMGetMDNodeNumOperands(descriptors[i]) != PM_LENGTH(fields))
      continue;
    LLVMGetMDNodeOperands(descriptors[i], fields);
    unsigned length;
    const char *text = fields[2] ? LLVMGetMDString(fields[2], &length) : NULL;
    if (!text || !LLVMIsAConstantInt(fields[1]))
      continue;
    source_function *function = add_function(self, pm_names_intern(self->frames.names, text, length));
    if (!function->checksum)
      function->checksum = LLVMConstIntGetZExtValue(fields[1]);
  }
  self->frames.has_probes = LLVMGetNamedMetadata(module, key, sizeof key - 1);
}

static const pm_name *symbol_of(scanner *self, LLVMValueRef global) {
  size_t length;
  const char *text = LLVMGetValueName2(global, &length);
  return pm_names_intern(self->frames.names, length ? text : "", length);
}

static void scan_definition(scanner *self, LLVMValueRef function) {
  pm_flattened flattened = pm_function_flatten(self->arena, &self->frames, function);
  PM_EACH (shape, flattened.shapes) {
    source_function *source = self->frames.has_probes
                                  ? pm_map_get(&self->functions_by_guid, (*shape)->name->guid)
                                  : add_function(self, (*shape)->name);
    if (source)
      PM_PUSH(self->frames.arena, source->copies, *shape);
  }
  source_function *own = pm_map_get(&self->functions_by_guid, flattened.body->name->guid);
  if (own && flattened.has_stray_probes && !LLVMGetSubprogram(function))
    own->is_blurred = true;
  LLVMLinkage linkage = LLVMGetLinkage(function);
  bool is_interposable = linkage == LLVMWeakAnyLinkage || linkage == LLVMLinkOnceAnyLinkage;
  pm_definition definition = {
      .symbol = symbol_of(self, function),
      .body = flattened.body,
      .type = pm_function_type_hash(LLVMGlobalGetValueType(function)),
      .code = flattened.code,
      .is_weak = is_interposable,
      .has_unnamed_address = LLVMGetUnnamedAddress(function) != LLVMNoUnnamedAddr,
      .is_local = linkage == LLVMInternalLinkage || linkage == LLVMPrivateLinkage,
      .is_copy = linkage == LLVMAvailableExternallyLinkage,
      .can_inline =
          flattened.can_inline && !is_interposable && !pm_function_has_attribute(function, "noinline"),
  };
  PM_PUSH(self->arena, self->scan->definitions, definition);
  self->scan->has_line_tables |= LLVMGetSubprogram(function) != NULL;
}

/* Ids are lexical: a block, then its calls. That places a call more surely than optimised code does, unless
 * an id between is missing, which may have been the call's block. */
static void settle_leaders(pm_shape *shape) {
  uint32_t block = PM_NO_SITE;
  bool has_hole = false;
  for (uint32_t i = 0; i < shape->sites.count; i++) {
    pm_site *site = &shape->sites.items[i];
    has_hole |= i && site[-1].location.offset + 1 != site->location.offset;
    if (site->kind == PM_SITE_BLOCK) {
      site->leader = block = i;
      has_hole = false;
    } else if (site->leader != block) {
      site->leader = has_hole ? PM_NO_SITE : block;
    }
  }
}

/* A function that optimisation removed whole has an empty shape: its name and checksum still pair it. */
static void merge_copies(scanner *self) {
  PM_EACH (each, self->functions) {
    source_function *source = *each;
    if (source->is_blurred)
      continue;
    pm_shape *shape = pm_shape_merge(self->arena, &source->copies);
    shape->name = source->name;
    shape->checksum = source->checksum;
    if (self->frames.has_probes)
      settle_leaders(shape);
    PM_PUSH(self->arena, self->scan->shapes.list, shape);
  }
}

/* With line tables alone, LLVM leaves linkage names and first lines out of the debug info unless it is for
 * profiling. LLVM-C has no getter for either setting. */
static bool has_minimal_debug_info(pm_arena *arena, LLVMModuleRef module) {
  pm_values units = pm_named_node_operands(arena, module, "llvm.dbg.cu");
  if (!units.count)
    return false;
  char *text = LLVMPrintValueToString(units.items[0]);
  bool is_minimal =
      strstr(text, "emissionKind: LineTablesOnly") && !strstr(text, "debugInfoForProfiling: true");
  LLVMDisposeMessage(text);
  return is_minimal;
}

pm_scan *pm_module_scan(pm_arena *arena, pm_names *names, LLVMModuleRef module) {
  scanner self = {.arena = arena, .scan = PM_NEW(arena, pm_scan, 1)};
  self.frames = (pm_frames){.arena = pm_arena_new(), .names = names, .context = LLVMGetModuleContext(module)};
  pm_scan *scan = self.scan;
  read_descriptors(&self, module);
  scan->shapes.has_probes = self.frames.has_probes;
  scan->has_fs_discriminators = !self.frames.has_probes && pm_module_has_fs_discriminators(module);
  self.frames.has_fs_discriminators = scan->has_fs_discriminators;
  self.frames.has_minimal_debug_info =
      !self.frames.has_probes && has_minimal_debug_info(self.frames.arena, module);
  size_t source_length;
  const char *source = LLVMGetSourceFileName(module, &source_length);
  scan->source = pm_names_intern(names, source, source_length);
  scan->has_profile = LLVMGetModuleFlag(module, "ProfileSummary", strlen("ProfileSummary"));

  for (LLVMValueRef each = LLVMGetFirstFunction(module); each; each = LLVMGetNextFunction(each)) {
    if (!LLVMIsDeclaration(each))
      scan_definition(&self, each);
    else if (!LLVMGetIntrinsicID(each))
      PM_PUSH(arena, scan->declarations, pm_function_name(names, each));
  }
  for (LLVMValueRef each = LLVMGetFirstGlobal(module); each; each = LLVMGetNextGlobal(each)) {
    size_t length;
    const char *text = LLVMGetValueName2(each, &length);
    if (length > 4 && !memcmp(text, "_ZTV", 4))
      PM_PUSH(arena, scan->vtables, symbol_of(&self, each));
  }
  merge_copies(&self);
  pm_arena_free(self.frames.arena);
  return scan;
}
