#include "match/align.h"

#include "match/moves.h"
#include "match/unchanged.h"

/* A wrong count is worse than none: below this, a location is left to flow inference. */
static const float least_confidence = 0.5F;

typedef struct comparison {
  pm_listing old, new;
  pm_alignment alignment;
  uint32_t agreements, disagreements;
} comparison;

/* Only some items can tell against a match: those with code, and those that ran. */
static void count_agreements(comparison *self) {
  for (uint32_t i = 0; i < self->old.items.count; i++) {
    const pm_item *item = &self->old.items.items[i];
    if (item->is_opened || (!item->has_code && !item->callee_key && item->count <= 0))
      continue;
    bool is_telling = item->has_code || item->callee_key;
    int score = self->alignment.old_to_new[i] == PM_NO_SITE ? -1 : self->alignment.choices[i].score;
    if (score >= (is_telling ? PM_SCORE_AGREES : PM_SCORE_AGREES / 2))
      self->agreements++;
    else if (is_telling || score < 0)
      self->disagreements++;
  }
}

static comparison compare(pm_matcher *matcher, pm_subject *old, pm_subject *new, bool opens_calls) {
  pm_arena *arena = matcher->scratch;
  pm_arena_reset(arena);
  comparison self = {
      pm_listing_make(matcher, old, opens_calls), pm_listing_make(matcher, new, opens_calls), {0}, 0, 0};
  pm_scorer scorer = {
      .old = &self.old,
      .new = &self.new,
      .has_probes = matcher->profile->kind.has_probes,
      .has_targets = matcher->has_targets,
      .has_same_checksum =
          old->checksum && old->checksum == new->checksum && !matcher->options->ignore_checksums,
  };
  pm_anchors anchors = pm_anchors_find(arena, &scorer);
  const pm_span *band = pm_anchors_band(arena, &anchors, self.old.items.count, self.new.items.count);
  for (int pass = 0; pass < (self.old.has_code ? 2 : 1); pass++) {
    self.alignment = pm_sequence_align(arena, &scorer, band);
    pm_alignment_add_moves(arena, &scorer, &anchors, &self.alignment);
    scorer.old_to_new = self.alignment.old_to_new;
  }
  count_agreements(&self);
  return self;
}

/* From a half at no lead, towards one. */
static float sureness(int lead) {
  float x = (float)lead / 10;
  return 0.5F + 0.5F * x * (x < 0 ? -x : x) / (1 + x * x);
}

static float confidence_of(pm_choice choice) {
  return sureness(choice.margin + 4) * sureness(choice.score + 30);
}

static pm_parts keep_parts(pm_arena *arena, const pm_parts *parts) {
  return (pm_parts){pm_arena_copy(arena, parts->items, parts->count * sizeof(pm_part)), parts->count,
                    parts->count};
}

static bool starts_at_entry(const pm_listing *listing) {
  return listing->items.count && listing->items.items[0].site.location.offset == 1;
}

static void link_items(pm_matcher *matcher, pm_pair *pair, const comparison *self) {
  /* Each part's items are in order, though other parts lie between them. */
  uint32_t *starts = PM_NEW(matcher->scratch, uint32_t, self->old.parts.count + 1);
  bool *is_linked = PM_NEW(matcher->scratch, bool, self->old.items.count);
  for (uint32_t i = 0; i < self->old.items.count; i++) {
    is_linked[i] = self->old.items.items[i].is_present && self->alignment.old_to_new[i] != PM_NO_SITE &&
                   confidence_of(self->alignment.choices[i]) >= least_confidence;
    starts[self->old.items.items[i].part + 1] += is_linked[i];
  }
  for (uint32_t part = 0; part < self->old.parts.count; part++)
    starts[part + 1] += starts[part];
  pair->links.count = 0;
  PM_RESERVE(matcher->arena, pair->links, starts[self->old.parts.count]);
  pair->links.count = starts[self->old.parts.count];
  for (uint32_t i = 0; i < self->old.items.count; i++)
    if (is_linked[i]) {
      const pm_item *old = &self->old.items.items[i],
                    *new = &self->new.items.items[self->alignment.old_to_new[i]];
      pair->links.items[starts[old->part]++] =
          (pm_link){old->part, new->part, old->site.location, new->site,
                    confidence_of(self->alignment.choices[i]) * pair->confidence};
    }
}

static void classify(pm_pair *pair, const comparison *self) {
  bool is_identity = pair->old->checksum == pair->new->checksum;
  pair->has_same_shape = self->old.parts.count == 1 && self->new.parts.count == 1 &&
                         pair->links.count == self->old.present_count &&
                         pair->old->checksum == pair->new->checksum &&
                         (!self->old.has_code || !self->disagreements);
  PM_EACH (link, pair->links) {
    is_identity &= pm_location_equal(link->from, link->to.location);
    if (link != pair->links.items &&
        pm_location_key(link[-1].to.location) > pm_location_key(link->to.location))
      pair->has_same_shape = false;
  }
  pair->is_identity = is_identity && pair->has_same_shape;
}

void pm_pair_align(pm_matcher *matcher, pm_pair *pair, bool opens_calls) {
  pair->is_aligned = true;
  pair->old_parts.count = pair->new_parts.count = 0;
  if (!matcher->options->ignore_checksums &&
      pm_is_unchanged(matcher, pair->old, pair->new, &pair->agreements)) {
    pair->is_identity = pair->has_same_shape = true;
    pair->disagreements = 0;
    return;
  }
  comparison self = compare(matcher, pair->old, pair->new, opens_calls);
  /* Whatever else changed, a function is entered at its first probe. */
  if (matcher->profile->kind.has_probes && starts_at_entry(&self.old) && starts_at_entry(&self.new))
    pm_alignment_set(&self.alignment, 0, 0, (pm_choice){4 * PM_SCORE_AGREES, 4 * PM_SCORE_AGREES});
  link_items(matcher, pair, &self);
  classify(pair, &self);
  pair->agreements = self.agreements;
  pair->disagreements = self.disagreements;
  pair->has_loose_ends = self.old.has_free_callee || self.new.has_free_callee;
  pair->old_parts = keep_parts(matcher->arena, &self.old.parts);
  pair->new_parts = keep_parts(matcher->arena, &self.new.parts);
}

pm_likeness pm_subjects_compare(pm_matcher *matcher, pm_subject *old, pm_subject *new) {
  uint32_t agreements;
  if (pm_is_unchanged(matcher, old, new, &agreements))
    return (pm_likeness){1, agreements};
  comparison self = compare(matcher, old, new, false);
  if (!self.agreements)
    return (pm_likeness){0, 0};
  double of_old = (double)self.agreements / (self.agreements + self.disagreements);
  double sizes = (double)PM_MIN(self.old.present_count, self.new.present_count) / self.new.present_count;
  return (pm_likeness){of_old * (1 + sizes) / 2, self.agreements};
}
