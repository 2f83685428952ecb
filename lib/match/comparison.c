/* Runs the passes that align two functions: anchors, banded affine-gap alignment, then moves. With the old
 * code they run twice, so that the second can ask whether a block's neighbours matched. Where `f` was split
 * into `f` and a helper, both are aligned again with the helper expanded at its call. */
#include "match/comparison.h"

#include "match/frames.h"
#include "match/moves.h"
#include "match/sanity.h"
#include "match/tuning.h"
#include "match/unchanged.h"

/* Only some items can tell against a match: those with code, and those that ran. */
static void count_agreements(pm_comparison *self) {
  for (uint32_t i = 0; i < self->old.items.count; i++) {
    const pm_item *item = &self->old.items.items[i];
    if (item->is_expanded || item->is_taken || (!item->has_code && !item->callee_key && item->count <= 0))
      continue;
    bool is_telling = item->has_code || item->callee_key;
    int score = self->alignment.old_to_new[i] == PM_NO_SITE ? -1 : self->alignment.choices[i].score;
    bool agrees = score >= (is_telling ? PM_SCORE_AGREES : PM_SCORE_AGREES / 2);
    if (!agrees && !is_telling && score >= 0)
      continue;
    double weight = item->count > 0 ? 1 : COLD_SITE_WEIGHT;
    self->agreements += agrees;
    self->disagreements += !agrees;
    /* Of two siblings that both agree, the one that agrees better is to win. */
    self->agreeing_weight +=
        agrees * weight *
        (AGREEMENT_BASE + AGREEMENT_BONUS * PM_MIN(score, 3 * PM_SCORE_AGREES) / (3 * PM_SCORE_AGREES));
    self->weight += weight;
  }
}

static pm_comparison align_sequences(pm_matcher *matcher, pm_sequence old, pm_sequence new,
                                     bool wants_margins) {
  pm_arena *arena = matcher->scratch;
  pm_comparison self = {.old = old, .new = new};
  uint64_t checksum = old.frames.items[0].function->checksum;
  pm_scorer scorer = {
      .old = &self.old,
      .new = &self.new,
      .has_probes = matcher->profile->kind.has_probes,
      .has_targets = matcher->has_targets,
      .has_same_checksum = checksum && checksum == new.frames.items[0].function->checksum &&
                           !matcher->options->ignore_checksums,
  };
  pm_anchors anchors = pm_anchors_find(arena, &scorer);
  const pm_span *band = pm_anchors_band(arena, &anchors, old.items.count, new.items.count);
  for (int passes_left = old.has_code ? 2 : 1; passes_left--;) {
    self.alignment = pm_sequences_align(arena, &scorer, band, wants_margins && !passes_left);
    pm_alignment_add_moves(arena, &scorer, &anchors, &self.alignment);
    scorer.old_to_new = self.alignment.old_to_new;
  }
  if (!old.has_code && scorer.has_probes && !scorer.has_same_checksum)
    pm_alignment_drop_impossible(&scorer, &self.alignment);
  count_agreements(&self);
  return self;
}

pm_comparison pm_comparison_make(pm_matcher *matcher, pm_node *old, pm_node *new, bool wants_margins) {
  pm_arena_reset(matcher->scratch);
  return align_sequences(matcher, pm_sequence_make(matcher, old, NULL), pm_sequence_make(matcher, new, NULL),
                         wants_margins);
}

static void mark_taken(pm_matcher *matcher, pm_sequence *sequence, const pm_pair *pair) {
  const pm_node *function = sequence->frames.items[0].function;
  pm_map taken = {0};
  for (uint32_t i = 0; i < function->pairs.count && function->pairs.items[i] != pair; i++)
    PM_EACH (mapping, function->pairs.items[i]->mappings)
      if (!(function->is_old ? mapping->old_frame : mapping->new_frame))
        *pm_map_slot(matcher->scratch, &taken,
                     pm_location_key(function->is_old ? mapping->from : mapping->to.location)) = mapping;
  PM_EACH (item, sequence->items)
    item->is_taken = pm_map_get(&taken, pm_location_key(item->site.location));
}

pm_comparison pm_comparison_of_remainder(pm_matcher *matcher, const pm_pair *pair) {
  pm_arena_reset(matcher->scratch);
  pm_sequence old = pm_sequence_make(matcher, pair->old, NULL),
              new = pm_sequence_make(matcher, pair->new, NULL);
  mark_taken(matcher, pair->remainder == PM_REMAINDER_OF_OLD ? &old : &new, pair);
  return align_sequences(matcher, old, new, true);
}

static uint32_t count_loose_sites(const pm_comparison *self, bool is_old) {
  const pm_sequence *sequence = is_old ? &self->old : &self->new;
  uint32_t count = 0;
  for (uint32_t i = 0; i < sequence->items.count; i++) {
    uint32_t old_index = is_old ? i : self->alignment.new_to_old[i];
    bool is_matched = old_index != PM_NO_SITE && self->alignment.old_to_new[old_index] != PM_NO_SITE &&
                      self->alignment.choices[old_index].score >= (self->old.has_code ? PM_SCORE_AGREES : 0);
    count += sequence->items.items[i].is_present && !is_matched;
  }
  return count;
}

pm_comparison pm_comparison_expand(pm_matcher *matcher, const pm_pair *pair, const pm_comparison *plain) {
  pm_expansion old = {&plain->new, count_loose_sites(plain, false), {0}};
  pm_expansion new = {&plain->old, count_loose_sites(plain, true), {0}};
  for (int attempt = 0;; attempt++) {
    pm_sequence old_sequence = pm_sequence_make(matcher, pair->old, &old),
                new_sequence = pm_sequence_make(matcher, pair->new, &new);
    if (old_sequence.frames.count == 1 && new_sequence.frames.count == 1)
      return *plain;
    pm_comparison self = align_sequences(matcher, old_sequence, new_sequence, true);
    bool has_rejected = pm_frames_review(matcher, &self.old, &self.new, &self.alignment, &old.rejected);
    has_rejected |= pm_frames_review(matcher, &self.new, &self.old, &self.alignment, &new.rejected);
    if (attempt || !has_rejected)
      return self;
  }
}

static bool has_lone_call(const pm_sequence *sequence, const pm_sequence *other) {
  PM_EACH (item, sequence->items)
    if (item->callee && !pm_map_get(&other->calls, item->callee_key))
      return true;
  return false;
}

bool pm_comparison_has_loose_ends(const pm_comparison *plain) {
  bool old_has_helper = has_lone_call(&plain->old, &plain->new),
       new_has_helper = has_lone_call(&plain->new, &plain->old);
  if (old_has_helper == new_has_helper)
    return old_has_helper;
  return count_loose_sites(plain, new_has_helper) > 0;
}

pm_likeness pm_nodes_compare(pm_matcher *matcher, pm_node *old, pm_node *new) {
  uint32_t agreements;
  if (pm_is_unchanged(matcher, old, new, &agreements))
    return (pm_likeness){1, agreements};
  pm_comparison self = pm_comparison_make(matcher, old, new, false);
  if (!self.agreements)
    return (pm_likeness){0, 0};
  double of_old = self.agreeing_weight / self.weight;
  double sizes = (double)PM_MIN(self.old.present_count, self.new.present_count) / self.new.present_count;
  return (pm_likeness){of_old * (1 + sizes) / 2, self.agreements};
}
