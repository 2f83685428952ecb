#include "report/report.h"

#include <string.h>
#include <strings.h>

#include "report/words.h"

enum { GATE_LOSSES = 5, LOSS_NAME_LENGTH = 160 };

pm_report pm_report_new(pm_arena *arena, const char *profile, const pm_findings *findings,
                        const pm_program *program, const pm_shapes *old_shapes) {
  pm_report report = {arena, pm_printable(arena, profile), findings, .program = program};
  if (old_shapes && findings->old_shapes == PM_OLD_SHAPES_USED)
    PM_EACH (shape, old_shapes->list)
      if (!(*shape)->is_overridden)
        *pm_map_slot(arena, &report.old_shapes, (*shape)->name->guid) = *shape;
  return report;
}

profmend_report_format pm_report_format_of(const char *path) {
  const char *ending = strrchr(path, '.');
  if (ending && !strcasecmp(ending, ".json"))
    return PROFMEND_REPORT_JSON;
  return ending && (!strcasecmp(ending, ".html") || !strcasecmp(ending, ".htm")) ? PROFMEND_REPORT_HTML
                                                                                 : PROFMEND_REPORT_TEXT;
}

double pm_report_total(const pm_report *report) {
  return (double)report->findings->fresh + (double)report->findings->mended + (double)report->findings->lost;
}

double pm_report_matched_percent(const pm_report *report) {
  if (pm_findings_are_all_elsewhere(report->findings))
    return 100;
  return pm_percent((double)report->findings->fresh + (double)report->findings->mended,
                    pm_report_total(report));
}

const char *pm_report_label(pm_report *report, const pm_name *name) {
  void **slot = pm_map_slot(report->arena, &report->labels, name->guid);
  if (!*slot)
    *slot = (void *)pm_name_printable(report->arena, name);
  return *slot;
}

pm_renaming pm_report_renaming(pm_report *report, const pm_finding *finding) {
  if (!pm_finding_is_renamed(finding))
    return PM_SAME_SYMBOL;
  const char *old = pm_report_label(report, finding->old_name);
  return strcmp(old, pm_report_label(report, finding->new_shape->name)) ? PM_NEW_NAME : PM_NEW_SYMBOL;
}

const pm_shape *pm_report_old_shape(const pm_report *report, const pm_name *name) {
  return pm_map_get(&report->old_shapes, name->guid);
}

const pm_shape *pm_report_new_shape(const pm_report *report, const pm_name *name) {
  const pm_function *function = pm_program_find(report->program, name);
  return function ? function->shape : NULL;
}

int64_t pm_report_line(const pm_shape *shape, const pm_site *site) {
  return shape && shape->line && site->kind != PM_SITE_UNKNOWN ? PM_MAX((int64_t)shape->line + site->line, 0)
                                                               : 0;
}

const char *pm_report_place(const pm_report *report, const pm_shape *shape) {
  return shape && shape->file ? pm_arena_format(report->arena, " (%s:%u)",
                                                pm_printable(report->arena, shape->file->text), shape->line)
                              : "";
}

static int compare_losses(const void *a, const void *b) {
  const pm_finding *first = *(const pm_finding *const *)a, *second = *(const pm_finding *const *)b;
  return pm_finding_loss(first) != pm_finding_loss(second)
             ? PM_COMPARE(pm_finding_loss(second), pm_finding_loss(first))
             : PM_COMPARE(first, second);
}

pm_finding_list pm_report_losses(const pm_report *report) {
  pm_finding_list losses = {0};
  PM_EACH (finding, report->findings->functions)
    if (pm_finding_loss(finding))
      PM_PUSH(report->arena, losses, finding);
  PM_SORT(losses, compare_losses);
  return losses;
}

void pm_report_describe_loss(pm_report *report, const pm_finding *finding, pm_buffer *out) {
  const pm_shape *shape =
      finding->new_shape ? finding->new_shape : pm_report_old_shape(report, finding->old_name);
  pm_buffer_format(out, "%7.2f%%  %s%s\n%10s%s\n",
                   pm_percent((double)pm_finding_loss(finding), pm_report_total(report)),
                   pm_shortened(report->arena, pm_report_label(report, finding->old_name), LOSS_NAME_LENGTH),
                   pm_report_place(report, shape), "", pm_finding_cause(finding));
}

bool pm_report_gate(pm_report *report, double least, pm_error *error) {
  double matched = pm_report_matched_percent(report);
  if (matched + 1e-9 >= least)
    return true;
  pm_finding_list losses = pm_report_losses(report);
  pm_buffer list = {0};
  pm_buffer_text(&list, losses.count ? " The hottest losses:\n" : "\n");
  for (uint32_t i = 0; i < PM_MIN(losses.count, GATE_LOSSES); i++)
    pm_report_describe_loss(report, losses.items[i], &list);
  /* Rounded down, so that it never seems to reach the limit. */
  pm_fail(error,
          "%s: %.1f%% of the samples matched, under profmend-min-matched=%g. Take a new profile, or pair "
          "functions with profmend-renames=FILE.%.*s",
          report->profile, (unsigned)(matched * 10) / 10.0, least, (int)list.size - 1,
          (const char *)list.data);
  pm_buffer_free(&list);
  return false;
}
