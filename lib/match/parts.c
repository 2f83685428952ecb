#include "match/parts.h"

#include "match/pairing.h"
#include "match/tuning.h"

typedef struct tally {
  int score, sites, matches;
  uint32_t main_counterpart; /* The part of the other side that most matches are in, if one has a majority. */
  int lead;                  /* Its matches less all others, by majority vote. */
} tally;

/* Any code matches a little of any other. A function with a partner has to show more, as it may just be that
 * its call moved, and opening it would then lose its samples. */
static int score_needed(const pm_part *part, int sites) {
  return part->function->pairs.count ? PAIRED_HELPER_SCORE + PAIRED_HELPER_SCORE_PER_SITE * sites
                                     : HELPER_SCORE + HELPER_SCORE_PER_SITE * sites;
}

static tally *count_matches(pm_arena *arena, const pm_listing *listing, const pm_listing *other,
                            const pm_alignment *alignment) {
  bool is_old = listing->parts.items[0].function->is_old;
  tally *tallies = PM_NEW(arena, tally, listing->parts.count);
  for (uint32_t i = 0; i < listing->items.count; i++) {
    const pm_item *item = &listing->items.items[i];
    uint32_t partner = (is_old ? alignment->old_to_new : alignment->new_to_old)[i];
    tally *own = &tallies[item->part];
    own->sites += item->is_present;
    if (!item->is_present || partner == PM_NO_SITE)
      continue;
    int score = alignment->choices[is_old ? i : partner].score;
    own->score += score;
    if (score <= 0)
      continue;
    own->matches++;
    if (!own->lead)
      own->main_counterpart = other->items.items[partner].part;
    own->lead += own->main_counterpart == other->items.items[partner].part ? 1 : -1;
  }
  return tallies;
}

/* Two helpers that match each other amount to a rename. */
static bool may_stand_for(pm_matcher *matcher, pm_subject *one, pm_subject *other) {
  return one->is_old ? pm_may_be_renamed(matcher, one, other) : pm_may_be_renamed(matcher, other, one);
}

bool pm_parts_review(pm_matcher *matcher, pm_listing *listing, const pm_listing *other,
                     const pm_alignment *alignment, pm_map *closed) {
  pm_arena *arena = matcher->scratch;
  tally *tallies = count_matches(arena, listing, other, alignment);
  bool has_closed = false;
  for (uint32_t i = listing->parts.count; --i;) {
    pm_part *part = &listing->parts.items[i];
    const tally *own = &tallies[i];
    bool is_renamed = own->main_counterpart && 3 * own->lead >= 2 * own->matches;
    if (own->score < score_needed(part, own->sites) ||
        (is_renamed &&
         !may_stand_for(matcher, part->function, other->parts.items[own->main_counterpart].function))) {
      *pm_map_slot(arena, closed, pm_part_key(&listing->parts, *part)) = closed;
      has_closed = true;
      continue;
    }
    tallies[part->parent].score += own->score;
    part->is_explained = 3 * own->matches >= 2 * own->sites && !is_renamed;
  }
  return has_closed;
}
