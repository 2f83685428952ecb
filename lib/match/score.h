/* How well an old item fits a new one. Scores are rough log-odds in tenths: positive speaks for the match. */
#pragma once

#include "match/sequence.h"

enum {
  PM_SCORE_NEVER = -1000,
  PM_SCORE_AGREES = 25, /* From here up, two items are plainly the same code. */
};

typedef struct pm_scorer {
  const pm_sequence *old, *new;
  bool has_probes, has_targets;
  bool has_same_checksum;
  const uint32_t *old_to_new; /* An earlier alignment, which lets neighbours vouch for a match; or NULL. */
} pm_scorer;

int pm_score(const pm_scorer *scorer, uint32_t old_index, uint32_t new_index);

/* Equal for items that look the same in every respect that both sequences know; 0 for a featureless one. */
uint64_t pm_item_signature(const pm_item *item, bool uses_code);

/* Whether two counts could be measurements of the same thing. */
bool pm_counts_agree(double a, double b);
