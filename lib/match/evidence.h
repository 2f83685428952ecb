/* What the counts of one context say about which code they came from. */
#pragma once

#include "profile/profile.h"
#include "shape/shape.h"

/* Whether nearly all the samples lie on sites of the shape, and calls on its calls. The context's line
 * offsets are first raised by `shift`. */
bool pm_shape_explains(const pm_shape *shape, pm_profile_kind kind, const pm_context *context,
                       uint32_t shift);

/* Whether some path through the shape has a count at every step. If none has, the function did not run. */
bool pm_shape_may_have_run(pm_arena *scratch, const pm_shape *shape, pm_profile_kind kind,
                           const pm_context *context, uint32_t shift);

/* What turns a profile's line offsets for this function into those of its shape, which may be NULL. */
static inline uint32_t pm_shape_line_shift(const pm_shape *shape, bool has_absolute_lines) {
  return has_absolute_lines && shape && shape->is_minimal ? pm_shape_lineless_offset(shape) : 0;
}
