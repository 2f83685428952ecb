/* What the steps of matching share: the functions of both programs, and the pairs made of them. */
#pragma once

#include "match/evidence.h"
#include "match/match.h"
#include "names/structure.h"

typedef struct pm_pair pm_pair;
typedef PM_VECTOR(pm_pair *) pm_pairs;

/* A function of the old or the new program's call graph. */
typedef struct pm_node {
  const pm_name *name;
  struct pm_node *partner;  /* The other function of its first pair. */
  const pm_shape *shape;    /* NULL for an old function that only the profile knows. */
  const pm_context *counts; /* Old only: summed over its contexts, by base location. May be NULL. */
  uint64_t checksum; /* Of its code. Its contexts may have that of another function of the same name. */
  uint64_t code;     /* A hash of its sites, where its shape is from IR; else 0. */
  uint64_t samples, entries;
  uint32_t lineless_offset; /* Where a profile of lines puts code that has no line; or PM_NO_SITE. */
  bool is_old;
  bool has_namesake; /* The other program has its name too, but for the file that a static function is in. */
  bool is_rescaled;  /* New only: it now runs far more often than its samples say. */
  bool has_code;     /* New only: as in pm_function. */
  bool is_outside;   /* Old only: it is not of the binary that is being linked. */
  bool is_settled;   /* The rename file decides it, or it is outside the link: seek no partner. */
  bool is_expanded;  /* It is a frame of some pair, which accounts for it: make no guess. */
  const pm_name_structure *_Atomic structure; /* Use pm_node_structure. */
  pm_pairs pairs;
  double kept, kept_confidence; /* Old only: samples that were rewritten, and their summed confidence. */

  const pm_pair *host; /* Old only: a pair that took in its code as a frame. */
} pm_node;

typedef PM_VECTOR(pm_node *) pm_nodes;

/* A function that is aligned as if it were written out at a call. Frame 0 is the paired function itself. */
typedef struct pm_inline_frame {
  pm_node *function;
  uint32_t parent;
  pm_location site;
  bool is_explained; /* Most of its code was found, and not simply in one helper of the other side. */
} pm_inline_frame;

typedef PM_VECTOR(pm_inline_frame) pm_inline_frames;

/* How deeply frames nest. */
enum { PM_EXPANSION_DEPTH_LIMIT = 4 };

/* Where the count of one old location goes. */
typedef struct pm_location_mapping {
  uint32_t old_frame, new_frame;
  pm_location from;
  pm_site to; /* Of kind PM_SITE_UNKNOWN where the new shape lacks the location. */
  float confidence;
  bool is_expanded; /* The new site is a call that has a frame, whose context counts its calls. */
} pm_location_mapping;

typedef struct pm_novel_call {
  pm_location location;
  bool was_guarded; /* The old function made it too, but behind a test that is gone. */
} pm_novel_call;

/* The function of a pair that has another pair already, and of which this one takes only the sites that are
 * left. */
typedef enum pm_remainder { PM_REMAINDER_NONE, PM_REMAINDER_OF_OLD, PM_REMAINDER_OF_NEW } pm_remainder;

/* An old function that lives on as a new one. One can be in several pairs: it was cloned, split or merged. */
struct pm_pair {
  pm_remainder remainder;
  pm_node *old, *new;
  const char *how;
  float confidence; /* That they are the same function. */
  double share;     /* Of the old function's base profile. */
  double calls;     /* Old calls that now go to the new function, which decide the share. */

  bool is_aligned;
  bool is_identity;    /* Every location maps to itself, and there are no mappings. */
  bool has_same_shape; /* All sites map, in order, though perhaps to other lines. */
  bool has_loose_ends; /* Expanding a helper might match more. */
  uint32_t agreements, disagreements;
  pm_nodes free_callees; /* Those of both sides that had no partner then. */
  pm_inline_frames old_frames, new_frames;
  PM_VECTOR(pm_novel_call) novel_calls;    /* Calls of the new function that the old one did not make. */
  PM_VECTOR(pm_location_mapping) mappings; /* Sorted by old frame and location. */
};

/* As the first three fields of the matcher. */
typedef struct pm_thread_arenas {
  pm_arena *arena, *scratch, *name_scratch;
} pm_thread_arenas;

typedef struct pm_matcher {
  pm_arena *arena;
  pm_arena *scratch;      /* Reset by each alignment. */
  pm_arena *name_scratch; /* Reset by each analysis of a name. */
  const pm_profile *profile;
  const pm_program *program;
  const pm_match_options *options;
  bool has_targets; /* The profile names the targets of calls. */
  pm_nodes old, new;
  const pm_name **new_names;            /* Of old functions that were renamed, by pm_name.index. */
  pm_node **old_by_name, **new_by_name; /* By pm_name.index. */
  pm_pairs pairs;                       /* In order of creation. */
  pm_map pairs_by_nodes;
  uint32_t expanded_at; /* How many pairs there were when helpers were last expanded. */
  PM_VECTOR(pm_thread_arenas) other_threads;
} pm_matcher;

static inline pm_node *pm_matcher_old(const pm_matcher *matcher, const pm_name *name) {
  return name ? matcher->old_by_name[name->index] : NULL;
}

static inline pm_node *pm_matcher_new(const pm_matcher *matcher, const pm_name *name) {
  return name ? matcher->new_by_name[name->index] : NULL;
}

static inline bool pm_node_is_free(const pm_node *node) {
  return node && !node->partner && !node->is_settled;
}

static inline bool pm_node_is_unexplained(const pm_node *node) {
  return pm_node_is_free(node) && !node->is_expanded;
}

/* About how many sites it has. */
static inline uint32_t pm_node_size(const pm_node *node) {
  uint32_t sites = node->shape ? node->shape->sites.count : 0;
  uint32_t records = node->counts ? node->counts->records.count : 0;
  return PM_MAX(sites, records);
}

/* A location without the bits that flow-sensitive passes add. */
static inline pm_location pm_matcher_base(const pm_matcher *matcher, pm_location location) {
  return pm_base_location(matcher->profile->kind, location);
}

const pm_name_structure *pm_node_structure(pm_matcher *matcher, pm_node *node);

/* What an old function is called now. */
static inline const pm_name *pm_matcher_new_name(const pm_matcher *matcher, const pm_name *old_name) {
  const pm_name *name = matcher->new_names[old_name->index];
  return name ? name : old_name;
}

pm_pair *pm_pair_find(const pm_matcher *matcher, const pm_node *old, const pm_node *new);
pm_pair *pm_pair_add(pm_matcher *matcher, pm_node *old, pm_node *new, const char *how, float confidence);

/* Whether a count that goes there has any effect. Without line tables, calls have no probes. */
static inline bool pm_mapping_reaches_code(const pm_node *new, const pm_location_mapping *mapping) {
  return new->has_code && (new->shape->file || mapping->to.kind != PM_SITE_UNKNOWN);
}

/* Where an old location goes. False when it is lost. */
bool pm_pair_follow(const pm_pair *pair, uint32_t old_frame, pm_location from, pm_location_mapping *mapping);
