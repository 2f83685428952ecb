/* From each binary's samples to one profile. */
#include <string.h>

#include "elf/old_shapes.h"
#include "elf/sections.h"
#include "match/identify.h"
#include "profile/edit.h"
#include "profile/io.h"
#include "record/binaries.h"
#include "record/merge.h"
#include "record/recording.h"
#include "support/file.h"
#include "support/process.h"

const char pm_profgen[] = PROFMEND_LLVM_BINDIR "/llvm-profgen";

typedef struct sampled_binary {
  const pm_script *script;
  const char *path;
  bool has_probes;
} sampled_binary;

typedef PM_VECTOR(sampled_binary) sampled_binaries;

/* Whether the binary can be profiled at all. */
static bool inspect(sampled_binary *binary) {
  pm_file file;
  pm_error ignored;
  Elf *elf = pm_file_open(&file, binary->path, &ignored) ? pm_elf_open(file.bytes) : NULL;
  GElf_Shdr header;
  bool has_lines = elf && pm_elf_find(elf, ".debug_line", NULL, &header);
  binary->has_probes = has_lines && pm_elf_find(elf, ".pseudo_probe", NULL, &header);
  elf_end(elf);
  pm_file_close(&file);
  return has_lines;
}

static int compare_probed_and_hot_first(const void *a, const void *b) {
  const sampled_binary *first = a, *second = b;
  if (first->has_probes != second->has_probes)
    return PM_COMPARE(second->has_probes, first->has_probes);
  return first->script->samples != second->script->samples
             ? PM_COMPARE(second->script->samples, first->script->samples)
             : strcmp(first->path, second->path);
}

/* Leaves the reason in `error` when it chooses none. */
static void choose_binaries(const pm_recording *recording, sampled_binaries *chosen, pm_error *error) {
  const char *wanted = recording->options->binary;
  const pm_script *busiest = NULL;
  PM_EACH (entry, recording->scripts.list) {
    const pm_script *script = *entry;
    if (!*script->path)
      continue;
    if (wanted && strcmp(basename(wanted), basename(script->binary)) != 0)
      continue;
    /* Until its exec, the command is a copy of the sampler. */
    if (!strcmp(basename(script->binary), PM_SAMPLER_NAME))
      continue;
    sampled_binary binary = {script, wanted ? wanted : script->binary, false};
    if (inspect(&binary))
      PM_PUSH(recording->arena, *chosen, binary);
    if (!busiest || script->samples > busiest->samples)
      busiest = script;
  }
  PM_SORT(*chosen, compare_probed_and_hot_first);
  if (busiest)
    pm_fail(error,
            "no sample fell in a binary with line tables; most were in %s. Build with -gline-tables-only "
            "-fpseudo-probe-for-profiling, do not strip, and let the program run for some seconds",
            wanted ? wanted : busiest->binary);
  else if (wanted)
    pm_fail(error, "no sample fell in a binary named %s", basename(wanted));
  else
    pm_fail(error, "the program ended before a sample was taken. Give it more work");
}

static bool wants_contexts(const pm_recording *recording, const sampled_binary *hottest) {
  if (recording->earlier)
    return recording->earlier->kind.is_context_sensitive;
  if (recording->options->contexts != PROFMEND_AUTO)
    return recording->options->contexts == PROFMEND_ON;
  return hottest->has_probes && hottest->script->framed > hottest->script->frameless;
}

/* llvm-profgen finds functions by their debug entries, which line tables alone have only where something was
 * inlined. From LLVM 22 on it also uses symbols, but only for probes. */
static void warn_of_unknown_functions(const pm_recording *recording, const char *binary, const char *log) {
  enum { WORTH_A_WARNING = 10 };
  FILE *lines = fopen(log, "re");
  if (!lines)
    return;
  for (char line[256]; fgets(line, sizeof line, lines);) {
    const char *colon = strstr(line, "do not belong to any functions") ? strchr(line, ':') : NULL;
    long percent = colon ? strtol(colon + 1, NULL, 10) : 0;
    if (percent >= WORTH_A_WARNING)
      pm_recording_tell(
          recording, true,
          pm_arena_format(recording->arena,
                          "%s: %ld%% of the samples are left out, as they fell in functions without debug "
                          "information. Compile those with -gline-tables-only -fdebug-info-for-profiling, "
                          "or in Rust with debug = 1",
                          binary, percent));
  }
  fclose(lines);
}

static const char *generated_path(const pm_recording *recording) {
  return pm_arena_format(recording->arena, "%s/generated.prof", recording->scripts.folder);
}

/* Only their callers tell apart the functions that share a name or an address. The sampler sees the callers
 * of what runs within a burst without frame pointers. llvm-profgen makes sound contexts only from probes. */
