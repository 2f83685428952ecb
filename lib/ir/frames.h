/* Places instructions in the inline tree of their function, as LLVM's sample loader does. */
#pragma once

#include <llvm-c/Types.h>

#include "shape/shape.h"
#include "support/error.h"

/* Code inlined deeper than this has no frame, and so no profile. */
enum { PM_INLINE_DEPTH_LIMIT = 200 };

/* One inlined body, or the function itself. Copies that optimisation made of a body share a frame. */
typedef struct pm_frame {
  struct pm_frame *parent; /* NULL for the function itself. */
  const pm_name *name;
  pm_location site; /* Of the call, in the parent. */
  pm_site_kind site_kind;
  LLVMMetadataRef call_location, subprogram; /* Either may be NULL. */
  uint32_t index;                            /* In pm_frames.list, after its parent's. */
  uint32_t depth;
} pm_frame;

/* Set the first six fields and zero the rest. Serves one module. */
typedef struct pm_frames {
  pm_arena *arena;
  pm_names *names;
  LLVMContextRef context;
  bool has_probes;
  bool has_fs_discriminators;  /* How base discriminators of lines are encoded. */
  bool has_minimal_debug_info; /* The binary's debug info will hold no linkage names and no first lines. */

  PM_VECTOR(pm_frame *) list; /* Of the current function, which comes first. */
  pm_map scopes, by_location, by_call;
} pm_frames;

/* Where an instruction stands. */
typedef struct pm_place {
  pm_frame *frame; /* NULL when that is unknown. */
  bool is_site;    /* It is a probe, a probed call, or has a line that a profile can name. */
  pm_location location;
  pm_site_kind kind;
  LLVMMetadataRef debug_location;
} pm_place;

void pm_frames_enter(pm_frames *frames, LLVMValueRef function);
pm_place pm_frames_place(pm_frames *frames, LLVMValueRef instruction);

/* The name of the source function, which probes and debug info use. */
const pm_name *pm_function_name(pm_names *names, LLVMValueRef function);

/* The same for the function that a call reaches through any aliases. NULL for an indirect call. */
const pm_name *pm_callee_name(pm_names *names, LLVMValueRef call);

/* The name under which LLVM's loader looks up the profile of a function that apply has seen. It differs from
 * the above for a clone such as `f.resume`. */
const pm_name *pm_symbol_name(pm_names *names, LLVMValueRef function);

/* The frame's name in the source, without scopes or parameters; NULL where unknown. */
const pm_name *pm_frame_short_name(const pm_frames *frames, const pm_frame *frame);

/* Whether the instruction is a call of llvm.pseudoprobe. */
bool pm_is_block_probe(LLVMValueRef instruction);

/* Whether a module without probes was compiled with -enable-fs-discriminator, as far as its lines show. */
bool pm_module_has_fs_discriminators(LLVMModuleRef module);

/* LLVM-C has no getter for discriminators, so they are read from LLVM's private layout. The check proves
 * that layout on a known value; call it once before any module is read. */
bool pm_discriminator_check(pm_error *error);
uint32_t pm_discriminator_of(LLVMMetadataRef debug_location);

/* Changes a discriminator that is not zero, for every location that shares its scope. */
void pm_discriminator_overwrite(LLVMMetadataRef debug_location, uint32_t discriminator);
