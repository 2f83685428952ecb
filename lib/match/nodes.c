/* Builds the nodes of the old and the new call graph. The old program is known only from a profile, and
 * perhaps from stored shapes, which may be of another build. So each shape is validated against the samples:
 * if the profile has `f` with checksum 7 and the shapes have it with 9, that shape is not used, and if many
 * disagree none is. */
#include "match/nodes.h"

#include "match/parallel.h"
#include "match/tuning.h"
#include "names/suffixes.h"
#include "profile/edit.h"
#include "profile/flatten.h"
#include "profile/unsorted.h"
#include "support/count.h"
#include "support/hash.h"

static pm_node *add_node(pm_matcher *matcher, const pm_name *name, bool is_old) {
  pm_node **slot = &(is_old ? matcher->old_by_name : matcher->new_by_name)[name->index];
  if (!*slot) {
    *slot = PM_NEW(matcher->arena, pm_node, 1);
    **slot = (pm_node){.name = name, .is_old = is_old, .lineless_offset = PM_NO_SITE};
    (*slot)->is_outside = name->scope == PM_SCOPE_OTHER_BINARY;
    (*slot)->is_settled = (*slot)->is_outside || name->scope == PM_SCOPE_AMBIGUOUS;
    pm_nodes *list = is_old ? &matcher->old : &matcher->new;
    PM_PUSH(matcher->arena, *list, *slot);
  }
  return *slot;
}

/* Line 0 less the function's first line wraps round to an offset far beyond the others. */
static uint32_t find_lineless_offset(const pm_node *node) {
  if (node->shape)
    return pm_shape_lineless_offset(node->shape);
  uint32_t last = 0, before_last = 0;
  if (node->counts)
    PM_EACH (record, node->counts->records)
      if (record->location.offset != last) {
        before_last = last;
        last = record->location.offset;
      }
  return last - before_last > LINELESS_DISTANCE ? last : PM_NO_SITE;
}

static void count_samples(pm_matcher *matcher, const pm_context *context) {
  pm_node *node = pm_matcher_old(matcher, context->name);
  node->samples = pm_count_add(node->samples, pm_records_samples(&context->records));
  PM_EACH (child, context->children)
    if (!((*child)->attributes & PM_DUPLICATED_INTO_BASE))
      count_samples(matcher, *child);
}

static int compare_by_guid(const void *a, const void *b) {
  return PM_COMPARE((*(pm_context *const *)a)->name->guid, (*(pm_context *const *)b)->name->guid);
}

static void fold(pm_matcher *matcher, pm_records *records) {
  bool needs_folding = false;
  PM_EACH (record, *records)
    needs_folding |= !pm_location_equal(pm_matcher_base(matcher, record->location), record->location);
  if (!needs_folding)
    return;
  pm_records folded = {0};
  pm_records_merge(matcher->arena, &folded, records, 1);
  PM_EACH (record, folded)
    record->location = pm_matcher_base(matcher, record->location);
  pm_records_sort(matcher->arena, &folded);
  *records = folded;
}

static void add_sampled(pm_matcher *matcher, pm_context *counts) {
  fold(matcher, &counts->records);
  pm_node *node = add_node(matcher, counts->name, true);
  node->counts = counts;
  node->checksum = counts->checksum;
  node->entries = pm_context_entry_count(counts, matcher->profile->kind.has_probes);
}

static void gather_profile(pm_matcher *matcher) {
  pm_profile *flat = pm_profile_flatten_sharing(matcher->arena, matcher->profile);
  /* The result must not depend on the order of the profile's file. Link order keeps a module's data together.
   */
  PM_EACH (function, matcher->new) {
    pm_context *counts = pm_profile_find(flat, (*function)->name);
    if (counts)
      add_sampled(matcher, counts);
  }
  PM_VECTOR(pm_context *) others = {0};
  PM_EACH (counts, flat->roots)
    if (!pm_matcher_old(matcher, (*counts)->name))
      PM_PUSH(matcher->arena, others, *counts);
  PM_SORT(others, compare_by_guid);
  PM_EACH (counts, others)
    add_sampled(matcher, *counts);
  PM_EACH (root, matcher->profile->roots)
    count_samples(matcher, *root);
  /* A function that was never sampled may have been renamed too. */
  for (uint32_t i = 0, sampled = matcher->old.count; i < sampled; i++)
    PM_EACH (record, matcher->old.items[i]->counts->records)
      PM_EACH (target, record->targets) {
        add_node(matcher, target->name, true);
        matcher->has_targets = true;
      }
  PM_EACH (symbol, matcher->profile->symbols)
    add_node(matcher, *symbol, true);
}

typedef struct tally {
  uint32_t agreeing, all;
} tally;

