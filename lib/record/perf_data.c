/* llvm-profgen can read perf's output itself, but it keeps one load address for all processes, and takes the
 * frames of a call chain for addresses where many releases of perf print offsets in files. A sample reads
 *
 *      4711
 *     <tab>  1161 (/bin/app)
 *     <tab>  2724a (/lib/libc.so.6)
 *      0x55ab47650170(/bin/app)/0x55ab47650155(/bin/app)/P/-/-/0  0x...
 *
 * Without a call chain it is one line: the process, the address with its file, and the branches. */
#include "record/perf_data.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "support/hash.h"
#include "support/process.h"

typedef struct reader {
  pm_samples *samples;
  pm_map processes; /* Their mappings, by id. */
  const pm_mappings *current;
  bool has_samples, has_branches;
  bool has_offsets; /* Frames are offsets in files. */

  struct {
    uint64_t number;
    const pm_code_module *module;
  } frames[PM_SAMPLE_DEPTH_LIMIT];
  size_t depth;
} reader;

static pm_mappings *process(reader *self, uint64_t id) {
  void **slot = pm_map_slot(self->samples->arena, &self->processes, id);
  if (!*slot)
    *slot = PM_NEW(self->samples->arena, pm_mappings, 1);
  return *slot;
}

/* Reads the number that follows the next `mark`, and leaves `at` after it, or NULL if there is no mark. */
static uint64_t number_after(char **at, const char *mark, int base) {
  *at = *at ? strstr(*at, mark) : NULL;
  return *at ? strtoull(*at + strlen(mark), at, base) : 0;
}

/* "MMAP2 4711/4711: [0x55ab47650000(0x1000) @ 0x1000 fe:00 11 34]: r-xp /bin/app" */
static void read_mapping(reader *self, char *at) {
  uint64_t id = number_after(&at, " ", 10), start = number_after(&at, "[", 16),
           size = number_after(&at, "(", 16), offset = number_after(&at, "@", 16);
  at = at ? strstr(at, "]: ") : NULL;
  at = at ? strchr(at + strlen("]: "), ' ') : NULL;
  if (at && at[-2] == 'x')
    pm_mappings_add(self->samples->arena, process(self, id),
                    pm_code_modules_get(self->samples->modules, at + 1), start, size, offset);
}

/* "FORK(4712:4712):(4711:4711)" */
static void read_fork(reader *self, char *at) {
  pm_mappings *child = process(self, number_after(&at, "(", 10));
  const pm_mappings *parent = process(self, number_after(&at, "(", 10));
  if (child == parent)
    return;
  child->count = 0;
  PM_EACH (mapping, *parent)
    PM_PUSH(self->samples->arena, *child, *mapping);
}

static void read_frame(reader *self, char *line) {
  uint64_t number = strtoull(line, &line, 16);
  char *open = strchr(line, '('), *close = strrchr(line, ')');
  if (!open || !close || close < open || self->depth == PM_SAMPLE_DEPTH_LIMIT)
    return;
  *close = 0;
  const pm_code_module *module = pm_map_get(&self->samples->modules->by_path, pm_hash_text(open + 1));
  self->has_offsets |= module && number < module->limit && !pm_mappings_find(self->current, number);
  self->frames[self->depth].number = number;
  self->frames[self->depth++].module = module;
}

static pm_code_place frame_place(const reader *self, size_t index) {
  const pm_code_module *module = self->frames[index].module;
  uint64_t number = self->frames[index].number;
  if (!self->has_offsets)
    return pm_mappings_find(self->current, number);
  return module && number < module->limit ? pm_code_place_in(module, number) : 0;
}

static bool is_first_in_its_module(const pm_code_branch *branches, size_t index) {
  for (size_t i = 0; i < index; i++)
    if (pm_code_place_module(branches[i].to) == pm_code_place_module(branches[index].to))
      return false;
  return branches[index].to;
}

/* Reads the next address that follows `mark` and is followed by its file. A path may hold a mark too. */
static uint64_t address_after(char **at, const char *mark) {
  uint64_t address = number_after(at, mark, 16);
  while (*at && **at != '(')
    address = number_after(at, mark, 16);
  return address;
}

/* The leaf is kept as it was sampled. Where it has skidded away from the last branch, llvm-profgen then sees
 * that the stack is of a later moment. */
