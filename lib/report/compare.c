/* Two profiles are each scaled to a sum of one. Their overlap is the sum over all locations of the smaller
 * share, and what is missing from it divides exactly among the functions. */
#include <math.h>

#include "profile/flatten.h"
#include "profile/io.h"
#include "profmend/report.h"
#include "report/words.h"
#include "support/file.h"
#include "support/hash.h"
#include "support/outputs.h"

typedef struct function {
  const pm_name *name;
  uint64_t checksums[2];
  double samples[2], difference;
} function;

typedef struct counter {
  function *owner;
  double counts[2];
} counter;

typedef struct counters {
  pm_map by_key;
  PM_VECTOR(counter *) list;
  double totals[2];
} counters;

typedef struct comparison {
  pm_arena *arena;
  pm_map by_guid;
  PM_VECTOR(function *) functions;
  counters locations, calls;
  uint32_t discriminator_mask;
} comparison;

static void count(comparison *self, counters *set, uint64_t key, function *owner, int side, uint64_t amount) {
  counter **slot = (counter **)pm_map_slot(self->arena, &set->by_key, key);
  if (!*slot) {
    *slot = pm_arena_copy(self->arena, &(counter){.owner = owner}, sizeof(counter));
    PM_PUSH(self->arena, set->list, *slot);
  }
  (*slot)->counts[side] += (double)amount;
  set->totals[side] += (double)amount;
}

static bool is_other_code(const function *both) {
  return both->checksums[0] && both->checksums[1] && both->checksums[0] != both->checksums[1];
}

static void add_root(comparison *self, const pm_context *root, int side) {
  function **slot = (function **)pm_map_slot(self->arena, &self->by_guid, root->name->guid);
  if (!*slot) {
    *slot = pm_arena_copy(self->arena, &(function){.name = root->name}, sizeof(function));
    PM_PUSH(self->arena, self->functions, *slot);
  }
  function *owner = *slot;
  owner->checksums[side] = root->checksum;
  /* Under another checksum, the same probe id is another place. */
  uint64_t code = pm_hash_add(root->name->guid, is_other_code(owner));
  PM_EACH (record, root->records) {
    pm_location location = {record->location.offset,
                            record->location.discriminator & self->discriminator_mask};
    uint64_t place = pm_hash_add(code, pm_location_key(location));
    owner->samples[side] += (double)record->count;
    count(self, &self->locations, place, owner, side, record->count);
    PM_EACH (target, record->targets)
      count(self, &self->calls, pm_hash_add(place, target->name->guid), owner, side, target->count);
  }
}

static double share(const counters *set, const double *counts, int side) {
  return pm_percent(counts[side], set->totals[side]);
}

static double overlap(const counters *set) {
  double sum = 0;
  PM_EACH (entry, set->list)
    sum += fmin(share(set, (*entry)->counts, 0), share(set, (*entry)->counts, 1));
  return sum;
}

static int compare_differences(const void *a, const void *b) {
  const function *first = *(function *const *)a, *second = *(function *const *)b;
  return first->difference != second->difference ? PM_COMPARE(second->difference, first->difference)
                                                 : PM_COMPARE(first->name->guid, second->name->guid);
}

static const char *remark_on(const function *both) {
  if (!both->samples[0] || !both->samples[1])
    return both->samples[0] ? "  (only in A)" : "  (only in B)";
  return is_other_code(both) ? "  (other code)" : "";
}

static void write_comparison(comparison *self, size_t top, pm_buffer *out) {
  const counters *locations = &self->locations;
  PM_EACH (entry, locations->list)
    (*entry)->owner->difference +=
        fabs(share(locations, (*entry)->counts, 0) - share(locations, (*entry)->counts, 1)) / 2;
  double by_function = 0;
  PM_EACH (entry, self->functions)
    by_function += fmin(share(locations, (*entry)->samples, 0), share(locations, (*entry)->samples, 1));
  pm_buffer_format(out, "\noverlap:       %5.1f%%\nof functions:  %5.1f%%\n", overlap(locations),
                   by_function);
  if (self->calls.totals[0] || self->calls.totals[1])
    pm_buffer_format(out, "of call edges: %5.1f%%\n", overlap(&self->calls));

  PM_SORT(self->functions, compare_differences);
  const double least_shown = 0.005;
  for (size_t i = 0; i < PM_MIN(top, self->functions.count); i++) {
    const function *both = self->functions.items[i];
    if (both->difference < least_shown)
      break;
    if (!i)
      pm_buffer_format(out, "\n%10s %8s %8s  function\n", "difference", "in A", "in B");
    pm_buffer_format(out, "%9.2f%% %7.2f%% %7.2f%%  %s%s\n", both->difference,
                     share(locations, both->samples, 0), share(locations, both->samples, 1),
                     pm_name_printable(self->arena, both->name), remark_on(both));
  }
}

static bool compare(pm_arena *arena, const char *const paths[2], size_t top, pm_buffer *out,
                    pm_error *error) {
  pm_names names = {.arena = arena};
  pm_profile *profiles[2];
  for (int side = 0; side < 2; side++) {
    profiles[side] = pm_profile_load(arena, &names, paths[side], error);
    if (!profiles[side])
      return false;
  }
  bool first_has_probes = profiles[0]->kind.has_probes;
  if (first_has_probes != profiles[1]->kind.has_probes && profiles[0]->roots.count &&
      profiles[1]->roots.count)
    return pm_fail(error, "%s is probe-based and %s is line-based, so they have no location in common",
                   paths[!first_has_probes], paths[first_has_probes]);
  bool is_same_detail = profiles[0]->kind.is_flow_sensitive == profiles[1]->kind.is_flow_sensitive;
  comparison self = {.arena = arena, .discriminator_mask = is_same_detail ? UINT32_MAX : PM_FS_BASE_MASK};
  for (int side = 0; side < 2; side++) {
    const pm_profile *flat = pm_profile_flatten(arena, profiles[side]);
    PM_EACH (root, flat->roots)
      add_root(&self, *root, side);
    if (!self.locations.totals[side])
      return pm_fail(error, "%s holds no samples", paths[side]);
    pm_buffer_format(out, "%c: %s\n", "AB"[side], pm_printable(arena, paths[side]));
  }
  write_comparison(&self, top, out);
  return true;
}

bool profmend_compare(const char *first, const char *second, size_t top, const char *output,
                      profmend_error *error) {
  pm_arena *arena = pm_arena_new();
  pm_buffer text = {0};
  bool ok = pm_outputs_check(PM_PATHS(output), PM_PATHS(first, second), error) &&
            compare(arena, (const char *const[]){first, second}, top, &text, error) &&
            pm_file_write(output, pm_buffer_bytes(&text), error);
  pm_buffer_free(&text);
  pm_arena_free(arena);
  return ok;
}
