#include "ir/frames.h"

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>

#include "ir/descriptors.h"
#include "names/suffixes.h"
#include "support/hash.h"

/* Operands of debug-info nodes, which LLVM-C has no getters for. */
enum { OPERAND_PARENT_SCOPE = 1, OPERAND_NAME = 2, OPERAND_LINKAGE_NAME = 3, OPERAND_LIMIT = 32 };

/* A DILexicalBlockFile keeps its discriminator in the second word of the Metadata header. */
static uint32_t scope_discriminator(LLVMMetadataRef scope) {
  uint32_t words[2];
  memcpy(words, scope, sizeof words);
  return words[1];
}

uint32_t pm_discriminator_of(LLVMMetadataRef debug_location) {
  LLVMMetadataRef scope = LLVMDILocationGetScope(debug_location);
  return LLVMGetMetadataKind(scope) == LLVMDILexicalBlockFileMetadataKind ? scope_discriminator(scope) : 0;
}

void pm_discriminator_overwrite(LLVMMetadataRef debug_location, uint32_t discriminator) {
  memcpy((char *)LLVMDILocationGetScope(debug_location) + sizeof(uint32_t), &discriminator,
         sizeof discriminator);
}

static LLVMValueRef node_operand(LLVMContextRef context, LLVMMetadataRef node, unsigned index) {
  LLVMValueRef value = LLVMMetadataAsValue(context, node), operands[OPERAND_LIMIT];
  unsigned count = LLVMGetMDNodeNumOperands(value);
  if (index >= count || count > OPERAND_LIMIT)
    return NULL;
  LLVMGetMDNodeOperands(value, operands);
  return operands[index];
}

static const char *node_text(LLVMContextRef context, LLVMMetadataRef node, unsigned index, unsigned *length) {
  LLVMValueRef operand = node_operand(context, node, index);
  *length = 0;
  return operand ? LLVMGetMDString(operand, length) : NULL;
}

bool pm_discriminator_check(pm_error *error) {
  enum { KNOWN = 0x1234567 };
  LLVMContextRef context = LLVMContextCreate();
  LLVMModuleRef module = LLVMModuleCreateWithNameInContext("check", context);
  LLVMDIBuilderRef builder = LLVMCreateDIBuilder(module);
  LLVMMetadataRef file = LLVMDIBuilderCreateFile(builder, "f", 1, "", 0);
  LLVMMetadataRef subprogram = LLVMDIBuilderCreateFunction(builder, file, "n", 1, "ln", 2, file, 1, NULL,
                                                           false, false, 1, LLVMDIFlagZero, false);
  LLVMMetadataRef scope = LLVMDIBuilderCreateLexicalBlockFile(builder, subprogram, file, KNOWN);
  LLVMValueRef parent = node_operand(context, scope, OPERAND_PARENT_SCOPE);
  unsigned name_length, linkage_name_length;
  node_text(context, subprogram, OPERAND_NAME, &name_length);
  node_text(context, subprogram, OPERAND_LINKAGE_NAME, &linkage_name_length);
  bool ok = scope_discriminator(scope) == KNOWN && parent && LLVMValueAsMetadata(parent) == subprogram &&
            name_length == 1 && linkage_name_length == 2;
  LLVMDisposeDIBuilder(builder);
  LLVMDisposeModule(module);
  LLVMContextDispose(context);
  return ok || pm_fail(error, "this LLVM lays out debug information in a way that profmend does not know; "
                              "build profmend against LLVM 19 or 22");
}

typedef struct subprogram {
  LLVMMetadataRef node;
  const pm_name *name;
  uint32_t line;
} subprogram;

static const char *subprogram_name(LLVMContextRef context, LLVMMetadataRef node, unsigned *length) {
  const char *text = node_text(context, node, OPERAND_LINKAGE_NAME, length);
  return *length ? text : node_text(context, node, OPERAND_NAME, length);
}

static subprogram *describe_subprogram(pm_frames *frames, LLVMMetadataRef node) {
  unsigned length;
  const char *text = subprogram_name(frames->context, node, &length);
  subprogram *described = PM_NEW(frames->arena, subprogram, 1);
  *described = (subprogram){node, pm_names_intern(frames->names, length ? text : "", length),
                            LLVMDISubprogramGetLine(node)};
  return *pm_map_slot(frames->arena, &frames->scopes, (uintptr_t)node) = described;
}

