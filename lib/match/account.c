/* Turns the pairs into findings for the report. Each sample of the profile is counted once, as fresh, mended,
 * lost or outside. A function of 100 samples whose deleted branch had 30 is mended with 70 kept, and adds 30
 * to the lost. */
#include "match/account.h"

#include "match/sequence.h"
#include "support/count.h"
#include "support/hash.h"

static uint64_t place_key(const pm_name *function, pm_location location) {
  return pm_hash_add(function->guid, pm_location_key(location));
}

/* Lists the new function's sites that come before `end` and have no count. */
static void add_new_rows(pm_arena *arena, pm_finding *finding, const pm_node *new, const pm_map *mapped,
                         uint32_t *next, uint64_t end) {
  for (; *next < new->shape->sites.count && pm_location_key(new->shape->sites.items[*next].location) < end;
       ++*next) {
    const pm_site *site = &new->shape->sites.items[*next];
    if (!pm_map_get(mapped, place_key(new->name, site->location)))
      PM_PUSH(arena, finding->rows, (pm_row){.new = {new->name, *site}});
  }
}

static uint32_t frame_of(const pm_pair *pair, const pm_node *old) {
  for (uint32_t i = 1; pair && pair->old != old && i < pair->old_frames.count; i++)
    if (pair->old_frames.items[i].function == old)
      return i;
  return 0;
}

/* Where a function was split, each location follows the pair that took it. */
static pm_row make_row(const pm_node *old, const pm_pair *first, pm_site site, const pm_records *samples) {
  const pm_record *record = pm_records_find(samples, site.location);
  pm_row row = {{old->name, site}, .has_count = record, .count = record ? record->count : 0};
  for (uint32_t i = 0; first && !row.new.function && i < PM_MAX(old->pairs.count, 1); i++) {
    const pm_pair *pair = i ? old->pairs.items[i] : first;
    pm_location_mapping mapping;
    if (!pm_pair_follow(pair, frame_of(pair, old), site.location, &mapping))
      continue;
    const pm_node *new = mapping.new_frame ? pair->new_frames.items[mapping.new_frame].function : pair->new;
    if (pm_mapping_reaches_code(new, &mapping)) {
      row.new = (pm_row_side){new->name, mapping.to};
      row.confidence = mapping.confidence;
    }
  }
  return row;
}

static void add_rows(pm_matcher *matcher, pm_arena *arena, pm_finding *finding, pm_node *old,
                     const pm_pair *pair, const pm_records *samples) {
  pm_arena_reset(matcher->scratch);
  pm_sequence sequence = pm_sequence_make(matcher, old, NULL);
  uint32_t next = 0;
  bool lists_new = pair && !frame_of(pair, old);
  pm_map mapped = {0};
  PM_VECTOR(pm_row) rows = {0};
  PM_EACH (item, sequence.items)
    if (item->is_present)
      PM_PUSH(matcher->scratch, rows, make_row(old, pair, item->site, samples));
  PM_EACH (record, *samples)
    if (record->location.offset == old->lineless_offset &&
        !(old->shape && pm_shape_find(old->shape, record->location) != PM_NO_SITE)) {
      pm_site lineless = {record->location, .kind = PM_SITE_UNKNOWN, .leader = PM_NO_SITE};
      PM_PUSH(matcher->scratch, rows, make_row(old, pair, lineless, samples));
    }
  PM_EACH (row, rows)
    if (row->new.function)
      *pm_map_slot(matcher->scratch, &mapped, place_key(row->new.function, row->new.site.location)) = old;
  PM_RESERVE(arena, finding->rows, rows.count);
  PM_EACH (row, rows) {
    if (lists_new && row->new.function == pair->new->name)
      add_new_rows(arena, finding, pair->new, &mapped, &next, pm_location_key(row->new.site.location));
    PM_PUSH(arena, finding->rows, *row);
  }
  if (lists_new)
    add_new_rows(arena, finding, pair->new, &mapped, &next, UINT64_MAX);
}

/* Why the samples of a function without a partner are not used. */
static const char *explain_loss(const pm_matcher *matcher, const pm_node *old, bool is_unrelated) {
  const pm_function *function = pm_program_find(matcher->program, old->name);
  if (old->name->scope == PM_SCOPE_OTHER_BINARY)
    return "it is in another binary";
  if (old->is_outside)
    return "it is in a native library or another binary";
  if (old->name->scope == PM_SCOPE_AMBIGUOUS)
    return "the profile cannot tell it from another function with its name or its code";
  if (function && !function->shape)
    return function->definition ? "its module has no probes or lines that this profile can use"
                                : "the link holds no bitcode for it";
  if (is_unrelated)
    return "the profile is of another program";
  return old->is_settled ? "excluded by the rename file" : "no function of the program is like it";
}

