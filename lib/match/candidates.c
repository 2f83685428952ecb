/* What the pairing steps share. Each proposes scored candidates, and greedy bipartite matching accepts the
 * best first. If `parse` fits `read_a` and `read_b` equally well, it waits for a later step, since a wrong
 * pair would spread to its callees. The evidence of names and bodies is combined as a noisy-or. */
#include "match/pairing.h"
#include "match/tuning.h"
#include "match/unchanged.h"

void pm_shortlist_offer(pm_shortlist *list, pm_candidate candidate) {
  size_t place = list->count;
  for (; place && list->items[place - 1].score < candidate.score; place--)
    list->items[place] = list->items[place - 1];
  list->items[place] = candidate;
  list->count += list->count < PM_SHORTLIST_LENGTH;
}

static int compare_candidates(const void *a, const void *b) {
  const pm_candidate *x = a, *y = b;
  if (x->score != y->score)
    return PM_COMPARE(y->score, x->score);
  return x->old != y->old ? PM_COMPARE(x->old->name->guid, y->old->name->guid)
                          : PM_COMPARE(x->new->name->guid, y->new->name->guid);
}

static bool is_open(const pm_candidate *candidate) {
  return pm_node_is_free(candidate->old) && pm_node_is_free(candidate->new);
}

void pm_candidates_accept(pm_matcher *matcher, pm_candidates *candidates, double least_lead,
                          const char *how) {
  PM_SORT(*candidates, compare_candidates);
  pm_arena *arena = pm_arena_new();
  pm_map by_node = {0}; /* Each function's candidates, best first. */
  typedef PM_VECTOR(const pm_candidate *) rivals;
  PM_EACH (candidate, *candidates)
    for (int side = 0; side < 2; side++) {
      void **slot = pm_map_slot(arena, &by_node, (uintptr_t)(side ? candidate->new : candidate->old));
      rivals *list = *slot = *slot ? *slot : PM_NEW(arena, rivals, 1);
      PM_PUSH(arena, *list, candidate);
    }
  PM_EACH (candidate, *candidates) {
    bool is_clear = is_open(candidate);
    for (int side = 0; is_clear && side < 2; side++) {
      const rivals *list = pm_map_get(&by_node, (uintptr_t)(side ? candidate->new : candidate->old));
      PM_EACH (rival, *list) {
        if (!is_clear || (*rival)->score <= candidate->score - least_lead)
          break;
        is_clear = *rival == candidate || !is_open(*rival);
      }
    }
    if (is_clear)
      pm_pair_add(matcher, candidate->old, candidate->new, how, candidate->confidence);
  }
  pm_arena_free(arena);
}

double pm_names_likeness(pm_matcher *matcher, pm_node *old, pm_node *new) {
  if (!old->name->text)
    return 0;
  const pm_name_structure *a = pm_node_structure(matcher, old), *b = pm_node_structure(matcher, new);
  double base = a->keys[PM_KEY_BASE] == b->keys[PM_KEY_BASE]
                    ? 1
                    : OTHER_BASE_NAME * pm_name_grams_overlap(&a->letters, &b->letters);
  return BASE_NAME_WEIGHT * base + NAME_TOKENS_WEIGHT * pm_name_grams_overlap(&a->tokens, &b->tokens);
}

bool pm_may_be_renamed(pm_matcher *matcher, pm_node *old, pm_node *new) {
  if ((!old->has_namesake && !new->has_namesake) || !old->name->text)
    return true;
  const pm_name_structure *a = pm_node_structure(matcher, old), *b = pm_node_structure(matcher, new);
  return a->keys[PM_KEY_BASE] == b->keys[PM_KEY_BASE] ||
         (a->has_serial && b->has_serial && a->keys[PM_KEY_STEM] == b->keys[PM_KEY_STEM]);
}

/* Lambdas and OpenMP regions are numbered in order, so one that is inserted takes the name of the next. So
 * are generated functions, but a digit may also be part of an ordinary name. */
bool pm_may_be_renumbered(pm_matcher *matcher, pm_node *old, pm_node *new) {
  uint32_t agreements;
  if (!old->name->text || !(old->shape || old->counts) || pm_is_unchanged(matcher, old, new, &agreements))
    return false;
  const pm_name_structure *structure = pm_node_structure(matcher, old);
  return structure->is_numbered ||
         (structure->has_serial && pm_nodes_compare(matcher, old, new).share < RENUMBERED_BELOW);
}

/* Each sign removes a share of the doubt that is left. Any small function looks like many others. */
float pm_pair_confidence(double prior, pm_likeness body, double names) {
  double sites = body.agreements / (body.agreements + HALF_CONVINCING_SITES);
  return (float)(1 - (1 - prior) * (1 - MOST_FROM_BODY * body.share * sites) *
                         (1 - MOST_FROM_NAMES * names * names));
}
