#include "ir/module.h"

#include <llvm-c/BitReader.h>
#include <llvm-c/BitWriter.h>
#include <llvm-c/Core.h>
#include <llvm-c/ErrorHandling.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <string.h>

#include "ir/frames.h"

void pm_llvm_option(const char *option) {
  const char *arguments[] = {"profmend", option};
  LLVMParseCommandLineOptions(2, arguments, "");
}

bool pm_llvm_start(pm_error *error) {
  /* Writing a symbol table parses the module's assembly. */
  LLVMInitializeAllTargetInfos();
  LLVMInitializeAllTargetMCs();
  LLVMInitializeAllAsmParsers();
  /* The upgrade runs the verifier over the whole module, which the linker will do in any case. */
  pm_llvm_option("-disable-auto-upgrade-debug-info");
  return pm_discriminator_check(error);
}

void pm_llvm_on_fatal_error(void (*handler)(const char *cause)) {
  LLVMInstallFatalErrorHandler(handler);
}

static void keep_first_error(LLVMDiagnosticInfoRef diagnostic, void *user) {
  pm_error *diagnosis = user;
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError || *diagnosis->message)
    return;
  char *text = LLVMGetDiagInfoDescription(diagnostic);
  pm_fail(diagnosis, "%s", text);
  LLVMDisposeMessage(text);
}

bool pm_module_open(pm_module *module, const pm_bitcode *bitcode, uint32_t index, pm_error *error) {
  *module = (pm_module){.context = LLVMContextCreate(), .lto = bitcode->modules[index].lto};
  if (!pm_bitcode_check_version(bitcode, error))
    return false;
  if (!bitcode->modules[index].has_types)
    return pm_fail(error, "holds only a summary for the thin link. Give profmend the whole object");
  LLVMContextSetDiagnosticHandler(module->context, keep_first_error, &module->diagnosis);
  pm_buffer file = {0};
  pm_bitcode_append(&file, &bitcode->modules[index]);
  LLVMMemoryBufferRef view = LLVMCreateMemoryBufferWithMemoryRange((char *)file.data, file.size, "", false);
  bool ok = !LLVMParseBitcodeInContext2(module->context, view, &module->ir);
  LLVMDisposeMemoryBuffer(view);
  pm_buffer_free(&file);
  return ok || pm_fail(error, "LLVM cannot read its bitcode: %s", module->diagnosis.message);
}

void pm_module_close(pm_module *module) {
  LLVMContextDispose(module->context);
}

bool pm_module_run_passes(pm_module *module, const char *passes, pm_error *error) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMErrorRef failure = LLVMRunPasses(module->ir, passes, NULL, options);
  LLVMDisposePassBuilderOptions(options);
  if (failure) {
    char *text = LLVMGetErrorMessage(failure);
    pm_fail(&module->diagnosis, "%s", text);
    LLVMDisposeErrorMessage(text);
  }
  return !*module->diagnosis.message || pm_fail(error, "LLVM's %s: %s", passes, module->diagnosis.message);
}

/* LLVM-C's writer leaves summaries out. The pass that makes fat objects writes them, into a new global. */
static bool write_with_summary(pm_module *module, pm_bytes *written, pm_error *error) {
  /* The pass refuses to run beside the private global of -fembed-bitcode. */
  static const char other_name[] = "llvm.embedded.original";
  LLVMValueRef embedded = LLVMGetNamedGlobal(module->ir, "llvm.embedded.module");
  if (embedded)
    LLVMSetValueName2(embedded, other_name, strlen(other_name));

  bool is_thin = module->lto == PM_LTO_THIN;
  if (!pm_module_run_passes(
          module, is_thin ? "embed-bitcode<thinlto;emit-summary>" : "embed-bitcode<emit-summary>", error))
    return false;
  for (LLVMValueRef each = LLVMGetLastGlobal(module->ir); each; each = LLVMGetPreviousGlobal(each)) {
    const char *section = LLVMGetSection(each);
    if (section && !strcmp(section, ".llvm.lto")) {
      written->data = (const uint8_t *)LLVMGetAsString(LLVMGetInitializer(each), &written->size);
      return true;
    }
  }
  return pm_fail(error, "LLVM's embed-bitcode pass left no bitcode");
}

static bool append_written(pm_bytes written, pm_lto_kind lto, bool is_alone, pm_buffer *file,
                           pm_error *error) {
  pm_bitcode bitcode;
  if (!pm_bitcode_split(written, &bitcode, error))
    return false;
  if (bitcode.modules[0].lto != lto)
    return pm_fail(error, "LLVM wrote it back for another kind of LTO");
  /* The thin half of a unit with CFI is split again. The unit's own second half has all of the new one. */
  if (is_alone)
    pm_buffer_append(file, written.data, written.size);
  else
    pm_bitcode_append(file, &bitcode.modules[0]);
  return true;
}

bool pm_module_write(pm_module *module, bool is_alone, pm_buffer *file, pm_error *error) {
  pm_bytes written = {0};
  if (module->lto != PM_LTO_NO_SUMMARY)
    return write_with_summary(module, &written, error) &&
           append_written(written, module->lto, is_alone, file, error);
  LLVMMemoryBufferRef plain = LLVMWriteBitcodeToMemoryBuffer(module->ir);
  written = (pm_bytes){(const uint8_t *)LLVMGetBufferStart(plain), LLVMGetBufferSize(plain)};
  bool ok = append_written(written, module->lto, is_alone, file, error);
  LLVMDisposeMemoryBuffer(plain);
  return ok;
}