/* Lines have no checksum. The shape must have the lines that were sampled, and the calls where they were. */
static bool has_same_lines(const pm_shape *shape, const pm_context *counts) {
  tally lines = {0}, calls = {0};
  PM_EACH (record, counts->records) {
    uint32_t index = pm_shape_find(shape, record->location);
    const pm_site *site = index == PM_NO_SITE ? NULL : &shape->sites.items[index];
    if (record->location.offset == pm_shape_lineless_offset(shape))
      continue;
    lines.all++;
    lines.agreeing += site != NULL;
    if (record->targets.count) {
      calls.all++;
      bool agrees = site && site->kind != PM_SITE_BLOCK && !site->callee;
      PM_EACH (target, record->targets)
        agrees |= pm_shape_calls(shape, record->location, target->name) ||
                  (site && site->callee && target->name->scope == PM_SCOPE_AMBIGUOUS);
      calls.agreeing += agrees;
    }
  }
  return 3 * lines.agreeing >= 2 * lines.all && 3 * calls.agreeing >= 2 * calls.all;
}

/* The shapes of each plain name, by its index. */
static pm_shape_list *list_namesakes(pm_matcher *matcher, const pm_shapes *shapes) {
  pm_shape_list *lists = PM_NEW(matcher->scratch, pm_shape_list, matcher->profile->names->count);
  PM_EACH (shape, shapes->list)
    PM_PUSH(matcher->scratch, lists[pm_name_plain((*shape)->name)->index], *shape);
  return lists;
}

/* A binary has one probe descriptor for each name, which may be that of a twin or of a definition that the
 * linker passed over. So a profile's checksum may be that of any namesake. Returns the shape whose counts it
 * holds, or NULL. Unless `is_certain`, the counts must show that it is not the shape of that checksum. */
static const pm_shape *find_sampled_shape(const pm_matcher *matcher, const pm_shape_list *namesakes,
                                          const pm_node *node, bool is_certain) {
  pm_profile_kind kind = matcher->profile->kind;
  const pm_shape *described = NULL;
  PM_EACH (shape, *namesakes)
    if ((*shape)->checksum == node->checksum &&
        (!described || ((*shape)->name == node->name && !(*shape)->is_overridden)))
      described = *shape;
  if (!described)
    return NULL;
  bool is_own = described->name == node->name, is_live = is_own && !described->is_overridden;
  bool is_plausible = is_own && !is_certain && pm_shape_explains(described, kind, node->counts, 0);
  PM_EACH (shape, *namesakes)
    if (!is_plausible && (*shape)->name == node->name && !(*shape)->is_overridden &&
        (is_certain || pm_shape_explains(*shape, kind, node->counts, 0)))
      return *shape;
  return is_live ? described : NULL;
}

static const pm_shape *find_old_shape(const pm_matcher *matcher, const pm_shapes *shapes,
                                      const pm_shape_list *namesakes, const pm_node *node) {
  if (shapes->has_probes)
    return find_sampled_shape(matcher, namesakes, node, shapes->binaries.items->has_identities);
  PM_EACH (shape, *namesakes)
    if ((*shape)->name == node->name && has_same_lines(*shape, node->counts))
      return *shape;
  return NULL;
}

/* Shapes from a neighbouring version agree on most functions, and are right about just those. Shapes that
 * disagree on many, and on much of the time, say nothing reliable even of the functions that the profile
 * cannot check. */
static bool attach_sampled_shapes(pm_matcher *matcher, const pm_shapes *shapes) {
  const pm_shape_list *namesakes = list_namesakes(matcher, shapes);
  tally functions = {0};
  double samples = 0, agreeing_samples = 0;
  PM_EACH (each, matcher->old) {
    pm_node *node = *each;
    const pm_shape_list *own = &namesakes[pm_name_plain(node->name)->index];
    if (!node->counts || !own->count || node->is_settled)
      continue;
    node->shape = find_old_shape(matcher, shapes, own, node);
    functions.all += node->samples > 0;
    functions.agreeing += node->samples && node->shape;
    samples += (double)node->samples;
    agreeing_samples += node->shape ? (double)node->samples : 0;
  }
  double needed = shapes->has_probes ? TRUSTED_SHARE_OF_PROBES : TRUSTED_SHARE_OF_LINES;
  /* With no function to check, they are right only if all samples are those of other binaries or of twins. */
  bool has_others = false;
  PM_EACH (node, matcher->old)
    has_others |= (*node)->is_settled;
  return functions.all ? functions.agreeing >= needed * functions.all || agreeing_samples >= needed * samples
                       : has_others;
}

