#include "match/align.h"

#include "match/moves.h"
#include "match/parts.h"
#include "match/sanity.h"
#include "match/unchanged.h"

/* A wrong count is worse than none: below this, a location is left to flow inference. A doubtful line mostly
 * gets the count of a neighbour in its own block, so there less is asked. */
static float least_confidence(const pm_matcher *matcher) {
  return matcher->profile->kind.has_probes ? 0.7F : 0.5F;
}

typedef struct comparison {
  pm_listing old, new;
  pm_alignment alignment;
  uint32_t agreements, disagreements;
  double agreeing_weight, weight; /* The same, with less weight on code that did not run. */
} comparison;

/* Only some items can tell against a match: those with code, and those that ran. */
static void count_agreements(comparison *self) {
  for (uint32_t i = 0; i < self->old.items.count; i++) {
    const pm_item *item = &self->old.items.items[i];
    if (item->is_opened || (!item->has_code && !item->callee_key && item->count <= 0))
      continue;
    bool is_telling = item->has_code || item->callee_key;
    int score = self->alignment.old_to_new[i] == PM_NO_SITE ? -1 : self->alignment.choices[i].score;
    bool agrees = score >= (is_telling ? PM_SCORE_AGREES : PM_SCORE_AGREES / 2);
    if (!agrees && !is_telling && score >= 0)
      continue;
    double weight = item->count > 0 ? 1 : 0.1;
    self->agreements += agrees;
    self->disagreements += !agrees;
    /* Of two siblings that both agree, the one that agrees better is to win. */
    self->agreeing_weight +=
        agrees * weight * (0.9 + 0.1 * PM_MIN(score, 3 * PM_SCORE_AGREES) / (3 * PM_SCORE_AGREES));
    self->weight += weight;
  }
}

static comparison align_listings(pm_matcher *matcher, pm_listing old, pm_listing new, bool wants_margins) {
  pm_arena *arena = matcher->scratch;
  comparison self = {.old = old, .new = new};
  uint64_t checksum = old.parts.items[0].function->checksum;
  pm_scorer scorer = {
      .old = &self.old,
      .new = &self.new,
      .has_probes = matcher->profile->kind.has_probes,
      .has_targets = matcher->has_targets,
      .has_same_checksum = checksum && checksum == new.parts.items[0].function->checksum &&
                           !matcher->options->ignore_checksums,
  };
  pm_anchors anchors = pm_anchors_find(arena, &scorer);
  const pm_span *band = pm_anchors_band(arena, &anchors, old.items.count, new.items.count);
  for (int passes_left = old.has_code ? 2 : 1; passes_left--;) {
    self.alignment = pm_sequence_align(arena, &scorer, band, wants_margins && !passes_left);
    pm_alignment_add_moves(arena, &scorer, &anchors, &self.alignment);
    scorer.old_to_new = self.alignment.old_to_new;
  }
  if (!old.has_code && scorer.has_probes && !scorer.has_same_checksum)
    pm_alignment_drop_impossible(&scorer, &self.alignment);
  count_agreements(&self);
  return self;
}

static comparison compare(pm_matcher *matcher, pm_subject *old, pm_subject *new, bool wants_margins) {
  pm_arena_reset(matcher->scratch);
  return align_listings(matcher, pm_listing_make(matcher, old, NULL), pm_listing_make(matcher, new, NULL),
                        wants_margins);
}

static uint32_t count_loose_sites(const comparison *self, bool is_old) {
  const pm_listing *listing = is_old ? &self->old : &self->new;
  uint32_t count = 0;
  for (uint32_t i = 0; i < listing->items.count; i++) {
    uint32_t old_index = is_old ? i : self->alignment.new_to_old[i];
    bool is_matched = old_index != PM_NO_SITE && self->alignment.old_to_new[old_index] != PM_NO_SITE &&
                      self->alignment.choices[old_index].score >= (self->old.has_code ? PM_SCORE_AGREES : 0);
    count += listing->items.items[i].is_present && !is_matched;
  }
  return count;
}