static const subprogram *subprogram_of(pm_frames *frames, LLVMMetadataRef scope) {
  for (LLVMMetadataRef node = scope; node;) {
    subprogram *found = pm_map_get(&frames->scopes, (uintptr_t)node);
    if (!found && LLVMGetMetadataKind(node) == LLVMDISubprogramMetadataKind)
      found = describe_subprogram(frames, node);
    if (found)
      return node == scope ? found : (*pm_map_slot(frames->arena, &frames->scopes, (uintptr_t)scope) = found);
    LLVMValueRef parent = node_operand(frames->context, node, OPERAND_PARENT_SCOPE);
    node = parent ? LLVMValueAsMetadata(parent) : NULL;
  }
  return NULL;
}

/* A call probe is a discriminator: bits 0-2 set, the id from bit 3, and the type in bits 26-27. Bit 28
 * says that the id has only 13 bits. */
static bool is_call_probe(uint32_t discriminator) {
  return (discriminator & 7) == 7 && discriminator > 7;
}

static uint32_t call_probe_id(uint32_t discriminator) {
  return discriminator >> 3 & (discriminator >> 28 & 1 ? 0x1fff : 0xffff);
}

static pm_site_kind call_probe_kind(uint32_t discriminator) {
  if (!is_call_probe(discriminator))
    return PM_SITE_UNKNOWN;
  return (discriminator >> 26 & 3) == 1 ? PM_SITE_INDIRECT_CALL : PM_SITE_DIRECT_CALL;
}

static uint32_t base_discriminator(const pm_frames *frames, uint32_t discriminator) {
  return frames->has_fs_discriminators ? discriminator & PM_FS_BASE_MASK : pm_prefix_decode(discriminator);
}

static pm_location location_of(pm_frames *frames, LLVMMetadataRef debug_location) {
  uint32_t discriminator = pm_discriminator_of(debug_location);
  if (frames->has_probes)
    return (pm_location){call_probe_id(discriminator), 0};
  const subprogram *owner = subprogram_of(frames, LLVMDILocationGetScope(debug_location));
  return (pm_location){(LLVMDILocationGetLine(debug_location) - (owner ? owner->line : 0)) & 0xffff,
                       base_discriminator(frames, discriminator)};
}

static pm_frame *add_frame(pm_frames *frames, pm_frame frame) {
  pm_frame *added = PM_NEW(frames->arena, pm_frame, 1);
  *added = frame;
  added->index = frames->list.count;
  PM_PUSH(frames->arena, frames->list, added);
  return added;
}

/* The frame of a location, or NULL when it is more than `depth_left` frames down. */
static pm_frame *frame_of(pm_frames *frames, LLVMMetadataRef debug_location, unsigned depth_left) {
  LLVMMetadataRef call = LLVMDILocationGetInlinedAt(debug_location);
  if (!call)
    return frames->list.items[0];
  const subprogram *callee = subprogram_of(frames, LLVMDILocationGetScope(debug_location));
  if (!callee || !depth_left)
    return NULL;
  uint64_t key = pm_hash_add((uintptr_t)call, (uintptr_t)callee);
  pm_frame *frame = pm_map_get(&frames->by_location, key);
  if (frame)
    return frame;
  pm_frame *parent = frame_of(frames, call, depth_left - 1);
  if (!parent || parent->depth >= PM_INLINE_DEPTH_LIMIT)
    return NULL;
  pm_location site = location_of(frames, call);
  void **slot =
      pm_map_slot(frames->arena, &frames->by_call,
                  pm_hash_add(pm_hash_add(parent->index, pm_location_key(site)), callee->name->guid));
  if (!*slot) {
    pm_site_kind kind = frames->has_probes ? call_probe_kind(pm_discriminator_of(call)) : PM_SITE_DIRECT_CALL;
    *slot = add_frame(
        frames, (pm_frame){parent, callee->name, site, kind, call, callee->node, .depth = parent->depth + 1});
  }
  frame = *slot;
  return *pm_map_slot(frames->arena, &frames->by_location, key) = frame;
}

void pm_frames_enter(pm_frames *frames, LLVMValueRef function) {
  frames->list.count = 0;
  frames->by_location = frames->by_call = (pm_map){0};
  add_frame(frames, (pm_frame){.name = pm_function_name(frames->names, function),
                               .subprogram = LLVMGetSubprogram(function)});
}

static LLVMValueRef called_value(LLVMValueRef instruction) {
  LLVMOpcode opcode = LLVMGetInstructionOpcode(instruction);
  return opcode == LLVMCall || opcode == LLVMInvoke || opcode == LLVMCallBr ? LLVMGetCalledValue(instruction)
                                                                            : NULL;
}

