/* The report for a terminal: the shares, then the head of each list. */
#include <inttypes.h>

#include "report/report.h"
#include "report/words.h"

static void write_overview(const pm_report *report, pm_buffer *out) {
  const pm_findings *findings = report->findings;
  const uint64_t samples[] = {[PM_FRESH] = findings->fresh,
                              [PM_MENDED] = findings->mended,
                              [PM_LOST] = findings->lost,
                              [PM_OUTSIDE] = findings->outside};
  size_t functions[PM_LENGTH(samples)] = {0};
  PM_EACH (finding, findings->functions)
    functions[finding->status]++;
  pm_buffer_format(out, "%s: %.1f%% of the samples matched\n\n%-9s%8s%16s%11s\n", report->profile,
                   pm_report_matched_percent(report), "", "share", "samples", "functions");
  for (pm_status status = PM_FRESH; status <= PM_LOST; status++)
    pm_buffer_format(out, "  %-7s%7.1f%%%16" PRIu64 "%11zu\n", pm_status_word(status),
                     pm_percent((double)samples[status], pm_report_total(report)), samples[status],
                     functions[status]);
  if (findings->outside)
    pm_buffer_format(out, "  %-15s%16" PRIu64 "%11zu\n", "outside", findings->outside, functions[PM_OUTSIDE]);
  size_t partly_lost = pm_report_losses(report).count - functions[PM_LOST];
  if (partly_lost)
    pm_buffer_format(out,
                     "\nThe lost samples include those that %zu of the mended functions could not keep.\n",
                     partly_lost);
  static const char *const old_shapes[] = {
      [PM_OLD_SHAPES_ABSENT] =
          "Matched from the profile alone; the profiled binary's shapes would do better.",
      [PM_OLD_SHAPES_USED] = "Matched with the profiled binary's shapes.",
      [PM_OLD_SHAPES_FOREIGN] = "The shapes given are not the profiled binary's, and were ignored."};
  pm_buffer_format(out, "\n%s\n",
                   findings->is_unrelated
                       ? "The profile is of another program, and only unchanged functions use it."
                       : old_shapes[findings->old_shapes]);
}

/* Returns how many of the list to show. */
static size_t write_heading(const char *title, size_t count, size_t top, pm_buffer *out) {
  if (count > top && top)
    pm_buffer_format(out, "\n%s (the first %zu of %zu)\n", title, top, count);
  else if (count && top)
    pm_buffer_format(out, "\n%s\n", title);
  return PM_MIN(count, top);
}

static void write_mended(pm_report *report, const char *title, pm_renaming renaming, size_t top,
                         pm_buffer *out) {
  pm_finding_list list = {0};
  PM_EACH (finding, report->findings->functions)
    if (finding->status == PM_MENDED && pm_report_renaming(report, finding) == renaming)
      PM_PUSH(report->arena, list, finding);
  size_t shown = write_heading(title, list.count, top, out);
  for (size_t i = 0; i < shown; i++) {
    const pm_finding *finding = list.items[i];
    pm_buffer_format(out, "%7.2f%%  %s", pm_percent((double)finding->kept, pm_report_total(report)),
                     pm_report_label(report, finding->old_name));
    if (renaming == PM_NEW_NAME)
      pm_buffer_format(out, "\n%7s-> %s", "", pm_report_label(report, finding->new_shape->name));
    pm_buffer_format(out, "%s\n%10s%s; kept %.1f%% of its samples, confidence %.2f\n",
                     pm_report_place(report, finding->new_shape), "", finding->how,
                     pm_percent((double)finding->kept, (double)finding->samples), finding->confidence);
  }
}

static int compare_hottest(const void *a, const void *b) {
  const pm_call_finding *first = *(const pm_call_finding *const *)a,
                        *second = *(const pm_call_finding *const *)b;
  return first->count != second->count ? PM_COMPARE(second->count, first->count) : PM_COMPARE(first, second);
}

static void write_calls(pm_report *report, const char *title, const pm_call_finding *calls, size_t count,
                        size_t top, pm_buffer *out) {
  PM_VECTOR(const pm_call_finding *) list = {0};
  for (size_t i = 0; i < count; i++)
    PM_PUSH(report->arena, list, &calls[i]);
  PM_SORT(list, compare_hottest);
  size_t shown = write_heading(title, count, top, out);
  for (size_t i = 0; i < shown; i++) {
    const pm_call_finding *call = list.items[i];
    pm_buffer_format(out, "%12" PRIu64 "  %s\n%14sat %s in %s%s", call->count,
                     pm_report_label(report, call->callee), "", pm_location_text(report->arena, call->site),
                     pm_report_label(report, call->caller),
                     pm_report_place(report, pm_report_new_shape(report, call->caller)));
    if (call->root != call->caller)
      pm_buffer_format(out, ", inside %s", pm_report_label(report, call->root));
    pm_buffer_text(out, "\n");
  }
}

void pm_report_text(pm_report *report, size_t top, pm_buffer *out) {
  const pm_findings *findings = report->findings;
  write_overview(report, out);
  pm_finding_list losses = pm_report_losses(report);
  size_t shown = write_heading("Lost, wholly or in part", losses.count, top, out);
  for (size_t i = 0; i < shown; i++)
    pm_report_describe_loss(report, losses.items[i], out);
  write_mended(report, "Renamed", PM_NEW_NAME, top, out);
  write_mended(report, "Same name, new symbol", PM_NEW_SYMBOL, top, out);
  write_mended(report, "Realigned", PM_SAME_SYMBOL, top, out);
  write_calls(report, "Pre-inlined", findings->preinlined.items, findings->preinlined.count, top, out);
  write_calls(report, "Promoted", findings->promotions.items, findings->promotions.count, top, out);
}