/* Aligns again with helpers opened, and once more without those whose code was not found. */
static comparison compare_opened(pm_matcher *matcher, const pm_pair *pair, const comparison *plain) {
  pm_opening old = {&plain->new, count_loose_sites(plain, false), {0}};
  pm_opening new = {&plain->old, count_loose_sites(plain, true), {0}};
  for (int attempt = 0;; attempt++) {
    pm_listing old_listing = pm_listing_make(matcher, pair->old, &old),
               new_listing = pm_listing_make(matcher, pair->new, &new);
    if (old_listing.parts.count == 1 && new_listing.parts.count == 1)
      return *plain;
    comparison self = align_listings(matcher, old_listing, new_listing, true);
    bool has_closed = pm_parts_review(matcher->scratch, &self.old, &self.new, &self.alignment, &old.closed);
    has_closed |= pm_parts_review(matcher->scratch, &self.new, &self.old, &self.alignment, &new.closed);
    if (attempt || !has_closed)
      return self;
  }
}

/* From a half at no lead, towards one. */
static float sureness(int lead) {
  float x = (float)lead / 10;
  return 0.5F + 0.5F * x * (x < 0 ? -x : x) / (1 + x * x);
}

static float confidence_of(pm_choice choice) {
  return sureness(choice.margin + 2) * sureness(choice.score + 30);
}

static pm_parts keep_parts(pm_arena *arena, const pm_parts *parts) {
  return (pm_parts){pm_arena_copy(arena, parts->items, parts->count * sizeof(pm_part)), parts->count,
                    parts->count};
}

/* Whatever else changed, a function is entered at its first probe. Its first line is a fair guess. */
static void match_entries(const pm_matcher *matcher, comparison *self) {
  uint32_t old = 0, new = 0;
  while (old < self->old.items.count && !self->old.items.items[old].has_count)
    old++;
  while (new < self->new.items.count && !self->new.items.items[new].is_present)
    new++;
  if (old == self->old.items.count || new == self->new.items.count)
    return;
  pm_alignment *alignment = &self->alignment;
  if (matcher->profile->kind.has_probes) {
    if (!old && !new)
      pm_alignment_set(alignment, 0, 0, (pm_choice){4 * PM_SCORE_AGREES, 4 * PM_SCORE_AGREES});
    return;
  }
  uint32_t rival = alignment->new_to_old[new], partner = alignment->old_to_new[old];
  bool is_placed = partner != PM_NO_SITE && self->new.items.items[partner].is_present &&
                   confidence_of(alignment->choices[old]) >= least_confidence(matcher);
  if (!is_placed && (rival == PM_NO_SITE || rival == old || !self->old.items.items[rival].has_count))
    pm_alignment_set(alignment, old, new, (pm_choice){0, PM_SCORE_AGREES / 2});
}

static pm_link make_link(const pm_pair *pair, const pm_item *old, const pm_item *new, pm_choice choice) {
  return (pm_link){
      old->part,     new->part, old->site.location, new->site, confidence_of(choice) * pair->confidence,

      new->is_opened};
}

static void link_items(pm_matcher *matcher, pm_pair *pair, const comparison *self) {
  /* Each part's items are in order, though other parts lie between them. */
  uint32_t *starts = PM_NEW(matcher->scratch, uint32_t, self->old.parts.count + 1);
  bool *is_linked = PM_NEW(matcher->scratch, bool, self->old.items.count);
  for (uint32_t i = 0; i < self->old.items.count; i++) {
    is_linked[i] = self->old.items.items[i].is_present && self->alignment.old_to_new[i] != PM_NO_SITE &&
                   confidence_of(self->alignment.choices[i]) >= least_confidence(matcher);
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
      pair->links.items[starts[old->part]++] = make_link(pair, old, new, self->alignment.choices[i]);
    }
}

/* A call that the old code made too, without leaving a target in the profile, would leave none now. */
static bool is_novel(const pm_item *old, const pm_item *call) {
  if (!old || call->is_opened)
    return true;
  if (old->callee_key)
    return old->callee_key != call->callee_key && old->has_count;
  return old->has_code;
}

