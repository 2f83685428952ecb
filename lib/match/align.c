/* Turns an alignment into the mappings that counts will follow. An alignment matches as much as it can, but a
 * wrong count does more harm than a missing one, which flow inference fills in. If a block could equally be
 * any of three, its match has no margin over the next best alignment. A sigmoid turns margin and score into a
 * confidence, and only a confident match becomes a mapping. */
#include "match/align.h"

#include <string.h>

#include "match/comparison.h"
#include "match/guards.h"
#include "match/parallel.h"
#include "match/tuning.h"
#include "match/unchanged.h"

/* A wrong count is worse than none. */
static float least_confidence(const pm_matcher *matcher) {
  return matcher->profile->kind.has_probes ? LEAST_PROBE_CONFIDENCE : LEAST_LINE_CONFIDENCE;
}

/* From a half at no lead, towards one. */
static float sureness(int lead) {
  float x = (float)lead / 10;
  return 0.5F + 0.5F * x * (x < 0 ? -x : x) / (1 + x * x);
}

static float confidence_of(pm_choice choice) {
  return sureness(choice.margin + MARGIN_BIAS) * sureness(choice.score + SCORE_BIAS);
}

static pm_inline_frames keep_frames(pm_arena *arena, const pm_inline_frames *frames) {
  return (pm_inline_frames){pm_arena_copy(arena, frames->items, frames->count * sizeof(pm_inline_frame)),
                            frames->count, frames->count};
}

