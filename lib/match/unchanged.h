#pragma once

#include "match/matcher.h"

/* Whether all that is known of an old function fits a new one as it stands, so that no alignment is needed.
 * If so, `agreements` is the number of sites that show it. */
bool pm_is_unchanged(const pm_matcher *matcher, const pm_node *old, const pm_node *new, uint32_t *agreements);

/* For a pair that maps each location to itself: whether that is more than chance. Lines alone fit many
 * functions. */
bool pm_is_surely_unchanged(const pm_matcher *matcher, const pm_node *old, const pm_node *new);
