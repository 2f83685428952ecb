#include "stage/reporting.h"

static profmend_report_format format_of(const pm_link_request *request) {
  return request->report_format ? request->report_format : pm_report_format_of(request->options.report);
}

bool pm_reporting_needs_rows(const pm_link_request *request) {
  return request->wants_rows || (request->options.report && format_of(request) != PROFMEND_REPORT_TEXT);
}

pm_report pm_reporting_open(const pm_link_request *request, pm_mending *mending) {
  return pm_report_new(mending->arena, request->options.profile, &mending->findings, mending->program,
                       mending->matching.old_shapes);
}

static void make_report(const pm_link_request *request, pm_report *report, pm_buffer *out) {
  if (format_of(request) == PROFMEND_REPORT_JSON)
    pm_report_json(report, out);
  else if (format_of(request) == PROFMEND_REPORT_HTML)
    pm_report_html(report, out);
  else
    pm_report_text(report, request->report_top, out);
}

bool pm_reporting_run(const pm_link_request *request, pm_mending *mending, pm_products *products,
                      pm_error *error) {
  const pm_options *options = &request->options;
  if (!options->report && !options->min_matched)
    return true;
  pm_report report = pm_reporting_open(request, mending);
  if (options->report)
    make_report(request, &report, &products->bytes[PM_PRODUCT_REPORT]);
  if (pm_report_gate(&report, options->min_matched, error))
    return true;
  if (request->output.path)
    pm_fail_within(error, "%s", request->output.path);
  /* The link fails, which is when its report is wanted most. */
  pm_products_write(products, PM_PRODUCT_REPORT, options->report, error);
  return false;
}