/* Whatever else changed, a function is entered at its first probe. Its first line is a fair guess. */
static void match_entries(const pm_matcher *matcher, pm_comparison *self) {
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

static pm_location_mapping make_mapping(const pm_pair *pair, const pm_item *old, const pm_item *new,
                                        pm_choice choice) {
  return (pm_location_mapping){.old_frame = old->frame,
                               .new_frame = new->frame,
                               .from = old->site.location,
                               .to = new->site,
                               .confidence = confidence_of(choice) * pair->confidence,
                               .is_expanded = new->is_expanded};
}

static void map_items(pm_matcher *matcher, pm_pair *pair, const pm_comparison *self) {
  /* Each frame's items are in order, though other frames lie between them. */
  uint32_t *starts = PM_NEW(matcher->scratch, uint32_t, self->old.frames.count + 1);
  bool *is_mapped = PM_NEW(matcher->scratch, bool, self->old.items.count);
  for (uint32_t i = 0; i < self->old.items.count; i++) {
    is_mapped[i] = self->old.items.items[i].is_present && self->alignment.old_to_new[i] != PM_NO_SITE &&
                   confidence_of(self->alignment.choices[i]) >= least_confidence(matcher);
    starts[self->old.items.items[i].frame + 1] += is_mapped[i];
  }
  for (uint32_t frame = 0; frame < self->old.frames.count; frame++)
    starts[frame + 1] += starts[frame];
  pair->mappings.count = 0;
  PM_RESERVE(matcher->arena, pair->mappings, starts[self->old.frames.count]);
  pair->mappings.count = starts[self->old.frames.count];
  for (uint32_t i = 0; i < self->old.items.count; i++)
    if (is_mapped[i]) {
      const pm_item *old = &self->old.items.items[i],
                    *new = &self->new.items.items[self->alignment.old_to_new[i]];
      pair->mappings.items[starts[old->frame]++] = make_mapping(pair, old, new, self->alignment.choices[i]);
    }
}

/* A call that the old code made too, without leaving a target in the profile, would leave none now. */
static bool is_novel(const pm_item *old, const pm_item *call) {
  if (!old || call->is_expanded)
    return true;
  if (old->callee_key)
    return old->callee_key != call->callee_key && old->has_count;
  return old->has_code;
}

static void list_novel_calls(pm_matcher *matcher, pm_pair *pair, const pm_comparison *self,
                             const bool *was_guarded) {
  /* A profile of lines does not show the calls that were inlined to nothing, so alone it cannot tell what is
   * new. */
  bool knows_old_calls = self->old.has_code || matcher->profile->kind.has_probes;
  for (uint32_t i = 0; i < self->new.items.count; i++) {
    const pm_item *call = &self->new.items.items[i];
    uint32_t partner = self->alignment.new_to_old[i];
    if (call->frame || !call->callee)
      continue;
    if (was_guarded[i] ||
        (knows_old_calls && is_novel(partner == PM_NO_SITE ? NULL : &self->old.items.items[partner], call)))
      PM_PUSH(matcher->arena, pair->novel_calls, (pm_novel_call){call->site.location, was_guarded[i]});
  }
}

/* Items that only the profile knows, and that nothing in the new shape contradicts, need no mapping. */
static bool is_all_mapped(const pm_pair *pair, const pm_comparison *self) {
  pm_location_mapping mapping;
  PM_EACH (item, self->old.items)
    if (item->is_present && !pm_pair_follow(pair, 0, item->site.location, &mapping) &&
        (item->site.kind != PM_SITE_UNKNOWN ||
         pm_shape_find(pair->new->shape, item->site.location) != PM_NO_SITE))
      return false;
  return true;
}

static void classify(pm_pair *pair, const pm_comparison *self) {
  bool is_in_place = true, is_in_order = true;
  PM_EACH (mapping, pair->mappings) {
    is_in_place &= pm_location_equal(mapping->from, mapping->to.location);
    is_in_order &= mapping == pair->mappings.items ||
                   pm_location_key(mapping[-1].to.location) < pm_location_key(mapping->to.location);
  }
  pair->is_identity = false;
  pair->has_same_shape = is_in_order && pair->mappings.count && pair->old->checksum == pair->new->checksum &&
                         self->old.frames.count == 1 && self->new.frames.count == 1 &&
                         (!self->old.has_code || !self->disagreements) && is_all_mapped(pair, self);
  pair->is_identity = is_in_place && pair->has_same_shape;
}

static void list_free_callees(pm_matcher *matcher, pm_pair *pair, const pm_sequence *sequence) {
  PM_EACH (item, sequence->items)
    if (pm_node_is_free(item->callee))
      PM_PUSH(matcher->arena, pair->free_callees, item->callee);
}

static void align_remainder(pm_matcher *matcher, pm_pair *pair) {
  pm_comparison self = pm_comparison_of_remainder(matcher, pair);
  map_items(matcher, pair, &self);
  pair->agreements = self.agreements;
  pair->disagreements = self.disagreements;
}

void pm_pair_align(pm_matcher *matcher, pm_pair *pair, bool expands_calls) {
  pair->is_aligned = true;
  pair->old_frames.count = pair->new_frames.count = pair->novel_calls.count = pair->free_callees.count = 0;
  if (pair->remainder) {
    align_remainder(matcher, pair);
    return;
  }
  if (!matcher->options->ignore_checksums &&
      pm_is_unchanged(matcher, pair->old, pair->new, &pair->agreements)) {
    pair->is_identity = pair->has_same_shape = true;
    pair->has_loose_ends = false;
    pair->disagreements = 0;
    return;
  }
  pm_comparison plain = pm_comparison_make(matcher, pair->old, pair->new, true);
  pm_comparison self = expands_calls ? pm_comparison_expand(matcher, pair, &plain) : plain;
  match_entries(matcher, &self);
  bool *was_guarded = pm_comparison_drop_guarded(matcher->scratch, &self, matcher->profile->kind.has_probes);
  map_items(matcher, pair, &self);
  classify(pair, &self);
  if (!pair->has_same_shape)
    list_novel_calls(matcher, pair, &self, was_guarded);
  pair->agreements = self.agreements;
  pair->disagreements = self.disagreements;
  pair->has_loose_ends = pm_comparison_has_loose_ends(&plain);
  if (expands_calls) {
    list_free_callees(matcher, pair, &self.old);
    list_free_callees(matcher, pair, &self.new);
  }
  pair->old_frames = keep_frames(matcher->arena, &self.old.frames);
  pair->new_frames = keep_frames(matcher->arena, &self.new.frames);
}

typedef struct aligning {
  pm_pairs pairs;
  bool expands_calls;
} aligning;

static void align_unless_remainder(pm_matcher *matcher, uint32_t item, void *user) {
  const aligning *self = user;
  if (!self->pairs.items[item]->remainder)
    pm_pair_align(matcher, self->pairs.items[item], self->expands_calls);
}

/* A remainder takes what the earlier pairs of its function have left, so it waits for them. */
void pm_pairs_align(pm_matcher *matcher, pm_pairs pairs, bool expands_calls) {
  pm_matcher_for_each(matcher, pairs.count, align_unless_remainder, &(aligning){pairs, expands_calls});
  PM_EACH (pair, pairs)
    if ((*pair)->remainder)
      pm_pair_align(matcher, *pair, expands_calls);
}

bool pm_nodes_contradict(pm_matcher *matcher, pm_node *old, pm_node *new) {
  pm_comparison comparison = pm_comparison_make(matcher, old, new, true);
  match_entries(matcher, &comparison);
  const bool *was_guarded = pm_comparison_drop_guarded(matcher->scratch, &comparison, true);
  return memchr(was_guarded, true, comparison.new.items.count);
}
