/* Judges the helpers that an alignment expanded by how much of their code it found on the other side. */
#pragma once

#include "match/affine.h"

/* Marks the frames of `sequence` that are explained, and adds the keys of those that should not have been
 * expanded to `rejected`. Returns whether there were any. */
bool pm_frames_review(pm_matcher *matcher, pm_sequence *sequence, const pm_sequence *other,
                      const pm_alignment *alignment, pm_map *rejected);
