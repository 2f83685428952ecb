/* A profile, the sketch of a program, and a rename file for them. */
#include "../unit/sketch.h"
#include "fuzzing.h"
#include "profile/io.h"
#include "stage/renames.h"

/* Takes the place of the real one, which hands the rules to llvm-cxxmap. */
bool pm_rename_reader_remap(pm_rename_reader *reader, const char *path, pm_bytes rules, pm_error *error) {
  (void)reader, (void)path, (void)error;
  REQUIRE(rules.size);
  return true;
}

static void fuzz(pm_arena *arena, pm_names *names, pm_bytes input) {
  pm_error error = {{0}};
  const pm_profile *profile = pm_profile_parse(arena, names, take_part(arena, &input), &error);
  const pm_profile *sketch = pm_profile_parse(arena, names, take_part(arena, &input), &error);
  if (!profile || !sketch)
    return;
  const pm_program *program = test_program_from_sketch(sketch);
  pm_rename_reader reader = pm_rename_reader_new(arena, profile, program);
  REQUIRE(pm_rename_reader_add(&reader, "renames", input, &error) || *error.message);
  PM_EACH (rename, reader.renames)
    REQUIRE(rename->old_name && (!rename->new_name || pm_program_find(program, rename->new_name)));
}
