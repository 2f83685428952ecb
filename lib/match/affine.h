/* The best alignment of two sequences that keeps their order. */
#pragma once

#include "match/anchors.h"

/* What became of one old item. */
typedef struct pm_choice {
  int score;  /* Of the match itself. */
  int margin; /* Over the best alignment that gives the new item no count, or a different one. */
} pm_choice;

typedef struct pm_alignment {
  uint32_t *old_to_new, *new_to_old; /* PM_NO_SITE where unmatched. */
  pm_choice *choices;                /* By old index. */
} pm_alignment;

/* Without `wants_margins`, which takes a second pass, every match looks sure. */
pm_alignment pm_sequences_align(pm_arena *arena, const pm_scorer *scorer, const pm_span *band,
                                bool wants_margins);

/* Matches two items, parting each from the partner that it had. */
void pm_alignment_set(pm_alignment *alignment, uint32_t old_index, uint32_t new_index, pm_choice choice);