static void read_branches(reader *self, char *at) {
  pm_code_branch branches[PM_SAMPLE_BRANCH_LIMIT];
  size_t length = 0;
  while (length < PM_LENGTH(branches)) {
    uint64_t from = address_after(&at, " 0x"), to = address_after(&at, ")/0x");
    if (!at)
      break;
    branches[length++] =
        (pm_code_branch){pm_mappings_find(self->current, from), pm_mappings_find(self->current, to)};
  }
  if (!length)
    return;
  pm_code_place stack[PM_SAMPLE_DEPTH_LIMIT] = {branches[0].to};
  for (size_t i = 0; i < self->depth; i++)
    stack[i] = frame_place(self, i);
  pm_branch_sample sample = {1, stack, PM_MAX(self->depth, 1), branches, .length = length};
  for (size_t i = 0; i < length; i++)
    if (is_first_in_its_module(branches, i))
      pm_samples_add(self->samples, pm_code_place_module(branches[i].to), &sample);
  if (branches[0].to) {
    pm_sampled_binary *binary = pm_samples_of(self->samples, pm_code_place_module(branches[0].to));
    binary->count++;
    *(stack[1] ? &binary->framed : &binary->frameless) += 1;
  }
  self->has_branches = true;
  self->depth = 0;
}

static void read_line(reader *self, char *line) {
  char *rest = line + strspn(line, " -0123456789");
  if (*line == '\t') {
    read_frame(self, line);
  } else if (!strncmp(rest, "PERF_RECORD_MMAP", strlen("PERF_RECORD_MMAP"))) {
    read_mapping(self, rest);
  } else if (!strncmp(rest, "PERF_RECORD_FORK", strlen("PERF_RECORD_FORK"))) {
    read_fork(self, rest);
  } else if (!strncmp(line, " 0x", strlen(" 0x"))) {
    read_branches(self, line);
  } else if (rest > line && strncmp(rest, "PERF_RECORD", strlen("PERF_RECORD")) != 0) {
    self->current = process(self, strtoull(line, NULL, 10));
    self->depth = 0;
    self->has_samples = true;
    read_branches(self, rest);
  }
}

/* "0123abcd /bin/app" */
static void read_build_id(reader *self, char *line) {
  char *path = line;
  if (!*strsep(&path, " ") || !path)
    return;
  pm_code_module *module =
      pm_map_get(&self->samples->modules->by_path, pm_hash_text(path + strspn(path, " ")));
  if (module)
    module->identity = pm_arena_string(self->samples->arena, line);
}

/* Runs perf, and hands each line of its output to `take`. */
static bool read_output(reader *self, const char *const *arguments, void take(reader *, char *),
                        pm_error *error) {
  pm_arena *arena = self->samples->arena;
  pm_launch launch = {.output = pm_arena_format(arena, "%s/perf.text", self->samples->folder),
                      .log = pm_arena_format(arena, "%s/perf.log", self->samples->folder)};
  if (!pm_process_run(arguments, launch, error))
    return false;
  FILE *text = fopen(launch.output, "re");
  if (!text)
    return pm_fail(error, "%s: cannot read: %s", launch.output, strerror(errno));
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, text) > 0;) {
    char *rest = line;
    take(self, strsep(&rest, "\n"));
  }
  free(line);
  fclose(text);
  unlink(launch.output);
  return true;
}

/* A file without build ids, for which perf may complain, leaves the binaries unchecked. */
bool pm_perf_data_read(const char *path, pm_samples *samples, pm_error *error) {
  reader self = {.samples = samples};
  self.current = process(&self, 0);
  samples->is_from_hardware = true;
  const char *input = pm_arena_format(samples->arena, "--input=%s", path);
  const char *script[] = {"perf",
                          "script",
                          "--fields=pid,ip,dso,brstack",
                          "--show-mmap-events",
                          "--show-task-events",
                          "--no-inline",
                          "--force",
                          input,
                          NULL};
  if (!read_output(&self, script, read_line, error))
    return pm_fail_within(error, "%s, which must be from `perf record -b`", path);
  if (!self.has_branches)
    return pm_fail(error,
                   self.has_samples
                       ? "%s: its samples have empty branch stacks, as in a virtual machine that hides the "
                         "processor's branch records. Record with --sampler=software, or count"
                       : "%s: perf took no sample. Give the program more work",
                   path);
  read_output(&self, (const char *[]){"perf", "buildid-list", "--force", input, NULL}, read_build_id,
              &(pm_error){{0}});
  return true;
}
