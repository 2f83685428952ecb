/* Most renames change little of the demangled name: `fmt::v9::write(int)` becomes `fmt::v10::write(long)`.
 * Each name has keys that leave out more and more of it, and functions are grouped by one key at a time,
 * which record linkage calls blocking. A group with one function on each side is a pair. In a larger one,
 * names and bodies are scored. */
#include "match/align.h"
#include "match/comparison.h"
#include "match/pairing.h"
#include "match/parallel.h"
#include "match/siblings.h"
#include "match/tuning.h"
#include "support/hash.h"

typedef struct group {
  pm_nodes old, new;
} group;

typedef struct grouping {
  pm_map by_key;
  PM_VECTOR(group *) list;
} grouping;

/* Old functions come first, so that only groups with one are made. */
static void add_member(pm_arena *arena, grouping *groups, uint64_t key, pm_node *node) {
  group *found = pm_map_get(&groups->by_key, key);
  if (!found && node->is_old) {
    found = *pm_map_slot(arena, &groups->by_key, key) = PM_NEW(arena, group, 1);
    PM_PUSH(arena, groups->list, found);
  }
  if (found) {
    pm_nodes *members = node->is_old ? &found->old : &found->new;
    PM_PUSH(arena, *members, node);
  }
}

/* Returns false where the bodies are too unlike. Of a function that never ran, the name must do. */
static bool weigh_bodies(pm_matcher *matcher, const pm_name_rule *chosen, pm_candidate *candidate) {
  bool is_known = candidate->old->samples || candidate->old->shape;
  pm_likeness body =
      is_known ? pm_nodes_compare(matcher, candidate->old, candidate->new) : (pm_likeness){UNKNOWN_BODY, 0};
  candidate->score += body.share / 2;
  if (chosen->prior > 0)
    candidate->confidence = pm_pair_confidence(chosen->prior, body, 0);
  return body.share >= chosen->least_likeness && pm_may_be_renamed(matcher, candidate->old, candidate->new);
}

static bool is_in_same_file(const pm_node *old, const pm_node *new) {
  return old->shape && old->shape->file &&
         !strcmp(pm_shape_file_name(old->shape), pm_shape_file_name(new->shape));
}

static void shortlist(pm_matcher *matcher, pm_arena *arena, const pm_name_rule *chosen, pm_node *old,
                      const pm_nodes *rivals, pm_candidates *candidates) {
  pm_shortlist best = {0};
  PM_EACH (new, *rivals) {
    double score =
        2 * pm_names_likeness(matcher, old, *new) + TIE_CHECKSUM * (old->checksum == (*new)->checksum) +
        TIE_FILE * is_in_same_file(old, *new) + TIE_SYMBOL * (old->name == (*new)->name) +
        TIE_CODE * (old->code && old->code == (*new)->code) + TIE_PREFIX * pm_names_common_start(old, *new);
    pm_shortlist_offer(&best, (pm_candidate){old, *new, score, TIED_CONFIDENCE * chosen->confidence});
  }
  for (size_t i = 0; i < best.count; i++) {
    pm_candidate *candidate = &best.items[i];
    if (!weigh_bodies(matcher, chosen, candidate))
      continue;
    /* A test at run time may have become a template argument. The instantiation that always runs the code
     * behind a test that never held is most like the old function, but is not the one that ran. */
    if (best.count > 1 && old->samples && pm_nodes_contradict(matcher, old, candidate->new))
      candidate->score -= CONTRADICTION_COST;
    PM_PUSH(arena, *candidates, *candidate);
  }
}

static void settle_ties(pm_matcher *matcher, pm_arena *arena, const pm_name_rule *chosen, const group *tied,
                        pm_candidates *candidates) {
  grouping subgroups = {0};
  pm_siblings all = {0};
  bool is_large = (uint64_t)tied->old.count * tied->new.count > GROUP_LIMIT;
  PM_EACH (old, tied->old)
    add_member(arena, &subgroups, is_large ? (*old)->checksum : 0, *old);
  PM_EACH (new, tied->new)
    add_member(arena, &subgroups, is_large ? (*new)->checksum : 0, *new);
  PM_EACH (each, subgroups.list) {
    const group *subgroup = *each;
    /* Where every body changed, the checksums say nothing. */
    const pm_nodes *rivals = subgroup->new.count ? &subgroup->new : &tied->new;
    bool is_small = (uint64_t)subgroup->old.count * subgroup->new.count <= GROUP_LIMIT && subgroup->new.count;
    if (!is_small && !subgroup->new.count && !all.sorted.count)
      all = pm_siblings_index(arena, rivals);
    pm_siblings own = !is_small && subgroup->new.count ? pm_siblings_index(arena, rivals) : all;
    PM_EACH (old, subgroup->old) {
      if (!is_small && !(*old)->counts && !(*old)->shape)
        continue;
      pm_nodes near = is_small ? *rivals : pm_siblings_near(arena, &own, *old);
      shortlist(matcher, arena, chosen, *old, &near, candidates);
    }
  }
}

static void analyse_if_free(pm_matcher *matcher, uint32_t item, void *nodes) {
  pm_node *node = ((pm_node **)nodes)[item];
  if (pm_node_is_free(node) && node->name->text)
    pm_node_structure(matcher, node);
}

void pm_names_analyse_free(pm_matcher *matcher) {
  pm_matcher_for_each(matcher, matcher->old.count, analyse_if_free, (void *)matcher->old.items);
  if (matcher->pairs.count < matcher->old.count)
    pm_matcher_for_each(matcher, matcher->new.count, analyse_if_free, (void *)matcher->new.items);
}

void pm_pair_by_name(pm_matcher *matcher, pm_name_key key, pm_ties ties) {
  pm_arena *arena = pm_arena_new();
  grouping groups = {0};
  PM_EACH (old, matcher->old)
    if (pm_node_is_free(*old) && (*old)->name->text)
      add_member(arena, &groups, pm_node_structure(matcher, *old)->keys[key], *old);
  PM_EACH (new, matcher->new)
    if (groups.list.count && pm_node_is_free(*new))
      add_member(arena, &groups, pm_node_structure(matcher, *new)->keys[key], *new);

  const pm_name_rule *chosen = &NAME_RULES[key];
  pm_candidates candidates = {0};
  PM_EACH (each, groups.list) {
    const group *found = *each;
    if (ties > PM_TIES_NONE) {
      bool has_counts = false;
      PM_EACH (old, found->old)
        has_counts |= (*old)->counts != NULL;
      if (has_counts && found->new.count &&
          (ties == PM_TIES_ALL || found->old.items[0]->structure->is_numbered))
        settle_ties(matcher, arena, chosen, found, &candidates);
    } else if (found->old.count == 1 && found->new.count == 1) {
      pm_candidate only = {found->old.items[0], found->new.items[0], 0, chosen->confidence};
      if (ties == PM_TIES_NONE_IF_STEADY && pm_may_be_renumbered(matcher, only.old, only.new))
        continue;
      if (chosen->least_likeness <= 0 || weigh_bodies(matcher, chosen, &only))
        pm_pair_add(matcher, only.old, only.new, only.old->name == only.new->name ? "same name" : chosen->how,
                    only.confidence);
    }
  }
  pm_candidates_accept(matcher, &candidates, TIE_LEAD, chosen->how);
  pm_arena_free(arena);
}
