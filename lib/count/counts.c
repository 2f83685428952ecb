#include "count/counts.h"

#include "count/layout.h"
#include "count/table.h"
#include "profile/unsorted.h"
#include "shape/store.h"
#include "support/count.h"

typedef PM_VECTOR(uint64_t) counters;
typedef PM_VECTOR(pm_target_entry) target_entries;

void pm_counts_describe_program(const char *name, pm_bytes shapes, pm_buffer *out) {
  pm_buffer record = {0};
  pm_buffer_format(&record, PROFMEND_VERSION "%c%s%c", 0, name, 0);
  pm_buffer_append(&record, shapes.data, shapes.size);
  pm_buffer_uleb(out, PM_TABLE_OF_PROGRAM);
  pm_buffer_sized(out, pm_buffer_bytes(&record));
  pm_buffer_free(&record);
}

static bool read_program(pm_counts *counts, pm_bytes record, pm_error *error) {
  pm_cursor in = pm_cursor_over(record);
  const char *release = pm_cursor_string(&in), *name = pm_cursor_string(&in);
  if (strcmp(release, PROFMEND_VERSION) != 0)
    return pm_fail(
        error, "the binary was linked by profmend %.20s, and only that release can read its counts", release);
  if (!pm_shapes_read(counts->arena, counts->names, pm_cursor_take(&in, in.left), &counts->shapes, error))
    return false;
  /* Each function has counters of its own, so the linker has folded none. */
  PM_EACH (binary, counts->shapes.binaries) {
    binary->name = pm_arena_string(counts->arena, name);
    binary->knows_folds = true;
  }
  return true;
}

bool pm_counts_read_tables(pm_counts *counts, pm_bytes section, pm_error *error) {
  pm_cursor in = pm_cursor_over(section);
  while (in.left) {
    uint64_t tag = pm_cursor_uleb(&in);
    pm_bytes record = tag ? pm_cursor_sized(&in) : (pm_bytes){0}; /* A linker may pad with zeros. */
    if (tag == PM_TABLE_OF_MODULE)
      PM_PUSH(counts->arena, counts->tables, record);
    else if (tag == PM_TABLE_OF_PROGRAM && !in.failed && !read_program(counts, record, error))
      return false;
  }
  return (!in.failed && counts->shapes.binaries.count == 1) ||
         pm_fail(error, "the tables are damaged or cut short");
}

static void add_targets(pm_counts *counts, pm_cursor words) {
  pm_cursor_take(&words, PM_RUNTIME_OWN_WORDS * sizeof(uint64_t));
  while (words.left) {
    pm_target_entry entry;
    entry.site = pm_cursor_u64(&words);
    entry.callee = pm_cursor_u64(&words);
    entry.count = pm_cursor_u64(&words);
    if (!entry.site || !entry.count)
      continue;
    void **slot = pm_map_slot(counts->arena, &counts->sites, entry.site);
    if (!*slot)
      *slot = PM_NEW(counts->arena, target_entries, 1);
    target_entries *entries = *slot;
    PM_PUSH(counts->arena, *entries, entry);
  }
}

static void add_counters(pm_counts *counts, uint64_t id, pm_cursor words) {
  void **slot = pm_map_slot(counts->arena, &counts->modules, id);
  if (!*slot)
    *slot = PM_NEW(counts->arena, counters, 1);
  counters *sums = *slot;
  PM_RESERVE(counts->arena, *sums, words.left / sizeof(uint64_t));
  for (uint32_t i = 0; words.left; i++) {
    if (i == sums->count)
      PM_PUSH(counts->arena, *sums, 0);
    sums->items[i] = pm_count_add(sums->items[i], pm_cursor_u64(&words));
  }
}

bool pm_counts_add(pm_counts *counts, pm_bytes section, pm_error *error) {
  pm_cursor in = pm_cursor_over(section);
  while (in.left) {
    uint64_t id = pm_cursor_u64(&in), length = pm_cursor_u64(&in);
    pm_cursor words =
        pm_cursor_over(pm_cursor_take(&in, length < UINT32_MAX ? length * sizeof(uint64_t) : UINT64_MAX));
    if (id == PM_RUNTIME_RECORD_ID)
      add_targets(counts, words);
    else
      add_counters(counts, id, words);
  }
  return !in.failed || pm_fail(error, "the counts are damaged or cut short");
}

/* Walks one module's functions beside its counters. */
typedef struct builder {
  const pm_counts *counts;
  pm_profile *profile;
  pm_arena *scratch;
  uint64_t module;
  const counters *sums;
  uint32_t next_counter, next_indirect;
} builder;

