/* Rename files on the way into matching; reports and the gate on the way out. */
#include "profmend/offline.h"
#include "report/report.h"
#include "stage/renames.h"
#include "stage/stage.h"

static profmend_report_format report_format(const profmend_link *link) {
  return link->report_format ? link->report_format : pm_report_format_of(link->options.report);
}

bool pm_stage_prepare_matching(profmend_link *link, pm_error *error) {
  link->matching.wants_rows |= link->options.report && report_format(link) != PROFMEND_REPORT_TEXT;
  uint32_t count = link->options.renames.count;
  if (!count)
    return true;
  pm_rename_reader reader =
      pm_rename_reader_new(link->mending.arena, link->mending.profile, link->mending.program);
  for (const pm_source *source = link->sources.items + link->sources.count - count; count--; source++)
    if (!pm_rename_reader_add(&reader, source->path, source->file.bytes, error))
      return false;
  PM_EACH (warning, reader.warnings)
    pm_stage_warn(link, "%s", *warning);
  link->matching.renames = reader.renames;
  return true;
}

static pm_report report_of(profmend_link *link) {
  return pm_report_new(link->mending.arena, link->options.profile, &link->mending.findings,
                       link->mending.program, link->matching.old_shapes);
}

static void make_report(profmend_link *link, pm_report *report) {
  pm_buffer *out = &link->products[PM_PRODUCT_REPORT];
  if (report_format(link) == PROFMEND_REPORT_JSON)
    pm_report_json(report, out);
  else if (report_format(link) == PROFMEND_REPORT_HTML)
    pm_report_html(report, out);
  else
    pm_report_text(report, link->report_top, out);
}

bool pm_stage_report(profmend_link *link, pm_error *error) {
  if (!link->options.report && !link->options.min_matched)
    return true;
  pm_report report = report_of(link);
  if (link->options.report)
    make_report(link, &report);
  if (pm_report_gate(&report, link->options.min_matched, error))
    return true;
  if (link->output.path)
    pm_fail_within(error, "%s", link->output.path);
  /* The link fails, which is when its report is wanted most. */
  pm_stage_write_product(link, PM_PRODUCT_REPORT, link->options.report, error);
  return false;
}

bool profmend_link_report(profmend_link *link, profmend_report_format format, size_t top, const char *output,
                          profmend_error *error) {
  link->options.report = pm_arena_string(link->arena, output);
  link->report_format = format;
  link->report_top = top;
  return profmend_link_mend(link, error);
}

bool profmend_link_explain(profmend_link *link, const char *function, const char *output,
                           profmend_error *error) {
  link->matching.wants_rows = true;
  profmend_link_note_output(link, output);
  if (!link->options.profile)
    return pm_fail(error, "explaining a function needs a profile");
  if (!profmend_link_mend(link, error))
    return false;
  pm_report report = report_of(link);
  pm_buffer text = {0};
  bool ok = pm_report_explain(&report, function, &text, error) &&
            pm_file_write(output, pm_buffer_bytes(&text), error);
  pm_buffer_free(&text);
  return ok;
}
