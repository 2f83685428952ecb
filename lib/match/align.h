/* Aligns the locations of two functions. */
#pragma once

#include "match/matcher.h"

/* Sets the pair's links. With `opens_calls`, code may match inside helpers that only one program has. */
void pm_pair_align(pm_matcher *matcher, pm_pair *pair, bool opens_calls);

typedef struct pm_likeness {
  double share;        /* Of the code of both that agrees, from 0 to 1. */
  uint32_t agreements; /* The items that do. */
} pm_likeness;

/* How alike two bodies are, without pairing them. */
pm_likeness pm_subjects_compare(pm_matcher *matcher, pm_subject *old, pm_subject *new);
