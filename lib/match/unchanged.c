/* An equal checksum is not enough. It covers only the control flow and the number of calls, so it stays the
 * same when calls trade places or a condition is inverted; and lines have no checksum at all. */
#include "match/unchanged.h"

/* Two functions without partners may be one function renamed: that is for pairing to decide. */
static bool could_be_same(const pm_matcher *matcher, const pm_name *old_name, const pm_name *new_name) {
  const pm_subject *old = pm_matcher_old(matcher, old_name), *new = pm_matcher_new(matcher, new_name);
  if (pm_subject_is_free(old) && pm_subject_is_free(new))
    return true;
  return pm_matcher_new_name(matcher, old_name) == new_name || pm_pair_find(matcher, old, new);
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

static bool calls_same(const pm_matcher *matcher, const pm_record *record, const pm_site *site) {
  if (site->kind != PM_SITE_DIRECT_CALL || !site->callee)
    return site->kind != PM_SITE_BLOCK;
  PM_EACH (target, record->targets)
    if (could_be_same(matcher, target->name, site->callee))
      return true;
  return false;
}

/* The prologue has a line, though no instruction of the IR has it. */
static bool may_lack_site(const pm_matcher *matcher, const pm_subject *old, const pm_shape *new,
                          const pm_record *record) {
  return matcher->profile->kind.has_probes || record->location.offset == old->lineless_offset ||
         (record == old->counts->records.items && !record->targets.count && new->sites.count &&
          record->location.offset < new->sites.items[0].location.offset);
}

static bool fits_counts(const pm_matcher *matcher, const pm_subject *old, const pm_shape *new,
                        uint32_t *agreements) {
  PM_EACH (record, old->counts->records) {
    uint32_t index = pm_shape_find(new, record->location);
    if (index == PM_NO_SITE ? !may_lack_site(matcher, old, new, record)
                            : record->targets.count && !calls_same(matcher, record, &new->sites.items[index]))
      return false;
    *agreements += index != PM_NO_SITE;
  }
  return true;
}

bool pm_is_unchanged(const pm_matcher *matcher, const pm_subject *old, const pm_subject *new,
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
