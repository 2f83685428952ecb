/* An equal checksum is not enough. It covers only the control flow and the number of calls, so it stays the
 * same when calls trade places or a condition is inverted; and lines have no checksum at all. */
#include "match/unchanged.h"

#include "match/tuning.h"

/* Two functions without partners may be one function renamed: that is for pairing to decide. */
static bool could_be_same(const pm_matcher *matcher, const pm_name *old_name, const pm_name *new_name) {

  const pm_node *old = pm_matcher_old(matcher, old_name), *new = pm_matcher_new(matcher, new_name);
  return pm_matcher_new_name(matcher, old_name) == new_name || old_name->scope == PM_SCOPE_AMBIGUOUS ||
         (pm_node_is_free(old) && pm_node_is_free(new)) || pm_pair_find(matcher, old, new);
}

static bool has_same_code(const pm_matcher *matcher, const pm_shape *old, const pm_shape *new,
                          uint32_t *agreements) {
  if (!matcher->profile->kind.has_probes && old->sites.count != new->sites.count)
    return false;
  PM_EACH (site, old->sites) {
    uint32_t index = pm_shape_find(new, site->location);
    if (index == PM_NO_SITE) {
      if (!matcher->profile->kind.has_probes)
        return false;
      continue;
    }
    const pm_site *other = &new->sites.items[index];
    if (site->kind != other->kind || (old->file && site->fingerprint != other->fingerprint) ||
        (site->callee && other->callee && !could_be_same(matcher, site->callee, other->callee)))
      return false;
    *agreements += old->file != NULL;
  }
  return true;
}

static bool calls_same(const pm_matcher *matcher, const pm_record *record, const pm_shape *shape,
                       const pm_site *site) {
  /* A call in exception-handling code has no probe, and a profile reads its discriminator as some id. */
  if (site->kind == PM_SITE_BLOCK)
    return matcher->profile->kind.has_probes;
  if (!site->callee || (!record->count && matcher->profile->kind.has_probes))
    return true;
  PM_EACH (target, record->targets)
    if (could_be_same(matcher, target->name, site->callee) ||
        pm_shape_calls(shape, site->location, pm_matcher_new_name(matcher, target->name)))
      return true;
  return false;
}

static bool has_site(const pm_shape *shape, pm_location location, int shift) {
  location.offset += (uint32_t)shift;
  return pm_shape_find(shape, location) != PM_NO_SITE;
}

/* Whether the lines from some point on fit the new function clearly better when shifted. */
static bool fits_shifted(const pm_node *old, const pm_shape *new, int shift) {
  int lead = 0, length = 0;
  bool fits_all = true;
  for (uint32_t i = old->counts->records.count; i--;) {
    pm_location location = old->counts->records.items[i].location;
    bool may_be_prologue = !i && location.offset < new->sites.items[0].location.offset;
    if (location.offset == old->lineless_offset || may_be_prologue)
      continue;
    bool fits = has_site(new, location, shift);
    fits_all &= fits;
    lead += fits - has_site(new, location, 0);
    if (lead >= CLEAR_SHIFT_LEAD || (++length > 1 && fits_all && lead > 0))
      return true;
  }
  return false;
}

/* Code generation brings back a few lines that no instruction of the IR has, such as the prologue's. */
static bool fits_lines(const pm_node *old, const pm_shape *new, uint32_t hits, uint32_t misses) {
  if (misses > 1 + hits / 3 || (misses && !hits))
    return false;
  for (int shift = 1; misses && shift <= FARTHEST_SHIFT; shift++)
    if (fits_shifted(old, new, shift) || fits_shifted(old, new, -shift))
      return false;
  return true;
}

static bool fits_counts(const pm_matcher *matcher, const pm_node *old, const pm_shape *new,
                        uint32_t *agreements) {
  bool has_probes = matcher->profile->kind.has_probes;
  uint32_t hits = 0, misses = 0;
  PM_EACH (record, old->counts->records) {
    if (record->location.offset == old->lineless_offset)
      continue;
    uint32_t index = pm_shape_find(new, record->location);
    if (record->targets.count &&
        (index == PM_NO_SITE ? !has_probes : !calls_same(matcher, record, new, &new->sites.items[index])))
      return false;
    hits += index != PM_NO_SITE;
    misses += index == PM_NO_SITE;
  }
  *agreements += hits;
  return has_probes || fits_lines(old, new, hits, misses);
}

bool pm_is_unchanged(const pm_matcher *matcher, const pm_node *old, const pm_node *new,
                     uint32_t *agreements) {
  *agreements = 0;
  if (old->checksum != new->checksum)
    return false;
  if (old->shape && !has_same_code(matcher, old->shape, new->shape, agreements))
    return false;
  if (old->shape && old->shape->file)
    return true;
  return !old->counts || fits_counts(matcher, old, new->shape, agreements);
}

/* llvm-profgen lists every line of a sampled function, and the target of every call that ran. */
bool pm_is_surely_unchanged(const pm_matcher *matcher, const pm_node *old, const pm_node *new) {
  if (matcher->profile->kind.has_probes || old->shape || !old->counts)
    return true;
  uint32_t listed = 0;
  PM_EACH (site, new->shape->sites) {
    const pm_record *record = pm_records_find(&old->counts->records, site->location);
    listed += record != NULL;
    if (record && record->count && !record->targets.count && matcher->has_targets &&
        pm_matcher_old(matcher, site->callee))
      return false;
  }
  return 3 * listed >= 2 * new->shape->sites.count;
}
