#include "match/account.h"

#include "match/listing.h"
#include "support/count.h"
#include "support/hash.h"

static uint64_t place_key(const pm_subject *function, pm_location location) {
  return pm_hash_add(function->name->guid, pm_location_key(location));
}

/* Lists the new function's sites that come before `end` and have no count. */
static void add_new_rows(pm_arena *arena, pm_finding *finding, const pm_subject *new, const pm_map *linked,
                         uint32_t *next, uint64_t end) {
  for (; *next < new->shape->sites.count && pm_location_key(new->shape->sites.items[*next].location) < end;
       ++*next) {
    const pm_site *site = &new->shape->sites.items[*next];
    if (!pm_map_get(linked, place_key(new, site->location)))
      PM_PUSH(arena, finding->rows, (pm_row){.new = {new->name, *site}});
  }
}

static uint32_t part_of(const pm_pair *pair, const pm_subject *old) {
  for (uint32_t i = 1; pair && pair->old != old && i < pair->old_parts.count; i++)
    if (pair->old_parts.items[i].function == old)
      return i;
  return 0;
}

static void add_rows(pm_matcher *matcher, pm_arena *arena, pm_finding *finding, pm_subject *old,
                     const pm_pair *pair) {
  pm_arena_reset(matcher->scratch);
  pm_listing listing = pm_listing_make(matcher, old, NULL);
  uint32_t part = part_of(pair, old), next = 0;
  bool lists_new = pair && !part;
  pm_map linked = {0};
  PM_VECTOR(pm_row) rows = {0};
  PM_EACH (item, listing.items) {
    if (!item->is_present)
      continue;
    pm_row row = {{old->name, item->site},
                  .has_count = item->has_count,
                  .count = item->record ? item->record->count : 0};
    pm_link link;
    if (pair && pm_pair_follow(pair, part, item->site.location, &link)) {
      const pm_subject *new = link.new_part ? pair->new_parts.items[link.new_part].function : pair->new;
      row.new = (pm_row_side){new->name, link.to};
      row.confidence = link.confidence;
      *pm_map_slot(matcher->scratch, &linked, place_key(new, link.to.location)) = old;
    }
    PM_PUSH(matcher->scratch, rows, row);
  }
  PM_RESERVE(arena, finding->rows, rows.count);
  PM_EACH (row, rows) {
    if (lists_new && row->new.function == pair->new->name)
      add_new_rows(arena, finding, pair->new, &linked, &next, pm_location_key(row->new.site.location));
    PM_PUSH(arena, finding->rows, *row);
  }
  if (lists_new)
    add_new_rows(arena, finding, pair->new, &linked, &next, UINT64_MAX);
}

static pm_finding describe(const pm_matcher *matcher, const pm_subject *old, const pm_pair *pair,
                           bool is_unrelated) {
  pm_finding finding = {.old_name = old->name, .status = PM_LOST, .samples = old->samples};
  finding.kept = PM_MIN(pm_count_scale(1, old->kept), old->samples);
  finding.confidence = old->kept > 0 ? (float)(old->kept_confidence / old->kept) : 0;
  finding.new_shape = pair ? pair->new->shape : NULL;
  if (is_unrelated) {
    finding.how = "the profile is of another program";
  } else if (pair && finding.kept) {
    bool is_fresh = pair->is_identity && pair->new->name == old->name && pair->share == 1;
    finding.status = is_fresh ? PM_FRESH : PM_MENDED;
    finding.how = pair->old == old ? pair->how : "its code moved into a caller";
  } else if (pair) {
    finding.how = "its code changed beyond recognition";
  } else if (pm_program_find(matcher->program, old->name) && !pm_matcher_new(matcher, old->name)) {
    finding.status = PM_OUTSIDE;
    finding.how = "the link holds no probes or lines for it";
  } else {
    finding.how = old->is_settled ? "excluded by the rename file" : "no function of the program is like it";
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

void pm_matcher_account(pm_matcher *matcher, pm_arena *arena, pm_findings *findings) {
  PM_EACH (each, matcher->old) {
    pm_subject *old = *each;
    if (!old->samples)
      continue;
    const pm_pair *pair = findings->is_unrelated ? NULL : old->pairs.count ? old->pairs.items[0] : old->host;
    pm_finding finding = describe(matcher, old, pair, findings->is_unrelated);
    if (matcher->options->wants_rows)
      add_rows(matcher, arena, &finding, old, pair);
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
