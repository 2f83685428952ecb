/* Each function is built, written and freed on its own, so that memory follows the text and not the tree. */
#include "report/json.h"

#include <math.h>
#include <string.h>

#include "report/words.h"

/* Goes up when a field is removed or changes its meaning. */
enum { SCHEMA_VERSION = 1 };

static int append(const char *text, size_t size, void *out) {
  pm_buffer_append(out, text, size);
  return 0;
}

void pm_json_write(json_t *value, size_t flags, pm_buffer *out) {
  json_dump_callback(pm_checked(value), append, out, JSON_COMPACT | JSON_REAL_PRECISION(6) | flags);
  json_decref(value);
}

static void put(json_t *object, const char *key, json_t *value) {
  json_object_set_new_nocheck(object, key, value);
}

json_t *pm_json_count(uint64_t count) {
  return json_integer((json_int_t)PM_MIN(count, INT64_MAX));
}

json_t *pm_json_confidence(float confidence) {
  return json_real(round(confidence * 1000.0) / 1000);
}

static json_t *label_of(pm_report *report, const pm_name *name) {
  return json_string_nocheck(pm_report_label(report, name));
}

static json_t *function_of(pm_report *report, const pm_name *name, const pm_shape *shape) {
  json_t *function = json_object();
  put(function, "name", label_of(report, name));
  put(function, "symbol",
      json_string_nocheck(pm_printable(report->arena, pm_name_spelling(report->arena, name))));
  if (shape && shape->file) {
    put(function, "file", json_string_nocheck(pm_printable(report->arena, shape->file->text)));
    put(function, "line", json_integer(shape->line));
  }
  return function;
}

static json_t *side_of(pm_report *report, const pm_row_side *side, const pm_name *own,
                       const pm_shape *shape) {
  json_t *object = json_object();
  put(object, "location", json_string_nocheck(pm_location_text(report->arena, side->site.location)));
  put(object, "kind", json_string_nocheck(pm_site_kind_word(side->site.kind)));
  int64_t line = pm_report_line(shape, &side->site);
  if (line)
    put(object, "line", json_integer(line));
  if (side->site.callee)
    put(object, "callee", label_of(report, side->site.callee));
  if (side->function != own)
    put(object, "function", label_of(report, side->function));
  return object;
}

static json_t *alignment_of(pm_report *report, const pm_finding *finding) {
  json_t *rows = json_array();
  const pm_name *new_name = finding->new_shape ? finding->new_shape->name : NULL;
  PM_EACH (row, finding->rows) {
    json_t *object = json_object();
    if (row->old.function)
      put(object, "old",
          side_of(report, &row->old, finding->old_name, pm_report_old_shape(report, row->old.function)));
    if (row->new.function)
      put(object, "new",
          side_of(report, &row->new, new_name, pm_report_new_shape(report, row->new.function)));
    if (row->has_count)
      put(object, "count", pm_json_count(row->count));
    if (row->old.function && row->new.function)
      put(object, "confidence", pm_json_confidence(row->confidence));
    json_array_append_new(rows, object);
  }
  return rows;
}

static json_t *finding_of(pm_report *report, const pm_finding *finding) {
  json_t *object = json_object();
  put(object, "old", function_of(report, finding->old_name, pm_report_old_shape(report, finding->old_name)));
  if (finding->new_shape)
    put(object, "new", function_of(report, finding->new_shape->name, finding->new_shape));
  put(object, "status", json_string(pm_status_word(finding->status)));
  put(object, "renamed", json_boolean(pm_finding_is_renamed(finding)));
  put(object, "how", json_string(finding->how));
  put(object, "samples", pm_json_count(finding->samples));
  put(object, "kept", pm_json_count(finding->kept));
  put(object, "confidence", pm_json_confidence(finding->confidence));
  put(object, "alignment", alignment_of(report, finding));
  return object;
}

static json_t *new_function_of(pm_report *report, const pm_name *name) {
  return function_of(report, name, pm_report_new_shape(report, name));
}

static void write_calls(pm_report *report, const char *key, const pm_call_finding *calls, size_t count,
                        pm_buffer *out) {
  pm_buffer_format(out, ",\n\"%s\":[", key);
  for (size_t i = 0; i < count; i++) {
    pm_buffer_text(out, i ? ",\n" : "\n");
    pm_json_write(json_pack("{so so so ss so}", "callee", new_function_of(report, calls[i].callee), "caller",
                            new_function_of(report, calls[i].caller), "root",
                            new_function_of(report, calls[i].root), "location",
                            pm_location_text(report->arena, calls[i].site), "count",
                            pm_json_count(calls[i].count)),
                  0, out);
  }
  pm_buffer_text(out, "]");
}

json_t *pm_json_overview(const pm_report *report) {
  static const char *const old_shapes[] = {
      [PM_OLD_SHAPES_ABSENT] = "absent", [PM_OLD_SHAPES_USED] = "used", [PM_OLD_SHAPES_FOREIGN] = "foreign"};
  const pm_findings *findings = report->findings;
  return json_pack("{ss si ss ss sb sf s{so so so so} s{so so}}", "schema", "profmend-report", "version",
                   SCHEMA_VERSION, "profile", report->profile, "old_shapes", old_shapes[findings->old_shapes],
                   "unrelated", findings->is_unrelated && !findings->fresh, "matched_percent",
                   pm_report_matched_percent(report), "samples", "fresh", pm_json_count(findings->fresh),
                   "mended", pm_json_count(findings->mended), "lost", pm_json_count(findings->lost),
                   "outside", pm_json_count(findings->outside), "flow_sensitive", "samples",
                   pm_json_count(findings->fs_samples), "kept", pm_json_count(findings->fs_kept));
}

void pm_report_json(pm_report *report, pm_buffer *out) {
  const pm_findings *findings = report->findings;
  pm_buffer_text(out, "{");
  pm_json_write(pm_json_overview(report), JSON_EMBED, out);
  pm_buffer_text(out, ",\n\"functions\":[");
  PM_EACH (finding, findings->functions) {
    pm_buffer_text(out, finding == findings->functions.items ? "\n" : ",\n");
    pm_json_write(finding_of(report, finding), 0, out);
  }
  pm_buffer_text(out, "]");
  write_calls(report, "preinlined", findings->preinlined.items, findings->preinlined.count, out);
  write_calls(report, "promoted", findings->promotions.items, findings->promotions.count, out);
  pm_buffer_text(out, "}\n");
}
