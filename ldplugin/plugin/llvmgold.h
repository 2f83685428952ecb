/* LLVM's own linker plugin, driven from ours. The plugin interface has no user pointers and LLVMgold keeps
 * its state in globals, so there is one of it in a process. */
#pragma once

#define HAVE_STDINT_H 1
#include <plugin-api.h>

#include "common/request.h"
#include "support/bytes.h"

/* A bitcode file that the linker offered. */
typedef struct pm_claim {
  struct ld_plugin_input_file file; /* With the linker's handle, and without a descriptor. */
  profmend_member member;
  pm_bytes bitcode;
  PM_VECTOR(struct ld_plugin_symbol) symbols;
} pm_claim;

typedef PM_VECTOR(pm_claim) pm_claims;

static inline bool pm_symbol_is_defined(const struct ld_plugin_symbol *symbol) {
  return symbol->def != LDPK_UNDEF && symbol->def != LDPK_WEAKUNDEF;
}

/* Opens the library. Fails when the linker has already loaded an LLVMgold of its own. */
bool pm_llvmgold_open(pm_arena *arena, const char *path, const struct ld_plugin_tv *linker, pm_error *error);

/* Lets LLVMgold deal with the linker directly, and takes no further part. */
bool pm_llvmgold_hand_over(pm_words options, pm_error *error);

/* Starts LLVMgold with us in the linker's place. Calling again adds options. */
bool pm_llvmgold_start(pm_words options, pm_error *error);

/* Has LLVMgold tell the linker the file's symbols, and keeps them in the claim. */
bool pm_llvmgold_claim(pm_claim *claim, pm_error *error);

/* Compiles the claims, whose symbols now have the linker's resolutions and whose bitcode may have been
 * replaced. The caller adds the native objects to the link. */
bool pm_llvmgold_compile(pm_claims chosen, pm_words *objects, pm_error *error);

enum ld_plugin_status pm_llvmgold_clean_up(void);