static unsigned intrinsic_id(LLVMValueRef callee) {
  return callee && LLVMIsAFunction(callee) ? LLVMGetIntrinsicID(callee) : 0;
}

bool pm_is_block_probe(LLVMValueRef instruction) {
  static const char name[] = "llvm.pseudoprobe";
  static unsigned probe_id;
  if (!probe_id)
    probe_id = LLVMLookupIntrinsicID(name, sizeof name - 1);
  return intrinsic_id(called_value(instruction)) == probe_id;
}

pm_place pm_frames_place(pm_frames *frames, LLVMValueRef instruction) {
  pm_place place = {.debug_location = LLVMInstructionGetDebugLoc(instruction), .kind = PM_SITE_BLOCK};
  if (place.debug_location)
    place.frame = frame_of(frames, place.debug_location, PM_INLINE_DEPTH_LIMIT);
  LLVMValueRef callee = called_value(instruction);
  bool is_call = callee && !intrinsic_id(callee);

  if (frames->has_probes && callee && !is_call && pm_is_block_probe(instruction)) {
    if (!place.debug_location)
      place.frame = frames->list.items[0];
    place.is_site = place.frame;
    place.location.offset = (uint32_t)LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 1));
  } else if (frames->has_probes && is_call && place.frame) {
    place.kind = call_probe_kind(pm_discriminator_of(place.debug_location));
    place.is_site = place.kind != PM_SITE_UNKNOWN;
  } else if (!frames->has_probes && place.frame) {
    if (is_call)
      place.kind = LLVMIsAConstant(callee) ? PM_SITE_DIRECT_CALL : PM_SITE_INDIRECT_CALL;
    place.is_site = LLVMDILocationGetLine(place.debug_location);
  }
  if (place.is_site && !place.location.offset)
    place.location = location_of(frames, place.debug_location);
  return place;
}

const pm_name *pm_symbol_name(pm_names *names, LLVMValueRef function) {
  size_t length;
  const char *symbol = LLVMGetValueName2(function, &length);
  return pm_names_intern(names, length ? symbol : "", pm_symbol_canonical_length(symbol, length));
}

/* A clone keeps the probes of its original, and in most cases its debug name. */
const pm_name *pm_function_name(pm_names *names, LLVMValueRef function) {
  static const char descriptors[] = PM_DESCRIPTORS_KEY;
  const pm_name *symbol = pm_symbol_name(names, function);
  if (!strchr(symbol->text, '.') || LLVMIsDeclaration(function))
    return symbol;
  LLVMModuleRef module = LLVMGetGlobalParent(function);
  LLVMMetadataRef node = LLVMGetSubprogram(function);
  unsigned length = 0;
  const char *text = node ? subprogram_name(LLVMGetModuleContext(module), node, &length) : NULL;
  if (length && length < symbol->length && symbol->text[length] == '.' && !memcmp(text, symbol->text, length))
    return pm_names_intern(names, text, length);
  return LLVMGetNamedMetadata(module, descriptors, sizeof descriptors - 1)
             ? pm_names_intern(names, symbol->text, pm_name_length_before_clone(symbol->text, symbol->length))
             : symbol;
}

const pm_name *pm_callee_name(pm_names *names, LLVMValueRef call) {
  LLVMValueRef callee = LLVMGetCalledValue(call);
  while (LLVMIsAGlobalAlias(callee))
    callee = LLVMAliasGetAliasee(callee);
  return LLVMIsAFunction(callee) ? pm_function_name(names, callee) : NULL;
}

const pm_name *pm_frame_short_name(const pm_frames *frames, const pm_frame *frame) {
  unsigned length = 0;
  const char *text =
      frame->subprogram ? node_text(frames->context, frame->subprogram, OPERAND_NAME, &length) : NULL;
  return length ? pm_names_intern(frames->names, text, length) : NULL;
}

bool pm_module_has_fs_discriminators(LLVMModuleRef module) {
  /* The prefix code gives no 1 and no 3, and they are the first values of the other encoding. */
  for (LLVMValueRef function = LLVMGetFirstFunction(module); function;
       function = LLVMGetNextFunction(function))
    for (LLVMBasicBlockRef block = LLVMGetFirstBasicBlock(function); block;
         block = LLVMGetNextBasicBlock(block))
      for (LLVMValueRef each = LLVMGetFirstInstruction(block); each; each = LLVMGetNextInstruction(each)) {
        LLVMMetadataRef debug_location = LLVMInstructionGetDebugLoc(each);
        if (debug_location && (pm_discriminator_of(debug_location) | 2) == 3)
          return true;
      }
  return false;
}
