/* A flow-sensitive profile records whole discriminators, so its bases are as the compiler wrote them. They
 * are prefix-coded if -enable-fs-discriminator was given to the link alone. Such a profile has a base of 2
 * and none of 1 or 3, although 1 is by far the commonest base of the plain encoding.
 *
 * Machine passes take a folded count for that of a block's first copy, guess the other copies, and overwrite
 * the probabilities of the whole function with the result. That is worse than not loading the profile again,
 * so a function's counts reach them whole or not at all. */
#include "stage/flow_sensitive.h"

#include <math.h>

#include "preinline/sites.h"
#include "profile/unsorted.h"
#include "support/count.h"

/* The largest base that the prefix code holds. Anything above it must have the bits of a machine pass. */
enum { PREFIX_BASE_LIMIT = 0xfff };

/* The lowest bit of each pass, which the hashed encoding never sets. */
enum { COUNTED_BITS = 1 << 8 | 1 << 14 | 1 << 20 | 1 << 26 };

typedef struct evidence {
  uint32_t bits; /* Of all discriminators. */
  bool has_base[4];
} evidence;

static void visit(pm_context *context, void each(pm_location *, void *), void *user) {
  each(&context->site, user);
  PM_EACH (record, context->records)
    each(&record->location, user);
  PM_EACH (record, context->vtables)
    each(&record->location, user);
  PM_EACH (child, context->children)
    visit(*child, each, user);
}

static void observe(pm_location *location, void *user) {
  evidence *seen = user;
  seen->bits |= location->discriminator;
  uint32_t base = location->discriminator & PM_FS_BASE_MASK;
  if (base < PM_LENGTH(seen->has_base))
    seen->has_base[base] = true;
}

static void decode(pm_location *location, void *user) {
  (void)user;
  uint32_t base = location->discriminator & PM_FS_BASE_MASK;
  location->discriminator += pm_prefix_decode(base) - base;
}

pm_fs_encoding pm_profile_settle_discriminators(pm_profile *profile, bool is_wanted) {
  evidence seen = {0};
  PM_EACH (root, profile->roots)
    visit(*root, observe, &seen);
  /* Nothing but a machine pass gives a probe a discriminator. */
  uint32_t limit = is_wanted || profile->kind.has_probes ? PM_FS_BASE_MASK : PREFIX_BASE_LIMIT;
  profile->kind.is_flow_sensitive |= seen.bits > limit;
  if (!profile->kind.is_flow_sensitive)
    return is_wanted ? PM_FS_COUNTED : PM_FS_NONE;
  if (!profile->kind.has_probes && seen.has_base[2] && !seen.has_base[1] && !seen.has_base[3]) {
    PM_EACH (root, profile->roots) {
      visit(*root, decode, NULL);
      pm_context_sort(profile->arena, *root);
    }
  }
  return seen.bits > PM_FS_BASE_MASK && !(seen.bits & COUNTED_BITS) ? PM_FS_HASHED : PM_FS_COUNTED;
}

static void keep_base(pm_location *location, void *user) {
  (void)user;
  location->discriminator &= PM_FS_BASE_MASK;
}

void pm_profile_fold(pm_profile *profile) {
  if (!profile->kind.is_flow_sensitive)
    return;
  PM_EACH (root, profile->roots) {
    visit(*root, keep_base, NULL);
    pm_context_sort(profile->arena, *root);
  }
  profile->kind.is_flow_sensitive = false;
}

typedef struct tally {
  uint64_t samples, with_bits;
} tally;

/* Of the code in one function of a binary. */
static void add_up(tally *sum, const pm_context *context, bool is_context_sensitive) {
  PM_EACH (record, context->records) {
    sum->samples = pm_count_add(sum->samples, record->count);
    if (record->location.discriminator > PM_FS_BASE_MASK)
      sum->with_bits = pm_count_add(sum->with_bits, record->count);
  }
  PM_EACH (child, context->children)
    if (!is_context_sensitive || (*child)->attributes & PM_WAS_INLINED)
      add_up(sum, *child, is_context_sensitive);
}

static bool is_near(uint64_t count, uint64_t other) {
  static const double tolerance = 0.05;
  return fabs((double)count - (double)other) <= tolerance * (double)other;
}

pm_roots pm_profile_fold_changed(pm_profile *mended, const pm_profile *original, pm_findings *findings) {
  pm_roots folded = {0};
  if (!mended->kind.is_flow_sensitive)
    return folded;
  pm_map origins = {0};
  PM_EACH (function, findings->functions) {
    pm_context *origin = function->new_shape ? pm_profile_find(original, function->old_name) : NULL;
    if (origin && !pm_map_get(&origins, function->new_shape->name->guid))
      *pm_map_slot(mended->arena, &origins, function->new_shape->name->guid) = origin;
  }
  PM_EACH (root, mended->roots) {
    const pm_context *origin = pm_map_get(&origins, (*root)->name->guid);
    tally before = {0}, after = {0};
    if (origin)
      add_up(&before, origin, original->kind.is_context_sensitive);
    add_up(&after, *root, false);
    /* Samples come and go with inlined bodies, and lose their bits with a change of shape. */
    if (is_near(after.samples, before.samples) && is_near(after.with_bits, before.with_bits)) {
      findings->fs_kept = pm_count_add(findings->fs_kept, PM_MIN(before.with_bits, after.with_bits));
    } else {
      pm_context_fold(mended->arena, mended->kind, *root);
      PM_PUSH(mended->arena, folded, *root);
    }
  }
  findings->fs_kept = PM_MIN(findings->fs_kept, findings->fs_samples);
  return folded;
}

static void hide(pm_context *context) {
  enum { LAST_COPY = 0x3f00 }; /* Of the first machine pass. */
  PM_EACH (record, context->records)
    record->location.discriminator |= LAST_COPY;
  PM_EACH (child, context->children)
    hide(*child);
}

void pm_roots_hide_from_machine_passes(pm_roots folded) {
  PM_EACH (root, folded)
    hide(*root);
}
