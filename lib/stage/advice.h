/* The summary line of a link with a profile, and its warnings. */
#pragma once

#include "stage/mending.h"

/* Warns of modules that were compiled in a way that the profile cannot reach. */
void pm_advise_on_modules(const pm_link_request *request, const pm_mending *mending, pm_messages *out);

/* The same for the counters of a counting link. */
void pm_advise_on_counting(const pm_link_request *request, const pm_mending *mending, pm_messages *out);

/* Gives the summary line, and warns where many samples were lost for a known cause. */
void pm_advise_on_findings(const pm_link_request *request, const pm_mending *mending, pm_messages *out);
