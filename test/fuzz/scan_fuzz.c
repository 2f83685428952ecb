/* A stored scan, which holds the columns of stored shapes without their compression. */
#include "fuzzing.h"
#include "shape/program.h"
#include "shape/store.h"

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input) {
  pm_error error = {{0}};
  const pm_scan *scan = pm_scan_read(arena, names, input, &error);
  REQUIRE(scan || *error.message);
  if (!scan)
    return;
  const pm_program_module modules[] = {{.scan = scan}, {.scan = scan}};
  const pm_program *program = pm_program_join(arena, modules, PM_LENGTH(modules), scan->shapes.has_probes);
  pm_buffer stored = {0};
  pm_shapes shapes = {0};
  pm_shapes_write(&program->shapes, &stored);
  REQUIRE(pm_shapes_read(arena, names, pm_buffer_bytes(&stored), &shapes, &error));
  REQUIRE(shapes.list.count == program->shapes.list.count);
  pm_buffer_free(&stored);
}
