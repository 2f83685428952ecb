/* Old shapes as users give them: a shapes file, or a binary. */
#include "elf/old_shapes.h"
#include "fuzzing.h"

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input) {
  pm_error error = {{0}};
  pm_shapes shapes = {0};
  REQUIRE(pm_old_shapes_read(arena, names, input, &shapes, &error) || *error.message);
}