/* NULL for a function that never ran. */
static uint64_t *count_blocks(builder *self, const pm_counted_function *function) {
  uint64_t *blocks = PM_NEW(self->scratch, uint64_t, function->blocks.count), any = 0;
  for (uint32_t i = 0; i < function->blocks.count; i++)
    if (function->blocks.items[i].has_counter && self->next_counter++ < self->sums->count)
      any |= blocks[i] = self->sums->items[self->next_counter - 1];
  if (any)
    pm_counters_solve(self->scratch, function->blocks.items, function->blocks.count, blocks);
  return any ? blocks : NULL;
}

/* A body that never ran gets no context, and its call a count of zero. */
static pm_context **make_contexts(const builder *self, const pm_counted_function *function,
                                  const uint64_t *blocks) {
  pm_arena *arena = self->profile->arena;
  const pm_counted_frame *frames = function->frames.items;
  uint64_t *totals = PM_NEW(self->scratch, uint64_t, function->frames.count);
  PM_EACH (site, function->sites)
    totals[site->frame] = pm_count_add(totals[site->frame], blocks[site->block]);
  for (uint32_t i = function->frames.count; --i;)
    totals[frames[i].parent] = pm_count_add(totals[frames[i].parent], totals[i]);

  pm_context **contexts = PM_NEW(self->scratch, pm_context *, function->frames.count);
  for (uint32_t i = 0; i < function->frames.count; i++) {
    pm_context *parent = contexts[frames[i].parent];
    pm_location site = {frames[i].call_probe, 0};
    if (totals[i]) {
      contexts[i] = i ? pm_context_append(arena, parent, site, frames[i].name)
                      : pm_profile_add(self->profile, frames[i].name);
      contexts[i]->checksum = frames[i].checksum;
      contexts[i]->total = pm_count_add(contexts[i]->total, totals[i]);
    } else if (parent) {
      PM_PUSH(arena, parent->records, (pm_record){.location = site});
    }
  }
  return contexts;
}

static void add_site(const builder *self, pm_context *context, const pm_counted_site *site, uint64_t count,
                     uint32_t indirect) {
  pm_arena *arena = self->profile->arena;
  pm_record record = {{site->probe, 0}, .count = count};
  if (site->callee && count)
    pm_record_add(arena, &record, site->callee)->count = count;
  const target_entries *entries =
      site->is_indirect ? pm_map_get(&self->counts->sites, pm_indirect_site_id(self->module, indirect))
                        : NULL;
  for (uint32_t i = 0; entries && i < entries->count; i++) {
    const pm_name *callee = pm_map_get(&self->counts->names->by_guid, entries->items[i].callee);
    pm_target *target = callee && callee->text ? pm_record_add(arena, &record, callee) : NULL;
    if (target)
      target->count = pm_count_add(target->count, entries->items[i].count);
  }
  PM_PUSH(arena, context->records, record);
  if (!site->frame && site->probe == 1)
    context->head = pm_count_add(context->head, count);
}

static void add_function(builder *self, const pm_counted_function *function) {
  const uint64_t *blocks = count_blocks(self, function);
  pm_context **contexts = blocks ? make_contexts(self, function, blocks) : NULL;
  PM_EACH (site, function->sites) {
    if (contexts && contexts[site->frame])
      add_site(self, contexts[site->frame], site, blocks[site->block], self->next_indirect);
    self->next_indirect += site->is_indirect;
  }
}

pm_profile *pm_counts_make_profile(const pm_counts *counts, pm_error *error) {
  pm_profile *profile = pm_profile_new(counts->arena, counts->names, (pm_profile_kind){.has_probes = true});
  pm_arena *scratch = pm_arena_new();
  bool ok = true;
  for (uint32_t i = 0; ok && i < counts->tables.count; i++) {
    pm_counter_table table;
    ok = pm_counter_table_read(scratch, counts->names, counts->tables.items[i], &table);
    /* The linker leaves out the counters of a module whose code is all unused. */
    builder self = {counts, profile, scratch, table.id, .sums = pm_map_get(&counts->modules, table.id)};
    for (uint32_t j = 0; ok && self.sums && j < table.functions.count; j++)
      add_function(&self, &table.functions.items[j]);
    ok = ok && (!self.sums || self.next_counter == self.sums->count);
    pm_arena_reset(scratch);
  }
  pm_arena_free(scratch);
  PM_EACH (root, profile->roots)
    pm_context_sort(counts->arena, *root);
  return ok || pm_fail(error, "the tables are damaged, or are not those of the counts") ? profile : NULL;
}
