/* The parts of the JSON report, which the page shares. */
#pragma once

#include "report/report.h"

/* The whole document, a function to a line. */
void pm_json_write_report(pm_report *report, bool has_alignments, pm_buffer *out);

/* One function's "alignment" array. */
void pm_json_write_alignment(pm_report *report, const pm_finding *finding, pm_buffer *out);
