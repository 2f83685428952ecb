/* Turns the comparison of a pair's functions into the mappings that its counts will follow. */
#pragma once

#include "match/matcher.h"

/* Sets the pair's mappings. With `expands_calls`, code may match inside helpers that only one program has. */
void pm_pair_align(pm_matcher *matcher, pm_pair *pair, bool expands_calls);

/* Whether the new function always runs code that the old one, behind a guard, seldom ran. */
bool pm_nodes_contradict(pm_matcher *matcher, pm_node *old, pm_node *new);

/* The same for many pairs, on several threads. */
void pm_pairs_align(pm_matcher *matcher, pm_pairs pairs, bool expands_calls);