static pm_old_shapes_use gather_old_shapes(pm_matcher *matcher, const pm_shapes *shapes) {
  if (!shapes || !shapes->list.count)
    return PM_OLD_SHAPES_ABSENT;
  if (shapes->has_probes != matcher->profile->kind.has_probes || !attach_sampled_shapes(matcher, shapes)) {
    PM_EACH (node, matcher->old)
      (*node)->shape = NULL;
    return PM_OLD_SHAPES_FOREIGN;
  }
  PM_EACH (shape, shapes->list) {
    if ((*shape)->is_overridden || !((*shape)->file || (*shape)->checksum))
      continue;
    pm_node *node = add_node(matcher, (*shape)->name, true);
    if (!node->shape && (!node->counts || !shapes->has_probes))
      node->shape = *shape;
    if (node->shape)
      node->checksum = node->shape->checksum;
  }
  return PM_OLD_SHAPES_USED;
}

/* Where the old code is unknown, the new program shows which names have several definitions. */
static void correct_checksums(pm_matcher *matcher) {
  const pm_shape_list *namesakes = list_namesakes(matcher, &matcher->program->shapes);
  PM_EACH (each, matcher->old) {
    pm_node *old = *each;
    const pm_shape_list *own = &namesakes[pm_name_plain(old->name)->index];
    const pm_shape *shape = old->counts && own->count > 1 && !(old->shape && old->shape->file)
                                ? find_sampled_shape(matcher, own, old, false)
                                : NULL;
    if (shape)
      old->checksum = shape->checksum;
  }
}

static uint64_t hash_code(const pm_shape *shape) {
  uint64_t hash = 0;
  for (uint32_t i = 0; shape && shape->file && i < shape->sites.count; i++) {
    const pm_site *site = &shape->sites.items[i];
    hash = pm_hash_add(hash + site->fingerprint, pm_location_key(site->location) * 4 + site->kind);
  }
  return hash;
}

/* A static function from a header has a copy in each file, and copies come and go. */
static uint64_t namesake_key(const pm_name *name) {
  const char *suffix = name->text ? strstr(name->text, PM_UNIQUE_SUFFIX) : NULL;
  return suffix ? pm_guid(name->text, (size_t)(suffix - name->text)) : pm_name_plain(name)->guid;
}

static void find_namesakes(pm_matcher *matcher) {
  enum { IN_OLD = 1, IN_NEW = 2 };
  pm_arena *arena = pm_arena_new();
  pm_map sides = {0};
  uint32_t count = matcher->old.count + matcher->new.count;
  uint8_t *masks = PM_NEW(arena, uint8_t, count), **own = PM_NEW(arena, uint8_t *, count);
  for (int is_known = 0; is_known < 2; is_known++)
    for (uint32_t i = 0; i < count; i++) {
      pm_node *node =
          i < matcher->old.count ? matcher->old.items[i] : matcher->new.items[i - matcher->old.count];
      if (is_known) {
        node->has_namesake = *own[i] == (IN_OLD | IN_NEW);
        continue;
      }
      void **slot = pm_map_slot(arena, &sides, namesake_key(node->name));
      own[i] = *slot = *slot ? *slot : &masks[i];
      *own[i] |= node->is_old ? IN_OLD : IN_NEW;
    }
  pm_arena_free(arena);
}

static void describe(pm_matcher *matcher, uint32_t item, void *nodes) {
  pm_node *node = ((pm_node **)nodes)[item];
  node->code = hash_code(node->shape);
  if (!matcher->profile->kind.has_probes)
    node->lineless_offset = find_lineless_offset(node);
}

pm_old_shapes_use pm_matcher_gather(pm_matcher *matcher) {
  uint32_t name_count = matcher->profile->names->count;
  matcher->new_names = PM_NEW(matcher->arena, const pm_name *, name_count);
  matcher->old_by_name = PM_NEW(matcher->arena, pm_node *, name_count);
  matcher->new_by_name = PM_NEW(matcher->arena, pm_node *, name_count);
  PM_EACH (function, matcher->program->functions)
    if ((*function)->shape) {
      pm_node *node = add_node(matcher, (*function)->name, false);
      node->shape = (*function)->shape;
      node->checksum = node->shape->checksum;
      node->has_code = (*function)->has_code;
    }
  gather_profile(matcher);
  pm_old_shapes_use use = gather_old_shapes(matcher, matcher->options->old_shapes);
  if (matcher->profile->kind.has_probes)
    correct_checksums(matcher);
  pm_arena_reset(matcher->scratch);
  find_namesakes(matcher);
  pm_matcher_for_each(matcher, matcher->old.count, describe, (void *)matcher->old.items);
  pm_matcher_for_each(matcher, matcher->new.count, describe, (void *)matcher->new.items);
  return use;
}
