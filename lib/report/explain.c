/* One function's alignment for a terminal: old sites on the left, new ones on the right. */
#include <inttypes.h>
#include <string.h>

#include "names/lookup.h"
#include "report/report.h"
#include "report/words.h"

enum { WIDEST_COLUMN = 48, SUGGESTIONS = 5 };

/* "7     line 52   call parse(int)" */
static const char *describe_side(pm_report *report, const pm_row_side *side, const pm_name *own,
                                 const pm_shape *shape) {
  if (!side->function)
    return "";
  pm_arena *arena = report->arena;
  const pm_site *site = &side->site;
  int64_t line = pm_report_line(shape, site);
  const char *text = pm_arena_format(arena, "%-6s %-10s %s", pm_location_text(arena, site->location),
                                     line ? pm_arena_format(arena, "line %" PRId64, line) : "",
                                     site->kind == PM_SITE_UNKNOWN ? "" : pm_site_kind_word(site->kind));
  if (site->callee)
    text = pm_arena_format(arena, "%s %s", text, pm_report_label(report, site->callee));
  return side->function == own
             ? text
             : pm_arena_format(arena, "%s, in %s", text, pm_report_label(report, side->function));
}

static const char *describe_old(pm_report *report, const pm_finding *finding, const pm_row *row) {
  const pm_shape *shape = row->old.function ? pm_report_old_shape(report, row->old.function) : NULL;
  return pm_shortened(report->arena, describe_side(report, &row->old, finding->old_name, shape),
                      WIDEST_COLUMN);
}

static const char *describe_new(pm_report *report, const pm_finding *finding, const pm_row *row) {
  return describe_side(report, &row->new, finding->new_shape ? finding->new_shape->name : NULL,
                       row->new.function ? pm_report_new_shape(report, row->new.function) : NULL);
}

static void end_line(pm_buffer *out) {
  while (out->data[out->size - 1] == ' ')
    out->size--;
  pm_buffer_text(out, "\n");
}

static void write_rows(pm_report *report, const pm_finding *finding, pm_buffer *out) {
  int width = (int)strlen("old");
  PM_EACH (row, finding->rows)
    width = PM_MAX(width, (int)strlen(describe_old(report, finding, row)));
  pm_buffer_format(out, "\n%12s  %-*s  %-7s  new\n", "count", width, "old", "match");
  PM_EACH (row, finding->rows) {
    const char *match = !row->old.function   ? "new"
                        : !row->new.function ? "lost"
                                             : pm_arena_format(report->arena, "-> %.2f", row->confidence);
    pm_buffer_format(out, "%12s  %-*s  %-7s  %s",
                     row->has_count ? pm_arena_format(report->arena, "%" PRIu64, row->count) : "", width,
                     describe_old(report, finding, row), match, describe_new(report, finding, row));
    end_line(out);
  }
}

static void write_function(pm_report *report, const pm_finding *finding, pm_buffer *out) {
  pm_buffer_format(out, "%sold: %s%s\n", out->size ? "\n" : "", pm_report_label(report, finding->old_name),
                   pm_report_place(report, pm_report_old_shape(report, finding->old_name)));
  if (finding->new_shape)
    pm_buffer_format(out, "new: %s%s\n", pm_report_label(report, finding->new_shape->name),
                     pm_report_place(report, finding->new_shape));
  pm_buffer_format(out, "%s: %s; kept %" PRIu64 " of %" PRIu64 " samples", pm_status_word(finding->status),
                   finding->how, finding->kept, finding->samples);
  if (finding->kept)
    pm_buffer_format(out, ", confidence %.2f", finding->confidence);
  pm_buffer_text(out, "\n");
  write_rows(report, finding, out);
}

static bool refuse(pm_report *report, const char *function, pm_error *error) {
  const char *like = "";
  size_t count = 0;
  PM_EACH (finding, report->findings->functions) {
    const char *label = pm_report_label(report, finding->old_name);
    if (count < SUGGESTIONS && strcasestr(label, function))
      like = pm_arena_format(report->arena, "%s%s\n  %s", like,
                             count++ ? "" : ". Names that contain it:", label);
  }
  return pm_fail(error, "%s: no function with samples is named '%s', before or after mending%s",
                 report->profile, pm_printable(report->arena, function), like);
}

bool pm_report_explain(pm_report *report, const char *function, pm_buffer *out, pm_error *error) {
  pm_name_lookup lookup = {.arena = report->arena};
  PM_EACH (finding, report->findings->functions) {
    PM_PUSH(report->arena, lookup.names, finding->old_name);
    if (finding->new_shape)
      PM_PUSH(report->arena, lookup.names, finding->new_shape->name);
  }
  pm_name_list found = pm_name_lookup_find(&lookup, function);
  pm_map wanted = {0};
  PM_EACH (name, found)
    *pm_map_slot(report->arena, &wanted, (*name)->guid) = report;
  PM_EACH (finding, report->findings->functions)
    if (pm_map_get(&wanted, finding->old_name->guid) ||
        (finding->new_shape && pm_map_get(&wanted, finding->new_shape->name->guid)))
      write_function(report, finding, out);
  return found.count || refuse(report, function, error);
}
