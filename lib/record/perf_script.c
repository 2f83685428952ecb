/* llvm-profgen can read perf's output itself, but it keeps one load address for all processes, and takes the
 * frames of a call chain for addresses where many releases of perf print offsets in files. A sample reads
 *
 *      4711
 *     <tab>  1161 (/bin/app)
 *     <tab>  2724a (/lib/libc.so.6)
 *      0x55ab47650170(/bin/app)/0x55ab47650155(/bin/app)/P/-/-/0  0x... */
#include "record/perf_script.h"

#include <string.h>

#include "support/hash.h"

enum { DEPTH_LIMIT = 256, BRANCH_LIMIT = 256 };

typedef struct reader {
  pm_scripts *scripts;
  pm_map processes; /* Their mappings, by id. */
  const pm_mappings *current;
  bool has_offsets; /* Frames are offsets in files. */

  struct {
    uint64_t number;
    const pm_code_module *module;
  } frames[DEPTH_LIMIT];
  size_t depth;
} reader;

static pm_mappings *process(reader *self, uint64_t id) {
  void **slot = pm_map_slot(self->scripts->arena, &self->processes, id);
  if (!*slot)
    *slot = PM_NEW(self->scripts->arena, pm_mappings, 1);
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
  if (at)
    pm_mappings_add(self->scripts->modules, process(self, id), start, size, offset, at + 1);
}

/* "FORK(4712:4712):(4711:4711)" */
static void read_fork(reader *self, char *at) {
  pm_mappings *child = process(self, number_after(&at, "(", 10));
  const pm_mappings *parent = process(self, number_after(&at, "(", 10));
  if (child == parent)
    return;
  child->count = 0;
  PM_EACH (mapping, *parent)
    PM_PUSH(self->scripts->arena, *child, *mapping);
}

static void read_frame(reader *self, char *line) {
  uint64_t number = strtoull(line, &line, 16);
  char *open = strchr(line, '('), *close = strrchr(line, ')');
  if (!open || !close || close < open || self->depth == DEPTH_LIMIT)
    return;
  *close = 0;
  const pm_code_module *module = pm_map_get(&self->scripts->modules->by_path, pm_hash_text(open + 1));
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

static void read_branches(reader *self, char *at) {
  pm_code_branch branches[BRANCH_LIMIT];
  size_t length = 0;
  while (length < BRANCH_LIMIT) {
    uint64_t from = number_after(&at, " 0x", 16), to = number_after(&at, "/0x", 16);
    if (!at)
      break;
    branches[length++] =
        (pm_code_branch){pm_mappings_find(self->current, from), pm_mappings_find(self->current, to)};
  }
  if (!length)
    return;
  pm_code_place stack[DEPTH_LIMIT] = {branches[0].to};
  for (size_t i = 1; i < self->depth; i++)
    stack[i] = frame_place(self, i);
  pm_branch_sample sample = {1, stack, PM_MAX(self->depth, 1), branches, length};
  for (size_t i = 0; i < length; i++)
    if (is_first_in_its_module(branches, i))
      pm_scripts_add(self->scripts, pm_code_place_module(branches[i].to), &sample);
  if (*stack) {
    pm_script *script = pm_scripts_get(self->scripts, pm_code_place_module(*stack));
    script->samples++;
    *(stack[1] ? &script->framed : &script->frameless) += 1;
  }
  self->depth = 0;
}

static void read_line(reader *self, char *line) {
  line[strcspn(line, "\n")] = 0;
  char *rest = line + strspn(line, " -0123456789");
  if (*line == '\t') {
    read_frame(self, line);
  } else if (!strncmp(rest, "PERF_RECORD_MMAP", strlen("PERF_RECORD_MMAP"))) {
    read_mapping(self, rest);
  } else if (!strncmp(rest, "PERF_RECORD_FORK", strlen("PERF_RECORD_FORK"))) {
    read_fork(self, rest);
  } else if (!strncmp(line, " 0x", strlen(" 0x"))) {
    read_branches(self, line);
  } else if (!*rest && rest > line) {
    self->current = process(self, strtoull(line, NULL, 10));
    self->depth = 0;
  }
}

void pm_perf_script_read(FILE *input, pm_scripts *scripts) {
  reader self = {.scripts = scripts};
  self.current = process(&self, 0);
  char *line = NULL;
  for (size_t capacity = 0; getline(&line, &capacity, input) > 0;)
    read_line(&self, line);
  free(line);
}
