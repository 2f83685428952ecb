#include "record/binary_file.h"

#include "count/layout.h"
#include "elf/debug_file.h"
#include "elf/identity.h"
#include "elf/old_shapes.h"
#include "profmend/input.h"

bool pm_binary_is_counting(const char *path) {
  pm_file file = {0};
  pm_error ignored;
  bool is_counting = pm_file_is_regular(path) && pm_file_open(&file, path, &ignored) &&
                     pm_elf_has_section(file.bytes, PM_COUNTERS_SECTION);
  pm_file_close(&file);
  return is_counting;
}

/* The files of one search. Each is empty until it is open. */
typedef struct search {
  const pm_recording *recording;
  pm_arena *arena;
  pm_binary_file *found;
  pm_file code, debug;
} search;

static bool is_the_build(const search *self, pm_bytes file) {
  const char *identity = self->found->sampled->identity;
  return !*identity || !strcmp(identity, pm_elf_identity(self->arena, file));
}

/* The user's file is the one that ran if it has its build id or its name. It may be a debug file, without
 * code. */
static bool open_wanted(search *self, const char *wanted) {
  const pm_sampled_binary *sampled = self->found->sampled;
  pm_error ignored;
  pm_file file;
  if (!pm_file_open(&file, wanted, &ignored))
    return false;
  bool has_code = pm_elf_has_section(file.bytes, ".text"), is_same = is_the_build(self, file.bytes);
  *(has_code ? &self->code : &self->debug) = file;
  if (has_code || !is_same)
    self->found->name = wanted;
  return (is_same && *sampled->identity) || !strcmp(basename(wanted), basename(sampled->path));
}

static const char *find_trouble(const search *self) {
  const pm_sampled_binary *sampled = self->found->sampled;
  pm_bytes file =
      self->debug.bytes.size && !is_the_build(self, self->debug.bytes) ? self->debug.bytes : self->code.bytes;
  if (!file.size)
    return pm_arena_format(self->arena, "%s is not on this machine. Name a copy of it with --binary",
                           sampled->path);
  if (is_the_build(self, file))
    return NULL;
  if (self->found->name == sampled->path && !self->recording->options->from)
    return pm_arena_format(self->arena, "%s was replaced while it was being recorded", sampled->path);
  return pm_arena_format(
      self->arena, "%s is not the build that ran as %s: its build id is %s, and that of the other was %s",
      self->found->name, sampled->path, pm_elf_identity(self->arena, file), sampled->identity);
}

/* The system's libraries may have debug files too, but no profile of theirs is wanted. */
static void find_debug_file(search *self) {
  const profmend_record_options *options = self->recording->options;
  if (pm_debug_file_find(self->arena, self->found->name, self->code.bytes, options->debug_folder,
                         &self->debug) &&
      !options->binary && !pm_elf_has_section(self->debug.bytes, PM_SHAPES_SECTION) &&
      !profmend_object_has_probes(self->debug.bytes))
    pm_file_close(&self->debug);
}

static void inspect(pm_binary_file *found, pm_bytes file) {
  found->has_lines = pm_elf_has_section(file, ".debug_line");
  found->has_probes = found->has_lines && pm_elf_has_section(file, ".pseudo_probe");
  found->is_counting = pm_elf_has_section(file, PM_COUNTERS_SECTION);
}

/* llvm-profgen wants code, symbols and probes in one file. */
static void join_debug_file(const search *self) {
  pm_binary_file *found = self->found;
  pm_buffer joined = {0};
  pm_error error;
  if (pm_debug_file_join(self->code.bytes, self->debug.bytes, &joined)) {
    found->path = pm_arena_format(self->arena, "%s/%p-%s", self->recording->scratch,
                                  (const void *)found->sampled, basename(found->name));
    inspect(found, pm_buffer_bytes(&joined));
    if (!pm_file_write(found->path, pm_buffer_bytes(&joined), &error))
      found->trouble = pm_arena_string(self->arena, error.message);
  }
  pm_buffer_free(&joined);
}

bool pm_binary_file_find(const pm_recording *recording, const pm_sampled_binary *sampled,
                         pm_binary_file *file) {
  *file = (pm_binary_file){sampled, .name = sampled->path};
  search self = {recording, recording->arena, .found = file};
  pm_error ignored;
  bool is_wanted = !recording->options->binary || open_wanted(&self, recording->options->binary);
  if (is_wanted) {
    if (!self.code.bytes.size && pm_file_is_regular(sampled->path))
      pm_file_open(&self.code, sampled->path, &ignored);
    file->path = file->name;
    file->trouble = find_trouble(&self);
    inspect(file, self.code.bytes);
    if (!file->trouble && !file->has_lines && !self.debug.bytes.size)
      find_debug_file(&self);
    if (!file->trouble && !file->has_lines && self.debug.bytes.size)
      join_debug_file(&self);
  }
  pm_file_close(&self.code);
  pm_file_close(&self.debug);
  return is_wanted;
}
