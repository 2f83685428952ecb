/* Evidence is used from the strongest down, and after each step it spreads through the call graph, so that a
 * weak rule only meets the functions that no strong one could place. */
#include "match/pairing.h"

#include <string.h>

#include "match/align.h"
#include "match/comparison.h"
#include "match/tuning.h"
#include "match/unchanged.h"
#include "names/suffixes.h"

static void pair_as_dictated(pm_matcher *matcher) {
  PM_EACH (rename, matcher->options->renames) {
    pm_node *old = pm_matcher_old(matcher, rename->old_name),
            *new = pm_matcher_new(matcher, rename->new_name);
    if (old && new && !pm_pair_find(matcher, old, new))
      pm_pair_add(matcher, old, new, "named in the rename file", 1);
    if (old && !old->is_settled)
      old->is_settled = new || !rename->new_name;
  }
}

static void pair_equal_names(pm_matcher *matcher) {
  /* In link order, which keeps a module's functions together for all later steps. */
  PM_EACH (function, matcher->program->functions) {
    pm_node *old = pm_matcher_old(matcher, (*function)->name),
            *new = pm_matcher_new(matcher, (*function)->name);
    if (old && !new)
      old->is_settled = true;
    else if (pm_node_is_free(old) && pm_node_is_free(new) && !pm_may_be_renumbered(matcher, old, new))
      pm_pair_add(matcher, old, new, "same name", 1);
  }
}

/* The function that a clone such as `f.resume`, `f.cold.1` or `f.llvm.7` was made from, in the new program.
 */
static pm_node *find_original(pm_matcher *matcher, const pm_name *clone) {
  size_t length = clone->text ? pm_name_length_before_clone(clone->text, clone->length) : 0;
  if (length == clone->length)
    return NULL;
  const pm_name *name = pm_map_get(&matcher->profile->names->by_guid, pm_guid(clone->text, length));
  return name && name != clone ? pm_matcher_new(matcher, pm_matcher_new_name(matcher, name)) : NULL;
}

/* LLVM makes most clones after it has read the profile, so their samples belong to the original. */
static void pair_clones(pm_matcher *matcher) {
  PM_EACH (old, matcher->old) {
    pm_node *original =
        pm_node_is_free(*old) && (*old)->samples ? find_original(matcher, (*old)->name) : NULL;
    if (original)
      pm_pair_add(matcher, *old, original, "a clone of it", 1);
  }
}

/* The smallest functions are alike in every program. */
static bool is_telling(const pm_pair *pair) {
  return pair->agreements + pair->disagreements > 2;
}

/* A rewrite may take the hottest function or most of the cold ones. In another program both disagree. */
static bool is_related(const pm_matcher *matcher) {
  double agreements = 0, sites = 0, agreeing_samples = 0, samples = 0;
  PM_EACH (each, matcher->pairs) {
    const pm_pair *pair = *each;
    if (!is_telling(pair))
      continue;
    double own_sites = pair->agreements + pair->disagreements;
    agreements += pair->agreements;
    sites += own_sites;
    if (!pair->is_identity || pm_is_surely_unchanged(matcher, pair->old, pair->new))
      agreeing_samples += (double)pair->old->samples * pair->agreements / own_sites;
    samples += (double)pair->old->samples;
  }
  return sites < RELATED_EVIDENCE || agreements >= RELATED_AGREEMENT * sites ||
         (samples > 0 && agreeing_samples >= RELATED_AGREEMENT * samples);
}

/* A function with the same name and code is the same function in any program. */
static void keep_only_unchanged(pm_matcher *matcher) {
  uint32_t kept = 0;
  PM_EACH (each, matcher->pairs) {
    pm_pair *pair = *each;
    pm_node *old = pair->old, *new = pair->new;
    old->pairs.count = new->pairs.count = 0;
    old->partner = new->partner = NULL;
    matcher->new_names[old->name->index] = NULL;
    if (pair->is_identity && old->name == new->name && pm_is_surely_unchanged(matcher, old, new))
      matcher->pairs.items[kept++] = pair;
  }
  matcher->pairs.count = kept;
  matcher->pairs_by_nodes = (pm_map){0};
  PM_EACH (each, matcher->pairs) {
    pm_pair *pair = *each;
    pair->old->partner = pair->new;
    pair->new->partner = pair->old;
    pair->share = 1;
    PM_PUSH(matcher->arena, pair->old->pairs, pair);
    PM_PUSH(matcher->arena, pair->new->pairs, pair);
  }
}

