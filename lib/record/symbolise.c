/* From each binary's samples to its profile. */
#include <string.h>

#include "elf/old_shapes.h"
#include "match/identify.h"
#include "profile/edit.h"
#include "record/profgen.h"
#include "record/runs.h"

typedef PM_VECTOR(pm_binary_file) binary_files;

static int compare_usable_probed_and_hot_first(const void *a, const void *b) {
  const pm_binary_file *first = a, *second = b;
  if (first->has_lines != second->has_lines)
    return PM_COMPARE(second->has_lines, first->has_lines);
  if (first->has_probes != second->has_probes)
    return PM_COMPARE(second->has_probes, first->has_probes);
  return first->sampled->count != second->sampled->count
             ? PM_COMPARE(second->sampled->count, first->sampled->count)
             : strcmp(first->name, second->name);
}

/* Until its exec, the command is a copy of the sampler. */
static binary_files find_files(const pm_recording *recording, bool wants_sampled) {
  binary_files files = {0};
  PM_EACH (sampled, recording->samples.list) {
    pm_binary_file file;
    if (((*sampled)->number != 0) == wants_sampled && *(*sampled)->path == '/' &&
        strcmp(basename((*sampled)->path), PM_SAMPLER_NAME) != 0 &&
        pm_binary_file_find(recording, *sampled, &file))
      PM_PUSH(recording->arena, files, file);
  }
  PM_SORT(files, compare_usable_probed_and_hot_first);
  return files;
}

/* Fails unless the first file can give a profile. */
static bool check_files(const binary_files *files, pm_error *error) {
  for (uint32_t i = 0; i < files->count; i++)
    if (files->items[i].is_counting)
      return pm_fail(
          error,
          "%s is a counting binary, and its samples would be those of its counters. Record it with "
          "--sampler=counters, or collect what it has counted with --from=profmend-counts",
          files->items[i].name);
  if (files->items->trouble)
    return pm_fail(error, "%s", files->items->trouble);
  if (!files->items->has_lines)
    return pm_fail(
        error,
        "no sample fell in a binary with line tables; most were in %s. Build with -gline-tables-only "
        "-fpseudo-probe-for-profiling, give the unstripped binary with --binary, and let the program run "
        "for some seconds",
        files->items->name);
  return true;
}

/* Only their callers tell apart the functions that share a name or an address. The sampler sees the callers
 * of what runs within a burst without frame pointers. llvm-profgen makes sound contexts only from probes. */
static bool needs_contexts(const pm_recording *recording, const pm_binary_file *binary,
                           const pm_shaped_profile *flat) {
  static const double worth_contexts = 0.01;
  if (recording->options->contexts != PROFMEND_AUTO || !binary->has_probes ||
      recording->samples.is_from_hardware)
    return false;
  pm_arena *arena = pm_arena_new();
  pm_profile *copy = pm_profile_new(arena, flat->profile->names, flat->profile->kind);
  PM_EACH (root, flat->profile->roots)
    pm_context_merge(arena, pm_profile_add(copy, (*root)->name), *root, 1);
  bool needs = flat->shapes.list.count &&
               (double)pm_profile_identify(copy, &(pm_identify_options){.old_shapes = &flat->shapes}) >
                   worth_contexts * (double)pm_profile_samples(copy);
  pm_arena_free(arena);
  return needs;
}

/* Lines need the debug information, and hardware samples the code of their branches. llvm-profgen reads both.
 */
static pm_profile *generate(pm_recording *recording, const pm_binary_file *binary, bool has_contexts,
                            pm_error *error) {
  return binary->has_probes && !recording->samples.is_from_hardware
             ? pm_runs_make_profile(recording, binary, has_contexts, error)
             : pm_profgen_run(recording, binary, has_contexts, error);
}

static pm_shapes load_shapes(pm_recording *recording, const pm_binary_file *binary, bool has_probes) {
  pm_shapes shapes = {0};
  pm_error absent;
  if (!pm_old_shapes_load(recording->arena, &recording->names, binary->path, &shapes, &absent) ||
      shapes.has_probes != has_probes)
    shapes = (pm_shapes){.has_probes = has_probes};
  if (!shapes.binaries.count)
    PM_PUSH(recording->arena, shapes.binaries, (pm_binary){.has_identities = true});
  shapes.binaries.items->name = basename(binary->sampled->path);
  return shapes;
}

