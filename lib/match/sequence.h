/* A function laid out as one sequence, ready to be aligned.
 *
 * Holes in the numbering are filled with absent items, so that unchanged code keeps one distance between its
 * old and new places whatever optimisation removed on either side. A call can be expanded: the callee's items
 * then follow it, which lets code match after it has moved into a helper or out of one. */
#pragma once

#include "match/matcher.h"

typedef struct pm_neighbours {
  uint32_t *items; /* Indices into the sequence. */
  uint32_t count;
} pm_neighbours;

typedef struct pm_item {
  pm_site site; /* Its leader is an index into the sequence. */
  uint32_t frame;
  bool is_present; /* A shape or the profile has it. */
  bool has_code;   /* It comes from scanned IR, so its position, fingerprint and edges can be compared. */
  bool is_expanded;
  bool is_taken;   /* By another pair of its function. */
  bool is_guessed; /* Its kind and callee come from the profile's targets alone. */
  bool has_count;
  double count;
  const pm_record *record; /* NULL without a count. */

  pm_node *callee;      /* NULL also where the callee has no shape and no samples. */
  uint64_t callee_key;  /* Equal on both sides for the same function, renamed or not; else 0. */
  uint64_t callee_base; /* Equal for callees whose base names are. */
  int callee_weight;    /* How much it means to call this function: more where fewer items do. */

  int32_t line_step, column_step; /* From the item before. */
  pm_neighbours successors, predecessors;
  uint32_t successor_steps; /* A hash of how far away the successors are. */
} pm_item;

typedef struct pm_sequence {
  PM_VECTOR(pm_item) items;
  pm_inline_frames frames;
  uint32_t present_count;
  bool has_code;
  pm_map calls; /* How many items have each callee key. */
} pm_sequence;

/* Decides which calls of a function are expanded: those to helpers that the other side does not call. */
typedef struct pm_expansion {
  const pm_sequence *other; /* Without expanded calls. */
  uint32_t loose_sites;     /* Of the other side, that nothing matches without expanding. */
  pm_map rejected;          /* By pm_frame_key. */
} pm_expansion;

/* `expansion` may be NULL. The sequence is in the matcher's scratch. */
pm_sequence pm_sequence_make(pm_matcher *matcher, pm_node *function, const pm_expansion *expansion);

/* Names a frame by its chain of calls, alike in every sequence of the function. */
uint64_t pm_frame_key(const pm_inline_frames *frames, pm_inline_frame frame);
