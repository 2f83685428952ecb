/* The parts of the JSON report that the page shares. */
#pragma once

#include <jansson.h>

#include "report/report.h"

/* Takes the value. `flags` are jansson's. */
void pm_json_write(json_t *value, size_t flags, pm_buffer *out);

json_t *pm_json_count(uint64_t count);
json_t *pm_json_confidence(float confidence);

/* All fields of the report but its lists. */
json_t *pm_json_overview(const pm_report *report);