/* The only samples of an idle library may be in its start-up code, which gives an empty profile. */
static void add_binary(pm_recording *recording, const pm_binary_file *binary, pm_shaped_profile shaped) {
  if (shaped.profile->roots.count || shaped.shapes.list.count)
    PM_PUSH(recording->arena, recording->binaries, shaped);
  if (!shaped.profile->roots.count)
    return;
  recording->sample_count += PM_MAX(binary->sampled->count, 1);
}

/* The hottest binary decides whether all profiles have contexts. */
static bool add_hottest(pm_recording *recording, const pm_binary_file *binary, bool *has_contexts,
                        pm_error *error) {
  profmend_choice wanted = recording->options->contexts;
  *has_contexts = wanted == PROFMEND_AUTO
                      ? binary->has_probes && binary->sampled->framed > binary->sampled->frameless
                      : wanted == PROFMEND_ON;
  pm_shaped_profile shaped = {generate(recording, binary, *has_contexts, error),
                              load_shapes(recording, binary, binary->has_probes)};
  if (shaped.profile && !*has_contexts && needs_contexts(recording, binary, &shaped)) {
    *has_contexts = true;
    shaped.profile = generate(recording, binary, true, error);
  }
  if (shaped.profile)
    add_binary(recording, binary, shaped);
  const char *raw = recording->options->raw_output;
  return shaped.profile && (!raw || pm_profgen_write_script(recording, binary, *has_contexts, raw, error));
}

static void add_other(pm_recording *recording, const pm_binary_file *binary, const pm_binary_file *hottest,
                      bool has_contexts) {
  pm_error error;
  pm_profile *profile = NULL;
  if (binary->trouble)
    pm_fail(&error, "%s", binary->trouble);
  else if (binary->has_probes != hottest->has_probes)
    pm_fail(&error, "%s has no pseudo-probes, unlike %s", binary->name, hottest->name);
  else
    profile = generate(recording, binary, has_contexts, &error);
  if (profile)
    add_binary(recording, binary,
               (pm_shaped_profile){profile, load_shapes(recording, binary, binary->has_probes)});
  else
    pm_recording_tell(recording, true, pm_arena_format(recording->arena, "left out: %s", error.message));
}

/* An empty profile does not say of what kind it is, and the first gives its kind to all. */
static void put_sampled_first(pm_recording *recording) {
  pm_shaped_profile *first = recording->binaries.items, *sampled = first, former = *first;
  while (!sampled->profile->roots.count)
    sampled++;
  *first = *sampled;
  *sampled = former;
}

/* By its shapes, the link of a library that did not run knows that this is its product's profile. */
static void add_idle_binaries(pm_recording *recording) {
  pm_profile_kind kind = recording->binaries.items->profile->kind;
  binary_files files = find_files(recording, false);
  PM_EACH (file, files) {
    pm_shapes shapes = file->trouble ? (pm_shapes){0} : load_shapes(recording, file, kind.has_probes);
    if (shapes.list.count)
      PM_PUSH(recording->arena, recording->binaries,
              (pm_shaped_profile){pm_profile_new(recording->arena, &recording->names, kind), shapes});
  }
}

bool pm_recording_symbolise(pm_recording *recording, pm_error *error) {
  binary_files files = find_files(recording, true);
  const char *wanted = recording->options->binary;
  if (!files.count)
    return wanted ? pm_fail(error, "no sample fell in a binary with the name or the build id of %s", wanted)
                  : pm_fail(error, "the program ended before a sample was taken. Give it more work");
  bool has_contexts;
  if (!check_files(&files, error) || !add_hottest(recording, files.items, &has_contexts, error))
    return false;
  for (uint32_t i = 1; i < files.count && files.items[i].has_lines; i++)
    add_other(recording, &files.items[i], files.items, has_contexts);
  if (!recording->sample_count)
    return pm_fail(error,
                   "%s: no sample fell in a function that its debug information describes. Build with "
                   "-fdebug-info-for-profiling",
                   files.items->name);
  put_sampled_first(recording);
  if (!recording->options->binary)
    add_idle_binaries(recording);
  return true;
}
