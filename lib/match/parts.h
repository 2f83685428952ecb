/* Judges the helpers that an alignment opened by how much of their code it found on the other side. */
#pragma once

#include "match/sequence.h"

/* Marks the parts of `listing` that are explained, and adds the keys of those that should not have been
 * opened to `closed`. Returns whether there were any. */
bool pm_parts_review(pm_matcher *matcher, pm_listing *listing, const pm_listing *other,
                     const pm_alignment *alignment, pm_map *closed);
