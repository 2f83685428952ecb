/* Functions that the linker folded have one copy of their code, which a profile shows in the terms of any of
 * them. */
#pragma once

#include "match/twin_sets.h"

typedef struct pm_fold_reader {
  const pm_twin_sets *sets;
  pm_profile_kind kind;
  bool has_absolute_lines;
} pm_fold_reader;

/* Puts the context's locations and callees in the owner's terms. Returns false if that cannot be done. */
bool pm_folded_hand_over(const pm_fold_reader *self, pm_context *context, const pm_twin *owner);
