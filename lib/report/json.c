/* Each function is built, written and freed on its own, so that memory follows the text and not the tree. */
#include "report/json.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

#include "report/words.h"

/* Goes up when a field is removed or changes its meaning. */
enum { SCHEMA_VERSION = 1 };

static int append(const char *text, size_t size, void *out) {
  pm_buffer_append(out, text, size);
  return 0;
}

/* Takes the value. */
static void write_value(json_t *value, size_t flags, pm_buffer *out) {
  json_dump_callback(pm_checked(value), append, out, JSON_COMPACT | JSON_REAL_PRECISION(6) | flags);
  json_decref(value);
}

static void put(json_t *object, const char *key, json_t *value) {
  json_object_set_new_nocheck(object, key, value);
}

static json_t *count_of(uint64_t count) {
  return json_integer((json_int_t)PM_MIN(count, INT64_MAX));
}

static json_t *confidence_of(float confidence) {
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
      put(object, "count", count_of(row->count));
    if (row->old.function && row->new.function)
      put(object, "confidence", confidence_of(row->confidence));
    json_array_append_new(rows, object);
  }
  return rows;
}

void pm_json_write_alignment(pm_report *report, const pm_finding *finding, pm_buffer *out) {
  write_value(alignment_of(report, finding), 0, out);
}

static json_t *finding_of(pm_report *report, const pm_finding *finding, bool has_alignment) {
  json_t *object = json_object();
  put(object, "old", function_of(report, finding->old_name, pm_report_old_shape(report, finding->old_name)));
  if (finding->new_shape)
    put(object, "new", function_of(report, finding->new_shape->name, finding->new_shape));
  put(object, "status", json_string(pm_status_word(finding->status)));
  put(object, "renamed", json_boolean(pm_finding_is_renamed(finding)));
  put(object, "how", json_string(finding->how));
  put(object, "samples", count_of(finding->samples));
  put(object, "kept", count_of(finding->kept));
  put(object, "confidence", confidence_of(finding->confidence));
  if (has_alignment)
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
    write_value(json_pack("{so so so ss so}", "callee", new_function_of(report, calls[i].callee), "caller",
                          new_function_of(report, calls[i].caller), "root",
                          new_function_of(report, calls[i].root), "location",
                          pm_location_text(report->arena, calls[i].site), "count", count_of(calls[i].count)),
                0, out);
  }
  pm_buffer_text(out, "]");
}

static json_t *overview_of(const pm_report *report) {
  static const char *const old_shapes[] = {
      [PM_OLD_SHAPES_ABSENT] = "absent", [PM_OLD_SHAPES_USED] = "used", [PM_OLD_SHAPES_FOREIGN] = "foreign"};
  const pm_findings *findings = report->findings;
  return json_pack("{ss si ss ss sb sf s{so so so so} s{so so}}", "schema", "profmend-report", "version",
                   SCHEMA_VERSION, "profile", report->profile, "old_shapes", old_shapes[findings->old_shapes],
                   "unrelated", findings->is_unrelated && !findings->fresh, "matched_percent",
                   pm_report_matched_percent(report), "samples", "fresh", count_of(findings->fresh), "mended",
                   count_of(findings->mended), "lost", count_of(findings->lost), "outside",
                   count_of(findings->outside), "flow_sensitive", "samples", count_of(findings->fs_samples),
                   "kept", count_of(findings->fs_kept));
}

void pm_json_write_report(pm_report *report, bool has_alignments, pm_buffer *out) {
  const pm_findings *findings = report->findings;
  pm_buffer_text(out, "{");
  write_value(overview_of(report), JSON_EMBED, out);
  pm_buffer_text(out, ",\n\"functions\":[");
  PM_EACH (finding, findings->functions) {
    pm_buffer_text(out, finding == findings->functions.items ? "\n" : ",\n");
    write_value(finding_of(report, finding, has_alignments), 0, out);
  }
  pm_buffer_text(out, "]");
  write_calls(report, "preinlined", findings->preinlined.items, findings->preinlined.count, out);
  write_calls(report, "promoted", findings->promotions.items, findings->promotions.count, out);
  pm_buffer_text(out, "}\n");
}

void pm_report_json(pm_report *report, pm_buffer *out) {
  pm_json_write_report(report, true, out);
}
