/* A function laid out as one sequence, ready to be aligned.
 *
 * Holes in the numbering are filled with absent items, so that unchanged code keeps one distance between its
 * old and new places whatever optimisation removed on either side. A call can be opened: the callee's items
 * then follow it, which lets code match after it has moved into a helper or out of one. */
#pragma once

#include "match/matcher.h"

typedef struct pm_neighbours {
  uint32_t *items; /* Indices into the listing. */
  uint32_t count;
} pm_neighbours;

typedef struct pm_item {
  pm_site site; /* Its leader is an index into the listing. */
  uint32_t part;
  bool is_present; /* A shape or the profile has it. */
  bool has_code;   /* It comes from scanned IR, so its position, fingerprint and edges can be compared. */
  bool is_opened;
  bool is_taken;   /* By another pair of its function. */
  bool is_guessed; /* Its kind and callee come from the profile's targets alone. */
  bool has_count;
  double count;
  const pm_record *record; /* NULL without a count. */

  pm_subject *callee;   /* NULL also where the callee has no shape and no samples. */
  uint64_t callee_key;  /* Equal on both sides for the same function, renamed or not; else 0. */
  uint64_t callee_base; /* Equal for callees whose base names are. */
  int callee_weight;    /* How much it means to call this function: more where fewer items do. */

  int32_t line_step, column_step; /* From the item before. */
  pm_neighbours successors, predecessors;
  uint32_t successor_steps; /* A hash of how far away the successors are. */
} pm_item;

typedef struct pm_listing {
  PM_VECTOR(pm_item) items;
  pm_parts parts;
  uint32_t present_count;
  bool has_code;
  pm_map calls; /* How many items have each callee key. */
} pm_listing;

/* Decides which calls of a function are opened: those to helpers that the other side does not call. */
typedef struct pm_opening {
  const pm_listing *other; /* Without opened calls. */
  uint32_t loose_sites;    /* Of the other side, that nothing matches without opening. */
  pm_map closed;           /* By pm_part_key. */
} pm_opening;

/* `opening` may be NULL. The listing is in the matcher's scratch. */
pm_listing pm_listing_make(pm_matcher *matcher, pm_subject *function, const pm_opening *opening);

/* Names a part by its chain of calls, alike in every listing of the function. */
uint64_t pm_part_key(const pm_parts *parts, pm_part part);
