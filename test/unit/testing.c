#include "testing.h"

pm_arena *test_arena(void) {
  static pm_arena *arena;
  if (!arena)
    arena = pm_arena_new();
  return arena;
}
