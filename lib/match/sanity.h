/* A last check on matches that were made without the old code. */
#pragma once

#include "match/affine.h"

/* Undoes those that give a block far more runs than can reach it, or leave it, in the new code. */
void pm_alignment_drop_impossible(const pm_scorer *scorer, pm_alignment *alignment);
