/* A flow-sensitive profile records whole discriminators, so its bases are as the compiler wrote them. They
 * are prefix-coded if -enable-fs-discriminator was given to the link alone. Such a profile has a base of 2
 * and none of 1 or 3, although 1 is by far the commonest base of the plain encoding. */
#include "stage/flow_sensitive.h"

#include "profile/unsorted.h"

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
