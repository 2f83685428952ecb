/* Turns the comparison of a pair's functions into the links that its counts will follow. */
#pragma once

#include "match/matcher.h"

/* Sets the pair's links. With `opens_calls`, code may match inside helpers that only one program has. */
void pm_pair_align(pm_matcher *matcher, pm_pair *pair, bool opens_calls);

/* Whether the new function always runs code that the old one, behind a guard, seldom ran. */
bool pm_subjects_contradict(pm_matcher *matcher, pm_subject *old, pm_subject *new);

/* The same for many pairs, on several threads. */
void pm_pairs_align(pm_matcher *matcher, pm_pairs pairs, bool opens_calls);
