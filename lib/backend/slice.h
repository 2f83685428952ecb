/* A module's slice of the mended profile: an ordinary profile that changes only when something changes that
 * the module uses. It holds
 *
 * - the root of each of its functions that a backend is to inline, or to inline into, unless another function
 *   has the same symbol;
 * - those of its functions that the profile knows to be cold, as the symbol list;
 * - views for apply, as children of a root that no function is named after. A view is cut down to the bodies
 *   that are already inlined: other callees are call targets, and flow-sensitive bits are folded. */
#pragma once

#include "profile/profile.h"
#include "shape/program.h"
#include "support/key.h"

#define PM_VIEWS_ROOT "profmend.views"

/* The offset of a view's site. */
typedef enum pm_view {
  PM_VIEW_BASE,          /* The function's root. */
  PM_VIEW_ALL,           /* The sum of all its contexts. Present only if it has one besides the root. */
  PM_VIEW_LARGE_CALLEES, /* No view: a record whose targets are the callees that are too large to import. */
} pm_view;

typedef struct pm_slicer pm_slicer;

pm_slicer *pm_slicer_new(pm_arena *arena, const pm_profile *profile, const pm_program *program);

/* Appends the slice. Several threads may cut at once. */
void pm_slicer_cut(const pm_slicer *slicer, const pm_scan *scan, pm_buffer *out);

/* A hash of all that a backend can read from the profile on account of this module's code. */
pm_key pm_slicer_digest(const pm_slicer *slicer, const pm_scan *scan);

/* Appends the roots of all slices, in the form that backends read. */
void pm_slicer_write_whole(const pm_slicer *slicer, pm_buffer *out);

/* A function's view in a slice that was read back, or NULL. */
const pm_context *pm_slice_view(const pm_profile *slice, const pm_name *function, pm_view view);

/* Whether a function that the slice's contexts call is too large for LLVM's inliner. */
bool pm_slice_is_large_callee(const pm_profile *slice, const pm_name *callee);

bool pm_is_slice(const pm_profile *profile);

/* Adds the roots of a slice to a profile for one backend, and returns that. NULL starts one. */
pm_profile *pm_slice_join(pm_profile *joined, const pm_profile *slice);
