/* Undoes the inlining in one function. */
#pragma once

#include "ir/frames.h"
#include "shape/scan.h"

typedef struct pm_flattened {
  pm_body *body;
  pm_shape_list shapes;  /* What each frame shows of its source function, without the checksum. */
  bool can_inline;       /* As far as its instructions go. */
  bool has_stray_probes; /* Of inlined code, but with no debug location to say so. */
  uint64_t code;         /* As in pm_definition. */
} pm_flattened;

/* The body is allocated in `arena`, and the shapes in the arena of `frames`. */
pm_flattened pm_function_flatten(pm_arena *arena, pm_frames *frames, LLVMValueRef function);
