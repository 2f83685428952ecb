#include "match/matcher.h"

/* Two threads may both analyse a name, with the same result. */
const pm_name_structure *pm_subject_structure(pm_matcher *matcher, pm_subject *subject) {
  if (!subject->structure) {
    subject->structure = pm_name_analyse(matcher->arena, matcher->name_scratch, subject->name);
    pm_arena_reset(matcher->name_scratch);
  }
  return subject->structure;
}

static uint64_t pair_key(const pm_subject *old, const pm_subject *new) {
  return (uint64_t)old->name->index << 32 | new->name->index;
}

pm_pair *pm_pair_find(const pm_matcher *matcher, const pm_subject *old, const pm_subject *new) {
  if (!old || !new || !old->pairs.count)
    return NULL;
  if (old->partner == new)
    return old->pairs.items[0];
  return old->pairs.count == 1 ? NULL : pm_map_get(&matcher->pairs_by_subjects, pair_key(old, new));
}

pm_pair *pm_pair_add(pm_matcher *matcher, pm_subject *old, pm_subject *new, const char *how,
                     float confidence) {
  pm_pair *pair = PM_NEW(matcher->arena, pm_pair, 1);
  *pair = (pm_pair){.old = old, .new = new, .how = how, .confidence = confidence, .share = !old->pairs.count};
  if (old->pairs.count)
    *pm_map_slot(matcher->arena, &matcher->pairs_by_subjects, pair_key(old, new)) = pair;
  if (!old->partner && old->name != new->name)
    matcher->new_names[old->name->index] = new->name;
  old->partner = old->partner ? old->partner : new;
  new->partner = new->partner ? new->partner : old;
  PM_PUSH(matcher->arena, old->pairs, pair);
  PM_PUSH(matcher->arena, new->pairs, pair);
  PM_PUSH(matcher->arena, matcher->pairs, pair);
  return pair;
}

static int compare_links(const void *a, const void *b) {
  const pm_link *x = a, *y = b;
  return x->old_part != y->old_part ? PM_COMPARE(x->old_part, y->old_part)
                                    : PM_COMPARE(pm_location_key(x->from), pm_location_key(y->from));
}

bool pm_pair_follow(const pm_pair *pair, uint32_t old_part, pm_location from, pm_link *link) {
  *link = (pm_link){.old_part = old_part, .from = from, .confidence = pair->confidence};
  if (!old_part && !pair->remainder && from.offset == pair->old->lineless_offset) {
    link->to = (pm_site){
        {pair->new->lineless_offset, from.discriminator}, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE};
    return true;
  }
  if (pair->is_identity) {
    uint32_t index = pm_shape_find(pair->new->shape, from);
    link->to = index == PM_NO_SITE
                   ? (pm_site){.location = from, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE}
                   : pair->new->shape->sites.items[index];
    return true;
  }
  const pm_link *found =
      pair->links.count ? bsearch(link, pair->links.items, pair->links.count, sizeof *link, compare_links)
                        : NULL;
  if (found)
    *link = *found;
  return found;
}
