/* The sections .pseudo_probe_desc and .pseudo_probe. */
#include "elf/probes.h"
#include "fuzzing.h"

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input) {
  pm_error error = {{0}};
  pm_shapes shapes = {0};
  pm_bytes descriptors = take_part(arena, &input);
  REQUIRE(pm_probes_read(arena, names, descriptors, input, &shapes, &error) || *error.message);
  PM_EACH (shape, shapes.list)
    for (uint32_t i = 0; i < (*shape)->sites.count; i++)
      REQUIRE(pm_shape_find(*shape, (*shape)->sites.items[i].location) == i);
}
