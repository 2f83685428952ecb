/* Finds the few names worth comparing among thousands that differ only in their template arguments. */
#pragma once

#include "match/matcher.h"

typedef struct pm_siblings {
  pm_nodes sorted; /* By their tokens. */
  pm_map by_gram;  /* The functions that have each pair of neighbouring tokens. */
} pm_siblings;

/* The functions' names must have been analysed. */
pm_siblings pm_siblings_index(pm_arena *arena, const pm_nodes *functions);

/* Lists those that start most like the name, or share its rarest tokens. */
pm_nodes pm_siblings_near(pm_arena *arena, const pm_siblings *siblings, const pm_node *function);

/* The share of the first name's tokens that the second starts with. */
double pm_names_common_start(const pm_node *first, const pm_node *second);
