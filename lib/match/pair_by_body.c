/* A renamed function that is only called through a pointer has no caller to vouch for it, and comparing it
 * with every new function would be quadratic. So the new functions go into an inverted index by their
 * features: checksum, callees, sites and the letters of the name. An old function that calls `inflate` and
 * `crc32` is compared only with the few that share most of its rare features. */
#include "match/comparison.h"
#include "match/pairing.h"
#include "match/parallel.h"
#include "match/tuning.h"
#include "support/hash.h"

typedef struct posting {
  uint32_t count;
  uint32_t nodes[FEATURE_POSTING_LIMIT]; /* Indices into the matcher's new functions. */
} posting;

typedef struct features {
  uint64_t items[FEATURE_LIMIT];
  size_t count;
} features;

static void add_feature(features *all, int sort, uint64_t value) {
  if (all->count < FEATURE_LIMIT)
    all->items[all->count++] = pm_hash_add((uint64_t)sort, value);
}

static void list_features(pm_matcher *matcher, pm_node *node, features *all) {
  enum { CHECKSUM, CALLEE, SITE, LETTERS };
  all->count = 0;
  if (node->checksum)
    add_feature(all, CHECKSUM, node->checksum);
  if (node->name->text)
    PM_EACH (gram, pm_node_structure(matcher, node)->letters)
      add_feature(all, LETTERS, *gram);
  if (node->shape) {
    PM_EACH (site, node->shape->sites)
      if (site->callee)
        add_feature(all, CALLEE,
                    (node->is_old ? pm_matcher_new_name(matcher, site->callee) : site->callee)->guid);
      else if (site->fingerprint)
        add_feature(all, SITE, (uint64_t)site->fingerprint << 16 | site->column);
  } else if (node->counts) {
    PM_EACH (record, node->counts->records)
      PM_EACH (target, record->targets)
        add_feature(all, CALLEE, pm_matcher_new_name(matcher, target->name)->guid);
  }
}

static pm_map index_new_functions(pm_matcher *matcher, pm_arena *arena) {
  pm_map index = {0};
  features all;
  for (uint32_t i = 0; i < matcher->new.count; i++) {
    if (!pm_node_is_unexplained(matcher->new.items[i]))
      continue;
    list_features(matcher, matcher->new.items[i], &all);
    for (size_t j = 0; j < all.count; j++) {
      void **slot = pm_map_slot(arena, &index, all.items[j]);
      posting *list = *slot = *slot ? *slot : PM_NEW(arena, posting, 1);
      if (list->count >= FEATURE_POSTING_LIMIT)
        list->count = FEATURE_POSTING_LIMIT + 1;
      else if (!list->count || list->nodes[list->count - 1] != i)
        list->nodes[list->count++] = i;
    }
  }
  return index;
}

/* The less a body shows, the more the names must. A candidate that falls short loses its new function. */
static void weigh(pm_matcher *matcher, uint32_t item, void *candidates) {
  pm_candidate *candidate = (pm_candidate *)candidates + item;
  pm_likeness body = pm_nodes_compare(matcher, candidate->old, candidate->new);
  double names = pm_names_likeness(matcher, candidate->old, candidate->new);
  candidate->score = body.share + names;
  candidate->confidence = pm_pair_confidence(0, body, names);
  bool is_likely = pm_may_be_renamed(matcher, candidate->old, candidate->new) && body.share >= INDEXED_BODY &&
                   body.agreements >= INDEXED_SITES &&
                   body.share + names + INDEXED_PER_SITE * PM_MIN(body.agreements, INDEXED_SITE_LIMIT) >= 1;
  if (!is_likely)
    candidate->new = NULL;
}

void pm_pair_by_body(pm_matcher *matcher) {
  pm_arena *arena = pm_arena_new();
  pm_map index = {0};
  float *hits = NULL;
  pm_candidates candidates = {0};
  PM_VECTOR(uint32_t) touched = {0};
  features all;
  PM_EACH (old, matcher->old) {
    if (!pm_node_is_unexplained(*old) || !(*old)->samples)
      continue;
    if (!hits) {
      index = index_new_functions(matcher, arena);
      hits = PM_NEW(arena, float, matcher->new.count);
    }
    list_features(matcher, *old, &all);
    touched.count = 0;
    for (size_t i = 0; i < all.count; i++) {
      const posting *list = pm_map_get(&index, all.items[i]);
      for (uint32_t j = 0; list && list->count <= FEATURE_POSTING_LIMIT && j < list->count; j++) {
        if (hits[list->nodes[j]] <= 0)
          PM_PUSH(arena, touched, list->nodes[j]);
        hits[list->nodes[j]] += 1.0F / (float)list->count;
      }
    }
    pm_shortlist best = {0};
    PM_EACH (each, touched) {
      pm_shortlist_offer(&best, (pm_candidate){*old, matcher->new.items[*each], hits[*each], 0});
      hits[*each] = 0;
    }
    for (size_t i = 0; i < best.count; i++)
      PM_PUSH(arena, candidates, best.items[i]);
  }
  pm_matcher_for_each(matcher, candidates.count, weigh, candidates.items);
  uint32_t kept = 0;
  PM_EACH (candidate, candidates)
    if (candidate->new)
      candidates.items[kept++] = *candidate;
  candidates.count = kept;
  pm_candidates_accept(matcher, &candidates, INDEXED_LEAD, "like body");
  pm_arena_free(arena);
}
