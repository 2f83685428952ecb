/* Gives each of the functions that share a name an identity of its own. */
#pragma once

#include "shape/scan.h"

typedef PM_VECTOR(pm_scan *) pm_scans;

/* Where modules have different functions of one name, gives the local ones scoped names, everywhere in their
 * modules' scans. */
void pm_scans_scope_twins(pm_names *names, pm_scans scans);
