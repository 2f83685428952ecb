/* llvm-profgen takes one binary at one address. So the script shows the binary at a fixed distance from the
 * addresses that it was linked for, and all other code at address 1. */
#include "record/profgen.h"

#include <inttypes.h>
#include <string.h>

#include "elf/identity.h"
#include "profile/unsorted.h"
#include "support/file.h"
#include "support/install.h"
#include "support/process.h"

static const uint64_t load_bias = 0x10000000, elsewhere = 1, page_size = 4096;

typedef struct script {
  pm_code_segments segments;
  bool has_stacks;
  pm_buffer text;
} script;

static uint64_t address_of(const script *self, pm_code_place place) {
  uint64_t address = pm_place_address(&self->segments, place);
  return address ? load_bias + address : elsewhere;
}

static void write_sample(void *user, const pm_branch_sample *sample) {
  script *self = user;
  pm_buffer_format(&self->text, "%" PRIu64 "\n", sample->count);
  for (size_t i = 0; self->has_stacks && i < sample->depth; i++)
    pm_buffer_format(&self->text, "\t%" PRIx64 "\n", address_of(self, sample->stack[i]));
  if (!self->has_stacks)
    pm_buffer_format(&self->text, "%" PRIx64, address_of(self, sample->stack[0]));
  for (size_t i = 0; i < sample->length; i++)
    pm_buffer_format(&self->text, " 0x%" PRIx64 "/0x%" PRIx64, address_of(self, sample->branches[i].from),
                     address_of(self, sample->branches[i].to));
  pm_buffer_text(&self->text, "\n");
}

/* llvm-profgen counts the code between two branches, and both branches. So that each counts once, the one
 * that ends a run leads nowhere, unless it is a return, whose target llvm-profgen needs for the context. Its
 * stack is that after the last branch. */
static void write_run(void *user, const pm_branch_sample *run) {
  pm_code_place stack[PM_SAMPLE_DEPTH_LIMIT + 1] = {0, run->branches[0].to};
  bool returns = run->end == PM_RUN_RETURNS && run->depth > 1;
  size_t depth = 1 + (run->end == PM_RUN_CALLS);
  for (size_t i = 1 + returns; i < run->depth; i++)
    stack[depth++] = run->stack[i];
  const pm_code_branch branches[] = {{run->branches[0].from, returns ? run->stack[1] : 0},
                                     run->branches[run->length - 1]};
  write_sample(user, &(pm_branch_sample){run->count, stack, depth, branches, .length = PM_LENGTH(branches)});
}

bool pm_profgen_write_script(const pm_recording *recording, const pm_binary_file *binary, bool has_stacks,
                             const char *path, pm_error *error) {
  pm_file file;
  if (!pm_file_open(&file, binary->path, error))
    return false;
  script self = {pm_elf_code_segments(recording->arena, file.bytes), has_stacks, {0}};
  pm_file_close(&file);
  if (!self.segments.count)
    return pm_fail(error, "%s has no code", binary->name);
  const pm_code_segment *first = self.segments.items;
  pm_buffer_format(&self.text,
                   "PERF_RECORD_MMAP2 1/1: [0x%" PRIx64 "(0x%" PRIx64 ") @ 0x%" PRIx64
                   " 00:00 0 0]: r-xp %s\n",
                   load_bias + (first->address & -page_size), first->size + first->address % page_size,
                   first->offset & -page_size, binary->path);
  bool ok = pm_samples_read(&recording->samples, binary->sampled,
                            recording->samples.is_from_hardware ? write_sample : write_run, &self, error) &&
            pm_file_write(path, pm_buffer_bytes(&self.text), error);
  pm_buffer_free(&self.text);
  return ok;
}

static const char *scratch_file(const pm_recording *recording, const char *name) {
  return pm_arena_format(recording->arena, "%s/%s", recording->scratch, name);
}

/* llvm-profgen finds functions by their debug entries, which line tables alone have only where something was
 * inlined. From LLVM 22 on it also uses symbols, but only for probes. */
static void warn_of_unknown_functions(const pm_recording *recording, const pm_binary_file *binary) {
  enum { WORTH_A_WARNING = 10 };
  FILE *lines = fopen(scratch_file(recording, "profgen.log"), "re");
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
                          binary->name, percent));
  }
  fclose(lines);
}

/* llvm-profgen takes a call from another binary to come from address 1. The debug information of a function
 * that the linker folded or removed starts at 0, so that function then seems to call without ever running. */
static void drop_false_callers(pm_profile *profile) {
  uint32_t kept = 0;
  PM_EACH (root, profile->roots)
    if ((*root)->total || (*root)->head)
      profile->roots.items[kept++] = *root;
  profile->roots.count = kept;
  pm_profile_sort(profile);
}

/* profmend pre-inlines when it links, with the new code at hand, so contexts are kept as they were sampled.
 * Without contexts the script has no stacks, or llvm-profgen would drop each sample whose leaf is in a
 * prologue. */
pm_profile *pm_profgen_run(pm_recording *recording, const pm_binary_file *binary, bool has_contexts,
                           pm_error *error) {
  pm_arena *arena = recording->arena;
  const char *input = scratch_file(recording, "profgen.script"),
             *output = scratch_file(recording, "generated.prof");
  const char *arguments[] = {pm_llvm_path(arena, PM_PROFGEN),
                             pm_arena_format(arena, "--binary=%s", binary->path),
                             pm_arena_format(arena, "--perfscript=%s", input),
                             pm_arena_format(arena, "--output=%s", output),
                             "--format=extbinary",
                             "--csspgo-preinliner=false",
                             "--gen-cs-nested-profile=false",
                             "--csprof-merge-cold-context=false",
                             NULL};
  pm_launch launch = {.log = scratch_file(recording, "profgen.log"), .mask = &recording->mask};
  pm_profile *profile = pm_profgen_write_script(recording, binary, has_contexts, input, error) &&
                                pm_process_run(arguments, launch, error)
                            ? pm_profile_load(arena, &recording->names, output, error)
                            : NULL;
  if (!profile)
    pm_fail_within(error, "%s", binary->name);
  else if (!profile->kind.has_probes && !has_contexts)
    drop_false_callers(profile);
  if (profile && profile->roots.count)
    warn_of_unknown_functions(recording, binary);
  return profile;
}
