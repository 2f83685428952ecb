/* Each table is an object of columns, which compress several times better than rows. A function or a text is
 * stored once, and its number elsewhere. Numbers start at 1, and 0 stands for none. */
#include "report/page_data.h"

#include "report/json.h"
#include "report/words.h"
#include "support/hash.h"

/* Takes the value, and makes the table and the column when they are first needed. */
static void add(json_t **table, const char *column, json_t *value) {
  if (!*table)
    *table = json_object();
  if (!json_object_get(*table, column))
    json_object_set_new_nocheck(*table, column, json_array());
  json_array_append_new(json_object_get(*table, column), value);
}

static void add_number(json_t **table, const char *column, int64_t number) {
  add(table, column, json_integer(number));
}

/* Returns whether the key is new. */
static bool assign_number(pm_arena *arena, pm_map *numbers, uint64_t key, uint32_t *number) {
  uint32_t **slot = (uint32_t **)pm_map_slot(arena, numbers, key);
  bool is_new = !*slot;
  if (is_new)
    *(*slot = PM_NEW(arena, uint32_t, 1)) = numbers->count;
  *number = **slot;
  return is_new;
}

static uint32_t text_number(pm_page_data *data, const char *text) {
  uint32_t number = 0;
  pm_arena *arena = data->report->arena;
  if (text && assign_number(arena, &data->text_numbers, pm_hash_text(text), &number))
    add(&data->texts, "text", json_string_nocheck(pm_printable(arena, text)));
  return number;
}

static uint32_t function_number(pm_page_data *data, const pm_name *name, const pm_shape *shape) {
  if (!name)
    return 0;
  pm_arena *arena = data->report->arena;
  uint32_t file = text_number(data, shape && shape->file ? shape->file->text : NULL),
           line = file ? shape->line : 0, number;
  if (assign_number(arena, &data->function_numbers, pm_hash_add(name->guid, (uint64_t)file << 32 | line),
                    &number)) {
    add_number(&data->functions, "name", text_number(data, pm_report_label(data->report, name)));
    add_number(&data->functions, "symbol", text_number(data, pm_name_spelling(arena, name)));
    add_number(&data->functions, "file", file);
    add_number(&data->functions, "line", line);
  }
  return number;
}

static uint32_t label_number(pm_page_data *data, const pm_name *name) {
  return name ? text_number(data, pm_report_label(data->report, name)) : 0;
}

/* One side of the rows. Locations and lines are stored as steps from the row before. */
typedef struct side {
  json_t *table;
  int64_t offset, line;
} side;

static void add_site(pm_page_data *data, side *to, const pm_row_side *row, const pm_name *own,
                     const pm_shape *shape) {
  add_number(&to->table, "kind", row->function ? text_number(data, pm_site_kind_word(row->site.kind)) : 0);
  int64_t offset = row->function ? row->site.location.offset : to->offset;
  int64_t line = row->function ? pm_report_line(shape, &row->site) : to->line;
  add_number(&to->table, "offset", offset - to->offset);
  add_number(&to->table, "line", line - to->line);
  add_number(&to->table, "discriminator", row->site.location.discriminator);
  add_number(&to->table, "callee", label_number(data, row->site.callee));
  add_number(&to->table, "inside", label_number(data, row->function == own ? NULL : row->function));
  to->offset = offset;
  to->line = line;
}

json_t *pm_page_data_chunk(pm_page_data *data, uint32_t first) {
  const pm_report *report = data->report;
  json_t *sizes = json_array(), *rows = NULL;
  side old = {0}, new = {0};
  for (uint32_t i = first; i < PM_MIN(first + PM_FINDINGS_IN_CHUNK, report->findings->functions.count); i++) {
    const pm_finding *finding = &report->findings->functions.items[i];
    json_array_append_new(sizes, json_integer(finding->rows.count));
    PM_EACH (row, finding->rows) {
      add(&rows, "count", row->has_count ? pm_json_count(row->count) : json_null());
      add_number(&rows, "percent", (int64_t)(row->confidence * 100 + 0.5));
      add_site(data, &old, &row->old, finding->old_name,
               row->old.function ? pm_report_old_shape(report, row->old.function) : NULL);
      add_site(data, &new, &row->new, finding->new_shape ? finding->new_shape->name : NULL,
               row->new.function ? pm_report_new_shape(report, row->new.function) : NULL);
    }
  }
  return json_pack("{so so* so* so*}", "sizes", sizes, "rows", rows, "old", old.table, "new", new.table);
}

static json_t *findings_of(pm_page_data *data) {
  json_t *table = NULL;
  PM_EACH (finding, data->report->findings->functions) {
    const pm_shape *new = finding->new_shape;
    add_number(
        &table, "old",
        function_number(data, finding->old_name, pm_report_old_shape(data->report, finding->old_name)));
    add_number(&table, "new", function_number(data, new ? new->name : NULL, new));
    add_number(&table, "status", text_number(data, pm_status_word(finding->status)));
    add_number(&table, "how", text_number(data, finding->how));
    add_number(&table, "why", text_number(data, pm_finding_loss(finding) ? pm_finding_cause(finding) : NULL));
    add_number(&table, "renaming", pm_report_renaming(data->report, finding));
    add(&table, "samples", pm_json_count(finding->samples));
    add(&table, "dropped", pm_json_count(finding->samples - finding->kept));
    add(&table, "confidence", pm_json_confidence(finding->confidence));
  }
  return table;
}

static uint32_t new_function_number(pm_page_data *data, const pm_name *name) {
  return function_number(data, name, pm_report_new_shape(data->report, name));
}

static json_t *calls_of(pm_page_data *data, const pm_call_finding *calls, size_t count) {
  json_t *table = NULL;
  for (size_t i = 0; i < count; i++) {
    add_number(&table, "callee", new_function_number(data, calls[i].callee));
    add_number(&table, "caller", new_function_number(data, calls[i].caller));
    add_number(&table, "root", new_function_number(data, calls[i].root));
    add(&table, "location", json_string_nocheck(pm_location_text(data->report->arena, calls[i].site)));
    add(&table, "count", pm_json_count(calls[i].count));
  }
  return table;
}

json_t *pm_page_data_finish(pm_page_data *data) {
  const pm_findings *all = data->report->findings;
  json_t *findings = findings_of(data),
         *preinlined = calls_of(data, all->preinlined.items, all->preinlined.count),
         *promoted = calls_of(data, all->promotions.items, all->promotions.count);
  return json_pack("{so si so* so* so* so* so*}", "overview", pm_json_overview(data->report), "chunkSize",
                   PM_FINDINGS_IN_CHUNK, "findings", findings, "preinlined", preinlined, "promoted", promoted,
                   "functions", data->functions, "texts", data->texts);
}
