/* The report in the compact form that page/data.js reads. */
#pragma once

#include <jansson.h>

#include "report/report.h"

enum { PM_FINDINGS_IN_CHUNK = 1024 };

/* Set `report` and zero the rest. */
typedef struct pm_page_data {
  pm_report *report;
  pm_map function_numbers, text_numbers;
  json_t *functions, *texts;
} pm_page_data;

/* The alignments of PM_FINDINGS_IN_CHUNK findings. */
json_t *pm_page_data_chunk(pm_page_data *data, uint32_t first);

/* Everything else. It comes last, as it takes the tables that the chunks refer to. */
json_t *pm_page_data_finish(pm_page_data *data);