static void list_novel_calls(pm_matcher *matcher, pm_pair *pair, const comparison *self) {
  for (uint32_t i = 0; i < self->new.items.count; i++) {
    const pm_item *call = &self->new.items.items[i];
    uint32_t partner = self->alignment.new_to_old[i];
    if (!call->part && call->callee &&
        is_novel(partner == PM_NO_SITE ? NULL : &self->old.items.items[partner], call))
      PM_PUSH(matcher->arena, pair->novel_calls, call->site.location);
  }
}

/* Items that only the profile knows, and that nothing in the new shape contradicts, need no link. */
static bool is_all_linked(const pm_pair *pair, const comparison *self) {
  pm_link link;
  PM_EACH (item, self->old.items)
    if (item->is_present && !pm_pair_follow(pair, 0, item->site.location, &link) &&
        (item->site.kind != PM_SITE_UNKNOWN ||
         pm_shape_find(pair->new->shape, item->site.location) != PM_NO_SITE))
      return false;
  return true;
}

static void classify(pm_pair *pair, const comparison *self) {
  bool is_in_place = true, is_in_order = true;
  PM_EACH (link, pair->links) {
    is_in_place &= pm_location_equal(link->from, link->to.location);
    is_in_order &= link == pair->links.items ||
                   pm_location_key(link[-1].to.location) < pm_location_key(link->to.location);
  }
  pair->is_identity = false;
  pair->has_same_shape = is_in_order && pair->links.count && pair->old->checksum == pair->new->checksum &&
                         self->old.parts.count == 1 && self->new.parts.count == 1 &&
                         (!self->old.has_code || !self->disagreements) && is_all_linked(pair, self);
  pair->is_identity = is_in_place && pair->has_same_shape;
}

static bool has_lone_call(const pm_listing *listing, const pm_listing *other) {
  PM_EACH (item, listing->items)
    if (item->callee && !pm_map_get(&other->calls, item->callee_key))
      return true;
  return false;
}

/* Whether one side calls a helper of its own, and the other has code that could be in it. */
static bool has_loose_ends(const comparison *plain) {
  bool old_has_helper = has_lone_call(&plain->old, &plain->new),
       new_has_helper = has_lone_call(&plain->new, &plain->old);
  if (old_has_helper == new_has_helper)
    return old_has_helper;
  return count_loose_sites(plain, new_has_helper) > 0;
}

static void list_free_callees(pm_matcher *matcher, pm_pair *pair, const pm_listing *listing) {
  PM_EACH (item, listing->items)
    if (pm_subject_is_free(item->callee))
      PM_PUSH(matcher->arena, pair->free_callees, item->callee);
}

void pm_pair_align(pm_matcher *matcher, pm_pair *pair, bool opens_calls) {
  pair->is_aligned = true;
  pair->old_parts.count = pair->new_parts.count = pair->novel_calls.count = pair->free_callees.count = 0;
  if (!matcher->options->ignore_checksums &&
      pm_is_unchanged(matcher, pair->old, pair->new, &pair->agreements)) {
    pair->is_identity = pair->has_same_shape = true;
    pair->has_loose_ends = false;
    pair->disagreements = 0;
    return;
  }
  comparison plain = compare(matcher, pair->old, pair->new, true);
  comparison self = opens_calls ? compare_opened(matcher, pair, &plain) : plain;
  match_entries(matcher, &self);
  link_items(matcher, pair, &self);
  classify(pair, &self);
  /* A profile of lines does not show the calls that were inlined to nothing, so alone it cannot tell what is
   * new. */
  if (!pair->has_same_shape && (self.old.has_code || matcher->profile->kind.has_probes))
    list_novel_calls(matcher, pair, &self);
  pair->agreements = self.agreements;
  pair->disagreements = self.disagreements;
  pair->has_loose_ends = has_loose_ends(&plain);
  if (opens_calls) {
    list_free_callees(matcher, pair, &self.old);
    list_free_callees(matcher, pair, &self.new);
  }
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
  double of_old = self.agreeing_weight / self.weight;
  double sizes = (double)PM_MIN(self.old.present_count, self.new.present_count) / self.new.present_count;
  return (pm_likeness){of_old * (1 + sizes) / 2, self.agreements};
}
