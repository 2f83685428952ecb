/* Expanding a helper always matches something, since any code is a little like any other. So each expansion
 * is judged by the score of its own items. If the body of a new `flush_all` is found in the old caller, the
 * code was extracted. If it matches mostly one old helper, which a Boyer-Moore majority vote finds, it is a
 * rename. */
#include "match/frames.h"

#include "match/pairing.h"
#include "match/tuning.h"

typedef struct tally {
  int score, sites, matches;
  uint32_t
      main_counterpart; /* The frame of the other side that most matches are in, if one has a majority. */
  int lead;             /* Its matches less all others, by majority vote. */
} tally;

/* Any code matches a little of any other. A function with a partner has to show more, as it may just be that
 * its call moved, and expanding it would then lose its samples. */
static int score_needed(const pm_inline_frame *frame, int sites) {
  return frame->function->pairs.count ? PAIRED_HELPER_SCORE + PAIRED_HELPER_SCORE_PER_SITE * sites
                                      : HELPER_SCORE + HELPER_SCORE_PER_SITE * sites;
}

static tally *count_matches(pm_arena *arena, const pm_sequence *sequence, const pm_sequence *other,
                            const pm_alignment *alignment) {
  bool is_old = sequence->frames.items[0].function->is_old;
  tally *tallies = PM_NEW(arena, tally, sequence->frames.count);
  for (uint32_t i = 0; i < sequence->items.count; i++) {
    const pm_item *item = &sequence->items.items[i];
    uint32_t partner = (is_old ? alignment->old_to_new : alignment->new_to_old)[i];
    tally *own = &tallies[item->frame];
    own->sites += item->is_present;
    if (!item->is_present || partner == PM_NO_SITE)
      continue;
    int score = alignment->choices[is_old ? i : partner].score;
    own->score += score;
    if (score <= 0)
      continue;
    own->matches++;
    if (!own->lead)
      own->main_counterpart = other->items.items[partner].frame;
    own->lead += own->main_counterpart == other->items.items[partner].frame ? 1 : -1;
  }
  return tallies;
}

/* Two helpers that match each other amount to a rename. */
static bool may_stand_for(pm_matcher *matcher, pm_node *one, pm_node *other) {
  return one->is_old ? pm_may_be_renamed(matcher, one, other) : pm_may_be_renamed(matcher, other, one);
}

bool pm_frames_review(pm_matcher *matcher, pm_sequence *sequence, const pm_sequence *other,
                      const pm_alignment *alignment, pm_map *rejected) {
  pm_arena *arena = matcher->scratch;
  tally *tallies = count_matches(arena, sequence, other, alignment);
  bool has_rejected = false;
  for (uint32_t i = sequence->frames.count; --i;) {
    pm_inline_frame *frame = &sequence->frames.items[i];
    const tally *own = &tallies[i];
    bool is_renamed = own->main_counterpart && 3 * own->lead >= 2 * own->matches;
    if (own->score < score_needed(frame, own->sites) ||
        (is_renamed &&
         !may_stand_for(matcher, frame->function, other->frames.items[own->main_counterpart].function))) {
      *pm_map_slot(arena, rejected, pm_frame_key(&sequence->frames, *frame)) = rejected;
      has_rejected = true;
      continue;
    }
    tallies[frame->parent].score += own->score;
    frame->is_explained = 3 * own->matches >= 2 * own->sites && !is_renamed;
  }
  return has_rejected;
}
