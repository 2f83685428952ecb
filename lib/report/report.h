/* Findings for people and for CI. docs/report.md describes the forms. */
#pragma once

#include "match/findings.h"
#include "profmend/report.h"
#include "shape/program.h"
#include "support/bytes.h"
#include "support/error.h"

typedef struct pm_report {
  pm_arena *arena;
  const char *profile; /* Its path. */
  const pm_findings *findings;
  const pm_program *program;
  pm_map old_shapes; /* By GUID. */
  pm_map labels;     /* Printable names, by GUID. */
} pm_report;

/* `old_shapes` may be NULL. */
pm_report pm_report_new(pm_arena *arena, const char *profile, const pm_findings *findings,
                        const pm_program *program, const pm_shapes *old_shapes);

/* By the path's ending: .json, .html or .htm, else text. */
profmend_report_format pm_report_format_of(const char *path);

/* Text lists the `top` first of each kind. The other forms hold everything, and need the findings' rows. */
void pm_report_text(pm_report *report, size_t top, pm_buffer *out);
void pm_report_json(pm_report *report, pm_buffer *out);
void pm_report_html(pm_report *report, pm_buffer *out);

/* The alignment of each function whose old or new name is `function`. Needs rows. */
bool pm_report_explain(pm_report *report, const char *function, pm_buffer *out, pm_error *error);

/* Fails, naming the hottest losses, when under that percentage of the samples are fresh or mended. */
bool pm_report_gate(pm_report *report, double least, pm_error *error);

/* For the forms themselves. */

/* The samples that shares are of: all but those outside the link. */
double pm_report_total(const pm_report *report);
double pm_report_matched_percent(const pm_report *report);

const char *pm_report_label(pm_report *report, const pm_name *name);

/* NULL where unknown. */
const pm_shape *pm_report_old_shape(const pm_report *report, const pm_name *name);
const pm_shape *pm_report_new_shape(const pm_report *report, const pm_name *name);

/* The line in the source file of a site of that shape, or 0. */
int64_t pm_report_line(const pm_shape *shape, const pm_site *site);

static inline bool pm_finding_is_renamed(const pm_finding *finding) {
  return finding->status == PM_MENDED && finding->new_shape && finding->new_shape->name != finding->old_name;
}

/* A new symbol can read as the same name, as when a static function's file is renamed. */
typedef enum pm_renaming { PM_SAME_SYMBOL, PM_NEW_NAME, PM_NEW_SYMBOL } pm_renaming;

pm_renaming pm_report_renaming(pm_report *report, const pm_finding *finding);

/* Why it lost samples. */
static inline const char *pm_finding_cause(const pm_finding *finding) {
  return finding->status == PM_LOST ? finding->how : "some of its code has no counterpart";
}

static inline uint64_t pm_finding_loss(const pm_finding *finding) {
  return finding->status == PM_OUTSIDE ? 0 : finding->samples - finding->kept;
}

typedef PM_VECTOR(const pm_finding *) pm_finding_list;

/* The functions that lost samples, those that lost most first. */
pm_finding_list pm_report_losses(const pm_report *report);

/* Two lines for people: "12.3%  name  (file:line)", and the cause. */
void pm_report_describe_loss(pm_report *report, const pm_finding *finding, pm_buffer *out);

/* " (file:line)", or "" where that or the shape is unknown. */
const char *pm_report_place(const pm_report *report, const pm_shape *shape);
