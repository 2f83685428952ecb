#include "ir/counting/runtime.h"

#include <inttypes.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/Linker.h>
#include <llvm-c/Target.h>

#include "count/layout.h"
#include "ir/metadata.h"
#include "profmend/link.h"

static const char module_text[] = {
#embed "module.ll" suffix(, 0)
};

static const char runtime_text[] = {
#embed "runtime.ll" suffix(, 0)
};

/* Linux's numbers where they depend on the architecture. */
typedef struct architecture {
  const char *prefix;  /* Of the triple. */
  int open_flags;      /* O_RDWR | O_CREAT | O_CLOEXEC */
  int anonymous_flags; /* MAP_PRIVATE | MAP_ANONYMOUS */
  int address_mask;    /* Clears the bit of a function pointer that selects the instruction set. */
} architecture;

static const architecture architectures[] = {
    {"mips", 0x80102, 0x802, -2}, {"sparc", 0x400202, 0x22, -1}, {"arm", 0x80042, 0x22, -2},
    {"thumb", 0x80042, 0x22, -2}, {"", 0x80042, 0x22, -1},
};

LLVMTypeRef pm_module_size_type(const pm_module *module) {
  return LLVMIntPtrTypeInContext(module->context, LLVMGetModuleDataLayout(module->ir));
}

/* Hidden and not local, since ThinLTO imports no function that uses a local symbol in a named section. */
static LLVMValueRef add_global(pm_module *module, const char *symbol, LLVMValueRef value,
                               const char *section) {
  LLVMValueRef global = LLVMAddGlobal(module->ir, LLVMTypeOf(value), symbol);
  LLVMSetInitializer(global, value);
  LLVMSetVisibility(global, LLVMHiddenVisibility);
  LLVMSetSection(global, section);
  return global;
}

LLVMValueRef pm_module_add_counters(pm_module *module, const char *symbol, uint64_t id, uint64_t words) {
  LLVMTypeRef word = LLVMInt64TypeInContext(module->context);
  LLVMValueRef fields[] = {LLVMConstInt(word, id, false), LLVMConstInt(word, words, false),
                           LLVMConstNull(LLVMArrayType2(word, words))};
  LLVMValueRef record =
      add_global(module, symbol, LLVMConstStructInContext(module->context, fields, PM_LENGTH(fields), false),
                 PM_COUNTERS_SECTION);
  LLVMSetAlignment(record, sizeof(uint64_t));
  return record;
}

/* The processor, the calling convention and the protection of branches must be those of the module's own
 * code. */
static void copy_target_attributes(LLVMModuleRef from, LLVMModuleRef to) {
  static const char *const names[] = {
      "target-cpu",           "target-features",         "use-soft-float",
      "sign-return-address",  "sign-return-address-key", "branch-target-enforcement",
      "guarded-control-stack"};
  LLVMValueRef model = NULL;
  PM_EACH_DEFINITION (function, from)
    model = model ? model : function;
  for (size_t i = 0; model && i < PM_LENGTH(names); i++) {
    LLVMAttributeRef attribute = LLVMGetStringAttributeAtIndex(model, LLVMAttributeFunctionIndex, names[i],
                                                               (unsigned)strlen(names[i]));
    PM_EACH_DEFINITION (function, to)
      if (attribute)
        LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex, attribute);
  }
}

static bool link_text(pm_arena *arena, pm_module *module, const char *constants, const char *code,
                      pm_error *error) {
  const char *text = pm_arena_format(arena, "target datalayout = \"%s\"\n%%size = type i%u\n%s%s",
                                     LLVMGetDataLayoutStr(module->ir),
                                     LLVMGetIntTypeWidth(pm_module_size_type(module)), constants, code);
  LLVMModuleRef added;
  char *message = NULL;
  if (LLVMParseIRInContext(module->context,
                           LLVMCreateMemoryBufferWithMemoryRangeCopy(text, strlen(text), "counting"), &added,
                           &message)) {
    pm_fail(error, "LLVM cannot read profmend's counting code: %s", message);
    LLVMDisposeMessage(message);
    return false;
  }
  LLVMSetTarget(added, LLVMGetTarget(module->ir));
  copy_target_attributes(module->ir, added);
  return !LLVMLinkModules2(module->ir, added) ||
         pm_fail(error, "LLVM cannot add profmend's counting code: %s", module->diagnosis.message);
}

bool pm_module_add_table(pm_arena *arena, pm_module *module, const char *symbol, pm_bytes records,
                         pm_error *error) {
  LLVMValueRef table =
      add_global(module, "profmend.table",
                 LLVMConstStringInContext2(module->context, (const char *)records.data, records.size, true),
                 PM_TABLES_SECTION);
  LLVMSetGlobalConstant(table, true);
  LLVMSetAlignment(table, 1);
  if (!link_text(arena, module, "", module_text, error))
    return false;
  LLVMSetValueName2(table, symbol, strlen(symbol));
  return true;
}

bool pm_module_add_runtime(pm_arena *arena, pm_module *module, uint64_t target_capacity, pm_error *error) {
  const architecture *target = architectures;
  while (strncmp(LLVMGetTarget(module->ir), target->prefix, strlen(target->prefix)) != 0)
    target++;
  pm_module_add_counters(module, PROFMEND_COUNTING_PREFIX "runtime_record", PM_RUNTIME_RECORD_ID,
                         PM_RUNTIME_OWN_WORDS +
                             target_capacity * (sizeof(pm_target_entry) / sizeof(uint64_t)));
  const char *constants =
      pm_arena_format(arena,
                      "@open_flags = private constant i32 %d\n"
                      "@anonymous_flags = private constant i32 %d\n"
                      "@address_mask = private constant %%size %d\n"
                      "@index_mask = private constant i64 %" PRIu64 "\n",
                      target->open_flags, target->anonymous_flags, target->address_mask, target_capacity - 1);
  return link_text(arena, module, constants, runtime_text, error);
}