static void mark_expanded(const pm_inline_frames *frames) {
  for (uint32_t i = 1; i < frames->count; i++)
    frames->items[i].function->is_expanded |= frames->items[i].is_explained;
}

/* Whether a function that the pair calls or has expanded has found a partner since the pair was aligned. */
static bool is_outdated(const pm_pair *pair) {
  PM_EACH (callee, pair->free_callees)
    if ((*callee)->pairs.count)
      return true;
  return false;
}

/* Helpers are expanded once it is known which calls only one side makes. What they call can pair further
 * functions, whose callers are then aligned once more. */
static void expand_helpers(pm_matcher *matcher, pm_vote_queue *queue) {
  for (int round = 0; round < EXPANSION_ROUNDS && matcher->expanded_at < matcher->pairs.count; round++) {
    uint32_t seen = matcher->expanded_at;
    matcher->expanded_at = matcher->pairs.count;
    /* What is expanded, and what is not, changes how a refused vote looks. */
    PM_EACH (vote, queue->refused)
      PM_PUSH(queue->arena, queue->cast, *vote);
    queue->refused.count = 0;
    pm_pairs loose = {0};
    for (uint32_t i = 0; i < matcher->expanded_at; i++)
      if (matcher->pairs.items[i]->has_loose_ends && (i >= seen || is_outdated(matcher->pairs.items[i])))
        PM_PUSH(queue->arena, loose, matcher->pairs.items[i]);
    pm_pairs_align(matcher, loose, true);
    PM_EACH (pair, loose) {
      mark_expanded(&(*pair)->old_frames);
      mark_expanded(&(*pair)->new_frames);
    }
    pm_pairs_vote(matcher, loose, queue->arena, &queue->cast);
    pm_pair_by_callers(matcher, queue);
  }
}

bool pm_matcher_pair(pm_matcher *matcher) {
  pm_vote_queue queue = {.arena = pm_arena_new()};
  pair_as_dictated(matcher);
  pair_equal_names(matcher);
  pm_names_analyse_free(matcher);
  pm_pair_by_name(matcher, PM_KEY_WHOLE, PM_TIES_NONE_IF_STEADY);
  pm_pair_by_name(matcher, PM_KEY_WHOLE, PM_TIES_OF_NUMBERED);
  pair_clones(matcher);
  pm_pair_by_callers(matcher, &queue);
  for (pm_name_key key = 0; key < PM_KEY_COUNT; key++) {
    pm_pair_by_name(matcher, key, PM_TIES_NONE);
    pm_pair_by_callers(matcher, &queue);
    pm_pair_by_name(matcher, key, PM_TIES_ALL);
    pm_pair_by_callers(matcher, &queue);
  }
  pair_clones(matcher); /* Of functions that were renamed. */
  pm_pair_by_callers(matcher, &queue);
  expand_helpers(matcher, &queue);
  void (*const guesses[])(pm_matcher *) = {pm_pair_by_halves, pm_pair_by_reach, pm_pair_by_body,
                                           pm_pair_by_reach};
  for (size_t i = 0; i < PM_LENGTH(guesses); i++) {
    guesses[i](matcher);
    pm_pair_by_callers(matcher, &queue);
  }
  expand_helpers(matcher, &queue);
  pm_pair_by_halves(matcher);
  pm_pair_by_callers(matcher, &queue);
  bool is_own = is_related(matcher);
  if (!is_own)
    keep_only_unchanged(matcher);
  pm_matcher_share(matcher, queue.arena);
  pm_arena_free(queue.arena);
  return is_own;
}
