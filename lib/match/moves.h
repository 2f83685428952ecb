/* Finds the matches that do not keep their order: swapped branches, reordered cases, moved statements. */
#pragma once

#include "match/affine.h"

void pm_alignment_add_moves(pm_arena *arena, const pm_scorer *scorer, const pm_anchors *anchors,
                            pm_alignment *alignment);
