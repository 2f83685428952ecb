/* The report of a link, and its gate. */
#pragma once

#include "report/report.h"
#include "stage/mending.h"
#include "stage/products.h"

/* Whether the findings must hold each function's alignment. */
bool pm_reporting_needs_rows(const pm_link_request *request);

pm_report pm_reporting_open(const pm_link_request *request, pm_mending *mending);

/* Makes the report if one is wanted, and fails if too few samples were matched. */
bool pm_reporting_run(const pm_link_request *request, pm_mending *mending, pm_products *products,
                      pm_error *error);
