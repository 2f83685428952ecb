#include "shape/shape.h"

static int compare_location_to_site(const void *location, const void *site) {
  return PM_COMPARE(pm_location_key(*(const pm_location *)location),
                    pm_location_key(((const pm_site *)site)->location));
}

uint32_t pm_shape_find(const pm_shape *shape, pm_location location) {
  const pm_site *found = shape->sites.count ? bsearch(&location, shape->sites.items, shape->sites.count,
                                                      sizeof(pm_site), compare_location_to_site)
                                            : NULL;
  return found ? (uint32_t)(found - shape->sites.items) : PM_NO_SITE;
}