static bool needs_contexts(const pm_recording *recording, const sampled_binary *binary) {
  static const double worth_contexts = 0.01;
  if (recording->earlier || recording->options->contexts != PROFMEND_AUTO || !binary->has_probes ||
      recording->scripts.is_from_hardware)
    return false;
  pm_names names = {.arena = pm_arena_new()};
  pm_shapes shapes = {0};
  pm_error ignored;
  pm_profile *profile = pm_old_shapes_load(names.arena, &names, binary->path, &shapes, &ignored)
                            ? pm_profile_load(names.arena, &names, generated_path(recording), &ignored)
                            : NULL;
  bool needs =
      profile && (double)pm_profile_identify(profile, &(pm_identify_options){.old_shapes = &shapes}) >
                     worth_contexts * (double)pm_profile_samples(profile);
  pm_arena_free(names.arena);
  return needs;
}

/* profmend pre-inlines when it links, with the new code at hand, so contexts are kept as they were sampled.
 */
static pm_profile *generate(pm_recording *recording, const sampled_binary *binary, bool has_contexts,
                            pm_error *error) {
  pm_arena *arena = recording->arena;
  const char *output = generated_path(recording);
  const char *arguments[] = {pm_profgen,
                             pm_arena_format(arena, "--binary=%s", binary->path),
                             pm_arena_format(arena, "--perfscript=%s", binary->script->path),
                             pm_arena_format(arena, "--output=%s", output),
                             "--format=extbinary",
                             "--csspgo-preinliner=false",
                             "--gen-cs-nested-profile=false",
                             "--csprof-merge-cold-context=false",
                             has_contexts ? NULL : "--ignore-stack-samples",
                             NULL};
  pm_launch launch = {.log = pm_arena_format(arena, "%s/profgen.log", recording->scripts.folder),
                      .mask = &recording->mask};
  pm_profile *profile = pm_process_run(arguments, launch, error)
                            ? pm_profile_load(arena, &recording->names, output, error)
                            : NULL;
  if (!profile)
    pm_fail_within(error, "%s", binary->path);
  else if (profile->roots.count)
    warn_of_unknown_functions(recording, binary->path, launch.log);
  return profile;
}

static pm_shapes load_shapes(pm_recording *recording, const char *path, bool has_probes) {
  pm_shapes shapes = {0};
  pm_error absent;
  bool is_usable = pm_old_shapes_load(recording->arena, &recording->names, path, &shapes, &absent) &&
                   shapes.has_probes == has_probes;
  return is_usable ? shapes : (pm_shapes){0};
}

static void add_binary(pm_recording *recording, const sampled_binary *binary, pm_profile *profile) {
  pm_shapes shapes = load_shapes(recording, binary->path, binary->has_probes);
  recording->has_shapes |= shapes.list.count > 0;
  recording->shapes.has_probes = binary->has_probes;
  pm_recording_add_shapes(recording, binary->script->binary, &shapes, profile);
  if (!recording->profile) {
    recording->profile = profile;
    recording->hottest = binary->script;
  } else if (pm_profile_add_run(recording->profile, profile)) {
    pm_recording_tell(recording, true,
                      pm_arena_format(recording->arena,
                                      "functions of %s that differ from their namesakes in %s were left out. "
                                      "Choose one binary with --binary",
                                      binary->path, recording->hottest->binary));
  }
  recording->samples += binary->script->samples;
}

/* By its shapes, the link of a library that did not run knows that this is its product's profile. */
static void add_idle_binaries(pm_recording *recording) {
  PM_EACH (script, recording->scripts.list) {
    pm_shapes shapes = *(*script)->path
                           ? (pm_shapes){0}
                           : load_shapes(recording, (*script)->binary, recording->shapes.has_probes);
    if (shapes.list.count)
      pm_recording_add_shapes(recording, (*script)->binary, &shapes, NULL);
  }
}

bool pm_recording_symbolise(pm_recording *recording, pm_error *error) {
  sampled_binaries binaries = {0};
  choose_binaries(recording, &binaries, error);
  if (!binaries.count)
    return false;
  bool has_contexts = wants_contexts(recording, binaries.items);
  PM_EACH (binary, binaries) {
    pm_profile *profile = NULL;
    if (binary->has_probes != binaries.items->has_probes)
      pm_fail(error, "%s has no pseudo-probes, unlike %s", binary->path, binaries.items->path);
    else if (!recording->options->binary && binary->script->version != pm_code_file_version(binary->path))
      pm_fail(error, "%s was replaced while it was being recorded", binary->path);
    else
      profile = generate(recording, binary, has_contexts, error);
    if (profile && binary == binaries.items && !has_contexts && needs_contexts(recording, binary)) {
      has_contexts = true;
      profile = generate(recording, binary, has_contexts, error);
    }
    if (!profile && binary == binaries.items)
      return false;
    if (!profile)
      pm_recording_tell(recording, true, pm_arena_format(recording->arena, "left out: %s", error->message));
    else if (profile->roots.count)
      add_binary(recording, binary, profile);
  }
  *error->message = 0;
  if (recording->profile && !recording->options->binary)
    add_idle_binaries(recording);
  return recording->profile ||
         pm_fail(error,
                 "%s: no sample fell in a function that its debug information describes. Build with "
                 "-fdebug-info-for-profiling",
                 binaries.items->path);
}
