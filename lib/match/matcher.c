/* Pairs, and the lookups that all steps make in them. The pairs form a bipartite graph between old and new
 * functions. Most nodes have one edge, but a template that gained a second instantiation has two, and its
 * first is its partner. */
#include "match/matcher.h"

/* Two threads may both analyse a name, with the same result. */
const pm_name_structure *pm_node_structure(pm_matcher *matcher, pm_node *node) {
  if (!node->structure) {
    node->structure = pm_name_analyse(matcher->arena, matcher->name_scratch, node->name);
    pm_arena_reset(matcher->name_scratch);
  }
  return node->structure;
}

static uint64_t pair_key(const pm_node *old, const pm_node *new) {
  return (uint64_t)old->name->index << 32 | new->name->index;
}

pm_pair *pm_pair_find(const pm_matcher *matcher, const pm_node *old, const pm_node *new) {
  if (!old || !new || !old->pairs.count)
    return NULL;
  if (old->partner == new)
    return old->pairs.items[0];
  return old->pairs.count == 1 ? NULL : pm_map_get(&matcher->pairs_by_nodes, pair_key(old, new));
}

pm_pair *pm_pair_add(pm_matcher *matcher, pm_node *old, pm_node *new, const char *how, float confidence) {
  pm_pair *pair = PM_NEW(matcher->arena, pm_pair, 1);
  *pair = (pm_pair){.old = old, .new = new, .how = how, .confidence = confidence, .share = !old->pairs.count};
  if (old->pairs.count)
    *pm_map_slot(matcher->arena, &matcher->pairs_by_nodes, pair_key(old, new)) = pair;
  if (!old->partner && old->name != new->name)
    matcher->new_names[old->name->index] = new->name;
  old->partner = old->partner ? old->partner : new;
  new->partner = new->partner ? new->partner : old;
  PM_PUSH(matcher->arena, old->pairs, pair);
  PM_PUSH(matcher->arena, new->pairs, pair);
  PM_PUSH(matcher->arena, matcher->pairs, pair);
  return pair;
}

static int compare_mappings(const void *a, const void *b) {
  const pm_location_mapping *x = a, *y = b;
  return x->old_frame != y->old_frame ? PM_COMPARE(x->old_frame, y->old_frame)
                                      : PM_COMPARE(pm_location_key(x->from), pm_location_key(y->from));
}

bool pm_pair_follow(const pm_pair *pair, uint32_t old_frame, pm_location from, pm_location_mapping *mapping) {
  *mapping = (pm_location_mapping){.old_frame = old_frame, .from = from, .confidence = pair->confidence};
  if (!old_frame && !pair->remainder && from.offset == pair->old->lineless_offset) {
    mapping->to = (pm_site){
        {pair->new->lineless_offset, from.discriminator}, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE};
    return true;
  }
  if (pair->is_identity) {
    uint32_t index = pm_shape_find(pair->new->shape, from);
    mapping->to = index == PM_NO_SITE
                      ? (pm_site){.location = from, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE}
                      : pair->new->shape->sites.items[index];
    return true;
  }
  const pm_location_mapping *found =
      pair->mappings.count
          ? bsearch(mapping, pair->mappings.items, pair->mappings.count, sizeof *mapping, compare_mappings)
          : NULL;
  if (found)
    *mapping = *found;
  return found;
}
