#include "merge/merge.h"

#include <string.h>

#include "match/binaries.h"
#include "merge/binaries.h"
#include "merge/onto.h"
#include "merge/sum.h"
#include "profile/edit.h"
#include "profmend/merge.h"
#include "report/words.h"
#include "shape/store.h"
#include "support/count.h"
#include "support/outputs.h"

static bool is_empty(const pm_merge_input *input) {
  return !input->shaped.profile->roots.count;
}

bool pm_merge_check(const pm_merge_input *inputs, size_t count, pm_error *error) {
  const pm_merge_input *last = &inputs[count - 1];
  pm_profile_kind wanted = last->shaped.profile->kind;
  for (const pm_merge_input *input = inputs; input < last; input++) {
    pm_profile_kind kind = input->shaped.profile->kind;
    if (!is_empty(input) && kind.has_probes != wanted.has_probes)
      return pm_fail(error, "%s is %s-based and %s is %s-based, so they cannot be added up", input->name,
                     kind.has_probes ? "probe" : "line", last->name, wanted.has_probes ? "probe" : "line");
  }
  return true;
}

/* Contexts are kept, so one context-sensitive input makes all so. So does a mix of pre-inlined and other
 * inputs, since the decisions of one say nothing of the others' calls. */
static void unify_kinds(pm_merge_input *inputs, size_t count) {
  bool needs_contexts = false;
  for (size_t i = 0; i < count; i++) {
    pm_profile_kind kind = inputs[i].shaped.profile->kind;
    needs_contexts |=
        kind.is_context_sensitive || kind.is_preinlined != inputs->shaped.profile->kind.is_preinlined;
  }
  for (size_t i = 0; needs_contexts && i < count; i++)
    pm_profile_make_context_sensitive(inputs[i].shaped.profile);
}

static const char *name_of(const pm_shaped_profile *binary) {
  return binary->shapes.binaries.items->name;
}

/* NULL where it has no `main`, or that is unknown. */
static const char *file_of_main(const pm_shaped_profile *binary) {
  PM_EACH (shape, binary->shapes.list)
    if ((*shape)->file && (*shape)->name->text && !strcmp((*shape)->name->text, "main"))
      return pm_shape_file_name(*shape);
  return NULL;
}

static bool have_same_main(const pm_shaped_profile *a, const pm_shaped_profile *b) {
  const char *first = file_of_main(a), *second = file_of_main(b);
  return first && second ? !strcmp(first, second)
                         : first == second || !a->shapes.list.count || !b->shapes.list.count;
}

/* The binary of the sum that `older` is a release of, or NULL. A binary without a name is the first. */
static pm_shaped_profile *find_successor(const pm_binary_profiles *sum, const pm_shaped_profile *older,
                                         bool may_be_renamed) {
  for (uint32_t i = 0; i < sum->count; i++)
    if (pm_binary_has_name(name_of(older), name_of(&sum->items[i])))
      return &sum->items[i];
  bool is_unnamed = !*name_of(older) || !*name_of(sum->items);
  return (is_unnamed || may_be_renamed) && have_same_main(older, sum->items) ? sum->items : NULL;
}

/* Returns the samples that were lost. */
static uint64_t add_input(pm_binary_profiles *sum, const pm_merge_input *input, bool allows_new_names) {
  pm_arena *arena = input->shaped.profile->arena;
  pm_binary_profiles binaries = pm_binaries_split(input->shaped), known = *sum;
  bool may_be_renamed = allows_new_names && binaries.count == 1 && known.count == 1;
  uint64_t lost = 0;
  PM_EACH (binary, binaries) {
    const pm_shaped_profile *successor = known.count ? find_successor(&known, binary, may_be_renamed) : NULL;
    pm_profile *from = successor ? pm_profile_mend_onto(binary, &successor->shapes, &lost) : binary->profile;
    pm_profile *into = successor ? successor->profile : pm_profile_new(arena, from->names, from->kind);
    lost = pm_count_add(lost, pm_profile_add_run(into, from, input->weight));
    if (!successor) {
      into->symbols = from->symbols;
      PM_PUSH(arena, *sum, (pm_shaped_profile){into, binary->shapes});
    }
  }
  return lost;
}

static void tell_loss(pm_arena *arena, const pm_merge_options *options, const char *name, uint64_t lost,
                      uint64_t samples) {
  enum { WORTH_A_WARNING = 10 }; /* A tenth. */
  if (lost && options->listener)
    options->listener(options->user, lost > samples / WORTH_A_WARNING,
                      pm_arena_format(arena, "%s: %s of its samples have no place in the newest code", name,
                                      pm_share_text(arena, (double)lost, (double)PM_MAX(samples, lost))));
}

pm_shaped_profile pm_merge(pm_merge_input *inputs, size_t count, const pm_merge_options *options) {
  unify_kinds(inputs, count);
  pm_binary_profiles sum = {0};
  for (const pm_merge_input *input = inputs + count; input-- > inputs;) {
    uint64_t samples = pm_profile_samples(input->shaped.profile);
    uint64_t lost = add_input(&sum, input, options->allows_new_names);
    tell_loss(input->shaped.profile->arena, options, input->name, lost, samples);
  }
  return pm_binaries_join(sum);
}

/* The output may be one of the inputs, as all are read before it is written. */
static bool merge_files(pm_names *names, const profmend_merge_input *files, size_t count,
                        const profmend_merge_options *options, pm_error *error) {
  pm_arena *arena = names->arena;
  if (!count)
    return pm_fail(error, "%s: no profiles to merge", options->output);
  if (!pm_outputs_check_profile(options->output, error) ||
      !pm_outputs_check_for_code(PM_PATHS(options->output, pm_shapes_path(arena, options->output)), error))
    return false;
  pm_merge_input *inputs = PM_NEW(arena, pm_merge_input, count);
  for (size_t i = 0; i < count; i++) {
    inputs[i] = (pm_merge_input){files[i].path, .weight = (double)files[i].weight};
    if (!pm_shaped_load(arena, names, files[i].path, &inputs[i].shaped, error))
      return false;
  }
  if (is_empty(&inputs[count - 1]))
    return pm_fail(error, "%s holds no samples, and cannot be the last input", files[count - 1].path);
  if (!pm_merge_check(inputs, count, error))
    return false;
  pm_shaped_profile sum =
      pm_merge(inputs, count, &(pm_merge_options){true, options->listener, options->user});
  return pm_shaped_save(&sum, options->output, options->is_text, error);
}

bool profmend_merge(const profmend_merge_input *inputs, size_t count, const profmend_merge_options *options,
                    profmend_error *error) {
  pm_names names = {.arena = pm_arena_new()};
  bool ok = merge_files(&names, inputs, count, options, error);
  pm_arena_free(names.arena);
  return ok;
}
