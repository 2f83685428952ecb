/* Reading and writing modules. */
#pragma once

#include <llvm-c/Types.h>

#include "bitcode/container.h"

/* A module alone in its context. Errors that LLVM reports while it lives collect in `diagnosis`. */
typedef struct pm_module {
  LLVMContextRef context;
  LLVMModuleRef ir;
  pm_lto_kind lto;
  pm_error diagnosis;
} pm_module;

/* Prepares LLVM for the whole process, and checks what is relied on beyond its C interface. */
bool pm_llvm_start(pm_error *error);

/* The handler must not return. */
void pm_llvm_on_fatal_error(void (*handler)(const char *cause));

/* Sets one of LLVM's process-wide options, such as "-enable-fs-discriminator=true". */
void pm_llvm_option(const char *option);

/* The module must stay where it is, and be closed even after a failure. */
bool pm_module_open(pm_module *module, const pm_bitcode *bitcode, uint32_t index, pm_error *error);
void pm_module_close(pm_module *module);

bool pm_module_run_passes(pm_module *module, const char *passes, pm_error *error);

/* Appends the module to a bitcode file, with a fresh summary of the kind that it came with. `is_alone` says
 * that the file will hold no other. Afterwards the module is fit only for closing. */
bool pm_module_write(pm_module *module, bool is_alone, pm_buffer *file, pm_error *error);
