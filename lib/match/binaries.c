/* A recording of `server` and `client` has a `main` of each, and a link must take only its own. The binary is
 * chosen by the Jaccard index of its functions and the link's, and by its file name. */
#include "match/binaries.h"

#include "match/tuning.h"

#include <string.h>

bool pm_binary_has_name(const char *recorded, const char *output) {
  const char *name = output ? basename(output) : "", *version = strstr(name, ".so.");
  return *name && (version ? !strncmp(recorded, name, (size_t)(version - name) + strlen(".so"))
                           : !strcmp(recorded, name));
}

/* The binary that shares the largest part of its functions with the program, or has its name. Returns the
 * number of binaries if none has anything in common with it. */
static uint32_t find_own(pm_arena *arena, const pm_shapes *recorded, const pm_program *program,
                         const char *output) {
  uint32_t count = recorded->binaries.count, best = count;
  double *shared = PM_NEW(arena, double, count), *all = PM_NEW(arena, double, count), best_score = 0;
  PM_EACH (each, recorded->list) {
    const pm_shape *shape = *each;
    const pm_function *function = pm_program_find(program, shape->name);
    all[shape->binary]++;
    /* Sibling programs have a `main` each, but seldom in a file of the same name. */
    if (function && function->shape)
      shared[shape->binary] +=
          strcmp(pm_shape_file_name(shape), pm_shape_file_name(function->shape)) ? NAMESAKE_IN_OTHER_FILE : 1;
  }
  for (uint32_t i = 0; i < count; i++) {
    double score = shared[i] / PM_MAX(all[i] + program->shapes.list.count - shared[i], 1) +
                   pm_binary_has_name(recorded->binaries.items[i].name, output);
    if (score > best_score) {
      best = i;
      best_score = score;
    }
  }
  return best;
}

pm_own_shapes pm_shapes_choose_binary(pm_arena *arena, const pm_shapes *recorded, const pm_program *program,
                                      const char *output) {
  if (recorded->binaries.count < 2)
    return (pm_own_shapes){.shapes = *recorded};
  uint32_t index = find_own(arena, recorded, program, output);
  pm_own_shapes own = {.shapes.has_probes = recorded->has_probes,
                       .is_one_of_several = index < recorded->binaries.count};
  index = own.is_one_of_several ? index : 0;
  PM_PUSH(arena, own.shapes.binaries, recorded->binaries.items[index]);
  pm_map names = {0}, labels = {0};
  PM_EACH (shape, recorded->list) {
    if ((*shape)->binary != index)
      continue;
    *pm_map_slot(arena, &names, pm_name_plain((*shape)->name)->guid) = *shape;
    *pm_map_slot(arena, &labels, pm_shape_label(*shape)->guid) = *shape;
    if (!pm_shape_is_only_a_name(*shape) || (*shape)->label)
      PM_PUSH(arena, own.shapes.list, *shape);
  }
  PM_EACH (each, recorded->list) {
    pm_shape *shape = *each;
    if (shape->binary == index || pm_map_get(&labels, pm_shape_label(shape)->guid))
      continue;
    const pm_function *function = pm_program_find(program, shape->name);
    bool has_moved_here =
        function && function->shape && !pm_map_get(&names, pm_name_plain(shape->name)->guid);
    if (!has_moved_here)
      *pm_map_slot(arena, &own.elsewhere, pm_shape_label(shape)->guid) = shape;
    else if (!pm_shape_is_only_a_name(shape))
      PM_PUSH(arena, own.shapes.list, shape);
  }
  return own;
}