static pm_finding describe(const pm_matcher *matcher, const pm_node *old, const pm_pair *pair,
                           bool is_unrelated) {
  pm_finding finding = {.old_name = old->name, .status = PM_LOST, .samples = old->samples};
  finding.kept = PM_MIN(pm_count_scale(1, old->kept), old->samples);
  finding.confidence = old->kept > 0 ? (float)(old->kept_confidence / old->kept) : 0;
  finding.new_shape = pair ? pair->new->shape : NULL;
  if (pair && finding.kept) {
    bool is_fresh = pair->is_identity && pair->new->name == old->name && old->pairs.count == 1 &&
                    finding.kept == finding.samples;
    finding.status = is_fresh ? PM_FRESH : PM_MENDED;
    finding.how = pair->old == old ? pair->how : "its code moved into a caller";
    /* Any code matches a little of any other, so that claim is only as sure as the share that was found. */
    if (pair->old != old && !old->is_expanded)
      finding.confidence *= (float)finding.kept / (float)finding.samples;
    PM_EACH (other, old->pairs)
      if ((*other)->remainder)
        finding.how = (*other)->how;
  } else if (pair) {
    finding.how = !pm_program_find(matcher->program, pair->new->name)->has_code
                      ? "the link holds no code with probes or lines for it"
                  : pair->share > 0 ? "its code changed beyond recognition"
                                    : "its calls now go to other functions";
  } else {
    finding.status = old->is_outside ? PM_OUTSIDE : PM_LOST;
    finding.how = explain_loss(matcher, old, is_unrelated);
  }
  return finding;
}

static int compare_findings(const void *a, const void *b) {
  const pm_finding *x = a, *y = b;
  return x->samples != y->samples ? PM_COMPARE(y->samples, x->samples)
                                  : PM_COMPARE(x->old_name->guid, y->old_name->guid);
}

static uint64_t count_fs_samples(const pm_matcher *matcher, const pm_context *context) {
  uint64_t samples = 0;
  PM_EACH (record, context->records)
    if (!pm_location_equal(record->location, pm_matcher_base(matcher, record->location)))
      samples = pm_count_add(samples, record->count);
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      samples = pm_count_add(samples, count_fs_samples(matcher, *child));
  return samples;
}

/* Sums each location's samples over all contexts. The flattened counts differ: they include calls of inlined
 * code. */
static void add_samples(pm_matcher *matcher, const pm_context *context, pm_records *samples) {
  PM_EACH (record, context->records) {
    pm_record *sum = pm_records_add(matcher->arena, &samples[context->name->index],
                                    pm_matcher_base(matcher, record->location));
    sum->count = pm_count_add(sum->count, record->count);
  }
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      add_samples(matcher, *child, samples);
}

void pm_matcher_account(pm_matcher *matcher, pm_arena *arena, pm_findings *findings) {
  pm_records *samples = NULL;
  if (matcher->options->wants_rows) {
    samples = PM_NEW(matcher->arena, pm_records, matcher->profile->names->count);
    PM_EACH (root, matcher->profile->roots)
      add_samples(matcher, *root, samples);
  }
  uint32_t sampled = 0;
  PM_EACH (old, matcher->old)
    sampled += (*old)->samples > 0;
  PM_RESERVE(arena, findings->functions, sampled);
  PM_EACH (each, matcher->old) {
    pm_node *old = *each;
    if (!old->samples)
      continue;
    const pm_pair *pair = old->pairs.count ? old->pairs.items[0] : old->host;
    pm_finding finding = describe(matcher, old, pair, findings->is_unrelated);
    if (samples)
      add_rows(matcher, arena, &finding, old, pair, &samples[old->name->index]);
    uint64_t *kept = finding.status == PM_FRESH ? &findings->fresh : &findings->mended;
    uint64_t *rest = finding.status == PM_OUTSIDE ? &findings->outside : &findings->lost;
    *kept = pm_count_add(*kept, finding.kept);
    *rest = pm_count_add(*rest, finding.samples - finding.kept);
    PM_PUSH(arena, findings->functions, finding);
  }
  PM_SORT(findings->functions, compare_findings);
  if (matcher->profile->kind.is_flow_sensitive)
    PM_EACH (root, matcher->profile->roots)
      findings->fs_samples = pm_count_add(findings->fs_samples, count_fs_samples(matcher, *root));
}
