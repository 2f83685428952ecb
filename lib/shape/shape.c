#include "shape/shape.h"

#include "support/hash.h"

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

uint32_t pm_shape_first_other_call(const pm_shape *shape, pm_location location) {
  uint32_t low = 0, high = shape->other_calls.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2;
    if (pm_location_key(shape->other_calls.items[middle].location) < pm_location_key(location))
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

bool pm_shape_calls(const pm_shape *shape, pm_location location, const pm_name *callee) {
  uint32_t index = pm_shape_find(shape, location);
  if (index != PM_NO_SITE && shape->sites.items[index].callee == callee)
    return true;
  for (uint32_t i = pm_shape_first_other_call(shape, location);
       i < shape->other_calls.count && pm_location_equal(shape->other_calls.items[i].location, location); i++)
    if (shape->other_calls.items[i].callee == callee)
      return true;
  return false;
}

const char *pm_shape_file_name(const pm_shape *shape) {
  return shape->file && shape->file->text ? basename(shape->file->text) : "";
}

uint64_t pm_shape_origin(const pm_shape *shape) {
  return pm_hash_add(pm_hash_add(pm_hash_text(pm_shape_file_name(shape)), shape->line), shape->checksum);
}
